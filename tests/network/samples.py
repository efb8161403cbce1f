"""Networks and positions for the tests of the sparse network."""

from functools import cache

import numpy as np

import cardenvs
from cardenvs.engine.network.weights import SparseWeights
from cardenvs.games import find_game


def random_weights(name, width=32, depth=1, seed=0):
    """Unlike a new network's, no bias or value is zero, and the logits differ clearly."""
    rng = np.random.default_rng(seed)
    weights = SparseWeights(find_game(name), width, depth).randomize(rng)
    weights.rows[1:] += rng.normal(0, 0.05, weights.rows[1:].shape).astype(np.float32)
    return weights


@cache
def positions(name, players=3, games=4, steps=24):
    """Observations and masks from random games."""
    batch = cardenvs.batch(name, games, seed=0, skip_forced=True, players=players)
    step, seen = batch.reset(), []
    for _ in range(steps):
        seen.append((step.observation.copy(), step.action_mask.copy()))
        step = batch.step(batch.random_actions())
    return tuple(map(np.concatenate, zip(*seen, strict=True)))
