"""The search of master-v2: inside the engine, by the others' moves, and only on evidence."""

from functools import cache

import numpy as np
import pytest

import cardenvs
from cardenvs.bots.calling import history_length
from cardenvs.bots.files.bot import ExportedBot
from cardenvs.bots.files.sparse import sparse_file
from cardenvs.bots.search.inference import HISTORY, LikelyWorlds
from cardenvs.bots.search.lookahead import Lookahead
from cardenvs.bots.search.master import MasterBot
from cardenvs.bots.search.sparse_lookahead import SparseLookahead
from cardenvs.bots.search.worlds import Worlds
from cardenvs.core.history import last_entries
from cardenvs.games import BUILT_IN_GAMES, find_game
from tests.network.samples import random_weights
from tests.refusals import refused
from tests.variety import sample_positions


@pytest.fixture(params=BUILT_IN_GAMES, ids=repr)
def game(request):
    return request.param


@cache
def champion(game):
    return cardenvs.load_bot("champion", game.name)


@cache
def champions_positions(game, count=150):
    found = []
    for seed in range(count):
        match = cardenvs.match(game.name, seed=seed)
        while not match.over and (len(match.actions) < 5 + seed % 8 or is_forced(match)):
            match.step(champion(game).act(*match.observe(match.seat)))
        found += [match] * (not match.over)
    return found


def is_forced(match):
    return len(match.legal_actions()) == 1


def history_of(match):
    return last_entries(match.history(match.seat), HISTORY)


def worlds_of(match, seed=0):
    return Worlds(match.game, [match.options], *match.observe(match.seat), seed)


def untrained(game, shaping=0.0, seed=0, deterministic=True):
    options = game.options(shaping=shaping)
    file = sparse_file(random_weights(game.name, seed=seed), [options], {}, deterministic)
    return ExportedBot(file, game, game.options(), seed=0)


@pytest.mark.parametrize("shaping", [0.0, 0.1])
@pytest.mark.parametrize("has_rival", [False, True])
def test_the_engine_gives_the_shares_that_python_gives(shaping, has_rival, monkeypatch):
    monkeypatch.setattr("cardenvs.bots.search.lookahead._MOST_CALLS", 1000)
    monkeypatch.setattr("cardenvs.bots.search.sparse_lookahead._HORIZON", 8)
    game = find_game("animal_rummy")  # Python would take ZOOMout's forecast for a verdict
    network, rival = untrained(game, shaping), untrained(game, seed=1) if has_rival else None
    for match in champions_positions(game)[:4]:
        actions = np.array(match.legal_actions())
        in_engine = SparseLookahead(worlds_of(match), network, None, 0, rival).shares(actions, 8)
        in_python = Lookahead(worlds_of(match), network, None, rival).shares(actions, 8)
        assert in_engine.std() > 0.001
        np.testing.assert_allclose(in_engine, in_python, atol=1e-5)


def test_a_known_rival_samples_if_it_does_in_its_games(game):
    match, network = champions_positions(game)[0], champion(game)
    rivals = (untrained(game, deterministic=each) for each in (True, False, False))
    best, sampled, again = (
        SparseLookahead(worlds_of(match), network, None, 0, rival).shares(match.legal_actions(), 16)
        for rival in rivals
    )
    assert np.array_equal(sampled, again)
    assert not np.array_equal(sampled, best)


def test_the_others_moves_bring_the_sampled_hands_nearer_to_the_real_ones(game):
    def cards_right(match, history):
        likely = LikelyWorlds(worlds_of(match), champion(game).weights, history, 0)
        states, seats = likely.take(32)
        real = match.states["hands"][0, 1 - match.seat]
        return np.bitwise_count(states["hands"][np.arange(32), 1 - seats] & real).mean()

    matches = champions_positions(game)
    gains = [cards_right(match, history_of(match)) - cards_right(match, None) for match in matches]
    assert np.mean(gains) > 3 * np.std(gains) / len(gains) ** 0.5


def test_it_asks_for_a_history_and_plays_by_any_under_any_options(game):
    rng = np.random.default_rng(0)
    for match in sample_positions(game, 30):
        bot, view = MasterBot(champion(game), match.options, 8, seed=0), match.observe(match.seat)
        assert history_length(bot) == HISTORY
        real = history_of(match)
        forged = np.where(rng.random(real.shape) < 0.2, rng.integers(256, size=real.shape), real)
        for history in (real, forged, real[-3:], real[:0]):
            assert view[1][np.nanargmax(bot.scores(*view, history=history))]


@pytest.mark.parametrize(
    "history", ["none", np.zeros(3, int), np.zeros((2, 8, 3), int), [[1, 0, 256]], [[0.5, 0, 0]]]
)
def test_what_is_no_history_is_refused(history):
    view = cardenvs.match("animal_rummy", seed=0, first_player=0).observe(0)
    with refused("takes a history of shape"):
        cardenvs.load_bot("master", "animal_rummy").act(*view, history=history)


class MadeUp:
    """An evaluator with noise, under which the second move that it is asked about has a lead."""

    def __init__(self, lead):
        self.lead, self.playouts, self.better, self._rng = lead, 0, None, np.random.default_rng(0)

    def shares(self, actions, worlds):
        self.playouts += len(actions) * worlds
        self.better = actions[1] if self.better is None else self.better
        noise = self._rng.normal(0, 0.1, (worlds, len(actions)))
        return 0.5 + noise + self.lead * (actions == self.better)


def with_made_up(monkeypatch, lead, gap):
    """A master whose network prefers its first legal move to all others by `gap`."""
    match = cardenvs.match("animal_rummy", seed=0)
    match.step(match.legal_actions()[0])
    bot, evaluator = cardenvs.load_bot("master", "animal_rummy", seed=0), MadeUp(lead)
    view, own = match.observe(match.seat), match.legal_actions()[0]
    logits = np.where(view[1], -gap, -np.inf)
    logits[own] = 0
    monkeypatch.setattr(bot.network, "evaluate", lambda *_: ({"logits": logits[None]}, True))
    monkeypatch.setattr(bot, "_evaluator", lambda position: evaluator)
    return bot, evaluator, view, own


def test_a_clear_move_costs_nothing(monkeypatch):
    bot, evaluator, view, own = with_made_up(monkeypatch, lead=0.3, gap=20.0)
    assert (bot.act(*view), evaluator.playouts) == (own, 0)


def test_a_move_that_is_clearly_better_is_played_before_the_budget_is_spent(monkeypatch):
    bot, evaluator, view, _ = with_made_up(monkeypatch, lead=0.1, gap=3.0)
    assert bot.act(*view) == evaluator.better
    assert evaluator.playouts < bot.budget * 0.7


def test_luck_seldom_outweighs_the_network(monkeypatch):
    bot, evaluator, view, own = with_made_up(monkeypatch, lead=-0.01, gap=5.0)
    assert np.mean([bot.act(*view) != own for _ in range(100)]) < 0.2
    assert evaluator.playouts <= 100 * bot.budget


def test_any_other_file_gets_the_same_search_in_python():
    bot = cardenvs.load_bot("master+champion-v1", "animal_rummy", seed=0)
    assert (type(bot), bot.budget, history_length(bot)) == (MasterBot, 128, 0)
    assert (bot.name, bot.identity["search"]) == ("master+champion-v1", "master-v2")
    assert "built_in" not in bot.identity
    view = cardenvs.match("animal_rummy", seed=0, first_player=0).observe(0)
    assert view[1][np.nanargmax(bot.scores(*view))]


@pytest.mark.slow
def test_it_beats_its_own_network():
    bots = ["master@400", "champion"]
    report = cardenvs.compare("zoomout", bots, games=200, seed=0, rounds=1, correct_luck=True)
    assert report.results[0].luck_corrected.win_share > 0.5
