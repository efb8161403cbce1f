"""Writing a bot file never costs the one that had its name."""

import hashlib
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cardenvs.core.errors import printable
from cardenvs.core.files import locked, replacing, writing


@contextmanager
def replacing_bot(out: Path) -> Iterator[Path]:
    """As `replacing`, and an earlier file is kept under runs/ unless a copy is there already."""
    with locked(out), replacing(out) as draft:
        yield draft
        runs, earlier = out.parent / "runs", _contents(out)
        copies = (folder / _copys_name(out, earlier) for folder in runs.glob("*"))
        if earlier != draft.read_bytes() and not any(map(Path.exists, copies)):
            keep_earlier_bot(out, runs / f"{out.stem}-earlier")


def keep_earlier_bot(out: Path, folder: Path) -> None:
    """Call it, and replace the file, while `out` is locked."""
    if earlier := _contents(out):
        copy = folder / _copys_name(out, earlier)
        with writing(copy):
            folder.mkdir(parents=True, exist_ok=True)
        with replacing(copy) as draft:
            draft.write_bytes(earlier)
        print(printable(f"The earlier {out} is kept as {copy}"), file=sys.stderr)


def _contents(out: Path) -> bytes:
    return out.read_bytes() if out.exists() else b""


def _copys_name(out: Path, contents: bytes) -> str:
    return f"replaced-{hashlib.sha256(contents).hexdigest()[:8]}{out.suffix}"
