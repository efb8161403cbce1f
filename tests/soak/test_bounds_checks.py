"""The checks that the soak relies on do fire, and the cache never swaps them in or out."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import cardenvs
from cardenvs.core.fields import blank_draft, read, write, write_mask
from cardenvs.core.kernels import inline_kernel, kernel
from cardenvs.engine import steps
from cardenvs.engine.cpu.compiler import compiled
from cardenvs.games.animal_rummy import GAME
from cardenvs.games.animal_rummy.cards import GROUPS
from cardenvs.games.animal_rummy.observation import SHOWN

pytestmark = pytest.mark.xdist_group(GAME.name)


@inline_kernel
def _innermost(array, index):
    return array[index]


@kernel
def _inner(array, index):
    return _innermost(array, index)


def in_an_array(game, states, row, index):
    return _inner(row[:6], index)


def in_a_record(game, states, row, index):
    return _inner(states[0].hands, index)


def in_a_table(game, states, row, index):
    return _inner(GROUPS, index)


def read_a_slot(game, states, row, index):
    return read(row, SHOWN, index)


def write_a_slot(game, states, row, index):
    write(blank_draft(game.observation), SHOWN, 1, index)


def read_a_row(game, states, row):
    return read(row, SHOWN)


def write_a_row(game, states, row):
    steps.observe(game, states[0], 0, row)


def write_a_mask(game, states, row):
    write_mask(game.actions, states[0].legal, row)


def buffers():
    return cardenvs.match(GAME.id, seed=0).states, np.zeros(GAME.observation.size, np.int8)


@pytest.mark.parametrize("use", [in_an_array, in_a_record, in_a_table, read_a_slot, write_a_slot])
def test_an_index_past_the_end_raises(use):
    compiled(GAME, use)(*buffers(), 5)
    with pytest.raises(IndexError):
        compiled(GAME, use)(*buffers(), 6)


@pytest.mark.parametrize(
    ("use", "needed"),
    [
        (read_a_row, SHOWN.stop),
        (write_a_row, GAME.observation.size),
        (write_a_mask, GAME.actions.size),
    ],
)
def test_raw_pointers_raise_for_a_row_that_is_too_short(use, needed):
    states, row = buffers()
    compiled(GAME, use)(states, row[:needed])
    with pytest.raises(IndexError):
        compiled(GAME, use)(states, row[: needed - 1])


# The index is past the slice but inside the array, so that the unchecked read is harmless.
PAST_THE_END = """
from tests.soak.test_bounds_checks import GAME, compiled, in_an_array, np
try:
    print(compiled(GAME, in_an_array)(np.zeros(1, GAME.record_type), np.arange(9), 6))
except IndexError:
    print("checked")
"""


def test_checked_and_unchecked_code_never_share_a_cache_entry(tmp_path):
    def run(checks):
        """What the read gave, and whether it was compiled anew."""
        settings = {"NUMBA_BOUNDSCHECK": checks, "NUMBA_CACHE_DIR": str(tmp_path)}
        done = subprocess.run(
            [sys.executable, "-c", PAST_THE_END],
            cwd=Path(__file__).parents[2],
            env=os.environ | settings,
            capture_output=True,
            text=True,
            timeout=200,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.strip(), "compiling" in done.stderr

    assert [run(checks) for checks in "0101"] == [
        ("6", True),
        ("checked", True),
        ("6", False),
        ("checked", False),
    ]
