"""Clones each champion from a dataset of its games, for docs/libraries.md."""

import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from page import machine, publish, shown, table

import cardenvs
from cardenvs.games import GAMES

SCRIPT = Path(__file__).parent.parent / "training" / "behavior_cloning.py"
GAMES_PLAYED = 1000
NETWORKS = {"zoomout": "groups", "animal_rummy": "hand"}  # as champion-v0's own


def cpu_seconds(*words: object) -> str:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run([sys.executable, *map(str, words)], check=True)
    return f"{sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before:.0f}"


def row(game: str, folder: Path) -> list[str]:
    data, bot = folder / "data-v0", folder / "bot.onnx"
    play = "dataset", game, "champion-v0", "--games", GAMES_PLAYED, "--seed", 0, "--out", data
    clone = SCRIPT, data, "--network", NETWORKS[game], "--out", bot
    seconds = cpu_seconds("-m", "cardenvs", *play), cpu_seconds(*clone)
    megabytes = sum(file.stat().st_size for file in data.rglob("*")) / 1e6
    share = cardenvs.compare(game, [bot, "greedy"], games=10_000, seed=2026, threads=1).results[0]
    return [f"{GAMES_PLAYED:,}", f"{megabytes:.0f}", *seconds, shown(share)]


def main() -> None:
    rows = []
    for game in GAMES:
        with tempfile.TemporaryDirectory() as folder:
            rows.append([game.title, *row(game.name, Path(folder))])
    seconds = "CPU seconds to write", "CPU seconds to train"
    header = ["Game", "Games", "Megabytes", *seconds, "Win share against `greedy`"]
    publish("libraries.md", "cloning", f"{table(header, rows)}\n\n{machine('torch', 'minari')}")


if __name__ == "__main__":
    main()
