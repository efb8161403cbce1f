"""Exact exploitability after some training time: our self-play learner, and OpenSpiel's NFSP."""

import time
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from benchmarks.calibration import exact, selfplay
from benchmarks.page import machine, publish, table

FOLDER = Path("runs/calibration")
SEED = 2026


class Entry(NamedTuple):
    name: str  # of its files
    label: str
    settings: dict[str, Any]
    seconds: float


SELF_PLAY = Entry("default", "Self-play, default settings", {"workers": 2}, 60)


def train(learner: Any, seconds: float) -> None:
    """The clock counts this process's time on the processors."""
    origin = time.process_time()
    while (spent := time.process_time() - origin) < seconds:
        learner.improve(spent / seconds)


def run(kind: Any, entry: Entry) -> Any:
    """It leaves the policy in `FOLDER`."""
    kind(entry.settings, SEED).improve(0)  # compiles
    learner = kind(entry.settings, SEED)
    train(learner, entry.seconds)
    FOLDER.mkdir(parents=True, exist_ok=True)
    np.savez(FOLDER / f"{entry.name}.npz", steps=learner.steps, policy=learner.policy())
    return learner


def run_self_play() -> None:
    run(selfplay.SelfPlay, SELF_PLAY).write_sampling_bot(FOLDER / f"{SELF_PLAY.name}.onnx")


def report(block: str, entry: Entry, *packages: str) -> None:
    with np.load(FOLDER / f"{entry.name}.npz") as saved:
        steps, policy = saved["steps"], saved["policy"]
    found = (f"{exact.exploitability(x):.3f}" for x in (policy, exact.best_moves(policy)))
    rows = [[entry.label, str(entry.seconds), f"{steps / 1e6:.1f} M", *found]]
    header = ["Learner", "CPU seconds", "Decisions", "Sampling", "Best move"]
    publish("exploitability.md", block, f"{table(header, rows)}\n\n{machine(*packages)}")
