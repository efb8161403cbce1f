"""The cards and the deal."""

from collections import Counter

import pytest

from cardenvs.games.zoomout.cards import CARD_NAMES, RANK_NAMES, SUIT_NAMES
from tests.games.zoomout.staging import IDLE, deal, stage
from tests.variety import PLAYER_COUNTS

EVERY_DECLARATION = {f"declare {trait}" for trait in (*RANK_NAMES, *SUIT_NAMES)}


def deal_with(turned_up, **options):
    deals = (deal(seed, **options) for seed in range(1000))
    return next(table for table in deals if table.pile("discards") == [turned_up])


def test_the_deck_is_four_suits_of_twelve_with_four_extra_letters_two_wilds_and_six_zooms():
    ranks = [*map(str, range(2, 11)), "Z", "OO", "M"]
    suited = [f"{suit} {rank}" for suit in SUIT_NAMES for rank in ranks]
    extras = ["red Z", "yellow Z", "green OO", "blue M"]
    assert sorted(CARD_NAMES) == sorted(suited + extras + ["Wild"] * 2 + ["ZOOM"] * 6)
    assert (len(CARD_NAMES), len(set(CARD_NAMES))) == (60, 50)


@pytest.mark.parametrize("players", PLAYER_COUNTS)
def test_each_seat_gets_five_cards_one_is_turned_up_and_the_rest_are_the_draw_pile(players):
    table = deal(players=players)
    assert table.hand_sizes == [5] * players
    assert len(table.pile("discards")) == 1
    assert len(table.pile("draw_pile")) == 60 - 5 * players - 1


def test_every_card_is_as_likely_to_be_dealt_as_any_other():
    tables = [deal(seed, players=6) for seed in range(600)]
    dealt = Counter(card for table in tables for seat in range(6) for card in table.hand(seat))
    for face, copies in Counter(CARD_NAMES).items():
        assert dealt[face] / copies == pytest.approx(300, abs=50), face


def test_the_first_dealer_is_drawn_by_lot():
    dealers = Counter(int(deal(seed, players=4).state["dealer"]) for seed in range(800))
    assert [dealers[seat] for seat in range(4)] == pytest.approx([200] * 4, abs=45)


def test_a_zoom_is_never_left_turned_up():
    assert not any(deal(seed).pile("discards") == ["ZOOM"] for seed in range(300))


def test_the_seat_on_the_dealers_left_starts():
    table = deal_with("red 7", players=5)
    assert table.seat == (table.state["dealer"] + 1) % 5


def test_the_dealer_declares_a_wild_that_is_turned_up():
    table = deal_with("Wild", players=4)
    dealer = table.state["dealer"]
    assert (table.seat, table.legal) == (dealer, EVERY_DECLARATION)
    table.do("declare green")
    assert (table.seat, table.to_match) == ((dealer + 1) % 4, {"green"})


def test_an_oo_that_is_turned_up_passes_no_cards():
    assert deal_with("green OO").events == ["dealt", "turned_up"]


@pytest.mark.parametrize("turned_up", ["red 7", "Wild"])
def test_the_card_turned_up_triggers_no_rule(turned_up):
    rules = "skip on 7, skip on Wild, draw_two on 7, draw_two on Wild"
    tables = (
        stage("red 5", *IDLE[:2], in_force=rules, seed=seed).do(
            "play red 5, announce stunt on 2, appoint +0"
        )
        for seed in range(1000)
    )
    table = next(table for table in tables if table.pile("discards") == [turned_up])
    if turned_up == "Wild":
        table.do("declare 7")
    assert (table.seat, table.hand_sizes) == (1, [5, 5, 5])


def test_each_deal_makes_play_go_left_again():
    table = stage("red 5", *IDLE[:2], state={"direction": -1})
    table.do("play red 5, announce stunt on 2, appoint +0")
    assert table.state["direction"] == 1
