"""`cardenvs serve --record`, and `cardenvs tally`."""

import errno
import os
from pathlib import Path

import pytest
from click.testing import CliRunner

import cardenvs
from cardenvs.cli import main
from cardenvs.replays.files import Player, SavedGame, open_game, replay_text
from cardenvs.table.web.recording import Recorder
from tests.refusals import refused
from tests.table.clients import play_to_the_end


@pytest.fixture
def recorder(lobby, tmp_path, monkeypatch):
    monkeypatch.setattr(lobby, "recorder", Recorder(tmp_path / "games"))
    return lobby.recorder


def test_a_finished_game_is_recorded_without_an_address_or_a_link(client, recorder, tmp_path):
    (seat,) = client.table()
    recorder.flush()
    assert not list(tmp_path.glob("games/*"))
    play_to_the_end([seat])
    recorder.flush()
    (path,) = tmp_path.glob("games/*")
    assert open_game(path).match.winners == seat.update["scene"]["winners"]
    for secret in ("127.0.0.1", *client.last_tokens):
        assert secret not in path.name + path.read_text()


def test_a_full_disk_stops_no_game_and_loses_none(client, recorder, tmp_path, caplog):
    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "fsync", full)
        play_to_the_end(seats := client.table())
        recorder.flush()
    assert "No space left" in caplog.text
    assert not list(tmp_path.glob("games/*"))
    seats[0].send("again")
    seats[0].expect("update")
    play_to_the_end(seats)
    recorder.flush()
    assert len(list(tmp_path.glob("games/*.json"))) == 2


def test_a_folder_that_cannot_be_made_stops_the_start(tmp_path):
    (tmp_path / "file").touch()
    with refused("cannot record in"):
        Recorder(tmp_path / "file" / "games")


def tally(folder):
    result = CliRunner().invoke(main, ["tally", str(folder)], catch_exceptions=False)
    return [" ".join(line.split()) for line in (result.stderr + result.stdout).splitlines()]


def test_the_tally_counts_each_seats_share_and_keeps_helped_games_apart(tmp_path):
    greedy, seeds = cardenvs.load_bot("greedy", "animal_rummy", seed=0), iter(range(100))

    def save(name, bots, forfeit=False, **helped):
        """The first of `bots` gets the seat that won, or that forfeited."""
        match = cardenvs.match("animal_rummy", players=len(bots), seed=next(seeds))
        if forfeit:
            match.forfeit()
        while not match.over:
            match.step(greedy.act(*match.observe(match.seat)))
        (first,) = [match.seat] if forfeit else match.winners
        players = [
            Player(name=f"P{n}", bot=bots[(n - first) % len(bots)]) for n in range(len(bots))
        ]
        (tmp_path / name).write_text(replay_text(SavedGame(match, players, {}, **helped)))

    for number in range(4):
        save(f"{number}.JSON", ["a.onnx", None] if number else [None, "a.onnx"])
    save("hinted.json", [None, "a.onnx"], hinted=[0])
    save("handed.json", ["a.onnx", None], hinted=[0], handed_over=[0])
    save("twice.json", ["a.onnx", "a.onnx", None])
    save("forfeit.json", ["a.onnx", "a.onnx", None], forfeit=True)
    save("bots.json", ["a.onnx", "easy"])
    (tmp_path / "copy.json").write_bytes((tmp_path / "1.JSON").read_bytes())
    (tmp_path / "damaged.json").write_text("{")
    copy, damaged, _, *rows, _, _, left_out = tally(tmp_path)
    assert rows == [
        "animal_rummy-v0 2 a.onnx none 4 0 0.750 0.244 to 1.000 0.500",
        "animal_rummy-v0 2 a.onnx hints 1 0 0.000 0.000 to 1.000 0.500",
        "animal_rummy-v0 2 a.onnx handed over 1 0 1.000 0.000 to 1.000 0.500",
        "animal_rummy-v0 3 a.onnx none 2 1 0.250 0.000 to 0.913 0.333",
    ]
    assert ("repeats" in copy, "is damaged" in damaged, "1 game " in left_out) == (True,) * 3


def test_the_tally_reads_the_stored_sample_and_refuses_an_empty_folder(tmp_path):
    assert "holds no finished game" in tally(tmp_path)[0]
    sample = open_game(Path(__file__).parent / "samples" / "helped-v3.json")
    assert (sample.hinted, sample.handed_over) == ([0], [0])
