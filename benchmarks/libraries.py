"""Runs each library's script, and writes the table of docs/libraries.md.

python benchmarks/libraries.py [SCRIPT [GAME [SEED]]]

With arguments it makes only those runs. Each result is kept in runs/libraries, under a hash of the
script's code, so a stopped benchmark goes on. Delete that folder after a change to the package.
"""

import argparse
import ast
import hashlib
import json
import sys
import tempfile
from itertools import product
from pathlib import Path
from typing import NamedTuple

from page import machine, publish, table

import cardenvs
from cardenvs.games import GAMES

ROOT = Path(__file__).parent.parent
sys.path.insert(0, str(ROOT))  # pgx installs a package named tests too

from tests.loopback_only import run_confined  # noqa: E402


class Script(NamedTuple):
    library: str
    venv: str
    rival: str


SCRIPTS = {
    "sb3_ppo.py": Script("SB3", ".venv-libraries", "greedy"),
    "torchrl_ppo.py": Script("TorchRL", ".venv-libraries", "greedy"),
    "rllib_ppo.py": Script("RLlib", ".venv-rllib", "greedy"),
    "tianshou_dqn.py": Script("Tianshou", ".venv-libraries", "easy"),
}
SEEDS = (0, 1, 2)
RATING_GAMES, RATING_SEED = 10_000, 2026
FOLDER = ROOT / "runs" / "libraries"


def result_file(script: str, game: str, seed: int) -> Path:
    code = ast.dump(ast.parse((ROOT / "training" / script).read_text(encoding="utf-8")))
    digest = hashlib.sha256(code.encode()).hexdigest()[:12]
    return FOLDER / f"{Path(script).stem}-{game}-{seed}-{digest}.json"


def train(script: str, game: str, seed: int, bot: Path) -> float:
    """Returns the CPU seconds. Every script runs where only loopback exists, as Ray must."""
    python = ROOT / SCRIPTS[script].venv / "bin" / "python"
    words = "benchmarks/cpu_seconds.py", f"training/{script}", game, "--seed", seed, "--out", bot
    with tempfile.TemporaryDirectory() as home:
        output = run_confined(home, *words, python=python)
    bot.with_suffix(".log").write_text(output, encoding="utf-8")
    return float(output.split()[-1])


def run(script: str, game: str, seed: int) -> None:
    file = result_file(script, game, seed)
    bot = file.with_suffix(".onnx")
    seconds = train(script, game, seed, bot)
    bots = [bot, SCRIPTS[script].rival]
    report = cardenvs.compare(game, bots, games=RATING_GAMES, seed=RATING_SEED, threads=1)
    share = report.results[0]
    measured = {"seconds": seconds, "win_share": share.win_share, "interval": share.interval}
    file.write_text(json.dumps(measured))
    print(script, game, seed, shown(measured), f"{seconds:.0f} s", flush=True)


def shown(run: dict) -> str:
    return "{:.3f} ({:.3f} to {:.3f})".format(run["win_share"], *run["interval"])


def report() -> None:
    rows = []
    for (script, about), game in product(SCRIPTS.items(), GAMES):
        files = [result_file(script, game.name, seed) for seed in SEEDS]
        runs = [json.loads(file.read_text()) if file.exists() else None for file in files]
        slowest = max((round(run["seconds"]) for run in runs if run), default="")
        shares = [shown(run) if run else "not run" for run in runs]
        rows.append([about.library, game.title, str(slowest), f"`{about.rival}`", *shares])
    header = ["Script", "Game", "CPU seconds", "Against", *(f"Seed {seed}" for seed in SEEDS)]
    publish("libraries.md", "libraries", f"{table(header, rows)}\n\n{machine('torch')}")


def main() -> None:
    games = [game.name for game in GAMES]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("script", nargs="?", choices=SCRIPTS)
    parser.add_argument("game", nargs="?", choices=games)
    parser.add_argument("seed", nargs="?", type=int, choices=SEEDS)
    args = parser.parse_args()
    FOLDER.mkdir(parents=True, exist_ok=True)
    for seed, script, game in product(SEEDS, SCRIPTS, games):
        wanted = zip((args.script, args.game, args.seed), (script, game, seed), strict=True)
        is_wanted = all(given in (None, each) for given, each in wanted)
        if is_wanted and not result_file(script, game, seed).exists():
            run(script, game, seed)
    report()


if __name__ == "__main__":
    main()
