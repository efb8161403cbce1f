"""A move is only what the player meant."""

import itertools

import pytest
from playwright.sync_api import expect

from cardenvs.games.zoomout.tabletop import hosting
from cardenvs.games.zoomout.vocabulary import Effect
from cardenvs.table.web import bot_registry
from cardenvs.views.tabletop.prompt import Gesture
from cardenvs.views.tabletop.protocol import tabletop_of
from tests.browser.player import DESKTOP, PHONE, phone
from tests.table.hosts import new_host, viewpoint

pytestmark = pytest.mark.browser

RIVAL = ["green 4", "green 6", "green 8"]
STILL = {"reduced_motion": "reduce"}  # so that the cards are where they are going


@pytest.fixture
def rummy(visit):
    """Someone who is to start, and the four cards of the set that a draw leaves them with."""
    for seed in itertools.count():
        if (host := new_host("animal_rummy", seed=seed)).match.seat == 0:
            host.perform(0, Gesture("draw"))
            offer = host.prompt(viewpoint(host, 0)).offers[0]
            if offer.to == "spread" and len(offer.cards) == 4:
                break
    names = tabletop_of(host.config.game).deck(host.config.options).names

    def sit(device=PHONE):
        player = visit(seed=seed, device=device | STILL)
        player.press(player.button("Play Animal Rummy"))
        player.hand()
        return player, [names[card] for card in offer.cards]

    return sit


def moves_sent(player):
    return player.page.evaluate("sent").count("move")


def center(target):
    box = target.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def twice_in_a_hurry(player, press):
    """The table has answered the first press, and moved its cards, before the second."""
    press()
    player.hand()
    player.page.evaluate("pressGap = 200")
    press()
    player.page.evaluate("pressGap = 1000")


@pytest.mark.parametrize("device", [PHONE, DESKTOP], ids=["finger", "keyboard"])
def test_a_double_tap_does_not_play_the_card_that_slides_under_it(dealt, device):
    hand = ["red 4", "red 5", "red 6", "red 8"]
    player = dealt(hand, RIVAL, device=device | STILL, rules=[(Effect.SKIP, "4")])
    page = player.page
    x, y = center(player.card("red 4"))

    def press():
        page.touchscreen.tap(x + 15, y) if player.has_touch else page.keyboard.press("Enter")

    twice_in_a_hurry(player, press)
    assert (moves_sent(player), player.hand()) == (1, hand[1:])
    press()
    expect(player.log).to_contain_text("You play red 5.")


def test_a_double_tap_on_the_discard_pile_takes_and_does_not_discard(rummy):
    player, _ = rummy()
    player.press(player.card(player.hand()[0]))
    twice_in_a_hurry(player, lambda: player.press('[data-to="discard"]'))
    assert (moves_sent(player), len(player.hand())) == (1, 8)
    player.press('[data-to="discard"]')
    expect(player.log).to_contain_text("You discard")


@pytest.mark.parametrize("device", [DESKTOP, phone(553, 320)], ids=["desktop", "landscape"])
def test_rummy_cards_go_only_where_they_are_put(rummy, device):
    player, cards = rummy(device)
    page, lay = player.page, '[data-offer="spread"]'
    player.move('[data-offer="draw"]')
    player.hand()
    corner = {"x": 14, "y": 20}
    beside_the_piles = {"source_position": corner, "target_position": {"x": 3, "y": 20}}
    player.card(cards[0]).drag_to(page.locator(".middle"), **beside_the_piles)
    expect(player.toast).to_contain_text("Drop it right on the discard pile")
    assert moves_sent(player) == 1

    for card in cards[:2]:
        player.press(player.card(card))
    player.move(lay)
    expect(player.toast).to_have_text("A new set needs at least 3 cards.")
    player.press(player.card(cards[2]))
    player.move(lay)
    assert len(player.hand()) == 5

    player.card(cards[3]).drag_to(page.locator(".near .spread"), source_position=corner)
    expect(page.locator(".near .spread .card")).to_have_count(4)
    player.card(player.hand()[0]).drag_to(page.locator(".pile").last, source_position=corner)
    expect(player.log).to_contain_text("You discard")


def test_a_shout_between_a_wild_and_its_color_counts(dealt):
    choices = ["Real time", "I press the buttons"]
    player = dealt(
        ["Wild", "blue 9"], ["blue 4", "green 6", "green 8"], choices=choices, bot="expert"
    )
    player.move(player.card("Wild"))
    player.move(player.button("ZOOMout!"))
    expect(player.log).to_contain_text('You shout "ZOOMout!"')
    player.move(player.button("blue"))
    expect(player.log).to_contain_text("Ada plays blue 4")
    assert player.hand() == ["blue 9"]


def follow_the_hint(player):
    keys = player.page.keyboard
    player.hand()
    keys.press("h")
    advice = player.page.locator(".hint b").inner_text()
    answers = player.page.evaluate("answers")
    keys.press("Enter")
    player.page.wait_for_function("before => answers > before", arg=answers)
    expect(player.toast).to_be_empty()
    return advice


def test_enter_makes_the_hinted_move(dealt, rummy, monkeypatch):
    monkeypatch.setattr(bot_registry, "HINT_BOTS", [])  # the expert answers at once
    player = dealt(["red 4", "ZOOM", "green Z", "blue OO"], RIVAL, device=DESKTOP)
    expect(player.card("red 4")).to_be_focused()
    player.card("blue OO").focus()  # which no hint can name
    card = follow_the_hint(player).removeprefix("Play the ")
    assert card not in player.hand()

    player, _ = rummy(DESKTOP)
    for _ in range(3):
        verb = follow_the_hint(player).split()[0].lower().replace("add", "lay")
        expect(player.log).to_contain_text(f"You {verb} ")
        if verb == "discard":  # there is no hint while the bot moves
            break


def test_how_to_play_lists_the_key_of_every_button(dealt):
    player = dealt(["blue 9", "blue 8"], RIVAL, device=DESKTOP, choices=["I press the buttons"])
    shortcuts = player.page.locator("[aria-keyshortcuts]").evaluate_all(
        "all => all.map(each => each.ariaKeyShortcuts.toUpperCase())"
    )
    player.press(player.button("How to play"))
    listed = set(player.page.locator("kbd").all_inner_texts())
    assert set("ZSCH") <= set(shortcuts)
    assert {*shortcuts, "D", "N", "Enter"} <= listed


def test_the_clock_waits_behind_the_rules_for_someone_who_plays_alone(dealt, monkeypatch):
    monkeypatch.setattr(hosting, "RACE_SECONDS", 0.01)
    player = dealt(["ZOOM", "red Z", "blue 4"], RIVAL, choices=["Real time"])
    page, zoom = player.page, player.card("ZOOM").element_handle()
    player.move(player.button("Rules 1"))
    zoom.evaluate("card => card.click()")  # only now, so that no machine is too slow to open them
    expect(page.locator(".prompt")).to_have_text("Race! Play your Z!")
    page.wait_for_timeout(300)
    expect(page.locator(".clock")).to_have_css("animation-play-state", "paused")
    player.press(player.button("Close"))
    expect(player.log).to_contain_text("Nobody plays the Z")
