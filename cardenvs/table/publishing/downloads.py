"""What a site takes from others. npm and pip fetch it once, as they are configured to."""

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import platformdirs

from cardenvs.core.errors import CardEnvsError, printable
from cardenvs.core.files import as_path, is_file, replacing, writing

_PYTHON, _PLATFORM = "3.14", "pyemscripten_2026_0_wasm32"  # Pyodide's
_NATIVE, _PURE = f"cp314-cp314-{_PLATFORM}", "py3-none-any"


class Pin(NamedTuple):
    name: str
    version: str
    sha256: str
    tags: str = ""  # of a wheel. Without them, it is npm's

    @property
    def file(self) -> str:
        return f"{self.name}-{self.version}" + (f"-{self.tags}.whl" if self.tags else ".tgz")

    def __str__(self) -> str:
        return f"{self.name} {self.version}"


PYODIDE = Pin(
    "pyodide", "314.0.8", "9a52704e0ae5b07aaacb8e4fed9f1658e8024694a078695ea45ac79dee4cefcb"
)
ONNXRUNTIME = Pin(
    "onnxruntime-web", "1.31.1", "bdccdb9fbb9ab537247c0c734e9b1d2b1b338b4f2a09faa58f0dc1cfa27c312c"
)
WHEELS = (
    Pin(
        "annotated_types",
        "0.9.0",
        "aaec44242fa1ca64010f6ee8b9f5c19108ad9d0ffed1bdf51a6676c639261ed0",
        _PURE,
    ),
    Pin(
        "numpy",
        "2.6.0",
        "25d2d483a1f15de63ea4a840f2ba0995bcf6e752a51394d67d3460632022a7fc",
        _NATIVE,
    ),
    Pin(
        "pydantic",
        "2.14.4",
        "653a2ad9f6d8858529c77c72717d0ea991d6c6837fe683246b2f4b2bbfc3fadc",
        _PURE,
    ),
    Pin(
        "pydantic_core",
        "2.50.5",
        "b2910ec0fa5aeb9bef70156f2b79f4783978fdcfaa7b2f1b5d1814458d2e79a1",
        _NATIVE,
    ),
    Pin(
        "rich", "15.0.0", "33bd4ef74232fb73fe9279a257718407f169c09b78a87ad3d296f548e27de0bb", _PURE
    ),
    Pin(
        "typing_extensions",
        "4.16.0",
        "481caa481374e813c1b176ada14e97f1f67a4539ce9cfeb3f350d78d6370c2e8",
        _PURE,
    ),
    Pin(
        "typing_inspection",
        "0.4.5",
        "bc210535442b39e1bf2805e0c7a17dfd6a4ace760c84c7f7d16245d23a6b1c39",
        _PURE,
    ),
)


def cache_folder() -> Path:
    given = os.environ.get("CARDENVS_CACHE")
    root = as_path(given) if given else platformdirs.user_cache_path("cardenvs", appauthor=False)
    return root.absolute() / "publish"


class Downloads:
    """`say` tells the user of anything that takes a while."""

    def __init__(self, folder: Path, say: Callable[[str], None]) -> None:
        self.folder, self.say = folder, say

    def get(self, *pins: Pin) -> list[Path]:
        """Their files, each with its pinned hash."""
        missing = [pin for pin in pins if not _is_intact(self.folder / pin.file, pin)]
        if packages := [pin for pin in missing if not pin.tags]:
            self._fetch("npm", _npm_pack(packages), packages)
        if wheels := [pin for pin in missing if pin.tags]:
            self._fetch("pip", _pip_download(wheels), wheels)
        return [self.folder / pin.file for pin in pins]

    def _fetch(self, client: str, command: list[str], pins: Sequence[Pin]) -> None:
        with writing(self.folder):
            self.folder.mkdir(parents=True, exist_ok=True)
        self.say(f"Getting {', '.join(map(str, pins))} with {client}, once, into {self.folder}")
        with tempfile.TemporaryDirectory() as scratch:
            if cause := failure_of(command, Path(scratch)):
                raise CardEnvsError(
                    f"{client} could not download ({cause}); check the network and {client}'s "
                    "settings, and run this again"
                )
            for pin in pins:
                if not _is_intact(fetched := Path(scratch, pin.file), pin):
                    raise CardEnvsError(
                        f"what {client} got for {pin} does not have the pinned hash, so it was "
                        f"not used; check which registry or mirror {client} is set to"
                    )
                with replacing(self.folder / pin.file) as draft:
                    shutil.copyfile(fetched, draft)


def node_tool(name: str) -> str:
    if found := shutil.which(name):
        return found
    raise CardEnvsError(
        f"publishing needs {name}, which is not on the PATH; install Node.js 18 or later, with npm"
    )


def failure_of(command: Sequence[str], folder: Path) -> str | None:
    """Run it in this folder. If it fails, this is its first line about an error."""
    done = subprocess.run(
        command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, check=False
    )
    if done.returncode == 0:
        return None
    lines = done.stderr.decode(errors="replace").strip().splitlines()
    lines = [line for line in lines if "error" in line.lower()[:30]] or lines[-1:]
    return f"{printable(lines[0].strip()):.200}" if lines else f"exit status {done.returncode}"


def _is_intact(path: Path, pin: Pin) -> bool:
    return is_file(path) and hashlib.sha256(path.read_bytes()).hexdigest() == pin.sha256


def _npm_pack(pins: Sequence[Pin]) -> list[str]:
    # By default, npm would wait for over a minute before it admits that there is no network.
    flags = "--ignore-scripts", "--update-notifier=false", "--fetch-retry-mintimeout=500"
    return [node_tool("npm"), "pack", *flags, *(f"{pin.name}@{pin.version}" for pin in pins)]


def _pip_download(pins: Sequence[Pin]) -> list[str]:
    if find_spec("pip"):
        pip = [sys.executable, "-m", "pip"]
    elif found := shutil.which("pip") or shutil.which("pip3"):
        pip = [found]
    else:
        raise CardEnvsError("publishing needs pip; add it with: python -m ensurepip")
    return [
        *(*pip, "download", "--disable-pip-version-check", "--no-deps", "--only-binary=:all:"),
        *(f"--platform={_PLATFORM}", f"--python-version={_PYTHON}", "--implementation=cp"),
        *(f"{pin.name}=={pin.version}" for pin in pins),
    ]
