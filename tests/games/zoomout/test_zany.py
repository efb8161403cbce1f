"""Invented rules, rule strips, and what each effect does."""

from collections import Counter

import pytest

from cardenvs.core.state import MAX_EVENTS
from cardenvs.games.zoomout.cards import RANK_NAMES
from cardenvs.games.zoomout.vocabulary import Effect
from tests.games.table import names, ordered
from tests.games.zoomout.staging import IDLE, deal, stage

PATTERNS = ["skip", "reverse", "swap", "stunt"]
INVENTIONS = {f"{pattern} on {on}" for pattern in PATTERNS for on in (*RANK_NAMES, "Wild")}
HAND = "red 5, red 2, red 4"


def after_red_5(rules, players=4, **options):
    return stage(HAND, *IDLE[: players - 1], in_force=rules, **options).do("play red 5")


def test_an_invented_rule_is_one_of_four_patterns_on_a_rank_or_a_wild():
    table = stage("red 5", IDLE[0]).do("play red 5")
    assert table.legal == {f"announce {rule}" for rule in INVENTIONS}


@pytest.mark.parametrize("rule", ["skip on 2", "reverse on M", "swap on Wild", "stunt on 10"])
def test_no_rule_is_announced_twice(rule):
    table = stage("red 5", IDLE[0], in_force=rule).do("play red 5")
    assert table.legal == {f"announce {other}" for other in INVENTIONS - {rule}}


def test_with_all_52_in_force_the_announcement_is_left_out():
    rules = ",".join(INVENTIONS)
    assert "appoint +0" in stage("red 5", IDLE[0], in_force=rules).do("play red 5").legal
    assert "declare 7" in stage("ZOOM, red 2", IDLE[0], in_force=rules).do("play ZOOM").legal


def test_rules_add_up_and_outlast_the_round():
    table = stage("red 5", IDLE[0], in_force="swap on 3")
    table.do("play red 5, announce skip on 7, appoint +1")
    assert table.rules == names("swap on 3, skip on 7")


def test_rules_end_with_the_game():
    table = stage("red 5", IDLE[0], in_force="swap on 3")
    table.match.redeal(seed=1)
    assert table.rules == set()


def test_a_rule_binds_its_announcer_and_the_others_alike():
    table = stage("ZOOM, red Z, blue 5, red 2", "red 5, red 4", IDLE[0])
    table.do("play ZOOM, play red Z, announce skip on 5")
    assert table.do("play red 5").seat == 0
    assert table.do("play blue 5").seat == 2


def test_a_rule_fires_only_on_its_trigger():
    assert after_red_5("skip on 6, skip on blue, skip on Wild").seat == 1


def test_skip_costs_the_next_seat_its_turn():
    assert after_red_5("skip on 5").seat == 2
    assert after_red_5("skip on 5", players=2).seat == 0


def test_reverse_changes_the_direction_until_the_next_one():
    table = stage(HAND, *IDLE[:2], "red 6, red 8", in_force="reverse on 5").do("play red 5")
    assert table.seat == 3
    assert table.do("play red 6").seat == 2


def test_reverse_changes_nothing_between_two_players():
    assert after_red_5("reverse on 5", players=2).seat == 1


@pytest.mark.parametrize("direction", [1, -1])
def test_swap_sends_every_hand_to_the_left_whichever_way_play_goes(direction):
    table = after_red_5("swap on 5", players=3, state={"direction": direction})
    hands = [IDLE[1], "red 2, red 4", IDLE[0]]
    assert [table.hand(seat) for seat in range(3)] == list(map(ordered, hands))


def test_a_stunt_is_asked_of_the_seat_that_plays_the_trigger():
    assert after_red_5("stunt on 5").events == ["played", "called"]


def test_a_wild_triggers_rules_about_wilds_and_none_about_what_it_names():
    table = stage("Wild, red 2", *IDLE, in_force="skip on Wild, reverse on 5")
    assert table.do("play Wild, declare 5").seat == 2


def test_a_wild_is_declared_before_its_rules_fire():
    table = stage("Wild, red 2", IDLE[0], in_force="swap on Wild").do("play Wild")
    assert table.hand(0) == ["red 2"]
    assert table.do("declare red").hand(1) == ["red 2"]


def test_the_oo_pass_comes_before_a_swap():
    table = stage("red OO, red 3", IDLE[0], in_force="swap on OO").do("play red OO")
    assert table.rounds_won == [1, 0]


def test_cards_are_added_before_the_direction_changes():
    assert after_red_5("reverse on 5, draw_two on 5").hand_sizes == [2, 4, 2, 2]


def test_the_direction_changes_before_a_seat_is_skipped():
    assert after_red_5("skip on 5, reverse on 5", players=5).seat == 3


def test_a_suit_can_be_a_trigger_and_fires_beside_the_rank():
    assert after_red_5("skip on red").seat == 2
    assert after_red_5("skip on red, skip on 5").seat == 3


def test_swap_right_sends_every_hand_to_the_right():
    assert after_red_5("swap_right on 5").hand(3) == ordered("red 2, red 4")


def test_draw_two_hits_the_next_seat_which_keeps_the_cards_and_its_turn():
    table = after_red_5("draw_two on 5", draw_pile="red 7, Wild", state={"direction": -1})
    assert (table.seat, table.hand(3)) == (3, ordered(f"{IDLE[2]}, red 7, Wild"))


def test_others_draw_gives_a_card_to_everyone_but_the_player():
    assert after_red_5("others_draw on 5").hand_sizes == [2, 3, 3, 3]


def test_play_again_gives_the_player_another_turn():
    assert after_red_5("play_again on 5").seat == 0


def test_the_busiest_action_loses_none_of_its_events():
    effects = [effect.name.lower() for effect in Effect if effect != Effect.PLAY_AGAIN]
    rules = ",".join(f"{effect} on {on}" for effect in effects for on in ("red", "OO"))
    state = {"turns": 499, "round": 6, "wins": [1] * 6}
    hands = "green 6", *IDLE, "yellow 6"
    table = stage(*hands, draw_pile="red OO", in_force=rules, state=state, forget=1, rounds=7)
    assert table.do("draw").events[-1] == "won_game"
    assert len(table.events) + 5 <= MAX_EVENTS  # five more seats could have shared the win


@pytest.mark.parametrize("rules", ["beginner", "advanced"])
def test_each_set_has_eight_strips_and_one_is_turned_over_without_a_choice(rules):
    table = stage("red 5", IDLE[0], rules=rules).do("play red 5")
    strips = {f"{strip.effect} on {strip.trigger}" for strip in table.match.options.rules}
    assert (len(strips), len(table.rules)) == (8, 1)
    assert table.rules < strips
    assert table.legal == names("appoint +0, appoint +1")


def test_only_the_advanced_strips_reach_past_the_four_patterns():
    def beyond(rules):
        strips = deal(rules=rules).match.options.rules
        return {f"{strip.effect} on {strip.trigger}" for strip in strips} - INVENTIONS

    assert not beyond("beginner")
    assert beyond("advanced")


def test_the_strips_are_shuffled():
    tables = [stage("red 5", IDLE[0], rules="beginner", seed=seed) for seed in range(400)]
    first = Counter(rule for table in tables for rule in table.do("play red 5").rules)
    assert list(first.values()) == pytest.approx([50] * 8, abs=22)


def test_a_race_turns_over_a_strip_and_play_goes_on_when_none_is_left():
    strips = [{"trigger": "2", "effect": "skip"}]
    table = stage("ZOOM, red Z, red 2", "ZOOM, blue Z, red 4", rules=strips, speeds=(1e6, 1e-6))
    assert table.do("play ZOOM, play red Z").rules == {"skip on 2"}
    table.do("play ZOOM, play blue Z")
    assert (table.seat, table.rules) == (0, {"skip on 2"})
