"""Every file of a site."""

import hashlib
import html
import json
from importlib.metadata import version
from pathlib import Path
from unicodedata import category

from font_fredoka_one import FredokaOne

from cardenvs.core.errors import CardEnvsError, printable
from cardenvs.table.publishing.downloads import Downloads
from cardenvs.table.publishing.entrants import Entrants
from cardenvs.table.publishing.graphs import onnxruntime_files
from cardenvs.table.publishing.notices import licences
from cardenvs.table.publishing.runtime import Files, compressed, read_files, runtime_files
from cardenvs.table.site.manifest import LICENCES, Manifest

MAX_TITLE_LENGTH, MAX_ABOUT_LENGTH = 80, 300

_HERE = Path(__file__).parent
_PAGES = _HERE.parent / "web" / "page", _HERE / "page"  # the second's files replace the first's
_POLICY = "default-src 'self'; img-src 'self' blob:; object-src 'none'; base-uri 'none'"


def manifest_of(entrants: Entrants, title: str | None, about: str | None) -> Manifest:
    rivals = entrants.labels
    usual = f"Can you beat {rivals[0]}?" if len(rivals) == 1 else None
    return Manifest(
        title=_one_line("title", title, MAX_TITLE_LENGTH) or usual,
        about=_one_line("about", about, MAX_ABOUT_LENGTH),
        version=version("cardenvs"),
        rivals=rivals,
        bots=entrants.networks,
    )


def site_files(manifest: Manifest, bot_files: Files, downloads: Downloads) -> Files:
    """By their paths. Those that name others come last."""
    parts = runtime_files(downloads) | {name: compressed(each) for name, each in bot_files.items()}
    graphs = {
        label: bot_files[network.file]
        for bots in manifest.bots.values()
        for label, network in bots.items()
        if network and not network.metadata.sparse
    }
    if graphs:
        parts |= onnxruntime_files(downloads, graphs)
    paths = {name: _path_for(name, content) for name, content in parts.items()}
    contents = {
        "manifest": manifest.model_dump(mode="json"),
        "parts": {name: {"path": paths[name], "size": len(parts[name])} for name in parts},
    }
    page = {name: each for folder in _PAGES for name, each in read_files(folder).items()}
    index = _index(page.pop("index.html").decode(), manifest)
    return {
        **{paths[name]: content for name, content in parts.items()},
        **{f"page/{name}": content for name, content in page.items()},
        "font.ttf": Path(FredokaOne).read_bytes(),
        LICENCES: licences(downloads, bool(graphs)),
        ".nojekyll": b"",  # GitHub Pages then serves the files as they are
        "contents.json": json.dumps(contents).encode(),
        "index.html": index.encode(),
    }


def _one_line(flag: str, text: str | None, most: int) -> str | None:
    line = " ".join((text or "").split())
    if len(line) > most:
        raise CardEnvsError(f"--{flag} can have {most} characters, and this has {len(line)}")
    # Some scripts and emoji need invisible characters, which `printable` would spell out too.
    shown = (printable(each) if category(each) in ("Cc", "Cs") else each for each in line)
    return "".join(shown) or None


def _path_for(name: str, content: bytes) -> str:
    """With its hash, so that no cache mixes the parts of two sites."""
    suffix = "js" if name.endswith(".js") else "bin"
    stem = name.removesuffix(".js").partition("-")[0]
    return f"parts/{stem}-{hashlib.sha256(content).hexdigest()[:12]}.{suffix}"


def _index(served: str, manifest: Manifest) -> str:
    """The server's, with what shows before any script has run."""
    title, about = html.escape(manifest.title or "Card Table"), html.escape(manifest.about or "")
    head = f"""<meta http-equiv="Content-Security-Policy" content="{_POLICY}" />
    <meta name="description" content="{about}" />
    <title>{title}</title>
    <script defer src="page/unserved.js"></script>"""
    loading = f"""<body>
    <main id="loading" class="home">
      <h1>{title}</h1>
      <p class="about">{about}</p>
      <progress aria-labelledby="doing"></progress>
      <p id="doing" role="status">Getting the cards...</p>
    </main>"""
    return served.replace("<body>", loading, 1).replace("<title>Card Table</title>", head, 1)
