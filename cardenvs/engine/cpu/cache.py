"""Compiled code on disk. It only saves time, so a file that fails is the same as none."""

import functools
import hashlib
import pickle
import sys
from pathlib import Path
from typing import Any

from numba.core.caching import FunctionCache, IndexDataCacheFile

from cardenvs.core.errors import printable

_CHECKSUM_BYTES = 32


def with_checksum(content: bytes) -> bytes:
    return hashlib.sha256(content).digest() + content


def verified(stored: bytes) -> bytes:
    """Damaged machine code could crash, or play by other rules."""
    content = stored[_CHECKSUM_BYTES:]
    if with_checksum(content) != stored:
        raise OSError("the file is damaged")
    return content


class CodeCache(FunctionCache):  # type: ignore[misc]
    """Numba's disk cache, less its first step of importing all that a compilation could need.

    That takes a third of a start, and finished machine code has no use for it.
    """

    def __init__(self, function: Any) -> None:
        super().__init__(function)
        stamp = self._impl.locator.get_source_stamp()
        self._cache_file = _CheckedFiles(self.cache_path, self._impl.filename_base, stamp)

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return self._load_overload(signature, context)
        except Exception:  # unpickling can raise anything
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        try:
            self._save_overload(signature, compiled)
        except Exception as error:  # a full disk, or what a damaged index held
            _say_unsaved(self.cache_path, getattr(error, "strerror", None) or "it is damaged")

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        return signature, codegen.magic_tuple()  # the file's name stands for the code


class _CheckedFiles(IndexDataCacheFile):  # type: ignore[misc]
    def _load_index(self) -> Any:
        try:
            return dict(super()._load_index())
        except Exception:  # the next save writes a new one
            return {}

    def _load_data(self, name: str) -> Any:
        return pickle.loads(verified(Path(self._data_path(name)).read_bytes()))

    def _save_data(self, name: str, data: Any) -> None:
        with self._open_for_write(self._data_path(name)) as file:
            file.write(with_checksum(self._dump(data)))


@functools.cache
def _say_unsaved(folder: str, cause: str) -> None:
    note = f"cardenvs: cannot keep compiled code in {folder} ({cause}); set NUMBA_CACHE_DIR"
    print(printable(note), file=sys.stderr)
