"""The greedy baseline follows its definition, since published scores rest on it."""

from collections import Counter

import pytest

from cardenvs.games.zoomout import GAME
from tests.games.choices import assert_uniform, choices
from tests.games.table import names
from tests.games.zoomout.staging import IDLE, ZoomOutTable, stage
from tests.variety import sample_positions


def by_definition(table):
    """The moves among which greedy must choose."""
    held = Counter(word for card in table.hand(table.seat) for word in card.split())
    moves = {move: move.split() for move in table.legal}

    def most_held(moves_and_traits):
        most = max(held[trait] for trait in moves_and_traits.values())
        return {move for move, trait in moves_and_traits.items() if held[trait] == most}

    if ordinary := {move: w[1] for move, w in moves.items() if w[0] == "play" and len(w) == 3}:
        return most_held(ordinary)
    for move in ("play ZOOM", "play Wild", f"appoint +{table.match.options.players - 1}"):
        if move in moves:
            return {move}
    if "declare red" in moves:
        return most_held({f"declare {suit}": suit for suit in names("red, yellow, green, blue")})
    if "declare 2" in moves:
        return most_held({move: words[1] for move, words in moves.items()})
    return table.legal


def test_greedy_follows_its_definition_in_every_position():
    for table in map(ZoomOutTable, sample_positions(GAME)):
        if "pass" not in table.legal:
            expected = by_definition(table)
            assert set(choices(table.match, "greedy", 20 * len(expected))) == expected


@pytest.mark.parametrize(
    ("hand", "move"),
    [
        ("red 2, blue 9, blue 3, blue 5, Wild, ZOOM", "play blue 9"),
        ("blue 3, Wild, ZOOM", "play ZOOM"),
        ("blue 3, Wild", "play Wild"),
        ("blue 3", "draw"),
    ],
)
def test_greedy_prefers_its_longest_suit_then_a_zoom_then_a_wild(hand, move):
    assert set(choices(stage(hand, IDLE[0], top="red 9").match, "greedy")) == {move}


def test_greedy_breaks_ties_uniformly():
    table = stage("red 2, red 4, blue 9, blue 3, green 9", IDLE[0], top="red 9")
    assert_uniform(choices(table.match, "greedy"), names("play red 2, play red 4, play blue 9"))


def test_greedy_announces_a_rule_at_random():
    table = stage("red 5", IDLE[0]).do("play red 5")
    assert_uniform(choices(table.match, "greedy"), table.legal)


def test_with_manual_calls_greedy_calls_what_it_owes_and_catches_only_faults():
    def calls(moves):
        table = stage("red 5, red 2", IDLE[0], manual_calls=[0, 1]).do(moves)
        return set(choices(table.match, "greedy"))

    assert calls("play red 5") == {"shout"}
    assert calls("play red 5, shout") == {"pass"}
    assert calls("play red 5, shout, pass") == {"pass"}
    assert calls("play red 5, pass") == {"catch"}
