"""Trains the `groups` network with one addition at a time, for the table in docs/training.md."""

import statistics
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from multiprocessing import get_context
from unittest import mock

import ppo_variants
from page import machine, publish, table

import cardenvs
from cardenvs.games import GAMES
from cardenvs.learn.config import TrainConfig
from cardenvs.learn.learners import autograd_ppo
from cardenvs.learn.learners.autograd_ppo import AutogradPPO
from cardenvs.learn.learners.selfplay import SelfPlayLearner
from cardenvs.learn.networks.modules import tune_torch

STEPS, SEEDS = 2_000_000, (0, 1, 2)
GAMES_RATED, RATING_SEED = 20_000, 2026
LONGER = "None, with half as many steps again"
BARE = {"belief_coef": 0}
ADDITIONS = {
    "None": (AutogradPPO, BARE),
    LONGER: (AutogradPPO, BARE),
    "A head that predicts hidden cards": (AutogradPPO, {"belief_coef": 0.5}),
    "A critic that sees all hands": (ppo_variants.CentralCritic, BARE),
    "A pool of past versions": (ppo_variants.PastVersions, BARE),
    "Two epochs": (ppo_variants.TwoEpochs, BARE),
    "KL toward a slow reference": (ppo_variants.KlToReference, BARE),
}


def trial(case):
    """The win share, and the processor time that training took."""
    seed, addition, game = case
    tune_torch(threads=1)
    steps = STEPS * 3 // 2 if addition == LONGER else STEPS
    build, settings = ADDITIONS[addition]
    config = TrainConfig.of(
        game, network="groups", steps=steps, seed=seed, device="cpu", workers=1, **settings
    )
    with mock.patch.object(autograd_ppo, "AutogradPPO", build):
        learner = SelfPlayLearner(config)
    learner._ppo._games.state()  # compiles before the clock starts
    start = time.process_time()
    while learner.steps < steps:
        learner.improve(learner.steps / steps)
    seconds, bots = time.process_time() - start, [learner.bot(), "greedy"]
    report = cardenvs.compare(game, bots, games=GAMES_RATED, seed=RATING_SEED, threads=1)
    print(*case, f"{report.results[0].win_share:.3f}", f"{seconds:.0f} s", flush=True)
    return report.results[0].win_share, seconds


if __name__ == "__main__":
    cases = list(product(SEEDS, ADDITIONS, [game.name for game in GAMES]))
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        found = dict(zip(cases, pool.map(trial, cases), strict=True))
    rows = []
    for name in ADDITIONS:
        shares = [", ".join(f"{found[s, name, g.name][0]:.3f}" for s in SEEDS) for g in GAMES]
        seconds = statistics.median(found[case][1] for case in cases if case[1] == name)
        rows.append([name, *shares, f"{seconds:.0f}"])
    header = ["Addition", *(game.title for game in GAMES), "Seconds of one core"]
    publish("training.md", "ablations", f"{table(header, rows)}\n\n{machine('torch')}")
