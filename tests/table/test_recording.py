"""`cardenvs serve --record`, and `cardenvs tally`."""

import errno
import json
import os
import re
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

import cardenvs
from cardenvs.cli import main
from cardenvs.replays.files import Player, SavedGame, open_game, replay_text
from cardenvs.table.web.recording import Recorder
from tests.processes import wait_until
from tests.refusals import refused
from tests.table.clients import move_of, play_to_the_end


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


def test_a_game_that_is_left_is_recorded_as_abandoned_until_it_ends(client, recorder, tmp_path):
    (seat,) = client.table("zoomout", (None, "champion"), settings={"rounds": "1"})
    seat.send(**move_of(seat))
    seat.expect("update")
    seat.socket.close()
    wait_until(lambda: list(tmp_path.glob("games/*.json")))
    (path,) = tmp_path.glob("games/*.json")
    left = open_game(path)
    assert (left.match.over, left.settings) == (False, {"clock": "off", "calls": "automatic"})
    assert left.players[1].sha256 == cardenvs.load_bot("champion", "zoomout").sha256
    (back := client.sit(client.last_tokens[0])).expect("update")
    play_to_the_end([back])
    recorder.flush()
    assert list(tmp_path.glob("games/*")) == [path]
    assert open_game(path).match.over


def test_a_game_that_the_others_end_is_recorded_as_abandoned(client, recorder, tmp_path):
    first, second = client.table(bots=(None, None, "easy"), pace="slow")
    second.socket.close()
    first.expect("update")
    first.send("end")
    assert first.expect("update")["ending"] == {"has_replay": False}
    recorder.flush()
    assert tally(tmp_path / "games")[1].endswith(
        "easy none 0 0 - - 0.333 1 0.000 1.000 0 - default"
    )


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


@pytest.fixture
def save(tmp_path):
    seeds = iter(range(100))

    def save(name, bots, end="win", game="animal_rummy", options=None, **more):
        """The first of `bots` gets the seat that won or was to act. A hash follows a space."""
        match = cardenvs.match(game, players=len(bots), seed=next(seeds), **options or {})
        greedy = cardenvs.load_bot("greedy", game, seed=0)
        if end == "forfeit":
            match.forfeit()
        while end == "win" and not match.over:
            match.step(greedy.act(*match.observe(match.seat)))
        first = match.winners[0] if end == "win" else match.seat
        players = []
        for seat in range(len(bots)):
            bot, _, sha256 = (bots[(seat - first) % len(bots)] or "").partition(" ")
            players.append(Player(name=f"P{seat}", bot=bot or None, sha256=sha256 or None))
        (tmp_path / name).write_text(replay_text(SavedGame(match, players, {}, **more)))

    return save


def test_the_tally_counts_each_seats_share_and_keeps_helped_games_apart(tmp_path, save):
    for number in range(4):
        save(f"{number}.JSON", ["a.onnx", None] if number else [None, "a.onnx"])
    save("hinted.json", [None, "a.onnx"], hinted=[0])
    save("handed.json", ["a.onnx", None], hinted=[0], handed_over=[0])
    save("twice.json", ["a.onnx", "a.onnx", None])
    save("forfeit.json", ["a.onnx", "a.onnx", None], "forfeit")
    save("bots.json", ["a.onnx", "easy"])
    (tmp_path / "copy.json").write_bytes((tmp_path / "1.JSON").read_bytes())
    (tmp_path / "damaged.json").write_text("{")
    damaged, copy, _, *rows, _, _, _, _, left_out = tally(tmp_path)
    assert [row.rsplit(" ", 6)[0] for row in rows] == [
        "animal_rummy-v0 2 a.onnx none 4 0 0.750 0.194 to 0.994 0.500",
        "animal_rummy-v0 2 a.onnx hints 1 0 0.000 0.000 to 0.975 0.500",
        "animal_rummy-v0 2 a.onnx handed over 1 0 1.000 0.025 to 1.000 0.500",
        "animal_rummy-v0 3 a.onnx none 2 1 0.250 0.006 to 0.877 0.333",
    ]
    assert ("repeats" in copy, "is damaged" in damaged, "1 game " in left_out) == (True,) * 3


def test_abandoned_games_bound_the_share_and_another_bots_forfeit_is_no_win(tmp_path, save):
    save("won.json", ["a.py", None])
    save("lost.json", [None, "a.py"])
    for number in range(2):
        save(f"left{number}.json", ["a.py", None], "leave")
    save("crash.json", ["b.py", "a.py", None], "forfeit")
    assert tally(tmp_path)[1:4] == [
        "animal_rummy-v0 2 a.py none 2 0 0.500 0.013 to 0.987 0.500 2 0.250 0.750 0 - default",
        "animal_rummy-v0 3 a.py none 0 0 - - 0.333 0 - - 1 - default",
        "animal_rummy-v0 3 b.py none 1 1 0.000 0.000 to 0.975 0.333 0 0.000 0.000 0 - default",
    ]


def test_a_game_that_went_on_is_not_abandoned_too(tmp_path, save):
    save("z.json", ["a.py", None])
    whole = json.loads((tmp_path / "z.json").read_text())
    left = whole | {"version": 4, "abandoned": True, "actions": whole["actions"][:3]}
    (tmp_path / "left.json").write_text(json.dumps(left))
    warning, _, row, *_ = tally(tmp_path)
    assert "left.json repeats" in warning
    assert row.endswith("0.500 0 1.000 1.000 0 - default")


def test_each_hash_and_each_setting_has_a_row(tmp_path, save):
    relaxed, short = {"clock": "off", "calls": "automatic"}, {"rounds": 1, "rules": "beginner"}
    save("1.json", ["a.py 1111111122", None])
    save("2.json", ["a.py 2222222233", None])
    save("3.json", ["a.py 2222222233", None], options={"deck": (12, 4)})
    save("4.json", ["a.py", None], game="zoomout", options=short, settings=relaxed)
    save("5.json", ["a.py", None], game="zoomout", settings=relaxed | {"clock": "on"})
    save("old.json", ["a.py", None], game="zoomout", options={"rounds": 2})
    assert [row.split(" ", 15)[-1] for row in tally(tmp_path)[1:7]] == [
        "11111111 default",
        "22222222 default",
        "22222222 deck=12,4",
        "- clock=? calls=? rounds=2",
        "- clock=on",
        "- rounds=1 rules=beginner",
    ]


def test_the_tally_reads_the_stored_samples_and_refuses_an_empty_folder(tmp_path):
    assert "holds no game" in tally(tmp_path)[0]
    samples = Path(__file__).parent / "samples"
    sample = open_game(samples / "helped-v3.json")
    assert (sample.hinted, sample.handed_over) == ([0], [0])
    for name in ("helped-v3.json", "abandoned-v4.json"):
        shutil.copy(samples / name, tmp_path)
    rows = "\n".join(tally(tmp_path))
    assert "animal_rummy-v0 2 easy handed over 1 0 " in rows
    assert re.search(r"2 champion none 0 0 - - 0.500 1 0.000 1.000 0 \w{8} rounds=1\n", rows)
