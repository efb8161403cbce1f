"""Nested plain values and arrays in one NumPy .npz file, which runs no code when it is opened.

The entry "contents" is their JSON. In it an array is {"array": the name of its entry}, and a dict
is {"items": its pairs}, since an optimizer's keys are numbers.
"""

import io
import json
from collections.abc import Mapping
from typing import Any, BinaryIO

import numpy as np

_CONTENTS = "contents"


def with_arrays(value: Any) -> Any:
    """Each tensor in it becomes a NumPy array."""
    if isinstance(value, Mapping):
        return {key: with_arrays(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return list(map(with_arrays, value))
    return value.detach().cpu().numpy() if hasattr(value, "detach") else value


def packed(value: Any) -> bytes:
    arrays: dict[str, Any] = {}

    def plain(part: Any) -> Any:
        if isinstance(part, np.ndarray):
            arrays[name := str(len(arrays))] = part
            return {"array": name}
        if isinstance(part, dict):
            return {"items": [[key, plain(each)] for key, each in part.items()]}
        if isinstance(part, list):
            return list(map(plain, part))
        return part.item() if isinstance(part, np.generic) else part

    text = json.dumps(plain(with_arrays(value)))
    arrays[_CONTENTS] = np.frombuffer(text.encode(), np.uint8)
    file = io.BytesIO()
    np.savez(file, **arrays)
    return file.getvalue()


def unpacked(file: BinaryIO) -> Any:
    """The inverse of `packed`, with lists for its tuples."""
    with np.load(file, allow_pickle=False) as arrays:

        def restored(part: dict[str, Any]) -> Any:
            return arrays[part["array"]] if "array" in part else dict(part["items"])

        return json.loads(arrays[_CONTENTS].tobytes(), object_hook=restored)
