"""A sparse network plays inside the batch's loop, with the moves that it makes as a bot."""

import pickle

import numpy as np
import pytest

import cardenvs
from cardenvs.bots.files.bot import ExportedBot
from cardenvs.bots.files.sparse import sparse_file
from cardenvs.bots.seating import asked_in_python, seated
from cardenvs.engine.batch import Batch
from cardenvs.engine.network.weights import SparseWeights
from cardenvs.engine.scripts import Script


def new_bot(game, options, width=32, deterministic=True):
    weights = SparseWeights(game, width).randomize(np.random.default_rng(width))
    weights.rows *= 3  # so that it prefers some moves
    return ExportedBot(sparse_file(weights, [options], {}, deterministic), game, options)


def games_of(game, options, controllers, threads=1):
    batch = Batch(game, options, 24, 1, threads, controllers=controllers, recorded=True)
    batch.set_lineups(list(range(options.players)))
    batch.reset()
    return [batch.actions(row) for row in range(batch.num_envs)]


def test_networks_of_two_widths_make_their_own_moves_beside_a_script(game, monkeypatch):
    options = game.options(players=3)
    bots = [new_bot(game, options, width) for width in (64, 32)]
    asked = games_of(game, options, [*map(asked_in_python, bots), Script.GREEDY])
    monkeypatch.delattr(ExportedBot, "act")
    assert games_of(game, options, [*map(seated, bots), Script.GREEDY]) == asked


def test_a_seed_gives_the_same_sampled_games_on_any_number_of_threads(game):
    options = game.options()
    sampling, best = (seated(new_bot(game, options, deterministic=d)) for d in (False, True))
    games = games_of(game, options, [sampling, Script.GREEDY])
    assert games == games_of(game, options, [sampling, Script.GREEDY], threads=3)
    assert games != games_of(game, options, [best, Script.GREEDY])


def test_it_samples_by_its_own_probabilities(game):
    options, match = game.options(), cardenvs.match(game.id, seed=3)
    while len(match.legal_actions()) < 3:
        before, action = match.clone(), match.legal_actions()[0]
        match.step(action)
    bot, rows = new_bot(game, options, deterministic=False), 4000
    states = before.states.repeat(rows)
    states["key"] = np.arange(rows)  # the bots' streams follow from it
    batch = Batch(game, options, rows, controllers=[seated(bot)], recorded=True, auto_reset=False)
    batch.play_out(states, before.seat, action)
    drawn = np.bincount([batch.actions(row)[1] for row in range(rows)], minlength=game.actions.size)
    assert drawn / rows == pytest.approx(bot.probabilities(*match.observe(match.seat)), abs=0.03)


def test_a_pickled_env_goes_on_with_the_same_game(game):
    env = cardenvs.sb3_vec_env(game.id, 4, opponents=new_bot(game, game.options()), seed=0)
    env.reset()
    twin = pickle.loads(pickle.dumps(env))
    for _ in range(10):
        actions = env.action_masks().argmax(axis=1)
        assert np.array_equal(env.step(actions)[0], twin.step(actions)[0])
