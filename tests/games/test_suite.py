"""The suite that `cardenvs.check_game` runs, on games under all their options."""

from dataclasses import replace

import pytest

import cardenvs
from cardenvs.checks import forgery, observations, resampling
from cardenvs.checks.sample import Sample
from cardenvs.checks.suite import CHECKS
from cardenvs.games import animal_rummy
from tests.games.animal_rummy.test_resampled_sets import crossed_sets
from tests.refusals import refused
from tests.variety import varied_sample

# These checks say how many cases they met, which shows that they had something to check.
ENOUGH = {
    observations.a_history_decides_the_observation: lambda game, meetings: (
        # In an outside game, each turn may show so much that two worlds never look alike.
        meetings > 20 or not game.package.startswith("cardenvs")
    ),
    forgery.a_forged_view_is_refused_or_can_be_played_to_the_end: lambda _, n: 50 < n < 400,
    forgery.a_bot_refuses_a_forged_view_or_keeps_to_its_mask: lambda _, moves: moves > 600,
}


@pytest.mark.parametrize("check", CHECKS, ids=lambda check: check.__name__)
def test_that(game, check):
    cases = check(varied_sample(game))
    assert check not in ENOUGH or ENOUGH[check](game, cases)


def test_the_public_call_plays_each_number_of_players_under_the_given_options():
    tables = set()
    cardenvs.check_game("animal_rummy", games=5, invariant=tables.add, deck=(12, 4), shaping=0.1)
    assert {match.options.players for match in tables} == {2, 3, 4, 5, 6}
    assert {match.options.deck for match in tables} == {(12, 4)}


def test_a_fault_names_the_check_and_holds_the_position():
    def short(match):
        assert len(match.actions) < 5, "too long"

    said = "animal_rummy-v0 fails the check that every real position .*too long.* at move"
    with pytest.raises(AssertionError, match=said) as caught:
        cardenvs.check_game("animal_rummy", games=1, invariant=short)
    assert len(caught.value.match.actions) >= 5


def test_a_resample_that_moves_what_lies_face_up_is_a_fault(monkeypatch):
    monkeypatch.setattr("cardenvs.engine.face_up.restore", lambda *_: None)
    sample = Sample(animal_rummy.GAME, lambda seed: (crossed_sets(seed), max), count=8)
    with pytest.raises(AssertionError, match=r"is told .* set: "):
        resampling.a_resample_is_described_in_the_same_words(sample)


def test_any_error_in_a_games_python_code_is_a_fault():
    with pytest.raises(AssertionError, match="name of its own: KeyError"):
        cardenvs.check_game(replace(animal_rummy.GAME, action_name=lambda *_: {}["name"]))


@pytest.mark.parametrize(
    "keywords", [{"games": 0}, {"games": 10**9}, {"invariant": 3}, {"players": 7}, {"colour": 1}]
)
def test_bad_input_is_no_fault_of_the_game(keywords):
    with refused(*keywords):
        cardenvs.check_game("animal_rummy", **keywords)
