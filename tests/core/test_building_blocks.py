"""Card sets, sets of actions and field layouts, against plain Python."""

import random

import numpy as np
import pytest

from cardenvs.core import actions, bits
from cardenvs.core.files import replacing
from cardenvs.core.layout import Layout, read, write


def test_a_set_in_bits_behaves_as_a_set():
    rng = random.Random(0)
    for count in range(1, 64):
        chosen = sorted(rng.sample(range(63), count))
        packed = sum(map(bits.only, chosen))
        assert list(bits.members(packed)) == chosen
        assert [bits.nth(packed, rank) for rank in range(count)] == chosen
        assert (bits.size(packed), bits.lowest(packed)) == (count, chosen[0])


def test_the_sign_bit_is_member_63():
    assert list(bits.members(np.int64(-(2**63) + 1))) == [0, 63]
    assert (bits.size(-1), bits.lowest(0)) == (64, 64)


@pytest.mark.parametrize("start", [0, 30, 63, 64, 100, 140])
def test_a_block_of_actions_may_straddle_two_words(start):
    legal, mask = np.zeros(actions.WORDS, np.int64), np.full(189, 99, np.int8)
    actions.allow_each(legal, start, np.int64(1 | 1 << 20 | 1 << 47))
    actions.write_mask(legal, mask)
    assert mask.nonzero()[0].tolist() == [start, start + 20, start + 47]


def layout_with(width):
    layout = Layout()
    return layout, layout.flags("cards", width, "", slots=2), layout.count("score", 9, "")


def test_fields_are_read_and_decoded_as_they_were_written():
    layout, cards, score = layout_with(3)
    row = np.zeros(layout.size, np.int8)
    write(row, cards, 0b110, 1)
    write(row, score, 7)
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
