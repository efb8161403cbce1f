"""How scripted bots pick the best of their choices, with ties broken uniformly."""

import math
from typing import TypeAlias

from cardenvs.core.actions import NO_ACTION
from cardenvs.core.bits import only
from cardenvs.core.chance import Stream, random_below, random_member
from cardenvs.core.kernels import inline_kernel, kernel
from cardenvs.core.layout import Row

Best: TypeAlias = tuple[float, int]  # the top score, and the set of choices that have it

NO_BEST: Best = (-math.inf, 0)


@inline_kernel
def consider(best: Best, choice: int, score: float) -> Best:
    top, tied = best
    if score > top:
        return float(score), only(choice)
    return top, tied | only(choice) if score == top else tied


@inline_kernel
def pick(best: Best, stream: Stream) -> int:
    return random_member(stream, best[1])


@kernel
def first_legal(mask: Row) -> int:
    return _nth_in_mask(mask, 0)


@kernel
def random_in_mask(mask: Row, stream: Stream) -> int:
    count = 0
    for flag in mask:
        count += flag != 0
    return _nth_in_mask(mask, random_below(stream, count))


@kernel
def _nth_in_mask(mask: Row, rank: int) -> int:
    for action in range(len(mask)):
        if mask[action]:
            if rank == 0:
                return action
            rank -= 1
    return NO_ACTION
