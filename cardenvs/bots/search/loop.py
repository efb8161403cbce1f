"""The search loop: sequential halving, in which an evaluator says what the moves are worth."""

import math
from collections.abc import Callable
from typing import Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

Indices: TypeAlias = NDArray[np.int64]
Shares: TypeAlias = NDArray[np.float64]  # of wins


class Evaluator(Protocol):
    """Judges the moves of one position."""

    def shares(self, actions: Indices, worlds: int) -> Shares:
        """[world, action], for the seat to act, in 1 to `worlds` new determinizations.

        In one world every action meets the same luck, so little is left in their differences.
        """


class Tally:
    """The results of some actions, by their places. The first is the baseline of the others."""

    def __init__(self, count: int) -> None:
        self.left = np.arange(count)  # those that are still tried
        self.worlds = np.zeros(count)
        # These are summed over each action's worlds.
        self.totals = np.zeros(count)
        self.leads = np.zeros(count)
        self.squared_leads = np.zeros(count)
        self.baseline = 0.0

    def add(self, shares: Shares) -> None:
        leads = shares - shares[:, :1]
        self.worlds[self.left] += len(shares)
        self.totals[self.left] += shares.sum(axis=0)
        self.leads[self.left] += leads.sum(axis=0)
        self.squared_leads[self.left] += np.square(leads).sum(axis=0)
        self.baseline += shares[:, 0].sum()

    def lead_plus(self, standard_errors: float) -> Shares:
        # The standard error is taken around zero, so that a few lucky worlds never look certain.
        return (self.leads + standard_errors * np.sqrt(self.squared_leads)) / self.worlds


def better_half(places: Indices, merits: Shares) -> Indices:
    """From the best down."""
    return places[np.argsort(-merits[places], kind="stable")][: (len(places) + 1) // 2]


def halvings(actions: Indices) -> int:
    """How many it takes to leave one action."""
    return math.ceil(math.log2(len(actions)))


def search(
    evaluator: Evaluator,
    actions: Indices,
    budget: int,
    stages: int = 1,
    survivors: Callable[[Tally], Indices] = lambda tally: better_half(tally.left, tally.totals),
) -> Tally:
    """Each stage has an equal part of the playouts. Only its survivors go on to the next."""
    tally = Tally(len(actions))
    for stage in range(stages):
        if stage:
            tally.left = survivors(tally)
            if len(tally.left) == 1:
                break
        worlds = max(budget // stages // len(tally.left), 1)
        tally.add(evaluator.shares(actions[tally.left], worlds))
    return tally
