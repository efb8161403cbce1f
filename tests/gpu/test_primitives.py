"""The operations that a GPU does in its own way give the CPU's results."""

import math
import platform

import numpy as np
import pytest
from llvmlite.binding import get_host_cpu_features

import cardenvs
from cardenvs.core.fields import read
from cardenvs.core.kernels import inline_kernel
from cardenvs.core.layout import Layout
from cardenvs.engine.devices import open_device
from tests.refusals import refused

pytestmark = pytest.mark.usefixtures("gpu")

WIDE = Layout().flags("wide", 61, "")


def on_the_gpu(kernel, inputs, dtype):
    device = open_device("cuda", cardenvs.games.GAMES[0], len(inputs), 1)
    results = device.zeros(len(inputs), dtype)
    assert not device.run(kernel, (device.upload(inputs), results))
    return np.asarray(results)


@inline_kernel
def take_log(game, row, arrays):
    arrays[1][row] = math.log(arrays[0][row])
    return False


@inline_kernel
def take_exp(game, row, arrays):
    arrays[1][row] = math.exp(arrays[0][row])
    return False


@inline_kernel
def read_flags(game, row, arrays):
    rows, results = arrays
    results[row] = read(rows[row], WIDE)
    return False


@inline_kernel
def shift_one(game, row, arrays):
    arrays[1][row] = 1 << arrays[0][row]
    return False


@pytest.mark.skipif(
    platform.libc_ver()[0] != "glibc" or not get_host_cpu_features().get("fma"),
    reason="another C library rounds a few logarithms the other way",
)
def test_a_logarithm_has_the_same_last_bit_as_the_c_librarys():
    rng, count = np.random.default_rng(0), 1_000_000
    any_size = rng.integers(1, 0x7FF << 52, count).view(np.float64)
    like_odds, near_one = np.exp(rng.uniform(-70, 5, count)), rng.uniform(0.9, 1.1, count)
    inputs = np.r_[any_size, like_odds, near_one, 1, 1e-30, 5e-324, math.inf]
    assert on_the_gpu(take_log, inputs, np.float64).tolist() == list(map(math.log, inputs.tolist()))


def test_the_logarithm_of_no_positive_number():
    zero, *undefined = on_the_gpu(take_log, np.array([0, -1, -math.inf, math.nan]), np.float64)
    assert zero == -math.inf
    assert np.isnan(undefined).all()


def test_a_function_that_a_gpu_lacks_is_named():
    with refused("llvm.exp", "table"):
        on_the_gpu(take_exp, np.ones(1), np.float64)


def test_flags_are_read_from_any_address_and_any_values():
    rows = np.random.default_rng(0).choice(np.int8([0, 0, 0, 1, 2, -1, -128]), (64, WIDE.width))
    assert on_the_gpu(read_flags, rows, np.int64).tolist() == [read(row, WIDE) for row in rows]


def test_a_shift_takes_its_distance_modulo_64():
    assert on_the_gpu(shift_one, np.array([3, 64, 67, -62]), np.int64).tolist() == [8, 1, 8, 4]
