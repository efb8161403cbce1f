"""Generalized advantage estimation for games in which the seats take turns."""

from typing import NamedTuple

import torch
from torch import Tensor


class Advantages(NamedTuple):
    """Each is [steps, games], like the values."""

    advantages: Tensor  # 0 where the decision is not complete
    complete: Tensor  # its seat has decided again since, or its game has ended
    rewards: Tensor  # what its seat earned until then, or so far


def seat_advantages(
    seats: Tensor, values: Tensor, rewards: Tensor, done: Tensor, gae_lambda: float
) -> Advantages:
    """Undiscounted GAE along each seat's own decisions, however many others moved in between.

    `seats` and `values` are of each decision, as [steps, games]. `rewards`, with a last axis of
    seats, and `done` are what the batch returned for it.
    """
    advantages, earned = torch.empty_like(values), torch.empty_like(values)
    complete = torch.empty_like(done)
    # For each seat, looking ahead: its rewards up to its next decision, and the return from there.
    owed, ahead = torch.zeros_like(rewards[0]), torch.zeros_like(rewards[0])
    is_known = torch.zeros_like(owed, dtype=torch.bool)
    for step in reversed(range(len(seats))):
        seat, value, ended = seats[step, :, None], values[step], done[step, :, None]
        owed = owed.masked_fill(ended, 0) + rewards[step]
        ahead, is_known = ahead.masked_fill(ended, 0), is_known | ended
        earned[step], complete[step] = owed.gather(1, seat)[:, 0], is_known.gather(1, seat)[:, 0]
        advantages[step] = (earned[step] + ahead.gather(1, seat)[:, 0] - value) * complete[step]
        owed.scatter_(1, seat, 0.0)
        ahead.scatter_(1, seat, (value + gae_lambda * advantages[step])[:, None])
        is_known.scatter_(1, seat, True)
    return Advantages(advantages, complete, earned)
