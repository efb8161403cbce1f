"""The race after a ZOOM."""

from collections import Counter

import pytest

from tests.games.table import names, ordered
from tests.games.zoomout.staging import IDLE, stage

ORDER = ["Z", "OO", "M", "10", "9", "8", "7", "6", "5", "4", "3", "2"]
SLOW, FAST = 1e-6, 1e6


def test_a_race_spells_the_letters_then_counts_down_in_any_suit_and_ends_with_the_2():
    run = [f"{suit} {rank}" for suit, rank in zip(["blue", "green"] * 6, ORDER, strict=True)]
    table = stage("ZOOM, Wild", ",".join([*run, "Wild"])).do("play ZOOM")
    for card in run:
        assert (table.seat, table.legal) == (1, {f"play {card}", "hold back"})
        table.do(f"play {card}")
    assert table.seat == 1
    assert table.is_announcing


def test_racers_do_not_wait_for_their_turn_and_the_player_of_the_zoom_races_too():
    table = stage("ZOOM, red OO, red 2", IDLE[0], "red Z, red 4").do("play ZOOM")
    assert table.seat == 2
    assert table.do("play red Z").seat == 0


def test_each_holder_is_asked_once_for_a_card():
    table = stage("ZOOM, red 2", "red Z, red 4", "blue Z, blue 4").do("play ZOOM")
    asked = [table.seat, table.do("hold back").seat]
    assert sorted(asked) == [1, 2]
    assert table.do("hold back").is_announcing


def test_a_seat_that_held_back_may_race_the_next_card():
    hands = "ZOOM, red Z, red OO, red 2", "blue Z, blue 4"
    table = stage(*hands, speeds=(FAST, SLOW)).do("play ZOOM, hold back, play blue Z")
    assert (table.seat, table.legal) == (0, names("play red OO, hold back"))


@pytest.mark.parametrize(("speeds", "share"), [(1, 0.5), ((3, 1), 0.75)])
def test_who_is_asked_first_is_drawn_by_speed_and_anew_for_each_card(speeds, share):
    asked = Counter()
    for seed in range(400):
        hands = "ZOOM, red Z, red OO, red 2", "blue Z, blue OO, blue 2"
        table = stage(*hands, speeds=speeds, seed=seed).do("play ZOOM")
        for_z = table.seat
        asked[for_z, table.do(f"play {['red', 'blue'][for_z]} Z").seat] += 1 / 400
    expected = [share * share, share * (1 - share), share * (1 - share)]
    assert [asked[0, 0], asked[0, 1], asked[1, 0]] == pytest.approx(expected, abs=0.07)


def test_holding_back_looks_to_the_others_like_not_having_the_card():
    held = stage("ZOOM, red Z, red 2", "blue Z, red 4", speeds=(SLOW, FAST))
    held.do("play ZOOM, hold back")
    lacked = stage("ZOOM, red Z, red 2", "blue 7, red 4").do("play ZOOM")
    assert held.match.observe(0)[0].tolist() == lacked.match.observe(0)[0].tolist()


def test_a_bystander_cannot_see_who_is_asked():
    one = stage("ZOOM, red 2", "red Z, red 4", IDLE[0]).do("play ZOOM")
    other = stage("ZOOM, red 2", IDLE[0], "red Z, red 4").do("play ZOOM")
    assert (one.seat, other.seat) == (1, 2)
    assert one.match.observe(0)[0].tolist() == other.match.observe(0)[0].tolist()


def test_a_wild_does_not_stand_in_for_a_race_card():
    assert stage("ZOOM, red 2", "Wild, red 4").do("play ZOOM").is_announcing


def test_with_wild_in_race_a_wild_counts_as_the_rank_that_is_due():
    table = stage("ZOOM, red 2", "Wild, red 4", wild_in_race=True)
    table.do("play ZOOM, play Wild, announce stunt on 2")
    assert (table.seat, table.to_match) == (0, {"Z"})


def test_an_oo_in_a_race_passes_no_cards():
    table = stage("ZOOM, red Z, red OO, red 3, red 2", IDLE[0])
    assert table.do("play ZOOM, play red Z, play red OO").hand(0) == ordered("red 2, red 3")


def test_announced_rules_do_not_fire_in_a_race():
    rules = "swap on Z, skip on Z, reverse on Z, stunt on Z, draw_two on red"
    table = stage("ZOOM, red Z, red 2, red 4", *IDLE[:3], in_force=rules, forget=1)
    table.do("play ZOOM, play red Z, announce stunt on 2")
    assert (table.seat, table.hand(0), table.hand_sizes) == (1, ["red 2", "red 4"], [2] * 4)


def test_running_out_of_cards_in_a_race_wins_the_round_and_earns_one_rule_only():
    table = stage("ZOOM, red OO, red 2", "red Z").do("play ZOOM, play red Z")
    assert (table.seat, table.rounds_won) == (1, [0, 1])
    assert table.do("announce skip on 2").legal == names("appoint +0, appoint +1")


def test_when_nobody_has_the_next_card_the_last_racer_announces_a_rule():
    table = stage("ZOOM, red M, red 2", IDLE[0], "red Z, red 4").do("play ZOOM, play red Z")
    assert table.seat == 2
    assert table.do("announce skip on 5").rules == {"skip on 5"}


@pytest.mark.parametrize(("direction", "next_seat"), [(1, 3), (-1, 1)])
def test_play_goes_on_after_the_last_racer_and_matches_its_card(direction, next_seat):
    hands = "ZOOM, red 2", IDLE[0], "blue Z, red 4", IDLE[1]
    table = stage(*hands, state={"direction": direction})
    table.do("play ZOOM, play blue Z, announce skip on 5")
    assert (table.seat, table.to_match) == (next_seat, names("blue, Z"))


def test_the_new_rule_does_not_fire_on_the_last_race_card():
    table = stage("ZOOM, red Z, red 2", *IDLE[:2])
    assert table.do("play ZOOM, play red Z, announce skip on Z").seat == 1


def test_without_a_z_the_player_announces_a_rule_then_names_a_number_then_a_suit():
    table = stage("ZOOM, red 2", IDLE[0]).do("play ZOOM")
    assert table.is_announcing
    table.do("announce skip on 5")
    assert (table.seat, table.legal) == (0, {f"declare {number}" for number in range(2, 11)})
    table.do("declare 7")
    assert table.legal == names("declare red, declare yellow, declare green, declare blue")


def test_without_a_z_the_next_seat_may_match_the_number_or_the_suit():
    table = stage("ZOOM, red 2", "blue 7, green 3, red 4", IDLE[0])
    table.do("play ZOOM, announce skip on 7, declare 7, declare green")
    assert (table.seat, table.legal) == (1, names("play blue 7, play green 3"))


def test_a_resample_in_a_race_always_gives_a_rival_the_card_that_is_wanted():
    # Only one OO is unseen, and only one place is free for it: luck alone would seldom do.
    hand = "ZOOM, red Z, red OO, yellow OO, green OO, green OO"
    table = stage(hand, "blue OO", speeds=(SLOW, FAST)).do("play ZOOM, play red Z")
    for seed in range(3000):
        guess = table.match.resample(0, seed)
        assert (guess.seat, guess.legal_actions()) == (1, table.match.legal_actions())
