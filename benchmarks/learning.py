"""Trains with each learner on three seeds, and writes the learning curves in docs/training.md."""

from concurrent.futures import ProcessPoolExecutor
from itertools import product
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

import matplotlib.pyplot as plt
import numpy as np
from page import DOCS, machine, publish, table
from rich.console import Console

import cardenvs
from cardenvs.arena.results import Result
from cardenvs.games import GAMES, find_game
from cardenvs.learn.learners.registry import LEARNERS
from cardenvs.learn.networks.modules import NetworkBot
from cardenvs.learn.runs.budget import Budget, Spent
from cardenvs.learn.runs.display import Display
from cardenvs.learn.runs.run import RIVALS, Run, RunConfig, tune_torch

# Schedules span the whole run, so "as strong in half the time" needs a run of half the length.
MINUTES = {"maskable-ppo": 3.0, "selfplay": 1.5}
SEEDS = (0, 1, 2)
SNAPSHOTS = (0.02, 0.05, 0.1, 0.2, 0.35, 0.5, 0.75)  # as parts of the run
CURVE_GAMES, FINAL_GAMES = 3_000, 20_000
RATING_SEED = 2026
RUNS_AT_ONCE = 2
FOLDER = Path("runs/learning")


class Trial(NamedTuple):
    seconds: list[float]
    curve: list[float]  # win shares against greedy
    steps: int
    final: dict[str, Result]
    file: Path


class Recorder(Display):
    """Keeps copies of the network, to be rated after the clock has stopped."""

    run: Run

    def __init__(self) -> None:
        super().__init__(Console(quiet=True))
        self.snapshots: list[tuple[float, NetworkBot]] = []

    def advance(self, progress: float, spent: Spent) -> None:
        if sum(progress >= part for part in SNAPSHOTS) > len(self.snapshots):
            self.snapshots.append((spent.seconds, NetworkBot(self.run.learner.network())))


def train(game: str, learner: str, seed: int) -> Trial:
    def rate(bot: object, rival: str, games: int) -> Result:
        return cardenvs.compare(game, [bot, rival], games=games, seed=RATING_SEED).results[0]

    tune_torch(threads=1)
    found, recorder = find_game(game), Recorder()
    out = FOLDER / f"{game}-{learner}-{seed}.onnx"
    plan = RunConfig(
        found,
        found.options(),
        out,
        Budget(minutes=MINUTES[learner]),
        seed,
        "cpu",
        eval_opponents=(),
    )
    cardenvs.compare(game, ["greedy"] * 2, games=2)  # compiles before the clock starts
    recorder.run = run = Run(plan, LEARNERS[learner], recorder)
    run.train()
    final = {rival: rate(out, rival, FINAL_GAMES) for rival in RIVALS}
    seconds = [second for second, _ in recorder.snapshots] + [run.spent.seconds]
    curve = [rate(bot, "greedy", CURVE_GAMES).win_share for _, bot in recorder.snapshots]
    return Trial(seconds, [*curve, final["greedy"].win_share], run.spent.steps, final, out)


def plot(trials: dict[tuple[str, str, int], Trial]) -> None:
    figure, panels = plt.subplots(1, len(GAMES), figsize=(10, 4), layout="constrained")
    for game, axes in zip(GAMES, panels, strict=True):
        for learner, style in zip(MINUTES, ("o-", "s--"), strict=True):
            runs = [trials[game.name, learner, seed] for seed in SEEDS]
            seconds = np.mean([run.seconds for run in runs], axis=0)
            shares = np.array([run.curve for run in runs])
            axes.plot(seconds, shares.mean(axis=0), style, markersize=4, label=learner)
            axes.fill_between(seconds, shares.min(axis=0), shares.max(axis=0), alpha=0.2)
        axes.axhline(0.5, color="gray", linewidth=1)
        axes.set(title=game.title, xlabel="Seconds of training", ylabel="Win share against greedy")
        axes.set(xlim=(0, None), ylim=(0.3, 0.65))
        axes.legend(loc="lower right")
    figure.savefig(DOCS / "learning.png", dpi=100)


def summary(game: str, learner: str, runs: list[Trial]) -> list[str]:
    shares = [", ".join(f"{run.final[rival].win_share:.3f}" for run in runs) for rival in RIVALS]
    lowest = min(run.final["greedy"].interval[0] for run in runs)
    steps = f"{np.mean([run.steps for run in runs]) / 1e6:.1f} M"
    verdict = f"{lowest:.3f}" + ("" if lowest > 0.5 else " (missed)")
    return [game, f"`{learner}`", f"{MINUTES[learner]:g}", steps, *shares, verdict]


def head_to_head(game: str, trials: dict[tuple[str, str, int], Trial]) -> str:
    """Neither bot has trained against the other, which is not so for `greedy` and `expert`."""
    pairs = [[trials[game, learner, seed].file for learner in reversed(MINUTES)] for seed in SEEDS]
    reports = [cardenvs.compare(game, pair, games=FINAL_GAMES, seed=RATING_SEED) for pair in pairs]
    return ", ".join(f"{report.results[0].win_share:.3f}" for report in reports)


if __name__ == "__main__":
    FOLDER.mkdir(parents=True, exist_ok=True)
    cases = list(product([game.name for game in GAMES], MINUTES, SEEDS))
    cases.sort(key=lambda case: -MINUTES[case[1]])
    with ProcessPoolExecutor(RUNS_AT_ONCE, get_context("spawn")) as pool:
        trials = dict(zip(cases, pool.map(train, *zip(*cases, strict=True)), strict=True))
    rows = [
        summary(game.title, learner, [trials[game.name, learner, seed] for seed in SEEDS])
        for game, learner in product(GAMES, MINUTES)
    ]
    eval_opponents = [f"v `{rival}`" for rival in RIVALS]
    header = ["Game", "Learner", "Minutes", "Steps", *eval_opponents, "Lowest bound v `greedy`"]
    publish(
        "training.md", "learning", f"{table(header, rows)}\n\n{machine('torch', 'sb3_contrib')}"
    )
    duels = [[game.title, head_to_head(game.name, trials)] for game in GAMES]
    publish("training.md", "head-to-head", table(["Game", "`selfplay` v `maskable-ppo`"], duels))
    plot(trials)
