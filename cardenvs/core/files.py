"""Finding files, sharing them, and writing them without ever leaving half of one."""

import hashlib
import os
import shutil
import time
import uuid
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from cardenvs.core.errors import CardEnvsError, printable, quoted

_RENAME_PAUSES = (0.01, 0.05, 0.2, 0.5, 1.0)  # seconds


class WriteError(CardEnvsError, OSError):
    """A file could not be written. Any earlier one of that name is as it was."""


CAUTION = "Opening a checkpoint can run code from it: open only those you trust."


def can_run_code(path: str | os.PathLike[str]) -> bool:
    """Whether a saved model may hold pickles. An archive of NumPy arrays is opened without any."""
    try:
        with zipfile.ZipFile(as_path(path)) as archive:
            return not all(name.endswith(".npy") for name in archive.namelist())
    except Exception:  # a damaged file can raise anything
        return True


def as_path(given: str | os.PathLike[str]) -> Path:
    """A user's path, with a leading `~` expanded. `Path.expanduser` raises for `~no_such_user`."""
    if not isinstance(given, str | os.PathLike) or "\0" in os.fspath(given):
        raise CardEnvsError(f"{quoted(given)} is not a path")
    return Path(os.path.expanduser(given))  # noqa: PTH111


def is_file(path: str | os.PathLike[str]) -> bool:
    """`Path.is_file` raises for a name that is too long, or in a folder that may not be read."""
    return "\0" not in os.fspath(path) and os.path.isfile(as_path(path))  # noqa: PTH113


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Says which file an error is about. That of a full disk does not."""
    try:
        yield
    except WriteError:
        raise
    except OSError as error:
        is_missing = isinstance(error, FileNotFoundError)
        cause = "its folder is missing" if is_missing else error.strerror or error
        named = WriteError(printable(f"cannot write {path}: {cause}"))
        named.errno = error.errno
        raise named from None


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path. What is written there replaces `path` if the block succeeds.

    If `path` is a symbolic link, it stays one, and its target is replaced.
    """
    with _draft_for(path) as (draft, target):
        yield draft
        with draft.open("r+b") as written:
            os.fsync(written.fileno())
        _rename(draft, target)


@contextmanager
def locked(path: Path, refusal: str | None = None) -> Iterator[None]:
    """One thread of all programs at a time may hold a path, which need not exist.

    The others wait, and the holder may take it again. With a `refusal`, whoever finds it held gets
    that as an error. The lock ends with its process.
    """
    import filelock  # only what writes should wait for it

    target = Path(os.path.realpath(path))
    digest = hashlib.sha256(os.fsencode(target.name)).hexdigest()  # the name may be the longest
    file = target.with_name(f".cardenvs-{digest[:8]}.lock")
    with writing(path):
        file.parent.stat()  # filelock would make a missing folder
        lock = filelock.FileLock(file, is_singleton=refusal is None)
        try:
            lock.acquire(blocking=refusal is None)
        except filelock.Timeout:
            raise CardEnvsError(printable(str(refusal))) from None
    try:
        yield
    finally:
        if lock.lock_counter == 1:  # whoever waits on a deleted file starts again with a new one
            with suppress(OSError):
                file.unlink()
        lock.release()


def check_writable(path: Path) -> None:
    with _draft_for(path) as (draft, target):
        if target.exists() and not target.is_file():
            raise CardEnvsError(f"cannot write {printable(str(path))}: it is not a regular file")
        draft.touch()


@contextmanager
def _draft_for(path: Path) -> Iterator[tuple[Path, Path]]:
    target = Path(os.path.realpath(as_path(path)))
    # Not tempfile's folder: on Windows, what is moved out of that stays closed to other users.
    folder = target.parent / f".cardenvs-{uuid.uuid4().hex[:8]}"
    with writing(path):
        try:
            folder.mkdir()
            yield folder / target.name, target
        finally:
            shutil.rmtree(folder, ignore_errors=True)


def _rename(draft: Path, target: Path) -> None:
    """Windows refuses while any program has either file open, as a virus scanner briefly does."""
    for pause in (0, *_RENAME_PAUSES):
        time.sleep(pause)
        try:
            draft.replace(target)
            return
        except PermissionError as error:
            number, cause = error.errno, error.strerror
    raise PermissionError(number, f"{cause}; is it open in another program?")
