"""The engines and the referees agree on every seat to act, legal move, hand and result."""

import pytest

import cardenvs
from cardenvs.core.actions import allow
from tests.referee.bridge_animal_rummy import RummyBridge
from tests.referee.bridge_zoomout import ZoomOutBridge
from tests.variety import varied_game

BRIDGES = {"zoomout": ZoomOutBridge, "animal_rummy": RummyBridge}
SLOW_GAMES, CHUNK = 100_000, 2_500


def referee_games(game, numbers):
    """Returns the kinds of event that occurred."""
    kinds = set()
    for number in numbers:
        match, choose = varied_game(game, number)
        try:
            bridge = BRIDGES[game.name](match)
            bridge.play(choose)
        except BaseException as error:
            error.add_note(f"varied_game({game.name}, {number}), after {len(match.actions)} moves")
            raise
        kinds |= bridge.kinds_seen
    return kinds


def test_the_referee_agrees_on_games_that_reach_every_event_and_the_turn_cap(game):
    assert referee_games(game, range(600)) == set(game.event_kinds)


@pytest.mark.slow
@pytest.mark.parametrize("start", range(0, SLOW_GAMES, CHUNK))
def test_the_referee_agrees_on_100_000_games(game, start, scaled):
    if start >= scaled(SLOW_GAMES):
        pytest.skip("past the first tenth")
    assert referee_games(game, range(start, start + CHUNK)) == set(game.event_kinds)


def lose_a_card(match):
    match.states["hands"][0, 0] &= match.states["hands"][0, 0] - 1


def allow_pass(match):
    allow(match.states["legal"][0], match.game.pass_action)


def change_seat(match):
    match.seat = 1 - match.seat


def stack_the_draw_pile(match):
    match.states["draw_pile"] = match.states["hands"][0, 1]


def pay_twice(match):
    match.states["paid"][0, 0] = 1


@pytest.mark.parametrize(
    ("tamper", "complaint"),
    [
        (lose_a_card, "the hands differ"),
        (allow_pass, "the legal moves differ"),
        (change_seat, "the seats to act differ"),
        (stack_the_draw_pile, "is not in the draw pile"),
        (pay_twice, "the rewards differ"),
    ],
)
def test_a_tampered_state_is_caught(game, tamper, complaint):
    bridge = BRIDGES[game.name](cardenvs.match(game.name, seed=1))
    tamper(bridge.match)
    with pytest.raises((AssertionError, pytest.fail.Exception), match=complaint):
        bridge.play(lambda legal: legal[-1] if len(bridge.match.actions) % 4 else legal[0])


def test_a_rule_that_only_the_engine_applies_is_caught():
    bridge = ZoomOutBridge(cardenvs.match("zoomout", seed=1, players=3))
    bridge.match.states["rules"][0, 0] = 0xFFF  # every rank skips
    with pytest.raises(AssertionError, match="the seats to act differ"):
        bridge.play(lambda legal: legal[0])
