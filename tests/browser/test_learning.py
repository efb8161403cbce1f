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
from tests.browser.player import PHONE
from tests.serving import serving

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
    hint.get_by_text("Show the numbers").tap()
    assert hint.locator("li span").first.inner_text() == hint.locator("header b").inner_text()
    assert "%" in hint.inner_text()

    player.play_until()
    player.press(player.button("My big moves"))
    expect(page.locator(".moment")).to_have_count(3)
    verb = re.search(r"Your move: (\w+)", page.locator(".moment").last.inner_text())[1]
    player.press(page.locator(".moment").last)
    expect(page.locator(".prompt")).to_have_text(re.compile(r"Step ([2-9]|\d\d+) of"))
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
