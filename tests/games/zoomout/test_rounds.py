"""Winning a round, the next deal, the turn cap, and winning the game."""

import pytest

from tests.games.table import ordered
from tests.games.zoomout.staging import IDLE, deal, stage
from tests.variety import play_out


def last_round(wins, **options):
    """Seat 0 is about to win the last round, after these."""
    state = {"round": sum(wins), "wins": wins + [0] * (6 - len(wins))}
    return stage("red 5", *IDLE[: len(wins) - 1], rounds=sum(wins) + 1, state=state, **options)


def test_the_first_to_play_their_last_card_wins_the_round():
    assert stage("red 5", IDLE[0]).do("play red 5").rounds_won == [1, 0]


@pytest.mark.parametrize("card", ["Wild", "ZOOM", "red OO", "red 5"])
def test_the_last_card_has_no_effect(card):
    table = stage(card, "red Z, blue 3", in_force="swap on 5, draw_two on Wild").do(f"play {card}")
    assert table.events == ["played", "won_round"]
    assert table.hand(1) == ordered("red Z, blue 3")


def test_a_rounds_winner_announces_a_rule_and_then_appoints_any_seat():
    table = stage("red 5", *IDLE[:2]).do("play red 5")
    assert table.seat == 0
    assert table.is_announcing
    table.do("announce skip on 2")
    assert (table.seat, table.legal) == (0, {"appoint +0", "appoint +1", "appoint +2"})


@pytest.mark.parametrize(("places", "dealer"), [(0, 1), (1, 2), (2, 0)])
def test_the_seat_appointed_deals_a_new_round_from_the_whole_deck(places, dealer):
    table = stage("red 2, red 4", "red 5", IDLE[0])
    table.do(f"play red 2, play red 5, announce skip on 2, appoint +{places}")
    assert (table.state["dealer"], table.seat) == (dealer, (dealer + 1) % 3)
    assert (table.hand_sizes, len(table.pile("draw_pile"))) == ([5, 5, 5], 44)


@pytest.mark.parametrize(("options", "rounds"), [({}, 3), ({"rounds": 1}, 1), ({"rounds": 7}, 7)])
def test_a_game_has_three_rounds_unless_the_players_choose_otherwise(options, rounds):
    table = deal(**options)
    play_out(table.match)
    assert sum(table.rounds_won) == rounds


def test_every_round_is_played_even_when_the_game_is_decided():
    table = stage("red 5", IDLE[0], state={"round": 1, "wins": [1, 0, 0, 0, 0, 0]})
    assert table.do("play red 5").rounds_won == [2, 0]
    assert not table.match.over


def test_most_rounds_won_wins_the_game():
    table = last_round([0, 2, 0]).do("play red 5")
    assert table.winners == [1]
    assert table.match.collect_rewards() == [-0.5, 1, -0.5]


def test_a_tie_in_rounds_shares_the_win():
    table = last_round([0, 1, 0]).do("play red 5")
    assert table.winners == [0, 1]
    assert table.match.collect_rewards() == [0.25, 0.25, -0.5]


@pytest.mark.parametrize("rules", ["invented", "beginner"])
def test_nothing_is_announced_or_appointed_after_the_last_round(rules):
    table = last_round([1, 1], rules=rules).do("play red 5")
    assert (table.match.over, table.rules, table.legal) == (True, set(), {"pass"})


def test_after_500_turns_the_round_goes_to_the_fewest_cards():
    table = stage(
        "red 2, red 4, red 6, red 8", "red 3, red 5, red 7", "blue 2", state={"turns": 498}
    )
    assert table.do("play red 2").rounds_won == [0, 0, 0]
    assert table.do("play red 3").rounds_won == [0, 0, 1]


@pytest.mark.parametrize(("dealer", "winner"), [(0, 1), (1, 2), (2, 0)])
def test_a_tie_at_the_turn_cap_goes_to_the_first_from_the_dealers_left(dealer, winner):
    state = {"turns": 499, "dealer": dealer, "direction": -1}
    table = stage("red 2, red 4, red 6", *IDLE[:2], state=state).do("play red 2")
    assert table.rounds_won.index(1) == winner


def test_a_skipped_turn_does_not_count_toward_the_cap():
    table = stage("red 5, red 2", *IDLE[:2], in_force="skip on 5").do("play red 5")
    assert table.state["turns"] == 1


def test_a_whole_race_counts_as_its_zooms_turn():
    table = stage("ZOOM, red OO, red 2", "red Z, red 4")
    table.do("play ZOOM, play red Z, play red OO, announce skip on 2")
    assert table.state["turns"] == 1
