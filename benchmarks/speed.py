"""Measures our speed beside the peers', and writes docs/performance.md."""

import tempfile
import tracemalloc
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import stepping
from page import DOCS, machine, publish, table
from startup import start_times
from timing import Rate, Run, measure

import cardenvs
import training
from cardenvs.games import GAMES
from cardenvs.learn.networks.modules import tune_torch

PAGE = "performance.md"
ROUNDS, SECONDS = 15, 0.08
BATCH, THREADED_BATCH = 2048, 8192
SCALES = (1_000, 10_000, 100_000)
TABLES = [(game, players) for game in GAMES for players in (2, 6)]

PEERS: dict[str, Callable[[], Run]] = {
    "OpenSpiel `crazy_eights`": stepping.crazy_eights,
    "PettingZoo `texas_holdem`": stepping.texas_holdem,
    "RLCard `uno`": stepping.uno,
    "`MaskablePPO` on RLCard `uno`": training.ppo_on_uno,
    **{
        f"Pgx `{name}`, {BATCH:,} games": partial(stepping.pgx_batch, name, BATCH)
        for name in ("kuhn_poker", "leduc_holdem", "sparrow_mahjong")
    },
}

PATHS: dict[str, Callable[[str, int], Run]] = {
    "The limit: filling the buffers": partial(stepping.buffer_fill, num_envs=BATCH),
    "`batch`, one thread": partial(stepping.batch, num_envs=BATCH),
    f"`batch` of {THREADED_BATCH:,}, one thread": partial(stepping.batch, num_envs=THREADED_BATCH),
    f"`batch` of {THREADED_BATCH:,}, two threads": partial(
        stepping.batch, num_envs=THREADED_BATCH, threads=2
    ),
    "PettingZoo AEC loop": stepping.aec,
    "Gymnasium step against `greedy`": stepping.single_agent,
    "`MaskablePPO` on `sb3_vec_env`": training.ppo,
    "`train --learner maskable-ppo`": partial(training.learner, "maskable-ppo"),
    "`train`, one worker": partial(training.learner, "selfplay"),
}
COLUMNS = [f"{game.title}, {players}" for game, players in TABLES]


def compare_with_peers() -> None:
    runs: dict[Any, Run] = {name: build() for name, build in PEERS.items()}
    for name, build in PATHS.items():
        runs |= {(name, game, players): build(game.name, players) for game, players in TABLES}
    rates = measure(runs, ROUNDS, SECONDS)

    def row(name: str) -> list[Rate]:
        return [rates[name] if name in PEERS else rates[name, *column] for column in TABLES]

    publish(PAGE, "ours", table(["Path", *COLUMNS], ([n, *map(str, row(n))] for n in PATHS)))
    publish(PAGE, "peers", table(["Peer", "Steps a second"], ([n, str(rates[n])] for n in PEERS)))
    plot({name: row(name) for name in (*PATHS, *PEERS)})


def plot(rows: dict[str, list[Rate]]) -> None:
    figure, axes = plt.subplots(figsize=(9, 6), layout="constrained")
    names = sorted(rows, key=lambda name: rows[name][0].median)
    for column, (label, marker) in enumerate(zip(COLUMNS, "os^v", strict=True)):
        ours = [name for name in names if name in PATHS]
        medians = [rows[name][column].median for name in ours]
        axes.scatter(medians, list(map(names.index, ours)), marker=marker, label=f"{label} players")
    medians = [rows[name][0].median for name in PEERS]
    axes.scatter(medians, list(map(names.index, PEERS)), color="black", marker="x", label="Peers")
    axes.set_yticks(range(len(names)), [name.replace("`", "") for name in names])
    axes.set(xscale="log", xlabel="Steps a second (median)")
    axes.grid(alpha=0.3)
    axes.legend(loc="lower right")
    figure.savefig(DOCS / "speed.png", dpi=100)


def bytes_per_game(game: str, players: int, num_envs: int) -> float:
    tracemalloc.start()
    games = cardenvs.batch(game, num_envs, players=players)
    games.reset()
    games.step(games.random_actions())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / num_envs


def scale() -> None:
    cases = [(game.name, players, size) for size in SCALES for game, players in TABLES]
    rates = measure({case: stepping.batch(*case) for case in cases}, ROUNDS, SECONDS)
    cells = [f"{1e9 / rates[c].median:.0f} ns, {bytes_per_game(*c):,.0f} B" for c in cases]
    width = len(TABLES)
    rows = [[f"{size:,}", *cells[width * i :][:width]] for i, size in enumerate(SCALES)]
    states = [game.record_type.itemsize for game, _ in TABLES]
    rows.append(["The state alone", *(f"{n} B" for n in states)])
    publish(PAGE, "scale", table(["Games in the batch", *COLUMNS], rows))


def arena() -> None:
    runs: dict[Any, Run] = {}
    with tempfile.TemporaryDirectory() as folder:
        for game, players in TABLES:
            file = Path(folder) / f"{game.name}{players}.onnx"
            learner = training.trained_briefly(game.name, players)
            learner.export(file, provenance={})
            runs["`expert`", game, players] = stepping.arena(game.name, players, "expert", 4080)
            runs["The default network", game, players] = stepping.arena(
                game.name, players, file, 4080
            )
    rates = measure(runs, rounds=3, seconds=SECONDS)
    rows = [
        [bots, *(f"{rates[bots, *column].median:,.0f}" for column in TABLES)]
        for bots in ("`expert`", "The default network")
    ]
    publish(PAGE, "arena", table(["Every seat", *COLUMNS], rows))


def start_up() -> None:
    rows = [
        [game.title, entry, f"{first:.1f} s", f"{later:.2f} s"]
        for game in GAMES
        for entry, (first, later) in start_times(game.name).items()
    ]
    publish(PAGE, "start-up", table(["Game", "Entry point", "First start", "Later starts"], rows))


if __name__ == "__main__":
    tune_torch(threads=2)
    publish(PAGE, "machine", machine("numba", "torch", "open_spiel", "pettingzoo", "rlcard", "pgx"))
    compare_with_peers()
    scale()
    start_up()
    arena()
