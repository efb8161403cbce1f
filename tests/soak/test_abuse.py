"""The worst that callers can pass, at length. A stray index would raise IndexError here."""

import itertools

import numpy as np
import pytest

import cardenvs
from cardenvs.checks import features, forgery
from cardenvs.checks.forgery import check_move
from cardenvs.envs.vector import CardVectorEnv
from cardenvs.games.zoomout.vocabulary import Effect
from tests.network.samples import random_weights
from tests.variety import EVERY_STRIP, PLAYER_COUNTS, varied_sample


def test_forged_saves_are_refused_or_can_be_played_to_the_end(game, scaled):
    sample = varied_sample(game)
    played = forgery.a_forged_view_is_refused_or_can_be_played_to_the_end(sample, scaled(10_000))
    assert played > scaled(1000)


def test_bots_refuse_forged_views_or_keep_to_the_mask(game, scaled):
    sample = varied_sample(game)
    moves = forgery.a_bot_refuses_a_forged_view_or_keeps_to_its_mask(sample, scaled(10_000))
    assert moves > scaled(20_000)


@pytest.mark.parametrize("name", ["random", "easy", "medium", "greedy", "expert"])
def test_scripted_bots_refuse_noise_or_keep_to_the_mask(game, name):
    bot, rng, moves = cardenvs.load_bot(name, game.id, seed=0), np.random.default_rng(0), 0
    high = game.observation.high
    for fullness in itertools.product([0, 0.01, 0.1, 0.5, 1], [0.01, 0.05, 0.5, 1]):
        rows = rng.integers(1, high + 1, (500, len(high)), np.int8)
        rows *= rng.random(rows.shape) < fullness[0]
        for row, mask in zip(rows, rng.random((500, game.actions.size)) < fullness[1], strict=True):
            moves += check_move(bot, row, mask)
    assert moves > 1000


def test_the_features_withstand_forged_views(game, scaled):
    features.the_features_withstand_a_forged_view(varied_sample(game), scaled(10_000))


@pytest.mark.parametrize("fullness", [0, 0.01, 0.1, 0.5, 1])
def test_the_sparse_network_withstands_noise(game, fullness):
    weights, rng = random_weights(game.name, 256, 4), np.random.default_rng(0)
    rows = rng.integers(1, game.observation.high + 1, (2000, game.observation.size), np.int8)
    rows *= rng.random(rows.shape) < fullness
    masks = (rng.random((2000, game.actions.size)) < rng.uniform(0, 2, (2000, 1))).astype(np.int8)
    masks[:, -1] = 1
    logits, values = weights.evaluate(rows, masks)
    assert np.array_equal(np.isfinite(logits), masks == 1) and np.isfinite(values).all()
    assert cardenvs.features(game.id, rows, masks).max() < game.sparse_features.count


@pytest.mark.filterwarnings("ignore:the game is forfeited")
def test_actions_chosen_without_the_mask_only_forfeit(game):
    rng, ended = np.random.default_rng(0), 0
    for players in PLAYER_COUNTS:
        env = CardVectorEnv(game.id, 64, opponents="medium", players=players)
        masks = env.reset(seed=0)[1]["action_mask"]
        for _ in range(300):
            legal = (masks * rng.random(masks.shape)).argmax(axis=1)
            anything = rng.integers(game.actions.size, size=64)
            _, _, done, _, info = env.step(np.where(rng.random(64) < 0.1, anything, legal))
            masks, ended = info["action_mask"], ended + done.sum()
    assert ended > 5000


@pytest.mark.xdist_group("zoomout")
@pytest.mark.parametrize("players", [2, 6])
@pytest.mark.parametrize(
    "effects",
    [
        *([effect] for effect in Effect),
        [Effect.PLAY_AGAIN, Effect.STUNT],
        [Effect.DRAW_TWO, Effect.SWAP],
        [Effect.OTHERS_DRAW, Effect.SKIP, Effect.STUNT],
        list(Effect),
    ],
    ids=lambda effects: "+".join(effect.name.lower() for effect in effects),
)
def test_rules_that_feed_themselves_still_let_the_game_end(effects, players):
    """Every card comes to trigger these effects, and every stunt and shout refills the hand."""
    strips = [strip for strip in EVERY_STRIP if Effect[strip["effect"]] in effects]
    options = {"players": players, "rules": strips, "rounds": 100, "forget": 1}
    report = cardenvs.compare("zoomout", ["random", "expert"], games=12, seed=0, **options)
    ours, theirs = (result.win_share for result in report.results)
    assert ours + (players - 1) * theirs == pytest.approx(1)
