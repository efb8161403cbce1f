"""Hints and reviews for the players, and recorded games for whoever brought a bot."""

import re
from contextlib import closing

import pytest
from click.testing import CliRunner
from playwright.sync_api import expect

from cardenvs.cli import main
from cardenvs.table.web import bot_registry
from cardenvs.table.web.bot_registry import BotRegistry
from cardenvs.table.web.recording import Recorder
from tests.browser.conftest import HURRIED
from tests.browser.player import PHONE, SMALLEST
from tests.serving import serving
from tests.table.clients import Client, play_to_the_end

pytestmark = pytest.mark.browser


def test_a_hinted_game_is_recorded_reviewed_and_counted_apart(visit, lobby, tmp_path, monkeypatch):
    monkeypatch.setattr(bot_registry, "HINT_BOTS", ["search"])  # which rates every move
    monkeypatch.setattr(lobby, "recorder", Recorder(tmp_path))
    player = visit(seed=3, device=PHONE)
    page = player.page
    expect(page.get_by_role("main")).to_contain_text("games are recorded")
    player.press(player.button("Play Animal Rummy"))
    player.play_until('[data-offer="draw"]')
    expect(page.get_by_role("button", name="Recorded")).to_be_visible()
    player.press(player.button("Hint"))
    hint = page.get_by_role("status", name="Hint")
    expect(hint.locator(".reason")).to_have_text(re.compile(r".{10,}[.!]$"))
    assert "%" not in hint.inner_text()
    advice = hint.locator("b").inner_text()
    player.press(player.button("Show the numbers"))
    expect(page.locator(".shares li").first).to_have_text(re.compile(rf"^{advice}\d+%$"))
    player.press(player.button("Close"))

    player.play_until()
    player.press(player.button("My big moves"))
    expect(page.locator(".moment")).to_have_count(3)
    verb = re.search(r"Your move: (\w+)", page.locator(".moment").last.inner_text())[1]
    player.press(page.locator(".moment").last)
    expect(page.locator(".prompt")).to_contain_text(f"Your move: {verb}")
    player.press(player.button("Step forward"))
    expect(player.log.locator("p").last).to_contain_text(
        f"Player 1 {verb.lower().replace('add', 'lay')}s"
    )
    page.evaluate("history.back()")
    expect(page.get_by_role("region", name="Game over")).to_be_visible()

    lobby.recorder.flush()
    tally = CliRunner().invoke(main, ["tally", str(tmp_path)]).output
    assert re.search(r"animal_rummy-v0 +2 +easy +hints +1 ", tally)


def test_a_python_bot_that_hangs_ends_its_game_with_a_message(visit, tmp_path, monkeypatch):
    monkeypatch.setattr("cardenvs.bots.process.runner.FIRST_MOVE_SECONDS", 0)
    (path := tmp_path / "sleepy.py").write_text("import time\ndef act(*seen): time.sleep(600)\n")
    with closing(BotRegistry([path], 0.2)) as bots, serving(bots, paces=HURRIED) as (url, _):
        player = visit(url)
        player.set_up("Animal Rummy", ("", "sleepy.py"))
        player.play_until()
        expect(player.page.locator(".ending h2")).to_have_text(
            "Ada got stuck, so this game is over."
        )
        player.page.close()


def test_a_moment_shows_ones_own_hand_with_both_moves_and_leads_to_the_next(visit, server):
    url, lobby = server
    lobby.draw_seed = lambda: 3
    with Client(url) as client:
        play_to_the_end(client.table(bots=("easy", None)))
        token = client.last_tokens[0]
        moments = client.http.get(f"/api/seats/{token}/review").json()
    player = visit(f"{url}#seat={token}", device=SMALLEST)
    page = player.page
    player.press(player.button("My big moves"))
    player.press(".moment")
    for moment in [*moments, moments[0]]:
        expect(page.get_by_label("Step", exact=True)).to_have_value(str(moment["step"]))
        expect(page.locator(".prompt")).to_contain_text(f"Your move: {moment['played']['label']}")
        expect(page.locator(".near")).to_have_accessible_name("Player 2")
        page.evaluate("dispatchEvent(new Event('resize'))")  # which must leave the marks
        for whose, move in (("own", moment["played"]), ("other", moment["other"])):
            cards, pile = move["gesture"]["cards"], f'.pile[data-to="{move["gesture"]["to"]}"]'
            for place in [f'.near [data-face="{card}"]' for card in cards] or [pile]:
                expect(page.locator(f"{place} > mark.{whose}")).to_be_visible()
        assert player.out_of_sight(".tools button, .transport button, .near .hand .card") == []
        player.press(player.button("Next big move"))
