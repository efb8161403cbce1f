"""A site's folder. It lists the files that were written, and no other is ever touched."""

import contextlib
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Literal

import pydantic

from cardenvs.core.errors import CardEnvsError, printable
from cardenvs.core.files import locked, replacing, writing

_LISTING = "cardenvs-site.json"
_INSIDE = r"^(\w[\w.-]*/)*\.?\w[\w.-]*$"


class _Listing(pydantic.BaseModel, frozen=True):
    format: Literal["cardenvs-site"]
    version: Literal[1]
    files: list[Annotated[str, pydantic.Field(pattern=_INSIDE)]]


def earlier_files(folder: Path) -> set[str]:
    """Refuses a folder with anything but a site in it. A clone of an empty repository passes."""
    if not os.path.lexists(folder):
        return set()
    if not folder.is_dir():
        raise CardEnvsError(printable(f"{folder} is not a folder; give --out a new one"))
    if all(path.name == ".git" for path in folder.iterdir()):
        return set()
    try:
        return set(_Listing.model_validate_json((folder / _LISTING).read_bytes()).files)
    except (OSError, pydantic.ValidationError):
        cause = f"{folder} is not empty, and cardenvs publish did not write it"
        raise CardEnvsError(printable(f"{cause}; give --out a new folder")) from None


def write_site(folder: Path, files: Mapping[str, bytes]) -> None:
    """In their order, so that an earlier site works until the last ones point to the new."""
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
    with locked(folder, f"another command is writing {folder}"):
        earlier = earlier_files(folder)
        for name in files.keys() - earlier:
            if os.path.lexists(folder / name):
                cause = f"the site needs {folder / name}, which cardenvs publish did not write"
                raise CardEnvsError(printable(f"{cause}; move it away"))
        _write_listing(folder, earlier | files.keys())
        for name, content in files.items():
            _write(folder / name, content)
        for name in earlier - files.keys():
            with contextlib.suppress(FileNotFoundError):
                (folder / name).unlink()
        _write_listing(folder, set(files))


def _write_listing(folder: Path, names: set[str]) -> None:
    listing = _Listing(format="cardenvs-site", version=1, files=sorted(names))
    _write(folder / _LISTING, listing.model_dump_json(indent=2).encode())


def _write(path: Path, content: bytes) -> None:
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as draft:
        draft.write_bytes(content)
