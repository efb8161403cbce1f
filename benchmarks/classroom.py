"""How long a class's tournament takes, with every bot isolated. For docs/arena.md."""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from page import machine, publish, table

BOTS, GAMES = 30, 1000

# What students write first. Each takes one row at a time, which is the slowest way to be asked.
STYLES = [
    """
import random

def act(observation, action_mask):
    return random.choice(action_mask.nonzero()[0])
""",
    """
import numpy as np

WEIGHTS = np.random.default_rng({number}).random(256) + 1

def act(observation, action_mask):
    return (WEIGHTS[: len(action_mask)] * action_mask).argmax()
""",
    """
class Bot:
    def initial_memory(self):
        return {number}

    def act(self, observation, action_mask, moves):
        legal = action_mask.nonzero()[0]
        return legal[moves % len(legal)], moves + 1
""",
]


def tournament(folder, bots, games):
    """Its seconds, and its report."""
    files = [folder / f"student-{number}" / "agent.py" for number in range(bots)]
    for number, file in enumerate(files):
        file.parent.mkdir()
        file.write_text(STYLES[number % len(STYLES)].format(number=number))
    flags = f"--isolate --move-seconds 1 --on-failure forfeit --games {games} --seed 0 --json"
    command = [sys.executable, "-m", "cardenvs", "arena", "zoomout", *files, *flags.split()]
    start = time.perf_counter()
    done = subprocess.run(command, stdout=subprocess.PIPE, check=True)
    return time.perf_counter() - start, json.loads(done.stdout)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bots", type=int, default=BOTS, help="any other size is only printed")
    parser.add_argument("--games", type=int, default=GAMES)
    size = parser.parse_args()
    with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
        tournament(Path(first), bots=2, games=2)  # so that compiling is not timed
        seconds, report = tournament(Path(second), size.bots, size.games)
    games = sum(match["games"] for match in report["matches"])
    counts = size.bots, len(report["matches"]), games, sum(report["forfeits"].values())
    header = ["Bots", "Matches, with those against `random`", "Games", "Forfeits", "Seconds"]
    figures = table(header, [[f"{count:,}" for count in (*counts, round(seconds))]])
    if (size.bots, size.games) != (BOTS, GAMES):
        print(figures)
    else:
        publish("arena.md", "classroom", f"{figures}\n\n{machine('numpy')}")
