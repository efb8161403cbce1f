"""Generalized advantage estimation for games in which the seats take turns."""

from typing import Any, NamedTuple

import torch
from torch import Tensor

from cardenvs.core.errors import CardEnvsError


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


def checked_advantages(
    seats: Any, values: Any, rewards: Any, done: Any, gae_lambda: float
) -> tuple[Any, Any]:
    """For a user's rollout, whose values may be a tensor or an array. The results match them."""
    ours = torch.as_tensor(values).detach().float()
    seats, rewards, done = (torch.as_tensor(x, device=ours.device) for x in (seats, rewards, done))
    if (
        ours.ndim != 2
        or not len(ours)
        or {seats.shape, done.shape, rewards.shape[:-1]} != {ours.shape}
    ):
        shapes = ", ".join(str(list(x.shape)) for x in (seats, ours, rewards, done))
        raise CardEnvsError(
            "seats, values and done must be [steps, games], and rewards [steps, games, players]; "
            f"seats, values, rewards and done are {shapes}"
        )
    if ((seats < 0) | (seats >= rewards.shape[2])).any():
        raise CardEnvsError(f"seats must be from 0 to {rewards.shape[2] - 1}")
    found = seat_advantages(seats.long(), ours, rewards.float(), done.bool(), gae_lambda)
    advantages, complete = (x if isinstance(values, Tensor) else x.numpy() for x in found[:2])
    return advantages, complete
