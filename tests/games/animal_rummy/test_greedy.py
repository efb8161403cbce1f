"""The greedy baseline follows its definition, since published scores rest on it."""

from fractions import Fraction

import pytest

from cardenvs.core.bits import members
from cardenvs.games.animal_rummy import GAME
from cardenvs.games.animal_rummy.cards import group_name
from tests.games.animal_rummy.staging import IDLE, RummyTable, stage
from tests.games.choices import assert_uniform, choices
from tests.games.table import names
from tests.variety import sample_positions


def by_definition(table):
    """The moves among which greedy must choose."""
    hand, deck = table.hand(table.seat), table.match.options.deck
    own_sets = {group_name(deck, group) for group in members(table.state["sets"][table.seat])}

    def held(group, but=None):
        return sum(group in card.split() for card in hand if card != but)

    def score(card):
        weights = zip(card.split(), (1, Fraction(9, 10)), strict=True)
        return sum(9 if group in own_sets else w * held(group, card) ** 2 for group, w in weights)

    def urge(move):
        _, color, animal, _, use = move.split()
        group = color if use == "color" else animal
        return 99 if group in own_sets else held(group)

    def best(moves, value):
        return {move for move in moves if value(move) == max(map(value, moves))}

    if "take" in table.legal:
        return {"take" if score(table.pile("top")[0]) >= 3.5 else "draw"}
    if table.lays:
        return best(table.lays, urge)
    return best(table.legal, lambda move: -score(move.removeprefix("discard ")))


def test_greedy_follows_its_definition_in_every_position():
    for table in map(RummyTable, sample_positions(GAME)):
        if not table.match.over:
            expected = by_definition(table)
            assert set(choices(table.match, "greedy", 20 * len(expected))) == expected


@pytest.mark.parametrize(
    ("hand", "move"), [("red pig, blue pig", "take"), ("red pig, green cat", "draw")]
)
def test_greedy_takes_the_discard_for_a_pair_but_not_for_two_singles(hand, move):
    assert set(choices(stage(hand, IDLE[0], top="green pig").match, "greedy")) == {move}


def test_greedy_breaks_ties_uniformly_between_animals_and_colors():
    table = stage("red cat, orange cat, yellow cat, red dog, red fish", IDLE[0]).do("take")
    assert len(table.lays) == 6
    assert_uniform(choices(table.match, "greedy"), table.lays)


def test_greedy_keeps_a_pair_of_one_color_over_a_pair_of_one_animal():
    table = stage("red cat, red dog, blue pig", IDLE[0], top="green pig").do("take")
    assert_uniform(choices(table.match, "greedy"), names("discard blue pig, discard green pig"))
