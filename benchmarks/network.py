"""Times the sparse network beside the torch ones, as an opponent and in training.

It writes its table in docs/performance.md, and exits with status 1 if a ratio is under its target.
"""

import sys
import tempfile
from pathlib import Path
from typing import Any

import gymnasium
from page import machine, publish, table
from timing import Rate, Run, measure

import cardenvs
from cardenvs.core.game import Game
from cardenvs.games import GAMES

ROUNDS, SECONDS = 9, 0.1
TRAINING_MINUTES = 0.1
VECTOR = 1024
# A row, the row that it is compared with, and the least ratio of the two.
TARGETS = [
    ("One env against a sparse network", "One env against `champion-v1`", 100),
    ("1,024 envs against a sparse network", "1,024 envs against `champion-v1`", 20),
    ("`train`, two cores", "`train` of the `groups` network, two cores", 6),
    ("`train`, two cores", "`train`, one core", 1.7),
]


def one_env(game: Game, opponent: Any) -> Run:
    env = gymnasium.make(f"cardenvs/{game.gymnasium_name}-v0", opponents=opponent)
    env.reset(seed=0)

    def run() -> int:
        info, is_over, steps = env.reset()[1], False, 0
        while not is_over:
            *_, is_over, _, info = env.step(info["action_mask"].argmax())
            steps += 1
        return steps

    return run


def many_envs(game: Game, opponent: Any) -> Run:
    envs = gymnasium.make_vec(f"cardenvs/{game.gymnasium_name}-v0", VECTOR, opponents=opponent)
    envs.reset(seed=0)

    def run() -> int:
        envs.step(envs.action_masks().argmax(axis=1))
        return VECTOR

    for _ in range(20):  # past the first deal
        run()
    return run


def training(game: Game, out: Path, **settings: Any) -> Rate:
    """It ends before its first pause for a rating."""
    settings |= {"minutes": TRAINING_MINUTES, "rating_seconds": 3600, "eval_opponents": []}
    last = cardenvs.train(game.name, out, seed=0, **settings)
    return Rate([last.steps / last.seconds] * 2)


def column(game: Game, out: Path) -> dict[str, Rate]:
    trained = {
        "`train` of the `groups` network, two cores": training(
            game, out, network="groups", workers=2
        ),
        "`train`, one core": training(game, out, workers=1),
        "`train`, two cores": training(game, out, workers=2),
    }
    opponents = {"`expert`": "expert", "a sparse network": out, "`champion-v1`": "champion-v1"}
    runs = {
        f"{envs} against {name}": make(game, opponent)
        for envs, make in (("One env", one_env), (f"{VECTOR:,} envs", many_envs))
        for name, opponent in opponents.items()
    }
    return measure(runs, ROUNDS, SECONDS) | trained


def main() -> bool:
    with tempfile.TemporaryDirectory() as folder:
        columns = {game.title: column(game, Path(folder) / "bot.onnx") for game in GAMES}
    names = next(iter(columns.values()))
    rows = [
        [name, *(str(each[name]).partition(" (")[0] for each in columns.values())] for name in names
    ]
    text = table(["Steps a second", *columns], rows)
    publish("performance.md", "network", f"{text}\n\n{machine('numba', 'onnxruntime', 'torch')}")
    is_missed = False
    for row, other, least in TARGETS:
        ratios = [rates[row].over(rates[other]) for rates in columns.values()]
        print(f"{row} over {other}:", *(f"{ratio:.2f}" for ratio in ratios), f"(target {least})")
        is_missed |= min(ratios) < least
    return is_missed


if __name__ == "__main__":
    sys.exit(main())
