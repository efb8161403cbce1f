"""A resampled match is a real position that agrees with one seat's view, and knows no more."""

import json
import random

import numpy as np
import pytest

import cardenvs
from tests.games.forgery import check_forged_saves
from tests.games.inspection import (
    check_cards_are_conserved,
    check_claims,
    seen,
    with_secrets_changed,
)
from tests.variety import play_out, positions, sample_positions, varied_game


def check_resample(match, seat, seed):
    guess = match.resample(seat, seed)
    assert seen(guess, seat) == seen(match, seat)
    assert guess.winners == match.winners
    assert guess.legal_actions()
    check_cards_are_conserved(guess)
    check_claims(guess, seat)
    return guess


def test_a_resample_looks_the_same_keeps_every_card_and_honors_what_the_seat_knows(game):
    for number, match in enumerate(sample_positions(game)):
        for seat in range(match.options.players):
            check_resample(match, seat, seed=number)


@pytest.mark.slow
@pytest.mark.parametrize("start", range(0, 500, 250))
def test_so_does_a_resample_of_every_position_of_many_games(game, start):
    for number in range(start, start + 250):
        for move, match in enumerate(positions(*varied_game(game, number))):
            check_resample(match, move % match.options.players, seed=move)


def test_a_resample_can_be_played_to_the_end_and_saved(game):
    for number, match in enumerate(sample_positions(game, 17)):
        guess = play_out(match.resample(number % match.options.players, seed=number))
        check_cards_are_conserved(guess)
        assert cardenvs.restore(guess.save()).states == guess.states
        assert sum(guess.collect_rewards()) == pytest.approx(0, abs=1e-6)


def test_a_forfeited_match_resamples_as_a_finished_one(game):
    match = cardenvs.match(game.name, seed=0, players=3)
    match.forfeit()
    for seat in range(3):
        assert check_resample(match, seat, seed=0).legal_actions() == [game.pass_action]


def test_neither_a_resample_nor_its_save_depends_on_anything_hidden(game):
    rng = random.Random(0)
    for match in sample_positions(game, 5):
        seat = rng.randrange(match.options.players)
        guess = match.resample(seat, seed=1)
        other = with_secrets_changed(match, seat, rng).resample(seat, seed=1)
        assert guess.states == other.states
        origin = {"seat": seat, "observation": match.observe(seat)[0].tolist(), "seed": 1}
        origin["history"] = list(map(list, match.history(seat)))
        saved = json.loads(guess.save())
        assert (saved["origin"], saved["actions"]) == (origin, [])


def test_at_the_deal_every_unseen_card_is_about_as_likely_to_be_in_the_other_hand(game):
    match = cardenvs.match(game.name, seed=0)
    hidden = [match.resample(0, seed).full_state(0)[game.observation.size :] for seed in range(600)]
    fields = game.hidden.decode(np.array(hidden))
    # Equal cards share their flags, so only the first 48 count, and of those the single ones.
    hand, pile = fields["other_hands"][:, 0, :48], fields["draw_pile"][:, :48]
    chances = hand.mean(axis=0)[(hand + pile == 1).all(axis=0)]
    assert len(chances) > 30
    assert chances == pytest.approx(np.full(len(chances), chances.mean()), abs=0.06)


def test_a_saved_view_that_was_altered_is_refused_or_can_be_played_to_the_end(game):
    assert 50 < check_forged_saves(game, 500) < 400
