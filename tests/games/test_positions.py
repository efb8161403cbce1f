"""Positions by hand, and how a match and a report show themselves."""

import json

import numpy as np
import pytest

import cardenvs
from cardenvs import CardEnvsError

CATS = ["red cat", "blue cat", "green cat"]


def moves(match):
    return [match.action_name(action) for action in match.legal_actions()]


def test_the_named_cards_are_in_place_and_the_rest_is_dealt():
    hands = {1: ["Red 7", "zoom", "ZOOM", "blue2"], 2: "?, Wild"}
    match = cardenvs.position("zoomout", hands=hands, top="red 3", seat=1, players=3, seed=0)
    assert (match.seat, moves(match)) == (1, ["play red 7", "play ZOOM"])
    seen = cardenvs.decode("zoomout", match.observe(0)[0])
    assert seen["hand_sizes"][:3].tolist() == [5, 4, 2]
    assert not seen["known"].any()


def test_a_spare_comma_names_no_card_and_a_blank_name_is_called_one():
    plain, spare = (
        cardenvs.position("zoomout", hands=[hand], seed=0) for hand in ("red 2", "red 2, ")
    )
    assert spare.save() == plain.save()
    with pytest.raises(cardenvs.CardEnvsError, match="a card is a name such as"):
        cardenvs.position("zoomout", top=" ")


def test_a_wild_on_top_is_declared_first():
    match = cardenvs.position("zoomout", top="Wild", seat=1, seed=0)
    assert match.seat == 1
    match.step(match.parse("declare red"))
    assert match.seat == 0


def test_a_rummy_seat_may_have_sets_and_be_in_the_middle_of_its_turn():
    hand = ["yellow cat", "red dog", "blue dog", "green dog", "red pig"]
    match = cardenvs.position("animal_rummy", hands=[hand], sets=[[CATS]], seed=0)
    assert "You lay the red cat, blue cat and green cat in the cat set." in match.describe(0)
    for move in ("lay yellow cat", "lay red dog", "lay blue dog", "lay green dog", "red pig"):
        match.step(match.parse(move))
    assert match.winners == [0]


@pytest.mark.parametrize("players", [2, 6])
@pytest.mark.parametrize("name", ["zoomout", "animal_rummy"])  # another game may have no `setup`
def test_a_position_is_a_match_like_any_other(name, players):
    game = cardenvs.find_game(name)
    deck = game.text_view.card_names(game.checked_options({}))
    hands = {1: [*deck[:2], *"?" * (game.setup.cards_to_deal(game.options(players=players)) - 2)]}
    for seed in range(5):
        match = cardenvs.position(game.name, hands=hands, players=players, seed=seed)
        same = cardenvs.position(game.name, hands=hands, players=players, seed=seed)
        assert np.array_equal(match.full_state(), same.full_state())
        for seat in range(players):  # a resample checks the game's invariants
            assert np.array_equal(match.resample(seat).observe(seat)[0], match.observe(seat)[0])
        bot = cardenvs.load_bot("greedy", game.name, seed=0)
        while not match.over:
            match.step(bot.act(*match.observe(match.seat)))
        again = cardenvs.restore(match.save())
        assert np.array_equal(again.full_state(), match.full_state())
        assert again.history(1) == match.history(1)


def test_a_rummy_resample_keeps_the_sets():
    sets = {1: [CATS, ["red dog", "red pig", "red fish"]]}
    match = cardenvs.position("animal_rummy", sets=sets, seed=0)
    assert match.resample(0, seed=1).describe(0) == match.describe(0)


@pytest.mark.parametrize(
    ("game", "keywords", "fault"),
    [
        ("zoomout", {"hands": [["red 77"]]}, "no card 'red 77'; the nearest is 'red 7'"),
        ("zoomout", {"hands": ["red 7"], "top": "red 7"}, "red 7 is named too often.* has 1"),
        ("zoomout", {"hands": [["Wild"] * 3]}, "Wild is named too often: the deck has 2"),
        ("zoomout", {"hands": [[]]}, "seat 0 has no card in hand"),
        ("zoomout", {"hands": [["?"] * 55]}, "too few cards are left"),
        ("zoomout", {"hands": [["?"] * 61]}, "the deck has 60 cards"),
        ("zoomout", {"hands": {2: ["red 7"]}}, "a seat in hands must be .* 0 to 1"),
        ("zoomout", {"hands": [[7]]}, "a card is a name"),
        ("zoomout", {"hands": "red 7"}, "hands is a dictionary by seat"),
        ("zoomout", {"top": "ZOOM"}, "a ZOOM cannot start the pile"),
        ("zoomout", {"seat": 2}, "seat must be"),
        ("zoomout", {"sets": [[["red 2"]]]}, "has no sets"),
        ("animal_rummy", {"top": "gold whale"}, "no card 'gold whale'"),
        ("animal_rummy", {"hands": [CATS]}, "seat 0 has 3 cards.* a seat has 7"),
        ("animal_rummy", {"hands": {1: ["?"] * 8}}, "seat 1 has 8 cards"),
        ("animal_rummy", {"sets": [[CATS[:2]]]}, "a set is 3 or more"),
        ("animal_rummy", {"sets": [[[*CATS, "red dog"]]]}, "of one animal, or of one color"),
        ("animal_rummy", {"sets": [[[*CATS, "?"]]]}, "name all their cards"),
        ("animal_rummy", {"sets": [[CATS, "orange cat, yellow cat, purple cat"]]}, "two cat sets"),
    ],
)
def test_an_impossible_position_is_refused_with_the_card_or_rule(game, keywords, fault):
    with pytest.raises(CardEnvsError, match=fault):
        cardenvs.position(game, **keywords)


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"top": "?"}, "names every card"),
        ({"hands": [["red 7"]]}, "names every card"),
        ({"hands": [["red 7"], ["red 7"]]}, "too often"),
        ({"seat": 9}, "seat must be"),
    ],
)
def test_an_edited_save_is_checked_as_a_new_position_is(change, fault):
    saved = json.loads(cardenvs.position("zoomout", top="blue 2", seed=0).save())
    saved["origin"] |= change
    with pytest.raises(CardEnvsError, match=fault):
        cardenvs.restore(json.dumps(saved))


def test_a_match_shows_its_table():
    match = cardenvs.position("zoomout", hands=["red 7", "blue 9"], top="red 3")
    assert repr(match) == "<Match of zoomout-v0 for 2, at move 0, seat 0 to act>"
    for shown in (str(match), match._repr_html_()):
        assert all(card in shown for card in ("red 7", "blue 9", "red 3"))


def test_a_report_shows_its_results_with_names_as_text():
    def first(observation, action_mask):
        return action_mask.argmax()

    first.__name__ = "<b>[red]x"
    report = cardenvs.compare("zoomout", [first, "greedy"], games=10, seed=0)
    share = f"{report.results[0].win_share:.3f}"
    assert all(part in str(report) for part in (share, "<b>[red]x"))
    assert all(part in report._repr_html_() for part in (share, "&lt;b&gt;[red]x"))
    assert "<b>" not in report._repr_html_()
