"""What the luck correction gains and costs, and whether it is honest. For docs/arena.md."""

import time

import numpy as np
from page import machine, publish, table

import cardenvs
from cardenvs.arena.luck import corrected_shares
from cardenvs.arena.statistics import share_interval
from cardenvs.bots.seating import seated
from cardenvs.engine.batch import Batch
from cardenvs.engine.scripts import Script
from cardenvs.games import game_with

DEALS_A_RUN, GAMES_FOR_THE_TRUTH = 25, 30_000
CASES = [  # with as many runs as a few minutes allow
    ("zoomout", 2, ("champion-v0", "expert"), 50),
    ("zoomout", 2, ("champion-v1", "champion-v2"), 10),
    ("zoomout", 2, ("expert", "greedy"), 20),
    ("animal_rummy", 2, ("champion-v0", "expert"), 80),
    ("animal_rummy", 2, ("champion-v0", "greedy"), 40),
    ("animal_rummy", 4, ("champion-v0", "expert"), 15),
    ("animal_rummy", 2, ("expert", "greedy"), 20),
]


def run(game, options, bots, seed):
    """The first bot's plain and corrected share of each deal, and the correction's seconds."""
    players, deals = options.players, range(DEALS_A_RUN)
    controllers, lineup = [seated(bot) for bot in bots], [0] + [1] * (players - 1)
    count = len(deals) * players
    batch = Batch(game, options, count, skip_forced=True, controllers=controllers, recorded=True)
    batch.set_lineups(lineup)
    batch.schedule(seed, np.repeat(deals, players), np.arange(count) % players)
    batch.reset()
    scripts = [controllers[bot] if isinstance(controllers[bot], Script) else None for bot in lineup]
    start = time.thread_time()
    corrected = corrected_shares(batch, seed, deals, lineup, scripts)[..., 0].mean(axis=1)
    seconds = time.thread_time() - start
    return batch.results.share.reshape(-1, players).mean(axis=1), corrected, seconds


def measured(name, players, names, runs):
    game, options = game_with(name, {"players": players})
    long = cardenvs.compare(
        name, names, players=players, games=GAMES_FOR_THE_TRUTH, seed=10**6, threads=1
    )
    truth = long.results[0]
    bots = [cardenvs.load_bot(bot, name, seed=0, players=players) for bot in names]
    outcomes = [run(game, options, bots, seed) for seed in range(runs)]
    plain, corrected, seconds = map(np.array, zip(*outcomes, strict=True))
    intervals = [share_interval(per_deal, ceiling=1) for per_deal in corrected]
    covered = sum(low <= truth.win_share <= high for low, high in intervals)
    margin = 1.96 * corrected.std() / np.sqrt(corrected.size)
    row = [
        f"{game.title}, {players} players",
        " against ".join(f"`{bot}`" for bot in names),
        f"{corrected.var() / plain.var():.2g}",
        f"{covered} of {runs}",
        f"{corrected.mean():.3f} ± {margin:.3f}",
        f"{truth.win_share:.3f} ± {truth.interval[1] - truth.win_share:.3f}",
        f"{1000 * np.median(seconds) / (DEALS_A_RUN * players):.0f} ms",
    ]
    print(*row, sep=" | ", flush=True)
    return row


if __name__ == "__main__":
    header = ["Game", "Bots", "Variance left", "Coverage", "Mean", "Truth", "Time a game"]
    rows = [measured(*case) for case in CASES]
    publish("arena.md", "luck", f"{table(header, rows)}\n\n{machine('numba')}")
