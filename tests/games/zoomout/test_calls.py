"""The shout, stunts, and their penalties."""

import pytest

from tests.games.table import names
from tests.games.zoomout.staging import IDLE, stage

TWO_CARDS, THREE_CARDS = "red 5, red 2", "red 5, red 2, red 4"


def test_by_default_a_player_who_gets_down_to_one_card_shouts():
    table = stage(TWO_CARDS, IDLE[0]).do("play red 5")
    assert (table.events, table.hand_sizes) == (["played", "called"], [1, 2])


def test_no_shout_is_owed_with_two_cards_left():
    assert stage(THREE_CARDS, IDLE[0], forget=1).do("play red 5").events == ["played"]


def test_a_forgotten_shout_that_is_caught_costs_four_cards():
    assert stage(TWO_CARDS, IDLE[0], forget=1).do("play red 5").hand_sizes == [5, 2]


@pytest.mark.parametrize("hand", [TWO_CARDS, THREE_CARDS])
def test_a_fault_that_nobody_catches_costs_nothing(hand):
    table = stage(hand, IDLE[0], in_force="stunt on 5", forget=1, notice=0).do("play red 5")
    assert "forgot" in table.events
    assert "took" not in table.events


def test_the_shout_is_owed_in_a_race_too():
    table = stage("ZOOM, red 2, red 4", "red Z, red 6", forget=1).do("play ZOOM, play red Z")
    assert table.hand_sizes == [2, 5]


def test_reaching_one_card_by_a_pass_needs_no_shout():
    table = stage("red OO, red 3, red 2", IDLE[0], forget=1).do("play red OO")
    assert table.hand_sizes == [1, 3]


def test_reaching_one_card_by_a_swap_needs_no_shout():
    table = stage(THREE_CARDS, "blue 2", in_force="swap on 5", forget=1).do("play red 5")
    assert table.hand_sizes == [1, 2]


def test_a_skipped_stunt_that_is_caught_fills_the_hand_up_to_five():
    table = stage(THREE_CARDS, IDLE[0], in_force="stunt on 5", forget=1).do("play red 5")
    assert table.hand_sizes == [5, 2]


def test_a_skipped_stunt_costs_a_hand_of_five_or_more_nothing():
    hand = f"{THREE_CARDS}, red 6, red 7, red 8, red 10"
    table = stage(hand, IDLE[0], in_force="stunt on 5", forget=1).do("play red 5")
    assert ("caught" in table.events, table.hand_sizes) == (True, [6, 2])


def test_with_both_faults_the_four_cards_come_first():
    table = stage(TWO_CARDS, IDLE[0], in_force="stunt on 5", forget=1).do("play red 5")
    assert table.hand_sizes == [5, 2]  # the other order would give nine


def test_only_stunts_can_be_forgotten():
    rules = "skip on 5, reverse on 5, swap on 5"
    table = stage(THREE_CARDS, *IDLE[:2], in_force=rules, forget=1).do("play red 5")
    assert table.events == ["played", "swapped", "reversed", "skipped"]


def test_a_silent_zoom_is_no_fault():
    table = stage("ZOOM, red 2, red 4", IDLE[0], forget=1).do("play ZOOM")
    assert table.hand_sizes == [2, 2]


def test_a_fault_on_the_card_that_wins_the_round_is_not_punished():
    table = stage("red 5", IDLE[0], in_force="stunt on 5", forget=1).do("play red 5")
    assert (table.rounds_won, table.hand_sizes) == ([1, 0], [0, 2])


def test_forget_and_notice_are_each_seats_own_chances():
    options = {"forget": (0.5, 0, 0), "notice": (1, 0.5, 0.2)}
    tables = [stage(TWO_CARDS, *IDLE[:2], seed=seed, **options) for seed in range(500)]
    caught = sum("caught" in table.do("play red 5").events for table in tables)
    assert caught / 500 == pytest.approx(0.5 * (1 - 0.5 * 0.8), abs=0.06)


def test_a_manual_seat_makes_its_calls_as_actions():
    table = stage(TWO_CARDS, IDLE[0], in_force="stunt on 5", manual_calls=[0]).do("play red 5")
    assert (table.seat, table.legal) == (0, names("shout, stunt, pass"))
    table.do("shout, stunt, pass")
    assert (table.seat, table.hand_sizes) == (1, [1, 2])


def test_a_manual_seat_that_stays_silent_is_caught():
    table = stage(TWO_CARDS, IDLE[0], manual_calls=[0]).do("play red 5, pass")
    assert table.hand_sizes == [5, 2]


def test_a_manual_seat_catches_only_by_saying_so():
    def silent():
        return stage(TWO_CARDS, IDLE[0], forget=1, manual_calls=[1]).do("play red 5")

    assert (silent().seat, silent().legal) == (1, names("catch, pass"))
    assert silent().do("catch").hand_sizes == [5, 2]
    assert silent().do("pass").hand_sizes == [1, 2]


def test_a_false_catch_costs_nothing():
    table = stage(TWO_CARDS, IDLE[0], manual_calls=[1]).do("play red 5, catch")
    assert (table.events, table.hand_sizes) == (["accused_falsely"], [1, 2])


def test_a_fault_cannot_be_caught_once_the_next_card_is_played():
    table = stage(TWO_CARDS, "red 6, red 7, red 8", IDLE[0], forget=1, manual_calls=[2], notice=0)
    table.do("play red 5, pass, play red 6, catch")
    assert table.hand_sizes == [1, 2, 2]
