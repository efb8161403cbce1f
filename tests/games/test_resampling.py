"""A resampled match is a real position that agrees with one seat's view, and knows no more."""

import json
import random
from itertools import islice

import numpy as np
import pytest

import cardenvs
from cardenvs.checks.resampling import checked_resample
from cardenvs.games import find_game
from tests.games.inspection import (
    check_claims,
    with_secrets_changed,
)
from tests.variety import positions, sample_positions, varied_game, varied_sample


def test_a_resample_honors_what_the_seat_knows(game):
    for number, match in enumerate(sample_positions(game)):
        for seat in range(match.options.players):
            check_claims(match.resample(seat, seed=number), seat)


def test_so_does_one_of_a_position_that_few_deals_fit():
    game = find_game("zoomout")
    match = next(islice(positions(*varied_game(game, 253)), 165, None))
    guesses = [match.resample(0, seed) for seed in range(40)]
    assert [guess.origin.seed for guess in guesses] != list(range(40))
    for guess in guesses:
        check_claims(guess, 0)
        assert cardenvs.restore(guess.save()).states == guess.states


@pytest.mark.slow
@pytest.mark.parametrize("start", range(0, 500, 250))
def test_so_does_a_resample_of_every_position_of_many_games(game, start):
    for number in range(start, start + 250):
        for move, match in enumerate(positions(*varied_game(game, number))):
            seat = move % match.options.players
            check_claims(checked_resample(varied_sample(game), match, seat, move), seat)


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
