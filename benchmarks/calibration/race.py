"""Exact exploitability against training time: our self-play learner beside OpenSpiel's NFSP."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from benchmarks.calibration import exact, nfsp, selfplay
from benchmarks.page import DOCS, machine, publish, table

FOLDER = Path("runs/calibration")
SEED = 2026
_FIVE_MINUTES = (2, 5, 10, 20, 40, 60, 100, 150, 200, 250, 300)


class Entry(NamedTuple):
    label: str
    learner: Any
    settings: dict[str, Any]
    seconds: Sequence[float]  # at which it is measured; the last ends its run


ENTRIES = {
    "selfplay": Entry("Self-play, tuned", selfplay.SelfPlay, selfplay.TUNED, _FIVE_MINUTES),
    "nfsp": Entry("NFSP, tuned", nfsp.Nfsp, nfsp.TUNED, _FIVE_MINUTES),
    "default": Entry("Self-play, default settings", selfplay.SelfPlay, {}, (2, 5, 10, 20)),
}


class Snapshot(NamedTuple):
    seconds: float
    steps: int
    policy: exact.Policy


class Point(NamedTuple):
    seconds: float
    steps: int
    sampling: float  # the exploitability of the policy
    best_move: float  # and that of always taking its likeliest move


def train(learner: Any, stops: Sequence[float]) -> list[Snapshot]:
    """Only training is on the clock, which counts this process's time on the processor."""
    snapshots, spent = [], 0.0
    for stop in stops:
        origin = time.process_time() - spent
        while spent < stop:
            learner.improve(spent / stops[-1])
            spent = time.process_time() - origin
        snapshots.append(Snapshot(spent, learner.steps, learner.policy()))
        print(f"{spent:.0f} s, {learner.steps:,} decisions", flush=True)
    return snapshots


def run(name: str) -> None:
    """It leaves the policies along the way, and our learner's bot, in `FOLDER`."""
    entry = ENTRIES[name]
    entry.learner(entry.settings, SEED).improve(0)  # compiles
    learner = entry.learner(entry.settings, SEED)
    snapshots = train(learner, entry.seconds)
    FOLDER.mkdir(parents=True, exist_ok=True)
    np.savez(FOLDER / f"{name}.npz", *zip(*snapshots, strict=True))
    if isinstance(learner, selfplay.SelfPlay):
        learner.write_sampling_bot(FOLDER / f"{name}.onnx")


def curve(name: str) -> list[Point]:
    points = []
    with np.load(FOLDER / f"{name}.npz") as columns:
        for seconds, steps, policy in zip(*columns.values(), strict=True):
            both = policy, exact.best_moves(policy)
            points.append(Point(seconds, steps, *(exact.expected_return(None, x) for x in both)))
    if not np.isclose(points[-1].sampling, exact.exploitability(policy), atol=1e-6):
        raise SystemExit(f"OpenSpiel finds another exploitability for {name}")
    return points


def report() -> None:
    curves = {entry.label: curve(name) for name, entry in ENTRIES.items()}
    _plot(curves)
    header = ["Learner", "Seconds", "Decisions", "Sampling", "Best move"]
    rows = [
        [label, f"{seconds:.0f}", f"{steps / 1e6:.1f} M", f"{sampling:.3f}", f"{best_move:.3f}"]
        for label, (*_, (seconds, steps, sampling, best_move)) in curves.items()
    ]
    publish(
        "exploitability.md", "race", f"{table(header, rows)}\n\n{machine('torch', 'open_spiel')}"
    )


def _plot(curves: dict[str, list[Point]]) -> None:
    import matplotlib.pyplot as plt  # the tests train without it

    figure, axes = plt.subplots(figsize=(9, 4.5), layout="constrained")
    for label, points in curves.items():
        seconds, _, sampling, best_move = zip(*points, strict=True)
        (line,) = axes.plot(seconds, sampling, ".-", label=label)
        axes.plot(seconds, best_move, ":", color=line.get_color())
    axes.plot([], [], ":", color="gray", label="The same, taking the best move")
    axes.set(xlabel="Seconds of training on one core", ylabel="Exact exploitability")
    axes.set(title="Liar's Dice", xlim=(0, None), yscale="log")
    ticks = [0.02, 0.05, 0.1, 0.2, 0.5, 1]
    axes.set_yticks(ticks, map(str, ticks))
    axes.grid(alpha=0.3)
    figure.legend(loc="outside lower center", ncols=4)
    figure.savefig(DOCS / "calibration.png", dpi=100)
