"""OpenSpiel's IS-MCTS beside `search`, at equal time. It fills the table of docs/open-spiel.md."""

import time

import numpy as np
from open_spiel.python.algorithms import ismcts, mcts
from page import machine, publish, shown, table

import cardenvs
from cardenvs.games import find_game

SEED, SECONDS_A_MOVE = 2026, 0.05
# The game, its options, and the games of each match.
MATCHES = [("zoomout", {"rounds": 1}, 80), ("animal_rummy", {}, 50)]
TRIAL_GAMES = 6


class Timed:
    """Keeps the processor time of each move that was not forced."""

    def __init__(self, bot, name):
        self.bot, self.name, self.seconds = bot, name, []
        self.history = getattr(bot, "history", 0)

    def act(self, observation, action_mask, **history):
        start = time.thread_time()
        action = self.bot.act(observation, action_mask, **history)
        if action_mask.sum() > 1:
            self.seconds.append(time.thread_time() - start)
        return action


def is_mcts(name, options, simulations):
    game, rng = cardenvs.open_spiel_game(name, **options), np.random.RandomState(SEED)
    evaluator = mcts.RandomRolloutEvaluator(random_state=rng)
    bot = ismcts.ISMCTSBot(game, evaluator, 1.0, simulations, random_state=rng)
    bot.set_resampler(lambda state, player: state.resample_from_infostate(player, rng.uniform))
    return Timed(cardenvs.open_spiel_bot(bot, game, seed=SEED), "IS-MCTS")


def search(name, options, playouts):
    return Timed(cardenvs.load_bot("search", name, budget=playouts, seed=SEED, **options), "search")


def fitted_effort(make, name, options, effort):
    """The simulations or playouts that take `SECONDS_A_MOVE`, in games against `expert`."""
    cardenvs.compare(name, [make(name, options, 2), "expert"], games=2, **options)  # compiles
    for _ in range(2):  # time is not quite in proportion to effort
        bot = make(name, options, effort)
        cardenvs.compare(name, [bot, "expert"], games=TRIAL_GAMES, seed=0, threads=1, **options)
        effort = round(effort * SECONDS_A_MOVE / np.mean(bot.seconds))
    return effort


def rows_for(name, options, games):
    def share(bot, rival):
        report = cardenvs.compare(name, [bot, rival], games=games, seed=SEED, threads=1, **options)
        return report.results

    efforts = fitted_effort(is_mcts, name, options, 20), fitted_effort(search, name, options, 5000)
    bots = is_mcts(name, options, efforts[0]), search(name, options, efforts[1])
    for bot, effort, duel in zip(bots, efforts, share(*bots), strict=True):
        thought = f"{1000 * np.mean(bot.seconds):.0f} ms"
        shares = map(shown, [duel, share(bot, "random")[0]])
        yield [find_game(name).title, bot.name, f"{effort:,}", thought, str(games), *shares]


if __name__ == "__main__":
    header = [
        "Game",
        "Bot",
        "Playouts",
        "Time a move",
        "Games",
        "Against the other",
        "Against `random`",
    ]
    rows = [row for each in MATCHES for row in rows_for(*each)]
    publish(
        "open-spiel.md", "is-mcts", f"{table(header, rows)}\n\n{machine('open_spiel', 'numba')}"
    )
