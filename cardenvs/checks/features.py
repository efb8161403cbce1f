"""What a game tells the sparse network, whose kernels trust each number and each action."""

from typing import Any

import numpy as np

from cardenvs.checks.forgery import forged_views
from cardenvs.checks.sample import Sample, expect
from cardenvs.core.features import ACTIONS_START, COUNT, END, FIRST_ITEM, NUMBERS, POOL_COUNTS, TAG
from cardenvs.core.fields import scratch
from cardenvs.core.game import Game
from cardenvs.core.layout import Row
from cardenvs.engine.cpu.compiler import compiled
from cardenvs.engine.match import Match
from cardenvs.engine.network.encoding import ACTION_SET, encode, read_mask


def the_features_describe_each_action_once_and_stay_in_range(sample: Sample) -> None:
    game = sample.game
    everything = np.ones(game.actions.size, np.int8)
    for match in sample.positions():
        check_features(game, *match.observe(match.seat), match)
    for match, seat in sample.views(10):
        check_features(game, match.observe(seat)[0], everything, match)


def the_features_withstand_a_forged_view(sample: Sample, count: int = 300) -> None:
    game = sample.game
    everything = np.ones(game.actions.size, np.int8)
    for row in np.zeros_like(game.observation.high), game.observation.high:
        check_features(game, row.astype(np.int8), everything)
    for _, _, row, _ in forged_views(sample, count):
        check_features(game, row, everything)


def check_features(game: Game, row: Row, mask: Row, match: Match | None = None) -> None:
    features = game.sparse_features
    written: Any = np.zeros(features.record.shape, features.record.dtype)
    compiled(game, _encode)(row, mask, written)
    record = written.tolist()
    tokens = _items(record, FIRST_ITEM, record[ACTIONS_START])
    actions = _items(record, record[ACTIONS_START], record[END])

    counts = enumerate(record[POOL_COUNTS : POOL_COUNTS + features.pools])
    pools = [pool for pool, count in counts for _ in range(count)]
    only_tokens = sorted(pool for pool, _ in tokens) == pools
    expect(only_tokens, "describe_position must add only tokens, and describe_action none", match)
    once_each = [action for action, _ in actions] == np.flatnonzero(mask).tolist()
    expect(once_each, "describe_action must add the action that it is given, once", match)
    highest = max((max(numbers, default=0) for _, numbers in tokens + actions), default=0)
    expect(highest < features.count, f"no declared feature has the number {highest}", match)


def _items(record: list[int], at: int, end: int) -> list[tuple[int, list[int]]]:
    """Each one's pool or action, and its numbers."""
    items = []
    while at < end:
        stop = at + NUMBERS + record[at + COUNT]
        items.append((record[at + TAG], record[at + NUMBERS : stop]))
        at = stop
    return items


def _encode(game: Game, row: Row, mask: Row, record: Any) -> None:
    scored = scratch(ACTION_SET)
    read_mask(mask, scored)
    encode(game, row, scored, record)
