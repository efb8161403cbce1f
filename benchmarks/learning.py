"""Trains with each learner on three seeds, and writes the results in docs/training.md."""

import statistics
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

import matplotlib.pyplot as plt
import numpy as np
from page import DOCS, machine, publish, table

import cardenvs
from cardenvs.games import GAMES, find_game
from cardenvs.learn.config import TrainConfig
from cardenvs.learn.networks.modules import NetworkBot
from cardenvs.learn.runs.checkpoints import latest_checkpoint, load_checkpoint, saved_network

# Schedules span the whole run, so "as strong in a third of the time" needs a run of that length.
MINUTES = {"maskable-ppo": 3.0, "selfplay": 1.0}
SEEDS = (0, 1, 2)
EVAL_OPPONENTS = TrainConfig.model_fields["eval_opponents"].default
CURVE_GAMES, FINAL_GAMES = 2_000, 20_000
RATING_SEED = 2026
FOLDER = Path("runs/learning")


class Trial(NamedTuple):
    file: Path
    snapshots: list[tuple[float, NetworkBot]]  # rated once all the clocks have stopped
    steps: int
    seconds: float


def train(game: str, learner: str, seed: int) -> Trial:
    out, saved = FOLDER / f"{game}-{learner}-{seed}.onnx", []
    last = cardenvs.train(
        game,
        out,
        learner=learner,
        players=2,
        minutes=MINUTES[learner],
        seed=seed,
        device="cpu",
        callback=lambda _: saved.append(load_checkpoint(latest_checkpoint(out))),
    )
    snapshots = [(each.seconds, NetworkBot(saved_network(each, find_game(game)))) for each in saved]
    return Trial(out, snapshots[:-1], last.steps, last.seconds)


def share(game: str, bot: object, rival: object, games: int = FINAL_GAMES) -> float:
    return cardenvs.compare(game, [bot, rival], games=games, seed=RATING_SEED).results[0].win_share


def listed(shares: list[float]) -> str:
    return ", ".join(f"{each:.3f}" for each in shares)


def report(trials: dict[tuple[str, str, int], Trial]) -> None:
    figure, panels = plt.subplots(1, len(GAMES), figsize=(10, 4), layout="constrained")
    rows, verdicts = [], []
    for game, axes in zip(GAMES, panels, strict=True):
        runs = {learner: [trials[game.name, learner, s] for s in SEEDS] for learner in MINUTES}
        for (learner, own), color in zip(runs.items(), ("C0", "C1"), strict=True):
            final = {r: [share(game.name, run.file, r) for run in own] for r in EVAL_OPPONENTS}
            steps = f"{np.mean([run.steps for run in own]) / 1e6:.1f} M"
            minutes = f"{MINUTES[learner]:g}"
            rows.append([game.title, f"`{learner}`", minutes, steps, *map(listed, final.values())])
            for run, last in zip(own, final["greedy"], strict=True):
                curve = [share(game.name, bot, "greedy", CURVE_GAMES) for _, bot in run.snapshots]
                seconds = [second for second, _ in run.snapshots]
                (line,) = axes.plot([*seconds, run.seconds], [*curve, last], ".-", color=color)
            line.set_label(learner)
        axes.axhline(0.5, color="gray", linewidth=1)
        axes.set(title=game.title, xlabel="Seconds of training", ylabel="Win share against greedy")
        axes.set(xlim=(0, None), ylim=(0.4, 0.7))
        axes.legend(loc="lower right")

        pairs = zip(runs["selfplay"], runs["maskable-ppo"], strict=True)
        duels = [share(game.name, ours.file, theirs.file) for ours, theirs in pairs]
        speed = statistics.median(run.steps / run.seconds for run in runs["selfplay"])
        verdicts.append([game.title, listed(duels), f"{round(speed, -3):,.0f}"])
    figure.savefig(DOCS / "learning.png", dpi=100)
    header = ["Game", "Learner", "Minutes", "Steps", *(f"v `{r}`" for r in EVAL_OPPONENTS)]
    text = f"{table(header, rows)}\n\n{machine('torch', 'sb3_contrib')}"
    publish("training.md", "learning", text)
    header = ["Game", "v `maskable-ppo`", "Steps a second"]
    publish("training.md", "head-to-head", table(header, verdicts))


if __name__ == "__main__":
    FOLDER.mkdir(parents=True, exist_ok=True)
    names = [game.name for game in GAMES]
    cases = list(product(names, ["maskable-ppo"], SEEDS))  # it uses one core, so two run at once
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        trials = dict(zip(cases, pool.map(train, *zip(*cases, strict=True)), strict=True))
    for case in product(names, ["selfplay"], SEEDS):
        trials[case] = train(*case)
    report(trials)
