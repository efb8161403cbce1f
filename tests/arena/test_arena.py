import json

import numpy as np
import pytest
from click.testing import CliRunner

import cardenvs
from cardenvs.cli import main


class FirstLegal:
    def act(self, observation, action_mask):
        assert observation.ndim == 1
        return np.flatnonzero(action_mask)[0]


def run(*words):
    return CliRunner().invoke(main, ["arena", *words], catch_exceptions=False)


@pytest.mark.parametrize("players", [2, 3, 6])
def test_rotation_cancels_a_seats_advantage(players):
    report = cardenvs.compare(
        "animal_rummy", ["greedy", "greedy"], players=players, first_player=0, games=600, seed=0
    )
    assert [result.win_share for result in report.results] == pytest.approx([1 / players] * 2)


def test_the_shares_of_all_seats_add_up_to_one_win():
    report = cardenvs.compare("zoomout", ["expert", "random"], players=5, games=1001, seed=0)
    assert [result.seats for result in report.results] == [1, 4]
    assert sum(result.seats * result.win_share for result in report.results) == pytest.approx(1)
    assert report.games == 1005


def test_a_seed_repeats_a_run():
    def shares(seed):
        return cardenvs.compare("zoomout", ["greedy", "random"], games=500, seed=seed).results

    assert shares(1) == shares(1) != shares(2)


def test_a_few_lucky_deals_do_not_claim_certainty():
    result = cardenvs.compare("animal_rummy", ["expert", FirstLegal()], games=6, seed=0).results[0]
    assert result.win_share == 1
    assert result.interval[0] < 0.7


def test_any_object_with_act_is_a_bot():
    report = cardenvs.compare("animal_rummy", [FirstLegal(), "greedy"], games=40, seed=0)
    assert report.results[0].bot == "FirstLegal"
    assert report.results[0].win_share == 0  # it only ever discards


def test_json_lists_the_bots_in_the_order_given():
    output = run(
        "zoomout", "random", "expert", "greedy", "--games", "3000", "--seed", "0", "--json"
    )
    report = json.loads(output.stdout)
    assert report["options"]["players"] == 2
    assert [result["bot"] for result in report["results"]] == ["random", "expert", "greedy"]
    for result in report["results"]:
        assert result["interval"][0] < result["win_share"] < result["interval"][1]
    assert min(report["results"], key=lambda result: result["win_share"])["bot"] == "random"


def test_the_table_shows_shares_and_intervals():
    result = cardenvs.compare("zoomout", ["greedy", "random"], games=400, seed=3).results[0]
    table = run("zoomout", "greedy", "random", "--games", "400", "--seed", "3").stdout
    assert f"{result.win_share:.3f}" in table
    assert "{:.3f} to {:.3f}".format(*result.interval) in table


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("poker greedy random", "no game 'poker'"),
        ("zoomout greedy", "takes 2 to 32 bots"),
        ("zoomout greedy random expert --players 4 --one-table", "needs 4 bots, not 3"),
        ("zoomout greedy random --players 3 --ratings", "two-player matches"),
        ("zoomout greedy random --games 10 --precision 0.1", "not both"),
        ("zoomout greedy random --precision nan", "precision must be"),
        ("zoomout greedy random --threads 0", "threads must be"),
        ("zoomout greedy random --out report.txt", "must end in one of"),
        ("zoomout greedy random --out missing/report.csv", "its folder is missing"),
        ("zoomout greedy no_such_module:bot", "cannot load no_such_module:bot"),
        ("zoomout greedy random --players 7", "players"),
        ("zoomout greedy random --games 0", "games must be"),
        ("zoomout greedy random --seed -1", "seed must be"),
        ("zoomout greedy random --deck 12,4", "no option 'deck'"),
        ("zoomout greedy random --rules missing.toml", "no rule file 'missing.toml'"),
        ("zoomout greedy missing.onnx", "no bot 'missing.onnx'"),
    ],
)
def test_a_wrong_command_gets_one_line(words, message):
    result = run(*words.split())
    assert result.exit_code == 1
    assert len(result.stderr.splitlines()) == 1
    assert message in result.stderr


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_a_name_that_the_console_cannot_show_costs_nothing(tmp_path, flags):
    bot, out = tmp_path / "机器.onnx", tmp_path / "report.json"
    bot.write_bytes(cardenvs.load_bot("champion", "animal_rummy").graph)
    words = "arena", "animal_rummy", str(bot), "greedy", "--games", "2", "--out", str(out), *flags
    result = CliRunner(charset="cp1252").invoke(main, words, catch_exceptions=False)
    assert result.exit_code == 0
    for report in [out.read_bytes(), *[result.stdout_bytes] * len(flags)]:
        assert json.loads(report)["results"][0]["bot"] == str(bot)
