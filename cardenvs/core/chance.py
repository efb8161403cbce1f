"""Random numbers. A stream is an array of one uint64 that its owner keeps (SplitMix64)."""

import secrets
from typing import Any, TypeAlias

import numpy as np

from cardenvs.core.bits import nth, size
from cardenvs.core.errors import whole_number
from cardenvs.core.kernels import inline_kernel

Stream: TypeAlias = Any

MAX_SEED = 2**64 - 1
_STEP = np.uint64(0x9E3779B97F4A7C15)


def checked_seed(seed: Any) -> int:
    """The caller's seed, or a fresh one for None."""
    return secrets.randbits(63) if seed is None else whole_number("seed", seed, 0, MAX_SEED)


@inline_kernel
def _scramble(word: np.uint64) -> np.uint64:
    word = (word ^ word >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ word >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return word ^ word >> np.uint64(31)


@inline_kernel
def derive(key: Any, label: Any) -> np.uint64:
    """A new key, unrelated to `key` and to those with other labels."""
    return _scramble(_scramble(np.uint64(key) + _STEP) + np.uint64(label) * _STEP)


@inline_kernel
def random_word(stream: Stream) -> np.uint64:
    stream[0] += _STEP
    return _scramble(stream[0])


@inline_kernel
def skip_ahead(stream: Stream, words: int) -> None:
    stream[0] += np.uint64(words) * _STEP


@inline_kernel
def random_below(stream: Stream, limit: int) -> int:
    high_half = np.int64(random_word(stream) >> np.uint64(32))
    return int(high_half * limit >> 32)


@inline_kernel
def random_fraction(stream: Stream) -> float:
    """Uniform in [0, 1)."""
    return float(np.int64(random_word(stream) >> np.uint64(11))) * 2.0**-53


@inline_kernel
def happens(stream: Stream, probability: float) -> bool:
    return probability > 0 and random_fraction(stream) < probability


@inline_kernel
def random_member(stream: Stream, bits: int) -> int:
    return nth(bits, random_below(stream, size(bits)))
