"""Matching, Wilds, drawing, and the lonesome OO."""

import pytest

from tests.games.table import names, ordered
from tests.games.zoomout.staging import IDLE, stage
from tests.games.zoomout.test_deal import EVERY_DECLARATION


def test_a_card_matches_by_number_or_by_suit():
    table = stage("red 2, blue 9, green 5", IDLE[0], top="red 9")
    assert table.legal == names("play red 2, play blue 9")


def test_a_letter_matches_the_same_letter():
    assert stage("blue M, blue Z", IDLE[0], top="red M").legal == {"play blue M"}


def test_one_match_ends_the_turn_and_play_goes_left():
    table = stage("red 2, red 4, red 6", *IDLE[:2]).do("play red 2")
    assert (table.seat, table.hand(0)) == (1, ordered("red 4, red 6"))


def test_the_card_played_is_the_next_to_match():
    assert stage("blue 9, red 4", IDLE[0]).do("play blue 9").to_match == names("blue, 9")


def test_a_wild_or_a_zoom_may_be_played_on_anything_even_with_a_match_in_hand():
    assert stage("red 2, Wild, ZOOM", IDLE[0]).legal == names("play red 2, play Wild, play ZOOM")


def test_the_player_of_a_wild_names_any_one_rank_or_suit():
    table = stage("Wild, red 2", IDLE[0]).do("play Wild")
    assert (table.seat, table.legal) == (0, EVERY_DECLARATION)


@pytest.mark.parametrize("declaration", sorted(EVERY_DECLARATION))
def test_what_is_declared_for_a_wild_is_never_replaced(declaration):
    table = stage("Wild, red 2", IDLE[0]).do(f"play Wild, {declaration}")
    assert (table.seat, table.to_match) == (1, {declaration.removeprefix("declare ")})


@pytest.mark.parametrize(("declared", "match"), [("7", "blue 7"), ("green", "green 3")])
def test_only_the_thing_declared_matches_a_wild(declared, match):
    table = stage("Wild, red 2", "blue 7, green 3, red 4, yellow 9")
    assert table.do(f"play Wild, declare {declared}").legal == {f"play {match}"}


def test_a_wild_called_oo_passes_no_cards():
    table = stage("Wild, red 3, red 2", IDLE[0]).do("play Wild, declare OO")
    assert table.hand(0) == ordered("red 2, red 3")


def test_drawing_is_allowed_only_without_a_match():
    assert "draw" not in stage("red 2, blue 3", IDLE[0]).legal
    assert stage("green 2, blue 3", IDLE[0]).legal == {"draw"}


def test_a_wild_or_a_zoom_may_be_kept_back_by_drawing():
    assert stage("Wild, ZOOM, blue 3", IDLE[0]).legal == names("play Wild, play ZOOM, draw")


def test_a_drawn_card_that_does_not_match_joins_the_hand_and_ends_the_turn():
    table = stage("blue 3", IDLE[0], draw_pile="green 7").do("draw")
    assert (table.seat, table.hand(0)) == (1, ordered("blue 3, green 7"))


def test_a_drawn_card_that_matches_is_played_at_once():
    table = stage("blue 3", IDLE[0], draw_pile="red 7").do("draw")
    assert (table.seat, table.hand(0), table.to_match) == (1, ["blue 3"], names("red, 7"))


def test_a_drawn_card_that_is_played_has_all_its_effects():
    table = stage("blue 3, blue 6", *IDLE[:2], draw_pile="red OO", in_force="skip on OO")
    table.do("draw")
    assert (table.seat, table.hand(2)) == (2, ordered("blue 3, green 2, green 4"))


def test_a_drawn_wild_is_played_at_once():
    table = stage("blue 3", IDLE[0], draw_pile="Wild").do("draw")
    assert (table.seat, table.legal) == (0, EVERY_DECLARATION)


def test_a_drawn_zoom_starts_a_race_at_once():
    table = stage("blue 3", "red Z, red 2", draw_pile="ZOOM").do("draw")
    assert (table.seat, table.legal) == (1, names("play red Z, hold back"))


def test_the_discards_are_not_reshuffled_until_the_empty_pile_is_drawn_from():
    table = stage("blue 3", IDLE[0], draw_pile="green 7").do("draw")
    assert table.pile("draw_pile") == []
    table.do("draw")
    assert table.events[:2] == ["reshuffled", "drew"]


def test_a_reshuffle_leaves_the_top_discard_where_it_is():
    table = stage("blue 3", IDLE[0], top="red 9", draw_pile="").do("draw")
    assert "red 9" in table.pile("discards")
    assert len(table.pile("draw_pile")) == 60 - 3 - 1 - 1


def test_with_nothing_left_to_draw_drawing_just_ends_the_turn():
    everything_else = stage("blue 3", "").pile("draw_pile")
    table = stage("blue 3", ",".join(everything_else)).do("draw")
    assert (table.seat, table.hand(0), table.events) == (1, ["blue 3"], ["found_no_card"])


@pytest.mark.parametrize("direction", [1, -1])
def test_an_oo_sends_all_odd_numbers_to_the_right_whichever_way_play_goes(direction):
    hands = "red OO, red 3, red 2", "blue 5, blue 7, blue Z", "green 9, green 10, Wild"
    table = stage(*hands, state={"direction": direction}).do("play red OO")
    assert table.hand(0) == ordered("red 2, blue 5, blue 7")
    assert table.hand(1) == ordered("blue Z, green 9")
    assert table.hand(2) == ordered("green 10, Wild, red 3")


def test_a_seat_that_the_oo_pass_leaves_empty_wins_the_round():
    table = stage("red OO, red 2", "blue 3", IDLE[1]).do("play red OO")
    assert table.rounds_won == [0, 1, 0]


def test_a_seat_that_passes_all_its_cards_but_receives_some_plays_on():
    table = stage("red OO, red 3", "blue 5").do("play red OO")
    assert (table.rounds_won, table.hand(0)) == ([0, 0], ["blue 5"])


@pytest.mark.parametrize(("direction", "winner"), [(1, 1), (-1, 3)])
def test_of_several_empty_seats_the_first_in_the_direction_of_play_wins(direction, winner):
    table = stage("red OO, red 2", "blue 3", IDLE[1], "blue 5", state={"direction": direction})
    assert table.do("play red OO").rounds_won.index(1) == winner


def test_the_search_for_an_empty_seat_starts_with_the_player_of_the_oo():
    table = stage("red OO, red 3", IDLE[0], "green 5", IDLE[1]).do("play red OO")
    assert table.rounds_won == [1, 0, 0, 0]
