"""Opponents that are drawn by weight."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cardenvs.bots.loading import BotSource
from cardenvs.core.errors import CardEnvsError, quoted
from cardenvs.core.files import is_file

SELF = "self"  # in a learner's pool: the learner itself

_WEIGHTED = re.compile(r"(?P<bot>.*?)\s*(:\s*(?P<weight>[-+]?[\d.]+(e[-+]?\d+)?))?", re.DOTALL)


@dataclass
class Pool:
    """Opponents drawn anew for each seat of each game. The weights may be changed at any time."""

    bots: Sequence[BotSource]
    weights: Sequence[float]

    def probabilities(self) -> NDArray[np.float64]:
        try:
            weights = np.asarray(self.weights, np.float64)
        except (TypeError, ValueError):
            raise CardEnvsError(
                f"a pool's weights are numbers, not {quoted(self.weights)}"
            ) from None
        if weights.shape != (len(self.bots),) or not 0 < weights.sum() < np.inf or min(weights) < 0:
            raise CardEnvsError("a pool takes a weight for each bot: none negative, and not all 0")
        return np.asarray(weights / weights.sum())

    def lineups(self, games: int, players: int, rng: np.random.Generator) -> NDArray[np.int64]:
        """For a batch whose first controller has the focal seats. The others are these bots."""
        shares, lineups = self.probabilities(), np.zeros((games, players), np.int64)
        lineups[:, 1:] = 1 + rng.choice(len(shares), (games, players - 1), p=shares)
        return lineups


def as_pool(given: Any) -> Pool:
    """From weights by bot, text such as "self:3,expert:1", or bots that weigh the same."""
    if isinstance(given, Pool):
        return given
    if isinstance(given, Mapping) and isinstance(given.get("bots"), list | tuple):
        return Pool(given["bots"], given.get("weights", ()))  # as an env's spec stores one
    if isinstance(given, Mapping):
        return Pool(list(given), list(given.values()))
    if isinstance(given, str) and not is_file(given):
        parts = given.strip().removesuffix(",").split(",")
        entries: Any = [_WEIGHTED.fullmatch(part.strip()) for part in parts]
        bots = [SELF if each["bot"].lower() == SELF else each["bot"] for each in entries]
        return Pool(bots, [each["weight"] or 1 for each in entries])
    bots = list(given) if isinstance(given, list | tuple) else [given]
    return Pool(bots, [1] * len(bots))
