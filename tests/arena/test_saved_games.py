import json
from pathlib import Path

import pytest
from click.testing import CliRunner

import cardenvs
from cardenvs.arena import saved_games
from cardenvs.cli import main
from cardenvs.replays.files import open_game
from tests.refusals import refused

GAME = "animal_rummy"


def winning_bots(path):
    saved = open_game(Path(path))
    return [saved.players[seat].bot for seat in saved.match.winners]


def fails_when_it_may_lay(observation, action_mask):
    return -1 if action_mask[48:144].any() else action_mask.argmax()


@pytest.mark.parametrize(("game", "players"), [(GAME, 3), ("zoomout", 2)])
def test_the_saved_games_are_those_that_were_counted(tmp_path, game, players):
    run = {"players": players, "games": 24, "seed": 5}
    report = cardenvs.compare(game, ["expert", "greedy"], save_games=tmp_path / "new", **run)
    assert sorted(report.saved_games) == sorted(map(str, (tmp_path / "new").iterdir()))
    shares = [bots.count("expert") / len(bots) for bots in map(winning_bots, report.saved_games)]
    assert (len(shares), report.version) == (24, 2)
    assert sum(shares) / 24 == pytest.approx(report.results[0].win_share)
    assert report.results == cardenvs.compare(game, ["expert", "greedy"], **run).results


def test_losses_are_taken_from_every_match_whatever_the_threads(tmp_path):
    def saved(threads):
        folder = tmp_path / str(threads)
        choice = {"save_games": folder, "losses_of": "greedy", "max_saved": 7}
        bots = ["expert", "greedy", "easy"]
        cardenvs.compare(GAME, bots, games=2100, seed=0, threads=threads, ratings=False, **choice)
        return {path.name: (path.read_text(), *winning_bots(path)) for path in folder.iterdir()}

    files = saved(threads=1)
    assert sorted(winner for _, winner in files.values()) == ["easy"] * 3 + ["expert"] * 4
    assert all('"greedy"' in text for text, _ in files.values())
    assert saved(threads=3) == files


def test_another_runs_games_are_never_replaced(tmp_path):
    for seed in (0, 1, 0):
        cardenvs.compare(GAME, ["expert", "greedy"], games=2, seed=seed, save_games=tmp_path)
    seeds = [json.loads(path.read_text())["seed"] for path in tmp_path.iterdir()]
    assert sorted(seeds) == [0, 0, 1, 1]


def test_the_position_of_a_failure_is_saved(tmp_path):
    with pytest.raises(cardenvs.CardEnvsError) as failed:
        cardenvs.compare(
            GAME, [fails_when_it_may_lay, "easy"], games=8, seed=0, save_games=tmp_path
        )
    assert (tmp_path / "failure1.json").read_text() == failed.value.report.failures[0].position


@pytest.mark.slow
def test_forfeited_games_are_saved_as_such(tmp_path):
    run = {"games": 12, "seed": 0, "on_failure": "forfeit", "save_games": tmp_path}
    report = cardenvs.compare(GAME, [fails_when_it_may_lay, "easy"], **run)
    ended = [open_game(path).match for path in tmp_path.glob("match*")]
    assert 0 < sum(match.forfeited for match in ended) == sum(report.forfeits.values())


def test_a_full_disk_does_not_cost_the_report(tmp_path, monkeypatch):
    def full(path):
        raise OSError("No space left on device")

    monkeypatch.setattr(saved_games, "replacing", full)
    with pytest.warns(UserWarning, match="not all games were saved: No space"):
        report = cardenvs.compare(GAME, ["expert", "greedy"], games=2, save_games=tmp_path)
    assert (report.games, report.saved_games) == (2, [])


def test_the_commands_save_a_loss_and_show_it(tmp_path):
    words = ["arena", GAME, "expert", "easy", "--games", "20", "--seed", "0"]
    flags = ["--save-games", str(tmp_path), "--losses-of", "easy", "--max-saved", "1"]
    assert f"Saved 1 game in {tmp_path}." in CliRunner().invoke(main, words + flags).stderr
    [path] = tmp_path.iterdir()
    winner = open_game(path).match.winners[0]
    output = CliRunner().invoke(main, ["replay", str(path)]).output
    assert f"Seat {winner} (expert)" in output
    assert f"Seat {winner} wins the game!" in output


@pytest.mark.parametrize(
    ("cause", "keywords"),
    [
        ("one of expert, greedy, not 'easy'", {"losses_of": "easy"}),
        ("max_saved must be", {"max_saved": 10**6}),
        ("it is a file", {"save_games": __file__}),
        ("must be a folder", {"save_games": True}),
        ("give it", {"save_games": None, "losses_of": "expert"}),
    ],
)
def test_a_bad_choice_is_refused_before_any_game(tmp_path, cause, keywords):
    with refused(cause):
        cardenvs.compare(GAME, ["expert", "greedy"], **{"save_games": tmp_path / "new"} | keywords)
    assert not any(tmp_path.iterdir())
