"""How often a bot picks each move in one position."""

import math
from collections import Counter

import numpy as np

import cardenvs


def choices(match, bot, times=6000):
    rows = [np.tile(row, (times, 1)) for row in match.observe(match.seat)]
    actions = Counter(cardenvs.load_bot(bot, match.game.name, seed=0).act(*rows).tolist())
    return {match.action_name(action): count for action, count in actions.items()}


def assert_uniform(counts, moves):
    assert set(counts) == set(moves)
    expected = sum(counts.values()) / len(moves)
    assert all(abs(count - expected) < 4.5 * math.sqrt(expected) for count in counts.values()), (
        counts
    )
