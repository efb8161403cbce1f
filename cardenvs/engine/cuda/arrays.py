"""Arrays on the GPU, with as much of NumPy's manner as a batch uses."""

from typing import Any

import numpy as np
import torch


class GpuArray:
    """torch has no records, so the tensor of an array of them has a last axis of bytes."""

    def __init__(self, tensor: torch.Tensor, dtype: np.dtype[Any]) -> None:
        self.tensor, self.dtype = tensor, dtype
        self.shape = tuple(tensor.shape[:-1] if dtype.names else tensor.shape)

    @classmethod
    def empty(cls, shape: Any, dtype: Any, device: torch.device) -> "GpuArray":
        dtype = np.dtype(dtype)
        axes = [*np.atleast_1d(shape).tolist(), *[dtype.itemsize] * bool(dtype.names)]
        return cls(torch.empty(axes, dtype=_torch_type(dtype), device=device), dtype)

    def __getitem__(self, key: Any) -> "GpuArray":
        if not isinstance(key, str):
            return GpuArray(self.tensor[key], self.dtype)
        field, start = self.dtype.fields[key][:2]  # type: ignore[index]
        values = self.tensor[..., start : start + field.itemsize].view(_torch_type(field.base))
        return GpuArray(values.view(self.shape + field.shape), field.base)

    def __setitem__(self, key: Any, values: Any) -> None:
        if isinstance(key, str):
            self[key][...] = values
            return
        if not isinstance(values, int | torch.Tensor):
            values = _as_tensor(np.require(values, self.dtype, ["C", "W"]))
        if isinstance(key, slice) and isinstance(values, torch.Tensor):
            self.tensor[key].copy_(values)  # an upload then needs no second copy on the GPU
        else:
            self.tensor[key] = values if isinstance(values, int) else values.to(self.tensor)

    def __array__(self, dtype: Any = None, copy: Any = None) -> Any:
        values = self.tensor.to("cpu", copy=True).numpy().view(self.dtype)
        return values.reshape(self.shape)

    def view(self) -> torch.Tensor:
        """A tensor for the caller, on the same memory."""
        return self.tensor.view(self.tensor.shape)


def _stored_as(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """Most of torch's operations do not take the wider unsigned types."""
    if dtype.names or dtype == np.uint8:
        return np.dtype(np.uint8)
    return np.dtype(f"i{dtype.itemsize}") if dtype.kind == "u" else dtype


def _torch_type(dtype: np.dtype[Any]) -> torch.dtype:
    return torch.from_numpy(np.empty(0, _stored_as(dtype))).dtype


def _as_tensor(array: Any) -> torch.Tensor:
    array = array[..., None] if array.dtype.names else array
    return torch.from_numpy(array.view(_stored_as(array.dtype)))
