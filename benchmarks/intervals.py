"""What rotating the seats gains, and whether the intervals are honest. For docs/arena.md."""

from itertools import product

import numpy as np
from page import publish, table

import cardenvs
from cardenvs.games import GAMES

RUNS, GAMES_A_RUN, GAMES_FOR_THE_TRUTH = 1000, 1000, 1_000_000


def measured(game, players):
    def match(games, seed):
        bots = ["expert", "greedy"]
        return cardenvs.compare(game.name, bots, players=players, games=games, seed=seed).matches[0]

    long = match(GAMES_FOR_THE_TRUTH, seed=10**6)
    truth = long.results[0].win_share
    intervals = [match(GAMES_A_RUN, seed).results[0].interval for seed in range(RUNS)]
    coverage = np.mean([low <= truth <= high for low, high in intervals])
    return [game.title, str(players), f"{long.variance_removed:.0%}", f"{coverage:.3f}"]


if __name__ == "__main__":
    rows = [measured(*case) for case in product(GAMES, (2, 4))]
    publish(
        "arena.md", "intervals", table(["Game", "Players", "Variance removed", "Coverage"], rows)
    )
