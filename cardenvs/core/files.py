"""Finding files, and writing them without ever leaving half of one."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cardenvs.core.errors import CardEnvsError, printable


def is_file(path: str | os.PathLike[str]) -> bool:
    """`Path.is_file` raises for a name that is too long, or in a folder that may not be read."""
    return os.path.isfile(path)  # noqa: PTH113


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path. What is written there replaces `path` if the block succeeds."""
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".cardenvs-") as folder:
        draft = Path(folder) / path.name
        yield draft
        with draft.open("r+b") as written:
            os.fsync(written.fileno())
        draft.replace(path)


def check_writable(path: Path) -> None:
    try:
        if path.exists() and not path.is_file():
            raise CardEnvsError(f"cannot write {printable(str(path))}: it is not a regular file")
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".cardenvs-") as folder:
            (Path(folder) / path.name).touch()
    except OSError as error:
        cause = "its folder is missing" if isinstance(error, FileNotFoundError) else error.strerror
        raise CardEnvsError(f"cannot write {printable(str(path))}: {cause}") from None
