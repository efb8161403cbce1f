"""Trains self-play with one addition at a time, and writes the table in docs/learner.md.

Every run gets the same processor time, so an addition must pay for what it costs.
"""

import time
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from multiprocessing import get_context

import ppo_variants
import torch
from page import machine, publish, table

import cardenvs
from cardenvs.games import GAMES, find_game
from cardenvs.learn.learners.selfplay import SelfPlayLearner, Settings
from cardenvs.learn.networks.modules import NetworkBot, tune_torch
from cardenvs.learn.runs.learner import Task

SECONDS, SEEDS = 40, (0, 1, 2)
GAMES_RATED, RATING_SEED = 20_000, 2026
ADDITIONS = {
    "None": SelfPlayLearner,
    "A critic that sees all hands": ppo_variants.CentralCritic,
    "A pool of past versions": ppo_variants.PastVersions,
    "Two epochs": lambda task: SelfPlayLearner(task, Settings(epochs=2)),
    "KL toward a slow reference": ppo_variants.KlToReference,
    "A head that predicts hidden cards": ppo_variants.BeliefHead,
}


def trained_share(build, game, seed, seconds=SECONDS):
    tune_torch(threads=1)
    found = find_game(game)
    learner = build(Task(found, found.options(), seed, torch.device("cpu")))
    learner._games.state()  # compiles before the clock starts
    start = time.process_time()
    while (progress := (time.process_time() - start) / seconds) < 1:
        learner.improve(progress)
    bots = [NetworkBot(learner.network()), "greedy"]
    report = cardenvs.compare(game, bots, games=GAMES_RATED, seed=RATING_SEED, threads=1)
    return report.results[0].win_share, learner.steps


def trial(case):
    seed, addition, game = case
    share, steps = trained_share(ADDITIONS[addition], game, seed)
    print(*case, f"{share:.3f}", steps, flush=True)
    return share


if __name__ == "__main__":
    cases = list(product(SEEDS, ADDITIONS, [game.name for game in GAMES]))
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        shares = dict(zip(cases, pool.map(trial, cases), strict=True))
    rows = [
        [name, *(", ".join(f"{shares[s, name, g.name]:.3f}" for s in SEEDS) for g in GAMES)]
        for name in ADDITIONS
    ]
    header = ["Addition", *(game.title for game in GAMES)]
    publish("learner.md", "ablations", f"{table(header, rows)}\n\n{machine('torch')}")
