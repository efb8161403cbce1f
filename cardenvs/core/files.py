"""Finding files, and writing them without ever leaving half of one."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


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
