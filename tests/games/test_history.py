"""A match's history: perfect recall, no secret of another seat, and what a resample keeps."""

import json
import pickle
from dataclasses import replace

import pytest

import cardenvs
from cardenvs.core.game import Kernels
from cardenvs.core.history import Kind
from cardenvs.engine.batch import Batch
from cardenvs.engine.match import Match
from cardenvs.engine.saves import Deal
from tests.refusals import refused
from tests.variety import play_out, varied_game


def after(match, *actions):
    match = match.clone()
    for action in actions:
        match.step(action)
    return match


def midway(game, number):
    match, choose = varied_game(game, number)
    while not match.over and len(match.actions) < 3 + number % 20:
        match.step(choose(match.legal_actions()))
    return match


def test_it_tells_apart_two_games_that_look_the_same():
    dealt = cardenvs.match("zoomout", seed=2)
    one, other = after(dealt, 48, 61, 21), after(dealt, 48, 65, 21)
    assert (one.observe(0)[0] == other.observe(0)[0]).all()
    assert one.history(0) != other.history(0)
    assert {one.history(0): 1}[after(dealt, 48, 61, 21).history(0)] == 1


def test_clones_and_new_deals_keep_their_own(game):
    match = midway(game, 3)
    before, twin = match.history(0), match.clone()
    assert len(play_out(twin).history(0)) > len(before)
    assert match.history(0) == before == pickle.loads(pickle.dumps(match)).history(0)
    match.redeal(seed=5)
    assert match.history(0) == Match(game, match.options, Deal(seed=5)).history(0)


def test_a_match_whose_state_was_edited_has_none_but_can_be_resampled(game):
    match = cardenvs.match(game.id, seed=0)
    others = (cardenvs.match(game.id, seed=seed) for seed in range(1, 9))
    for other in others:
        other.step(other.legal_actions()[0])
        if not other.over and other.legal_actions()[0] not in match.legal_actions():
            break
    match.states, match.seat = other.states, other.seat
    match.step(match.legal_actions()[0])
    with refused("no history", "edited"):
        match.history(0)
    assert json.loads(match.resample(0).save())["version"] == 1


def test_a_forfeit_is_the_last_entry(game):
    match = cardenvs.match(game.id, seed=0, players=3)
    loser, before = match.seat, match.history((match.seat + 1) % 3)
    match.forfeit()
    assert match.history((loser + 1) % 3) == (*before, (Kind.FORFEIT, 2, 0))


def test_a_resample_keeps_its_seats_history_and_no_other(game):
    for number in range(1, 6):
        match = midway(game, number)
        past, guess = match.history(1), match.resample(1, seed=0)
        assert guess.history(1) == past == guess.resample(1, seed=1).history(1)
        assert guess.history(0) == ((Kind.RESAMPLED, 0, 0),)
        assert play_out(guess).history(1)[: len(past)] == past
        again = cardenvs.restore(guess.save())
        assert repr(again.history(1)) == repr(guess.history(1))
        assert (again.history(0), again.save()) == (guess.history(0), guess.save())
        assert [json.loads(each.save())["version"] for each in (match, guess)] == [1, 2]


@pytest.mark.parametrize(
    ("history", "version", "cause"),
    [
        ([], 1, "version 1 has no history"),
        ([[0, 0, 0]], 2, "history #1"),
        ([[1, 0, 0], [1, 2, 0]], 2, "history #2"),
        ([[1, 0, 256]], 2, "255"),
        ([[1, 0]], 2, "is missing"),
        (None, 2, "history"),
    ],
)
def test_a_damaged_history_in_a_save_is_refused(game, history, version, cause):
    saved = json.loads(cardenvs.match(game.id, seed=0).resample(0).save())
    saved["origin"]["history"], saved["version"] = history, version
    with refused("saved match", cause):
        cardenvs.restore(json.dumps(saved))


def test_a_history_too_long_for_a_save_is_left_out_with_a_warning(game, monkeypatch):
    guess = midway(game, 10).resample(0, seed=0)
    monkeypatch.setattr("cardenvs.engine.match.MAX_SAVE_BYTES", len(guess.save()) - 1)
    with pytest.warns(UserWarning, match="too long"):
        again = cardenvs.restore(guess.save())
    assert again.states == guess.states
    assert again.history(0) == ((Kind.RESAMPLED, 0, 0),)


def test_a_game_without_a_witness_says_that_it_has_no_history(game):
    kernels = game.kernels._replace(witness=Kernels._field_defaults["witness"])
    older, match = replace(game, kernels=kernels), cardenvs.match(game.id, seed=0)
    match.game = older
    for ask in (lambda: match.history(0), lambda: Batch(older, match.options, 1, history=8)):
        with refused(game.id, "no history", "witness"):
            ask()
