"""The decisions that a learner has made and not yet learned from, as tensors on its device."""

from collections.abc import Iterator

import torch
from torch import Tensor

from cardenvs.learn.learners.advantages import seat_advantages
from cardenvs.learn.learners.sparse.rollout import LEAST_PRIORITY

Columns = dict[str, Tensor]


class RolloutBuffer:
    """Every tensor is [steps, games, ...].

    A seat's latest decision has no outcome yet when a rollout ends. It waits for the next update
    in a step of that seat's own, ahead of the new ones.
    """

    def __init__(self, steps: int, games: int, seats: int, device: torch.device) -> None:
        self._first = self.step = seats
        self._shape = shape = (seats + steps, games)
        self._columns: Columns = {}
        self._seats = torch.arange(shape[0], device=device)[:, None].repeat(1, games)
        self._rewards = torch.zeros(*shape, seats, device=device)
        self._done = torch.zeros(shape, dtype=torch.bool, device=device)
        self.unlearned = torch.ones_like(self._done)
        self.unlearned[:seats] = False

    def record_decisions(self, seats: Tensor, columns: Columns) -> None:
        """The columns are all that the loss needs, and include `value`."""
        self._seats[self.step] = seats
        for name, column in columns.items():
            if name not in self._columns:
                self._columns[name] = column.new_zeros(*self._shape, *column.shape[1:])
            self._columns[name][self.step] = column

    def record_outcome(self, rewards: Tensor, done: Tensor) -> None:
        self._rewards[self.step], self._done[self.step] = rewards, done
        self.step += 1

    def finish(self, gae_lambda: float) -> Tensor:
        """Add the columns `advantage` and `return`. Gives the rows of the complete decisions."""
        values = self._columns["value"]
        self._found = seat_advantages(self._seats, values, self._rewards, self._done, gae_lambda)
        self._columns["advantage"] = self._found.advantages
        self._columns["return"] = self._found.advantages + values
        return (self.unlearned & self._found.complete).flatten().nonzero()[:, 0]

    def subsample(self, rows: Tensor, share: float, rng: torch.Generator) -> Tensor:
        """At most about this share of the rows, of which the surprising ones are likelier.

        Each gets the inverse of its chance as its `weight`, so the gradient stays unbiased.
        """
        surprise = self.column("advantage", rows).abs()
        priority = surprise + LEAST_PRIORITY * surprise.mean() + 1e-12
        chance = (share * priority / priority.mean()).clamp(max=1)
        self._columns["weight"] = torch.ones_like(self._columns["value"])
        self._columns["weight"].view(-1)[rows] = 1 / chance
        return rows[torch.rand(len(rows), generator=rng, device=rows.device) < chance]

    def column(self, name: str, rows: Tensor) -> Tensor:
        return self._columns[name].flatten(0, 1).index_select(0, rows)

    def minibatches(self, rows: Tensor, count: int, rng: torch.Generator) -> Iterator[Columns]:
        order = torch.randperm(len(rows), generator=rng, device=rows.device)
        for part in rows[order].tensor_split(count):
            yield {name: self.column(name, part) for name in self._columns}

    def restart(self) -> None:
        """Keep only the decisions that are not complete."""
        step, game = (self.unlearned & ~self._found.complete).nonzero(as_tuple=True)
        seat = self._seats[step, game]
        for column in self._columns.values():
            column[seat, game] = column[step, game]
        self.unlearned.fill_(True)[: self._first] = False
        self.unlearned[seat, game] = True
        self._rewards.zero_()[seat, game, seat] = self._found.rewards[step, game]
        self.step = self._first

    def forget(self, games: Tensor) -> None:
        """Between two rollouts, drop the waiting decisions of games that were abandoned."""
        self.unlearned[: self._first] &= ~games


def mean(values: Tensor, minibatch: Columns) -> Tensor:
    """Over a minibatch's rows, as an estimate of the mean over the whole rollout."""
    weight = minibatch.get("weight")
    return values.mean() if weight is None else values @ (weight / weight.sum())
