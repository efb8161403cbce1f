"""Runs kernels as plain Python, for a debugger. NUMBA_DISABLE_JIT=1 selects it.

Compiled code reads every whole number as 64 bits and wraps it when it is stored. NumPy's scalars
do neither, so the kernels get their arrays and records through these two wrappers.
"""

from collections.abc import Callable
from typing import Any

import numpy as np


def interpreted(function: Callable[..., Any]) -> Callable[..., Any]:
    def call(*args: Any) -> Any:
        with np.errstate(over="ignore"):  # the random streams rely on wrapping
            return function(*map(_loaded, args))

    return call


def _loaded(value: Any) -> Any:
    if isinstance(value, tuple):
        return getattr(value, "_make", tuple)(map(_loaded, value))
    if isinstance(value, np.ndarray | np.void):
        return _Array(value) if value.ndim else _Record(value)
    return value.item() if isinstance(value, np.generic) and value.dtype != np.uint64 else value


def _stored(value: Any, dtype: np.dtype[Any]) -> Any:
    if dtype.kind in "iu":
        return np.uint64(int(value) % 2**64).astype(dtype)
    return value._data if isinstance(value, _Record) else value


class _Array:
    def __init__(self, data: Any) -> None:
        self._data, self.shape = data, data.shape

    def __repr__(self) -> str:
        return repr(self._data)

    def __array__(self, dtype: Any = None, copy: Any = None) -> Any:
        return self._data

    def __len__(self) -> int:
        return len(self._data)

    def __getitem__(self, index: Any) -> Any:
        return _loaded(self._data[index])

    def __setitem__(self, index: Any, value: Any) -> None:
        self._data[index] = _stored(value, self._data.dtype)


class _Record:
    def __init__(self, data: Any) -> None:
        vars(self)["_data"] = data

    def __repr__(self) -> str:
        return repr({name: self._data[name].tolist() for name in self._data.dtype.names})

    def __getattr__(self, name: str) -> Any:
        if name not in self._data.dtype.names:
            raise AttributeError(name)
        return _loaded(self._data[name])

    def __setattr__(self, name: str, value: Any) -> None:
        self._data[name] = _stored(value, self._data.dtype[name])
