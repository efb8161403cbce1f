"""What rotating the seats gains, and whether the intervals are honest. For docs/arena.md."""

from functools import cache
from itertools import product

import numpy as np
from page import publish, table
from scipy.stats import binom

import cardenvs
from cardenvs.arena.statistics import share_interval
from cardenvs.games import GAMES

RUNS, GAMES_A_RUN, GAMES_FOR_THE_TRUTH = 1000, 1000, 1_000_000
SIZES, SIMULATED_RUNS = (1, 5, 20, 100, 1000), 2000
SKILLS, LUCKS = (0.01, 0.04, 0.18, 0.5, 0.82, 0.96, 0.99), (0.1, 0.5, 0.9)


@cache
def interval(counts):
    """From how many deals gave each share, from the lowest up."""
    return share_interval(np.repeat(np.linspace(0, 1, len(counts)), counts), 1)


def lowest_exact_coverage(games):
    """Coverage is at its lowest for a share that lies just outside some interval."""
    wins = np.arange(games + 1)
    low, high = np.array([interval((games - won, won)) for won in wins]).T
    truths = np.concatenate([low[1:] - 1e-9, high[:-1] + 1e-9])[:, None]
    return (binom.pmf(wins, games, truths) * ((low <= truths) & (truths <= high))).sum(axis=1).min()


def simulated_coverage(deals, players, skill, luck):
    """A part `luck` of the deals go to one seat whoever sits there. Skill decides the others."""
    games_won = np.arange(players + 1)
    chances = (1 - luck) * binom.pmf(games_won, players, skill) + luck * (games_won == 1)
    truth = chances @ games_won / players
    runs = np.random.default_rng(0).multinomial(deals, chances, SIMULATED_RUNS).tolist()
    return np.mean([low <= truth <= high for low, high in map(interval, map(tuple, runs))])


def coverage_table():
    lowest = {"Independent games": [lowest_exact_coverage(size) for size in SIZES]}
    for players in (2, 4):
        lowest[f"Deals for {players} players"] = [
            min(simulated_coverage(size, players, *case) for case in product(SKILLS, LUCKS))
            for size in SIZES
        ]
    rows = [[name, *(f"{each:.3f}" for each in row)] for name, row in lowest.items()]
    return table(["Sample size", *(f"{size:,}" for size in SIZES)], rows)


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
    publish("arena.md", "coverage", coverage_table())
    rows = [measured(*case) for case in product(GAMES, (2, 4))]
    publish(
        "arena.md", "intervals", table(["Game", "Players", "Variance removed", "Coverage"], rows)
    )
