"""Card sets, sets of actions and field layouts, against plain Python."""

import random

import numba
import numpy as np
import pytest

from cardenvs.core import actions, bits
from cardenvs.core.fields import read
from cardenvs.core.files import replacing
from cardenvs.core.layout import Layout
from cardenvs.engine.cpu.bits import nth_by_counting


def describe(packed):
    ranked = [bits.nth(packed, rank) for rank in range(bits.size(packed))]
    listed = [member for member in bits.members(packed)]  # noqa: C416  Numba has no list(iterator)
    return listed, ranked, bits.lowest(packed), bits.highest(packed)


@pytest.mark.parametrize("describe", [describe, numba.njit(describe)], ids=["python", "compiled"])
def test_a_set_in_bits_behaves_as_a_set(describe):
    rng = random.Random(0)
    for count in range(1, 64):
        chosen = sorted(rng.sample(range(63), count))
        packed = sum(map(bits.only, chosen))
        assert describe(packed) == (chosen, chosen, chosen[0], chosen[-1])


def test_processors_without_bit_deposit_find_the_same_member():
    by_counting = numba.njit(nth_by_counting)
    for packed in np.random.default_rng(0).integers(-(2**63), 2**63, 50):
        found = [by_counting(packed, rank) for rank in range(bits.size(packed))]
        assert found == list(bits.members(packed))


def test_the_sign_bit_is_member_63():
    assert list(bits.members(np.int64(-(2**63) + 1))) == [0, 63]
    assert (bits.size(-1), bits.lowest(0)) == (64, 64)


@pytest.mark.parametrize("start", [0, 30, 63, 64, 100, 140])
def test_a_block_of_actions_may_straddle_two_words(start):
    legal = np.zeros(actions.WORDS, np.int64)
    actions.allow_each(legal, start, np.int64(1 | 1 << 20 | 1 << 47))
    allowed = [action for action in range(actions.MAX_ACTIONS) if actions.is_legal(legal, action)]
    assert allowed == [start, start + 20, start + 47]


def layout_with(width):
    layout = Layout()
    return layout, layout.flags("cards", width, "", slots=2), layout.count("score", 9, "")


def test_fields_are_read_and_decoded_from_their_places():
    layout, cards, score = layout_with(3)
    row = np.array([0, 0, 0, 0, 1, 1, 7], np.int8)
    assert (read(row, cards, 0), read(row, cards, 1), read(row, score)) == (0, 0b110, 7)
    assert layout.decode(row)["cards"].tolist() == [[0, 0, 0], [0, 1, 1]]
    assert layout.high.tolist() == [1] * 6 + [9]


def test_a_layouts_hash_follows_its_fields():
    assert layout_with(3)[0].hash == layout_with(3)[0].hash != layout_with(4)[0].hash


def test_a_file_is_replaced_whole_or_not_at_all(tmp_path):
    path = tmp_path / "bot"
    with replacing(path) as draft:
        draft.write_text("first")
    with pytest.raises(KeyboardInterrupt), replacing(path) as draft:
        draft.write_text("half of the sec")
        raise KeyboardInterrupt
    assert (path.read_text(), list(tmp_path.iterdir())) == ("first", [path])
