"""How quick and how careful each bot is. The engine's bots only choose cards."""

import math
import random
from typing import NamedTuple

RACE_SECONDS = 5.0  # for each card of a race
GRACE_SECONDS = 2.5  # for a person to shout or perform, before anyone may catch them
CATCH_SECONDS = 4.0  # for which bots wait while there is something to catch

_SLOWEST = 0.8 * RACE_SECONDS
_SPREAD = 0.2  # of the logarithm of a reaction time


class Reflexes(NamedTuple):
    reaction: float  # the median, in seconds
    forget: float  # the chance of missing a shout or a stunt
    notice: float  # the chance of catching someone who does

    def race_time(self, rng: random.Random) -> float:
        return min(rng.lognormvariate(math.log(self.reaction), _SPREAD), _SLOWEST)

    def catch_time(self, rng: random.Random) -> float:
        """After the grace, and before play goes on."""
        return GRACE_SECONDS + (CATCH_SECONDS - GRACE_SECONDS) * self.race_time(rng) / RACE_SECONDS


_LEVELS = {
    "random": Reflexes(3.0, 0.4, 0.5),
    "easy": Reflexes(3.0, 0.4, 0.5),
    "medium": Reflexes(2.2, 0.2, 0.7),
    "greedy": Reflexes(1.7, 0.1, 0.9),
    "expert": Reflexes(1.3, 0.0, 1.0),
    "search": Reflexes(1.1, 0.0, 1.0),
    "champion": Reflexes(0.9, 0.0, 1.0),
    "master": Reflexes(0.9, 0.0, 1.0),
}


def reflexes_of(bot: str) -> Reflexes:
    """A user's own bot has the expert's."""
    return _LEVELS.get(bot, _LEVELS["expert"])
