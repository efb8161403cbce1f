"""Animal Rummy's rules, one at a time."""

from collections import Counter

import pytest

from cardenvs.games.animal_rummy.cards import DECKS
from tests.games.animal_rummy.staging import IDLE, deal, stage
from tests.games.table import names, ordered

CATS = "red cat, orange cat, yellow cat"
REDS = "red dog, red fish, red bird"


def lays(cards, by):
    return {f"lay {card} by {by}" for card in names(cards)}


def animals_and_colors(table):
    colors, animals = zip(*(name.split() for name in table.card_names), strict=True)
    assert len(set(table.card_names)) == 48
    return len(set(animals)), len(set(colors))


def test_the_deck_is_one_card_for_each_of_8_animals_in_6_colors():
    assert animals_and_colors(deal()) == (8, 6)


def test_any_grid_of_48_with_both_sides_at_least_3_is_a_deck():
    grids = [(animals, 48 // animals) for animals in range(3, 17) if 48 % animals == 0]
    assert sorted(DECKS) == grids
    assert [animals_and_colors(deal(deck=grid)) for grid in grids] == grids


@pytest.mark.parametrize(("players", "cards"), [(2, 7), (3, 7), (4, 7), (5, 6), (6, 6)])
def test_hands_are_seven_cards_or_six_at_a_big_table_and_one_card_is_turned_up(players, cards):
    table = deal(players=players)
    assert table.hand_sizes == [cards] * players
    assert (len(table.pile("top")), table.pile("buried")) == (1, [])
    assert len(table.pile("draw_pile")) == 48 - cards * players - 1


def test_every_card_is_as_likely_to_be_dealt_as_any_other():
    dealt = Counter(card for seed in range(1440) for card in deal(seed).hand(0))
    assert list(dealt.values()) == pytest.approx([210] * 48, abs=50)


def test_the_first_player_is_drawn_by_lot():
    first = Counter(deal(seed, players=4).seat for seed in range(800))
    assert [first[seat] for seat in range(4)] == pytest.approx([200] * 4, abs=45)


def test_the_first_player_can_be_chosen():
    assert {deal(seed, players=4, first_player=2).seat for seed in range(20)} == {2}


def test_a_turn_starts_by_taking_from_either_pile_before_anything_is_laid():
    assert stage(CATS, IDLE[0]).legal == names("draw, take")


def test_drawing_takes_the_top_of_the_draw_pile():
    table = stage("red cat", IDLE[0], draw_pile="blue dog").do("draw")
    assert (table.hand(0), table.pile("top")) == (ordered("red cat, blue dog"), ["green pig"])


def test_only_the_top_discard_can_be_taken_and_only_one_card_a_turn():
    table = stage("red cat, blue dog", IDLE[0]).do("draw, discard blue dog, take")
    assert table.hand(1) == ordered(f"{IDLE[0]}, blue dog")
    assert table.legal == {f"discard {card}" for card in table.hand(1)}


def test_three_of_one_animal_are_a_set():
    assert stage(CATS, IDLE[0]).do("take").lays == lays(CATS, "animal")


def test_three_of_one_color_are_a_set():
    assert stage(REDS, IDLE[0]).do("take").lays == lays(REDS, "color")


def test_two_of_a_kind_are_no_set():
    assert stage("red cat, orange cat, red dog", IDLE[0]).do("take").lays == set()


def test_the_card_just_taken_can_complete_a_set():
    table = stage("red cat, orange cat", IDLE[0], top="yellow cat")
    assert table.do("take").lays == lays(CATS, "animal")


def test_a_set_that_is_begun_must_reach_three_cards_before_anything_else():
    table = stage(f"{CATS}, {REDS}", IDLE[0]).do("take").lay("red cat", "animal")
    assert table.legal == lays("orange cat, yellow cat", "animal")
    assert table.lay("orange cat", "animal").legal == lays("yellow cat", "animal")
    assert "discard green pig" in table.lay("yellow cat", "animal").legal


def test_a_set_may_be_larger_than_three_but_need_not_be():
    table = stage(f"{CATS}, blue cat", IDLE[0]).do("take").lay(CATS, "animal")
    assert table.legal == names("lay blue cat by animal, discard blue cat, discard green pig")


def test_a_set_may_be_held_and_laid_on_a_later_turn():
    table = stage(CATS, IDLE[0]).idle_turn().idle_turn()
    assert table.do("take").lays == lays(CATS, "animal")


def test_any_number_of_sets_fit_in_one_turn():
    table = stage(f"{CATS}, {REDS}", IDLE[0]).do("take").lay(CATS, "animal").lay(REDS, "color")
    assert (table.seat, table.hand(0)) == (0, ["green pig"])


def test_a_player_may_add_a_single_card_to_their_own_set_on_a_later_turn():
    table = stage(f"{CATS}, blue dog", IDLE[0], draw_pile="blue cat").do("take")
    table.lay(CATS, "animal").do("discard green pig").idle_turn()
    assert table.do("draw").lays == lays("blue cat", "animal")


def test_nobody_may_add_to_another_players_set():
    table = stage(f"{CATS}, blue dog", "blue cat, purple dog").do("take")
    assert table.lay(CATS, "animal").do("discard green pig, take").lays == set()


def test_two_players_may_each_have_a_set_of_the_same_group():
    others = "green cat, blue cat, purple cat"
    table = stage(f"{CATS}, blue dog", others).do("take").lay(CATS, "animal")
    assert table.do("discard green pig, take").lays == lays(others, "animal")


def test_a_laid_card_never_moves_or_counts_toward_another_set():
    table = stage(f"{CATS}, red dog, red fish", IDLE[0]).do("take").lay(CATS, "animal")
    assert table.legal == names("discard red dog, discard red fish, discard green pig")


def test_further_cards_of_a_group_extend_its_set_and_do_not_begin_a_second():
    table = stage(f"{CATS}, green cat, blue cat, purple cat", IDLE[0]).do("take")
    assert "discard blue cat" in table.lay(f"{CATS}, green cat", "animal").legal


def test_one_discard_ends_the_turn_and_play_goes_left():
    table = stage("red cat, blue dog", *IDLE).do("take, discard red cat")
    assert (table.seat, table.pile("top"), table.legal) == (1, ["red cat"], names("draw, take"))
    assert table.idle_turn().idle_turn().seat == 0


def test_the_card_just_taken_may_be_discarded():
    assert "discard green pig" in stage("red cat", IDLE[0], top="green pig").do("take").legal


def test_an_empty_draw_pile_is_refilled_from_under_the_top_discard_when_drawn_from():
    table = stage("red cat", IDLE[0], draw_pile="blue dog").do("draw, discard blue dog")
    assert table.pile("draw_pile") == []
    table.do("draw")
    assert (table.pile("top"), table.pile("buried")) == (["blue dog"], [])
    assert len(table.pile("draw_pile")) == 48 - 1 - 3 - 1


def test_discarding_the_last_card_wins():
    table = stage(CATS, *IDLE).do("take").lay(CATS, "animal").do("discard green pig")
    assert (table.winners, table.match.collect_rewards()) == ([0], [1, -0.5, -0.5])


def test_laying_the_last_card_wins_without_a_discard():
    table = stage("red cat, orange cat", IDLE[0], top="yellow cat").do("take")
    assert table.lay(CATS, "animal").winners == [0]


def test_after_100_turns_each_the_smallest_hand_wins():
    table = stage(CATS, IDLE[0], "blue dog", turns=298)
    assert table.idle_turn().winners == []
    assert table.idle_turn().winners == [2]


def test_a_tie_at_the_turn_cap_is_shared():
    table = stage(CATS, *IDLE, turns=299).idle_turn()
    assert (table.winners, table.match.collect_rewards()) == ([1, 2], [-0.5, 0.25, 0.25])
