"""What an attentive seat learns of the other hands. That it is true is checked for every game."""

from cardenvs.games.zoomout.cards import TRAIT_NAMES
from tests.games.table import names, ordered
from tests.games.zoomout.staging import IDLE, stage


def traits(flags):
    return {TRAIT_NAMES[trait] for trait in flags.nonzero()[0]}


def test_only_the_giver_knows_the_cards_that_it_passed():
    table = stage("red OO, red 3, red 2", *IDLE[:2]).do("play red OO")
    assert table.flagged(table.view(0)["known"][1]) == ["red 3"]
    assert not table.view(1)["known"].any()


def test_a_swapped_hand_is_remembered_until_its_cards_are_played():
    table = stage("red 5, red 2, red 4", IDLE[0], in_force="swap on 5").do("play red 5")
    assert table.flagged(table.view(0)["known"][0]) == ordered("red 2, red 4")
    assert table.flagged(table.do("play red 2").view(0)["known"][0]) == ["red 4"]


def test_a_seat_that_draws_is_known_to_lack_the_rank_and_the_suit():
    table = stage("blue 3", IDLE[0], top="red 9", draw_pile="green 7").do("draw")
    assert traits(table.view(1)["lacks"][0]) == names("red, 9")


def test_one_unseen_card_turns_none_into_at_most_one():
    table = stage("blue 3", "red 5, red 2, red 4", top="red 9", in_force="others_draw on 5")
    table.state["draw_pile"] = 1 << table.card_names.index("green 7")
    table.state["discards"] |= 1 << table.card_names.index("green 8")
    view = table.do("draw, play red 5").view(1)
    assert (traits(view["lacks"][0]), traits(view["at_most_one"][0])) == (set(), names("red, 9"))


def test_a_race_that_runs_dry_is_remembered():
    table = stage("ZOOM, red Z, red 2", IDLE[0]).do("play ZOOM, play red Z")
    assert traits(table.view(1)["race_stops"]) == {"OO"}


def test_a_new_deal_wipes_what_was_known():
    table = stage("red 5, red 2", IDLE[0], in_force="swap on 5").do("play red 5, play red 2")
    assert table.view(1)["known"].any()
    assert not table.do("announce skip on 2, appoint +0").view(1)["known"].any()
