"""TensorBoard's event files, as far as scalars need them.

Its own writer brings a web server and gRPC, and tensorboardX imports torch wherever that is
installed. A file is TFRecords, each an `Event` of TensorBoard's event.proto.
"""

import struct
import time
from collections.abc import Mapping

import google_crc32c
import numpy as np

# The numbers of the fields: of Event, of SessionLog, of Summary, and of Summary.Value.
_WALL_TIME, _STEP, _FILE_VERSION, _SUMMARY, _SESSION_LOG = 1, 2, 3, 5, 7
_STATUS, _STARTED = 1, 1
_VALUE = 1
_TAG, _SIMPLE_VALUE = 1, 2

_VARINT, _DOUBLE, _BYTES, _FLOAT = 0, 1, 2, 5  # protobuf's wire types


def opening(step: int) -> bytes:
    """A file's first records. They hide what earlier files say of this step and later ones."""
    started = _key(_STATUS, _VARINT) + _varint(_STARTED)
    version = _event(0, _field(_FILE_VERSION, b"brain.Event:2"))
    return version + _event(step, _field(_SESSION_LOG, started))


def scalars(values: Mapping[str, float], step: int) -> bytes:
    with np.errstate(over="ignore"):
        numbers = np.array(list(values.values()), "<f4")
    summary = b"".join(
        _field(_VALUE, _field(_TAG, tag.encode(errors="replace")) + _float(_SIMPLE_VALUE, number))
        for tag, number in zip(values, numbers, strict=True)
    )
    return _event(step, _field(_SUMMARY, summary))


def _event(step: int, what: bytes) -> bytes:
    wall_time = _key(_WALL_TIME, _DOUBLE) + struct.pack("<d", time.time())
    event = wall_time + _key(_STEP, _VARINT) + _varint(step) + what
    length = struct.pack("<Q", len(event))
    return length + _masked_checksum(length) + event + _masked_checksum(event)


def _masked_checksum(data: bytes) -> bytes:
    checksum = google_crc32c.value(data)
    return struct.pack("<I", ((checksum >> 15 | checksum << 17) + 0xA282EAD8) % 2**32)


def _field(number: int, contents: bytes) -> bytes:
    return _key(number, _BYTES) + _varint(len(contents)) + contents


def _float(number: int, value: float) -> bytes:
    return _key(number, _FLOAT) + struct.pack("<f", value)


def _key(number: int, wire_type: int) -> bytes:
    return _varint(number << 3 | wire_type)


def _varint(number: int) -> bytes:
    rest, low = divmod(number, 128)
    return bytes([low | 128]) + _varint(rest) if rest else bytes([low])
