import json
import pickle
import sys

import numpy as np
import pytest
from click.testing import CliRunner

import cardenvs
from cardenvs.cli import main

THREE = ["expert", "greedy", "easy"]


class BreaksLate:
    """Plays as greedy does for so many calls, and then goes wrong."""

    batched = True

    def __init__(self, calls, fault):
        self.calls, self.fault = calls, fault
        self.greedy = cardenvs.load_bot("greedy", "animal_rummy", seed=0)

    def act(self, observation, action_mask):
        self.calls -= len(observation)
        return (
            self.fault(action_mask) if self.calls < 0 else self.greedy.act(observation, action_mask)
        )


def crash(mask):
    raise RuntimeError("out of ideas")


@pytest.mark.parametrize(("players", "matches"), [(2, 3), (4, 6)])
def test_a_round_robin_plays_every_pair_and_ranks_them(players, matches):
    report = cardenvs.compare(
        "animal_rummy", THREE, players=players, games=4000, seed=0, ratings=False
    )
    assert len(report.matches) == matches
    shares = [result.win_share for result in report.results]
    assert shares == sorted(shares, reverse=True)
    alone = cardenvs.compare("animal_rummy", THREE[:2], players=players, games=4000, seed=0)
    assert report.matches[0] == alone.matches[0]


def test_one_table_seats_everyone_once():
    report = cardenvs.compare("zoomout", THREE, players=3, one_table=True, games=900, seed=0)
    assert [result.seats for result in report.results] == [1, 1, 1]
    assert sum(result.win_share for result in report.results) == pytest.approx(1)


def test_ratings_put_random_at_zero_though_it_was_not_entered():
    report = cardenvs.compare("animal_rummy", THREE[::-1], games=4000, seed=0)
    assert [rating.bot for rating in report.ratings] == [*THREE, "random"]
    assert (report.ratings[-1].elo, report.ratings[-1].interval) == (0, (0, 0))
    assert [result.bot for result in report.results] == THREE[::-1]


def test_any_number_of_threads_gives_the_same_report():
    def report(threads):
        sloppy = cardenvs.load_bot("expert", "animal_rummy", mistakes=0.2)
        bots = [sloppy, "greedy", "random"]
        return cardenvs.compare("animal_rummy", bots, precision=0.012, seed=4, threads=threads)

    assert report(1) == report(3)


@pytest.mark.parametrize("players", [2, 5])
def test_precision_plays_as_many_games_as_it_takes_and_few_more(players):
    bots = ["expert", "greedy"]
    report = cardenvs.compare("animal_rummy", bots, players=players, precision=0.005, seed=0)
    low, high = report.results[0].interval
    assert 0.0045 < (high - low) / 2 <= 0.005


def test_the_report_says_when_bots_cannot_be_told_apart():
    (same,) = cardenvs.compare("zoomout", ["greedy", "greedy"], games=2000, seed=0).matches
    assert same.verdict == "greedy and greedy #2 cannot be told apart after 2,000 games"
    (clear,) = cardenvs.compare("zoomout", ["random", "greedy"], games=2000, seed=0).matches
    assert clear.verdict == "greedy is better than random"


def test_seat_advantage_follows_the_first_player():
    bots = ["greedy", "greedy"]
    fixed = cardenvs.compare("animal_rummy", bots, players=3, first_player=2, games=30_000, seed=0)
    assert fixed.by_turn_order == [*fixed.by_seat[2:], *fixed.by_seat[:2]]
    assert fixed.by_turn_order[0].interval[0] > fixed.by_turn_order[2].interval[1]
    assert sum(fixed.lengths.counts) == 30_000


@pytest.mark.parametrize(
    ("fault", "cause"), [(crash, "out of ideas"), (lambda mask: mask.argmin(axis=1), "not legal")]
)
def test_a_failing_bot_is_named_and_finished_games_are_kept(fault, cause):
    bots = [BreaksLate(30_000, fault), "greedy", "expert"]
    with pytest.raises(
        cardenvs.CardEnvsError, match=f"bot BreaksLate failed at seat .*{cause}"
    ) as error:
        cardenvs.compare("animal_rummy", bots, games=5000, seed=0, ratings=False)
    report = error.value.report
    games = {tuple(r.bot for r in match.results): match.games for match in report.matches}
    assert games["greedy", "expert"] == 5000
    assert 0 < games["BreaksLate", "greedy"] < 5000
    assert [result.bot for result in report.results] == ["greedy", "expert"]
    assert not cardenvs.restore(report.failures[0].position).over


@pytest.fixture
def own_module(tmp_path, monkeypatch):
    (tmp_path / "my_bots.py").write_text(
        "def first(observation, mask):\n    return mask.argmax()\n"
        "class Broken:\n    def act(self, observation, mask):\n        return 1 / 0\n"
    )
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    yield
    sys.modules.pop("my_bots", None)


def test_the_command_takes_a_users_own_function(own_module):
    words = "arena zoomout my_bots:first random --games 20 --json"
    report = json.loads(CliRunner().invoke(main, words, catch_exceptions=False).stdout)
    assert (report["results"][0]["bot"], report["games"]) == ("my_bots:first", 20)


def test_the_command_writes_its_files_though_a_bot_failed(own_module, tmp_path):
    words = "arena zoomout my_bots:Broken greedy expert --games 200 --out r.json --out r.HTML"
    result = CliRunner().invoke(main, words, catch_exceptions=False)
    assert result.exit_code == 1
    assert "bot my_bots:Broken failed at seat" in result.stderr
    report = json.loads((tmp_path / "r.json").read_text())
    assert {rating["bot"] for rating in report["ratings"]} == {"greedy", "expert", "random"}
    assert "ZeroDivisionError" in (tmp_path / "r.HTML").read_text()


def test_a_run_in_which_nothing_finished_still_has_a_report():
    with pytest.raises(cardenvs.CardEnvsError) as error:
        cardenvs.compare("zoomout", [lambda observation, mask: np.int64(-1), "greedy"], games=10)
    assert (error.value.report.games, error.value.report.results) == (0, [])
    assert "there is no action -1" in error.value.report.to_html()


def test_a_bot_that_fails_part_way_is_not_ranked_on_an_easier_schedule():
    counter = BreaksLate(10**6, crash)
    cardenvs.compare("animal_rummy", [counter, "random"], games=100, seed=0)
    bots = [BreaksLate(10**6 - counter.calls, crash), "random", "greedy", "expert"]  # one match
    with pytest.raises(cardenvs.CardEnvsError) as error:
        cardenvs.compare("animal_rummy", bots, games=100, seed=0)
    report = error.value.report
    assert [result.bot for result in report.matches[0].results] == ["BreaksLate", "random"]
    others = cardenvs.compare("animal_rummy", bots[1:], games=100, seed=0)
    assert (report.results, report.ratings) == (others.results, others.ratings)
    assert pickle.loads(pickle.dumps(error.value)).report == report


def test_a_bot_that_exits_has_failed():
    with pytest.raises(cardenvs.CardEnvsError, match="SystemExit"):
        cardenvs.compare("animal_rummy", [lambda observation, mask: sys.exit(), "easy"], games=2)


def test_a_bot_named_random_is_told_from_the_one_added_for_the_ratings():
    def random(observation, mask):
        return mask.argmax()

    report = cardenvs.compare("animal_rummy", [random, "greedy"], games=4, seed=0, ratings=True)
    assert [bot["bot"] for bot in report.bots] == ["random", "greedy", "random #2"]
