"""The search bot's strength, and its and the master's answer time.

It fills a table of policies/README.md and one of docs/performance.md:
python benchmarks/search.py [strength] [time]
"""

import sys
import time
from itertools import product

import numpy as np
from page import LEADERBOARD, machine, publish, table

import cardenvs
from cardenvs.arena.statistics import share_interval
from cardenvs.bots.calling import history_length
from cardenvs.bots.search.inference import HISTORY
from cardenvs.engine.batch import Batch
from cardenvs.engine.scripts import Script
from cardenvs.games import GAMES, find_game

SEED = 2026
# The game, the players, the budget, and how many deals to play from each seat.
MATCHES = [
    ("zoomout", 2, 30, 400),
    ("zoomout", 2, 150, 400),
    ("zoomout", 2, 1000, 400),
    ("zoomout", 4, 1000, 100),
    ("animal_rummy", 2, 30, 1500),
    ("animal_rummy", 2, 150, 1500),
    ("animal_rummy", 2, 1000, 1500),
    ("animal_rummy", 4, 1000, 100),
]
REPLAYS = {"animal_rummy": 32}  # for the game whose gains are too small to see in its results
TIMED_POSITIONS = 250  # for each game and table
WARM_UP = 10  # of those are scored first, so that all that a move can need is compiled


def against_experts(name, players, budget, deals):
    """For each deal: the share that search won, and that which its departures lead one to expect.

    A seat's share exceeds an expert's by the sum of what each of its moves gains over the expert's
    move, with experts playing on (the performance difference lemma).
    """
    game = find_game(name)
    options = game.checked_options({"players": players})
    search = cardenvs.load_bot("search", name, budget=budget, seed=SEED, players=players)
    expert = cardenvs.load_bot("expert", name, seed=SEED)  # so it breaks ties as search does
    seats, rng = np.tile(np.arange(players), deals), np.random.default_rng(SEED)
    bots = [None, Script.EXPERT]
    batch = Batch(game, options, len(seats), skip_forced=True, controllers=bots, auto_reset=False)
    batch.set_lineups([0] + [1] * (players - 1))
    batch.schedule(SEED, np.repeat(np.arange(deals), players), seats)
    step = batch.reset()
    expected = np.full(len(seats), 1 / players)
    while len(rows := np.flatnonzero(batch.results.winners == 0)):
        view = step.observation[rows], step.action_mask[rows]
        actions = np.full(len(seats), game.pass_action)
        actions[rows], usual = search.act(*view), expert.act(*view)
        departs = actions[rows] != usual
        if name in REPLAYS and departs.any():
            rows, usual = rows[departs], usual[departs]
            states = with_new_luck(batch.states(rows).repeat(REPLAYS[name]), rng)
            for sign, moves in (1, actions[rows]), (-1, usual):
                replays = Batch(game, options, len(states), skip_forced=True, controllers=bots[1:])
                replays.play_out(states, states["seat"], moves.repeat(REPLAYS[name]))
                expected[rows] += sign * replays.results.share.reshape(len(rows), -1).mean(axis=1)
        batch.step(actions)
    return [column.reshape(deals, -1).mean(axis=1) for column in (batch.results.share, expected)]


def with_new_luck(states, rng):
    for field in states.dtype.names:
        if field == "key" or field.endswith("_stream"):
            states[field] = rng.integers(2**63, size=states[field].shape)
    return states


def strength():
    def shown(per_deal):
        low, high = share_interval(per_deal, 1)
        return f"{per_deal.mean():.3f} ({low:.3f} to {high:.3f})"

    rows = []
    for name, players, budget, deals in MATCHES:
        shares, expected = against_experts(name, players, budget, deals)
        setup = [find_game(name).title, str(players), f"{budget:,}", f"{deals * players:,}"]
        rows.append([*setup, shown(shares), shown(expected) if name in REPLAYS else ""])
        print(*rows[-1], sep="  ", file=sys.stderr)
    header = ["Game", "Players", "Budget", "Games", "Share won", "Share expected"]
    publish(LEADERBOARD, "strength", table(header, rows))


def positions(name, players):
    """From games of experts, greedy and random players, the last of whom make them long."""
    settings = {"seed": SEED, "skip_forced": True, "players": players, "history": HISTORY}
    games = cardenvs.batch(name, TIMED_POSITIONS, **settings)
    bots = [cardenvs.load_bot(bot, name, seed=SEED) for bot in ("expert", "greedy", "random")]
    step, styles = games.reset(), np.arange(TIMED_POSITIONS) % len(bots)
    for row in range(TIMED_POSITIONS):
        yield step.observation[row], step.action_mask[row], games.history()[row]
        step = games.step(np.choose(styles, [bot.act(*step[:2]) for bot in bots]))


def answer_time():
    rows = []
    for name, game in product(["search", "master"], GAMES):
        for players in (2, 4, 6):
            bot = cardenvs.load_bot(name, game.name, seed=SEED, players=players)
            times, choices = [], []
            for observation, mask, history in positions(game.name, players):
                recalled = {"history": history} if history_length(bot) else {}
                if len(times) < WARM_UP:
                    bot.scores(observation, mask, **recalled)
                start = time.thread_time()
                bot.act(observation, mask, **recalled)
                times.append(1000 * (time.thread_time() - start))
                choices.append(mask.sum())
            figures = np.mean(times), np.percentile(times, 95), max(times)
            cells = [f"{figure:.0f} ms" for figure in figures]
            rows.append([f"`{name}`", game.title, str(players), *cells, str(max(choices))])
    header = ["Bot", "Game", "Players", "Mean", "95th percentile", "Slowest", "Most legal moves"]
    publish("performance.md", "time", f"{table(header, rows)}\n\n{machine('numba')}")


if __name__ == "__main__":
    parts = {"time": answer_time, "strength": strength}
    if unknown := set(sys.argv[1:]) - set(parts):
        sys.exit(f"there is no part {min(unknown)!r}; give {' or '.join(parts)}")
    for part in sys.argv[1:] or parts:
        parts[part]()
