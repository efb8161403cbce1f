"""Loads and launches PTX through NVIDIA's driver, in the context and the stream that torch uses."""

import ctypes
import functools
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from cuda.bindings import driver

from cardenvs.core.errors import CardEnvsError

_OR_CPU = 'or use device="cpu"'
_OLDEST_CUDA = 12
_UPDATE = f"update the NVIDIA driver, {_OR_CPU}"
_ADVICE = {
    "CUDA_ERROR_NO_DEVICE": f"no NVIDIA GPU was found; check CUDA_VISIBLE_DEVICES, {_OR_CPU}",
    "CUDA_ERROR_OUT_OF_MEMORY": "the GPU has too little free memory; lower num_envs",
    "CUDA_ERROR_UNSUPPORTED_PTX_VERSION": f"the driver is too old for the games' code; {_UPDATE}",
    "CUDA_ERROR_SYSTEM_DRIVER_MISMATCH": "the NVIDIA driver is half updated; restart the machine",
}


class Card:
    """One GPU. All that needs a real one goes through here."""

    def __init__(self, index: int) -> None:
        self.memory = torch.device("cuda", index)
        handle = _call(driver.cuDeviceGet, index)
        attribute = driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR
        if _call(driver.cuDeviceGetAttribute, attribute, handle) < 7:
            raise CardEnvsError(f"GPU {index} is older than a V100; choose a newer one, {_OR_CPU}")
        self._context = _call(driver.cuDevicePrimaryCtxRetain, handle)
        self._flags: list[torch.Tensor] = []

    def new_flag(self) -> torch.Tensor:
        """An int32 in the host's memory that kernels can write, so reading it transfers nothing."""
        # It is never freed, since a kernel that is still queued may outlive its batch.
        self._flags.append(torch.zeros(1, dtype=torch.int32, device="cpu", pin_memory=True))
        return self._flags[-1]

    def load(self, ptx: str, name: str) -> Any:
        with self._current():
            module = _call(driver.cuModuleLoadData, ptx.encode() + b"\0")
            return _call(driver.cuModuleGetFunction, module, name.encode())

    def launch(self, function: Any, blocks: int, threads: int, words: list[int]) -> None:
        """Queue the function behind torch's work. Each of its parameters is one word."""
        values = (ctypes.c_uint64 * len(words))(*words)
        start = ctypes.addressof(values)
        pointers = (ctypes.c_uint64 * len(words))(*range(start, start + 8 * len(words), 8))
        stream = driver.CUstream(self._stream().cuda_stream)
        grid, block, parameters = (blocks, 1, 1), (threads, 1, 1), ctypes.addressof(pointers)
        with self._current():
            _call(driver.cuLaunchKernel, function, *grid, *block, 0, stream, parameters, 0)

    def wait(self) -> None:
        self._stream().synchronize()

    def _stream(self) -> Any:
        return torch.cuda.current_stream(self.memory)

    @contextmanager
    def _current(self) -> Iterator[None]:
        """The thread may have another GPU's context, or none yet."""
        _call(driver.cuCtxPushCurrent, self._context)
        try:
            yield
        finally:
            driver.cuCtxPopCurrent()


def open_card(index: int | None) -> Card:
    """This GPU, or torch's current one."""
    _require_driver()
    count = _call(driver.cuDeviceGetCount)
    if index is not None and index >= count:
        raise CardEnvsError(f"there is no GPU cuda:{index}; choose up to cuda:{count - 1}")
    return _card(torch.cuda.current_device() if index is None else index)


_card = functools.cache(Card)


def _require_driver() -> None:
    try:
        version = _call(driver.cuDriverGetVersion)
    except RuntimeError:  # its library could not be loaded
        raise CardEnvsError(f"no NVIDIA driver was found; install one, {_OR_CPU}") from None
    if torch.version.cuda is None:
        raise CardEnvsError(f"this torch was built without CUDA; install a CUDA build, {_OR_CPU}")
    needed = max(int(torch.version.cuda.partition(".")[0]), _OLDEST_CUDA)
    if version // 1000 < needed:
        has = f"{version // 1000}.{version % 1000 // 10}"
        raise CardEnvsError(f"the driver runs CUDA up to {has}, and {needed} is needed; {_UPDATE}")
    _call(driver.cuInit, 0)


def _call(function: Any, *args: Any) -> Any:
    """The driver's functions return a status, and then their result if they have one."""
    status, *results = function(*args)
    if status != driver.CUresult.CUDA_SUCCESS:
        failure = f"{function.__name__} failed with {status.name}; check nvidia-smi, {_OR_CPU}"
        raise CardEnvsError(_ADVICE.get(status.name, failure))
    return results[0] if results else None
