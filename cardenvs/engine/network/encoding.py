"""From an observation to the record of its features."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cardenvs.core.actions import WORDS, ActionSet
from cardenvs.core.bits import members
from cardenvs.core.features import (
    ACTIONS_START,
    COUNT,
    END,
    FIRST_ITEM,
    NUMBERS,
    POOL_COUNTS,
    TAG,
    Record,
    next_item,
)
from cardenvs.core.fields import Scratch, scratch
from cardenvs.core.game import Game
from cardenvs.core.kernels import inline_kernel, kernel
from cardenvs.core.layout import Row

ACTION_SET = Scratch(np.int64, (WORDS,))


@kernel
def encode(game: Game, observation: Row, scored: ActionSet, record: Record) -> None:
    """The actions only choose which of them are described."""
    features = game.sparse_features
    for place in range(FIRST_ITEM):
        record[place] = 0
    record[END] = FIRST_ITEM
    view = features.describe_position(observation, record)
    record[ACTIONS_START] = record[END]
    for word in range(WORDS):
        for bit in members(scored[word]):
            features.describe_action(observation, view, 64 * word + bit, record)


@inline_kernel
def read_mask(mask: Row, actions: ActionSet) -> None:
    for word in range(WORDS):
        actions[word] = 0
    for action in range(len(mask)):
        actions[action >> 6] |= np.int64(mask[action] != 0) << (action & 63)


def pad_rows(game: Game, observations: Any, masks: Any, padded: NDArray[np.int32]) -> None:
    """The form that a bot file's graph takes: each item in a slot of its own, among zeros."""
    features = game.sparse_features
    record, scored = scratch(features.record), scratch(ACTION_SET)
    for row in range(len(observations)):
        read_mask(masks[row], scored)
        encode(game, observations[row], scored, record)
        for pool in range(features.pools):
            record[POOL_COUNTS + pool] = 0
        at = FIRST_ITEM
        while at < record[END]:
            part, place = features.pools, int(record[at + TAG])
            if at < record[ACTIONS_START]:
                part, place = place, int(record[POOL_COUNTS + place])
                record[POOL_COUNTS + part] += 1
            slot = features.slots[part, 0] + place * features.slots[part, 1]
            for each in range(record[at + COUNT]):
                padded[row, slot + each] = record[at + NUMBERS + each]
            at = next_item(record, at)
