import csv
import io

import numpy as np
import pytest
from click.testing import CliRunner

import cardenvs
from cardenvs.arena import luck
from cardenvs.arena.report import Report
from cardenvs.cli import main
from tests.refusals import refused

GAME = "animal_rummy"


def sloppy(game, **options):
    """No script plays like it."""
    return cardenvs.load_bot("expert", game, mistakes=0.15, **options)


def reach(share):
    return (share.interval[1] - share.interval[0]) / 2


@pytest.mark.parametrize(
    ("game", "options", "games"),
    [
        (GAME, {}, 100),
        pytest.param(GAME, {"players": 3}, 450, marks=pytest.mark.slow),
        pytest.param("zoomout", {"rounds": 2}, 400, marks=pytest.mark.slow),
    ],
)
def test_the_corrected_share_is_nearer_to_that_of_many_games(game, options, games):
    bots = [sloppy(game, **options), "greedy"]
    truth = cardenvs.compare(game, bots, games=40 * games, seed=1, **options).results[0]
    report = cardenvs.compare(game, bots, games=games, seed=0, correct_luck=True, **options)
    one, rest = report.results
    corrected = one.luck_corrected
    assert abs(corrected.win_share - truth.win_share) < 1.5 * reach(corrected)
    assert reach(corrected) < 0.85 * reach(one)
    assert corrected.win_share + rest.seats * rest.luck_corrected.win_share == pytest.approx(1)


def test_the_champion_stands_in_for_itself_so_that_little_luck_is_left():
    report = cardenvs.compare(GAME, ["champion", "greedy"], games=40, seed=0, correct_luck=True)
    [one, _] = report.results
    truth = cardenvs.compare(GAME, ["champion", "greedy"], games=8000, seed=1).results[0]
    assert abs(one.luck_corrected.win_share - truth.win_share) < 0.03
    assert reach(one.luck_corrected) < reach(one)


def test_the_plain_shares_stay_and_the_threads_do_not_matter():
    def results(**keywords):
        bots = [sloppy(GAME), "greedy", "easy"]
        return cardenvs.compare(GAME, bots, games=4, seed=0, ratings=False, **keywords).results

    corrected = results(correct_luck=True, threads=1)
    assert results(correct_luck=True, threads=3) == corrected
    assert [each.model_copy(update={"luck_corrected": None}) for each in corrected] == results()


def test_a_stand_in_is_never_chosen_from_the_games_that_it_scores(monkeypatch):
    chosen_from, scored = [], []
    closest, advantages = luck._closest, luck._Table.advantages
    monkeypatch.setattr(luck, "_closest", lambda d: chosen_from.append(set(d.game)) or closest(d))

    def noting(table, stand_ins, decisions):
        scored.append((set(decisions.game), chosen_from[-1]))
        return advantages(table, stand_ins, decisions)

    monkeypatch.setattr(luck._Table, "advantages", noting)
    cardenvs.compare(GAME, [sloppy(GAME), "greedy"], games=8, seed=0, correct_luck=True)
    assert set().union(*(games for games, _ in scored)) == set(range(8))
    assert all(others and not games & others for games, others in scored)


@pytest.mark.slow
def test_a_bot_that_forfeits_every_game_gets_nothing_in_any_of_its_seats():
    run = {"players": 3, "games": 150, "seed": 0, "on_failure": "forfeit", "correct_luck": True}
    report = cardenvs.compare(GAME, ["expert", lambda observation, mask: -1], **run)
    shares = [each.luck_corrected.win_share for each in report.results]
    assert np.allclose(shares, [1, 0], atol=0.06)


def test_every_format_shows_it_and_the_verdict_rests_on_it(tmp_path):
    words = ["arena", GAME, "expert", "greedy", "--games", "100", "--seed", "0"]
    assert "cannot be told apart" in CliRunner().invoke(main, words).output
    out = tmp_path / "report.json"
    output = CliRunner().invoke(main, [*words, "--correct-luck", "--out", str(out)]).output
    report = Report.model_validate_json(out.read_text())
    share = report.results[0].luck_corrected.win_share
    assert report.version == 2
    assert "expert is better than greedy" in output
    assert f"{share:.3f}" in output
    assert f"{share:.3f}" in report.to_html()
    assert float(next(csv.DictReader(io.StringIO(report.to_csv())))["luck_corrected"]) == share


def test_a_game_without_a_champion_is_refused(monkeypatch):
    monkeypatch.setattr("cardenvs.bots.files.champion._shipped", lambda game: {})
    with refused("with a champion, not in zoomout-v0"):
        cardenvs.compare("zoomout", ["expert", "greedy"], correct_luck=True)
