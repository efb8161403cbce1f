import csv
import io
import json
import re

import pytest
from rich.console import Console

import cardenvs
from cardenvs.arena.report import Report, for_terminal

NAME = '=SUM(1,2) <img src="x"> [red]\x1b[2J'


@pytest.fixture(scope="module")
def report():
    bot = cardenvs.load_bot("expert", "animal_rummy")
    bot.name = NAME
    return cardenvs.compare("animal_rummy", [bot, "greedy", "random"], games=400, seed=7)


def test_json_holds_the_whole_report(report):
    assert Report.model_validate_json(report.to_json()) == report
    assert json.loads(report.to_json())["bots"][1] == {"bot": "greedy", "built_in": "greedy-v0"}


def test_csv_has_a_row_for_each_bot_in_each_match_and_no_formula(report):
    rows = list(csv.DictReader(io.StringIO(report.to_csv())))
    shares = [result.win_share for match in report.matches for result in match.results]
    assert [float(row["win_share"]) for row in rows] == shares
    assert {(row["seed"], json.loads(row["options"])["players"]) for row in rows} == {("7", 2)}
    assert rows[0]["bot"].startswith("'=SUM")
    assert not any(cell.startswith("=") for row in rows for cell in row.values())


def test_html_has_every_section_and_stands_alone(report):
    page = report.to_html()
    assert {"Win matrix", "Ratings", "Seat advantage", "Game lengths"} <= set(
        re.findall("<h2>(.*?)</h2>", page)
    )
    assert f"{report.matches[0].results[0].win_share:.3f}<small>" in page
    assert not re.search(r"<img|<script|<link|https?:|url\(", page)


def test_the_terminal_shows_a_name_as_text(report):
    console = Console(file=io.StringIO(), width=200)
    console.print(*for_terminal(report))
    assert r"[red]\x1b[2J" in console.file.getvalue()
    assert "\x1b" not in console.file.getvalue()
