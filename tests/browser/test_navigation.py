"""Home, Back and reload, on every screen."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.player import two_people

pytestmark = pytest.mark.browser

SAMPLE = Path(__file__).parent.parent / "table" / "samples" / "animal_rummy.json"


def back(player):
    player.page.evaluate("history.back()")


def expect_home(player):
    expect(player.page.get_by_role("heading", name="Let's play cards!")).to_be_visible()


def test_a_game_is_left_only_after_asking_and_the_home_page_leads_back_to_it(visit):
    _, guest = two_people(visit, "Animal Rummy", 3)  # who came straight from a link
    hand, question = guest.hand(), guest.page.get_by_role("dialog", name="Leave this game?")
    guest.press(guest.button("All games"))
    guest.press(guest.button("Keep playing"))
    guest.press(guest.button("How to play"))
    back(guest)
    expect(guest.page.get_by_role("dialog")).to_have_count(0)
    guest.page.reload()
    assert guest.hand() == hand
    back(guest)
    expect(question).to_be_visible()
    guest.press(guest.button("Leave"))
    expect_home(guest)
    guest.page.reload()
    guest.press(guest.button("Back to Animal Rummy with Kim"))
    assert guest.hand() == hand


def test_back_closes_a_sheet_and_then_leaves_the_site(visit):
    player = visit()
    player.press(player.button("Set up").first)
    back(player)
    expect(player.page.get_by_role("dialog")).to_have_count(0)
    expect_home(player)
    player.press(player.button("How to play").first)
    player.press(player.button("Close"))
    back(player)
    player.page.wait_for_url("about:blank")


def test_a_saved_game_outlasts_a_reload_and_another_can_be_opened_after_one(visit):
    player = visit()
    page = player.page
    for _ in range(2):
        with page.expect_file_chooser() as chooser:
            player.press(player.button("Open a saved game"))
        chooser.value.set_files(SAMPLE)
        expect(page.locator(".prompt")).to_contain_text("Step 1 of")
        page.get_by_label("Step", exact=True).fill("5")
        expect(page.locator(".prompt")).to_contain_text("Step 5 of")
        page.reload()
        expect(page.locator(".prompt")).to_contain_text("Step 5 of")
        back(player)
        expect_home(player)
        page.reload()


def test_pressing_play_twice_sets_one_table(visit):
    player, asked = visit(), []
    player.page.on("request", lambda request: asked.append(request.url))
    player.button("Play Animal Rummy").evaluate("play => { play.click(); play.click(); }")
    player.hand()
    assert sum(url.endswith("/api/tables") for url in asked) == 1
