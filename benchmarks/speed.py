"""Measures our speed beside the peers', and writes docs/performance.md."""

import tempfile
import tracemalloc
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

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
MAX_STATE_BYTES, MAX_FIRST_START, MAX_LATER_START = 1024, 20.0, 1.5
TABLES = [(game, players) for game in GAMES for players in (2, 6)]

EIGHTS, HOLDEM, UNO = "OpenSpiel `crazy_eights`", "PettingZoo `texas_holdem`", "RLCard `uno`"
PPO_ON_UNO = "`MaskablePPO` on RLCard `uno`"
PEERS: dict[str, Callable[[], Run]] = {
    EIGHTS: stepping.crazy_eights,
    HOLDEM: stepping.texas_holdem,
    UNO: stepping.uno,
    PPO_ON_UNO: training.ppo_on_uno,
    **{
        f"Pgx `{name}`, {BATCH:,} games": partial(stepping.pgx_batch, name, BATCH)
        for name in ("kuhn_poker", "leduc_holdem", "sparrow_mahjong")
    },
}

ONE_THREAD, TWO_THREADS = "`batch`, one thread", f"`batch` of {THREADED_BATCH:,}, two threads"
LARGER_BATCH = f"`batch` of {THREADED_BATCH:,}, one thread"
AEC, GYMNASIUM = "PettingZoo AEC loop", "Gymnasium step against `greedy`"
STOCK_PPO, SELFPLAY = "`MaskablePPO` on `sb3_vec_env`", "`train`, one worker"
PATHS: dict[str, Callable[[str, int], Run]] = {
    "The limit: filling the buffers": partial(stepping.buffer_fill, num_envs=BATCH),
    ONE_THREAD: partial(stepping.batch, num_envs=BATCH),
    LARGER_BATCH: partial(stepping.batch, num_envs=THREADED_BATCH),
    TWO_THREADS: partial(stepping.batch, num_envs=THREADED_BATCH, threads=2),
    AEC: stepping.aec,
    GYMNASIUM: stepping.single_agent,
    STOCK_PPO: training.ppo,
    "`train --learner maskable-ppo`": partial(training.learner, "maskable-ppo"),
    SELFPLAY: partial(training.learner, "selfplay"),
}


class Target(NamedTuple):
    path: str
    against: str  # a peer, or another of our paths
    ratio: float


TARGETS = [
    Target(ONE_THREAD, EIGHTS, 100),
    Target(TWO_THREADS, LARGER_BATCH, 1.7),
    Target(AEC, EIGHTS, 1),
    Target(AEC, HOLDEM, 10),
    Target(GYMNASIUM, UNO, 2),
    Target(SELFPLAY, PPO_ON_UNO, 10),
]
COLUMNS = [f"{game.title}, {players}" for game, players in TABLES]


def judged(figure: str, met: bool) -> str:
    return figure if met else f"{figure} (missed)"


def compare_with_peers() -> None:
    runs: dict[Any, Run] = {name: build() for name, build in PEERS.items()}
    for name, build in PATHS.items():
        runs |= {(name, game, players): build(game.name, players) for game, players in TABLES}
    rates = measure(runs, ROUNDS, SECONDS)

    def row(name: str) -> list[Rate]:
        return [rates[name] if name in PEERS else rates[name, *column] for column in TABLES]

    verdicts = []
    for path, against, target in TARGETS:
        ratios = [ours.over(theirs) for ours, theirs in zip(row(path), row(against), strict=True)]
        cells = [judged(f"{ratio:.3g}x", ratio >= target) for ratio in ratios]
        verdicts.append([path, against, f"{target}x", *cells])
    publish(PAGE, "targets", table(["Path", "Against", "Target", *COLUMNS], verdicts))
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
    rows.append(["The state alone", *(judged(f"{n} B", n <= MAX_STATE_BYTES) for n in states)])
    publish(PAGE, "scale", table(["Games in the batch", *COLUMNS], rows))


def arena() -> None:
    runs: dict[Any, Run] = {}
    with tempfile.TemporaryDirectory() as folder:
        for game, players in TABLES:
            file = Path(folder) / f"{game.name}{players}.onnx"
            learner = training.trained_briefly(game.name, players)
            cardenvs.export(learner.network(), file, game.name, players=players)
            runs["`expert`", game, players] = stepping.arena(game.name, players, "expert", 4080)
            runs["The default network", game, players] = stepping.arena(
                game.name, players, file, 4080
            )
    rates = measure(runs, rounds=3, seconds=SECONDS)
    rows = []
    for bots, target in {"`expert`": 10_000, "The default network": 1_000}.items():
        row = [rates[bots, *column] for column in TABLES]
        cells = [judged(f"{rate.median:,.0f}", rate.median >= target) for rate in row]
        rows.append([bots, f"{target:,}", *cells])
    publish(PAGE, "arena", table(["Every seat", "Target", *COLUMNS], rows))


def start_up() -> None:
    rows = [
        [
            game.title,
            entry,
            judged(f"{first:.1f} s", first <= MAX_FIRST_START),
            judged(f"{later:.2f} s", later <= MAX_LATER_START),
        ]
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
