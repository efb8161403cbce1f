"""The policies that run inside compiled code: random, each game's two, and two gentler ones."""

from enum import IntEnum

from cardenvs.core.chance import Stream, happens
from cardenvs.core.choice import random_in_mask
from cardenvs.core.game import Game
from cardenvs.core.kernels import kernel
from cardenvs.core.layout import Row


class Script(IntEnum):
    RANDOM = 0
    GREEDY = 1
    EXPERT = 2
    EASY = 3
    MEDIUM = 4


# These two play as greedy does, but at times take any move of the same kind: another card to play
# or discard, say. They never forget to lay a set or to race, which would look broken, not weak.
_EASY_SLIPS, _MEDIUM_SLIPS = 0.6, 0.25


@kernel
def choose(game: Game, script: int, observation: Row, mask: Row, stream: Stream) -> int:
    if script == Script.RANDOM:
        return random_in_mask(mask, stream)
    if script == Script.EXPERT:
        return game.kernels.expert(observation, mask, stream)
    action = game.kernels.greedy(observation, mask, stream)
    slips = _EASY_SLIPS if script == Script.EASY else _MEDIUM_SLIPS
    if script != Script.GREEDY and 0 <= action < len(mask) and happens(stream, slips):
        start, stop = game.actions.kinds[action, 0], game.actions.kinds[action, 1]
        return int(start + random_in_mask(mask[start:stop], stream))
    return action
