"""What an attentive seat learns of the other hands. That it is true is checked for every game."""

from tests.games.animal_rummy.staging import IDLE, RummyTable, stage
from tests.games.table import ordered


def test_a_card_taken_from_the_discards_is_remembered_until_it_leaves_the_hand():
    table = stage("red cat, blue dog", IDLE[0], top="green pig").do("take, discard red cat")
    assert table.flagged(table.view(1)["shown"][1]) == ["green pig"]
    table.idle_turn().do("take, discard green pig")
    assert table.flagged(table.view(1)["shown"][1]) == ["red cat"]


def test_a_drawn_card_is_not_shown():
    assert not stage("red cat", IDLE[0]).do("draw").view(1)["shown"].any()


def test_cards_declined_and_discarded_are_remembered_as_unwanted():
    table = stage("red cat, blue dog", IDLE[0], top="green pig").do("draw, discard red cat")
    assert table.flagged(table.view(1)["unwanted"][0]) == ordered("green pig, red cat")


def test_a_card_that_is_taken_after_all_is_no_longer_unwanted():
    table = stage("red cat, blue dog", IDLE[0]).do("take, discard red cat").idle_turn()
    assert not table.do("take").view(1)["unwanted"][0].any()


def test_a_resample_finishes_a_rivals_set_with_cards_that_missed_the_reshuffle():
    table = stage("purple pig, blue dog", "red cat, orange cat, yellow cat", draw_pile="")
    table.do("draw, discard blue dog, take").lay("red cat", "animal")
    for seed in range(50):
        guess = RummyTable(table.match.resample(0, seed))
        assert guess.hand(1) == table.hand(1)
