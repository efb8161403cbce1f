"""ZOOMout! and the sheets, on small screens."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from cardenvs.games.zoomout.names import EFFECT_NAMES
from tests.browser.player import DESKTOP, SMALLEST, phone

pytestmark = pytest.mark.browser

SAMPLES = Path(__file__).parent.parent / "table" / "samples"
RACER = ["ZOOM", "red Z", "blue 4", "blue 6"]
RIVAL = ["green 4", "green 6", "green 8"]


def test_a_card_tapped_under_the_races_banner_counts(dealt, lobby, monkeypatch):
    monkeypatch.setitem(lobby.paces, "slow", 6.0)
    player = dealt(RACER, RIVAL, choices=["Real time", "Slow"])
    player.press(player.card("ZOOM"))
    expect(player.page.locator(".splash")).to_contain_text("A race!")
    player.move(player.card("blue 4"))
    expect(player.toast).to_contain_text("The race needs the Z")
    player.page.keyboard.press("d")
    expect(player.toast).to_contain_text("That key does nothing")
    player.move(player.card("red Z"))
    expect(player.page.locator(".splash")).to_contain_text("A race!")
    assert lobby.seat(player.token)[0].host.shown.states["race_step"][0] == 1


def test_a_tap_waits_for_the_answer_to_the_last_and_a_double_tap_is_one(dealt):
    player = dealt(RACER, RIVAL)
    cards = [player.card(name).element_handle() for name in ("ZOOM", "ZOOM", "red Z")]
    player.page.evaluate("cards => cards.forEach(card => card.click())", cards)
    expect(player.log).to_contain_text("You race red Z!")
    expect(player.toast).to_be_empty()


def test_enter_plays_the_race_card_and_the_arrows_stay_in_the_rule_picker(dealt):
    player = dealt(RACER, RIVAL, device=DESKTOP)
    page, keys = player.page, player.page.keyboard
    player.press(player.card("ZOOM"))
    expect(player.button("Keep it")).to_be_visible()
    expect(player.card("red Z")).to_be_focused()
    keys.press("Enter")
    expect(player.log).to_contain_text("You race red Z!")
    expect(page.locator(".picker :focus")).to_have_count(1)
    reached = set()
    for key in ["ArrowLeft", "ArrowUp", *["ArrowRight", "ArrowDown"] * 3]:
        keys.press(key)
        reached.add(page.locator(".picker :focus").inner_text())
    assert len(reached) == 7


def test_a_hint_leaves_the_rule_builder_clear_and_the_rule_is_then_one_tap_away(dealt):
    player = dealt(RACER, RIVAL, device=phone(375, 553))
    page = player.page
    player.move(player.card("ZOOM"))
    player.move(player.card("red Z"))
    page.wait_for_selector(".picker")
    player.press(player.button("Hint"))
    hint = page.get_by_role("status", name="Hint")
    expect(hint).to_contain_text("Make the rule")
    assert player.out_of_sight(".hint b:visible, .picker .tile, .picker .go") == []
    player.press(player.button("Skip"))
    player.press(player.button("8"))
    player.press(player.button("Make the rule"))
    player.press(player.button("Rules 2"))
    expect(page.get_by_role("dialog")).to_contain_text("On 8: the next player loses a turn.")
    player.press(player.button("Close"))
    player.press(player.button("How to play"))
    for topic in ("Catch", *(effect.short for effect in EFFECT_NAMES.values())):
        expect(page.get_by_role("dialog")).to_contain_text(topic)


def test_going_out_with_a_zoom_starts_no_race(dealt):
    player = dealt(["ZOOM"], ["green Z", "green 6"], choices=["1"])
    player.page.evaluate(
        """window.news = [];
        new MutationObserver(() => news.push(document.querySelector(".splash")?.textContent))
            .observe(document.querySelector(".stage"), { childList: true })"""
    )
    player.press(player.card("ZOOM"))
    expect(player.page.get_by_role("list", name="Final score")).to_contain_text("You1 round won")
    assert set(filter(None, player.page.evaluate("news"))) == {"You win round 1!"}


def test_whoever_is_caught_is_told_what_they_forgot_and_why(dealt):
    player = dealt(["red 5", "blue 9"], RIVAL, choices=["I press the buttons"], bot="expert")
    player.move(player.card("red 5"))
    player.press(player.button("Go on"))
    expect(player.log).to_contain_text(
        'You played down to one card, and forgot to shout "ZOOMout!"'
    )


def test_the_set_up_sheet_keeps_still_and_refuses_in_plain_words(visit):
    player = visit(device=SMALLEST)
    player.set_up("ZOOMout!", ("", *["champion"] * 5), ["You"])
    expect(player.page.locator(".problem")).to_have_text(re.compile(r"^Pick another name\."))
    assert player.page.get_by_role("dialog").evaluate("d => d.scrollWidth - d.clientWidth") == 0


def test_the_piles_arrows_touch_nothing_on_the_smallest_phone(visit):
    player = visit(seed=3, device=SMALLEST)
    player.set_up("Animal Rummy", ("", "easy", "easy", "easy"))
    player.play_until('[data-offer="draw"]')
    gap = player.page.locator(".pile.legal").evaluate_all(
        """piles => {
            const above = document.querySelector(".rivals").getBoundingClientRect().bottom;
            const top = pile => parseFloat(getComputedStyle(pile, "::after").top);
            return Math.min(...piles.map(p => p.getBoundingClientRect().y + top(p) - above));
        }"""
    )
    assert gap >= 6  # an arrow bobs by so many pixels


def test_a_replay_can_be_read_and_has_an_ending(visit):
    player = visit(device=SMALLEST)
    page = player.page
    page.locator('[type="file"]').set_input_files(SAMPLES / "animal_rummy.json")
    page.get_by_label("Step", exact=True).fill("11")
    expect(page.locator('[data-to="discard"]')).to_have_accessible_name(re.compile("was taken"))
    expect(page.locator('[data-to="discard"] .card')).to_have_count(1)
    page.get_by_label("Step", exact=True).press("End")
    expect(page.get_by_role("region", name="The end")).to_contain_text("Ada wins the game!")
    player.press(player.button("All games"))
    page.locator('[type="file"]').set_input_files(SAMPLES / "zoomout.json")
    expect(page.locator(".wanted .token").first).to_be_visible()
    smallest = page.locator(".board *:visible").evaluate_all(
        """all => Math.min(...all
            .filter(each => [...each.childNodes].some(node => node.nodeType === Node.TEXT_NODE))
            .map(each => parseFloat(getComputedStyle(each).fontSize)))"""
    )
    assert smallest >= 12
