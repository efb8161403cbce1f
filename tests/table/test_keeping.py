"""Tables outlast their server."""

import errno
import json
import os
import random
import re
import signal
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import replace

import pytest

from cardenvs.replays.files import open_game
from cardenvs.table.web.folder_shelf import FolderShelf
from cardenvs.table.web.kept import KeptGame
from cardenvs.table.web.offers import STAND_IN
from cardenvs.table.web.outcome import scene_for
from tests.processes import wait_until
from tests.serving import UNHURRIED, serving
from tests.table.clients import INSTANT, PATIENCE, Client, move_of, play_to_the_end
from tests.table.hosts import new_host, play_out


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "state" / "tables"


@pytest.fixture
def start(folder):
    @contextmanager
    def start(**fields):
        with (
            serving(paces=INSTANT, shelf=FolderShelf(folder), **fields) as (url, lobby),
            Client(url) as client,
        ):
            client.lobby, lobby.draw_seed = lobby, lambda: 0
            yield client

    return start


def some_moves(seat, count=3):
    for _ in range(count):
        seat.send(**move_of(seat))
        seat.expect("update")
    move_of(seat)
    return seat.update | {"beats": []}


def listed(client, *tokens):
    return client.http.post("/api/games", json=tokens).json()


def test_the_same_link_goes_on_with_the_same_game(start, game):
    with start() as client:
        (seat,), (token,) = client.table(game.name), client.last_tokens
        position = some_moves(seat)
    with start() as client:
        back = client.sit(token)
        told = [beat["line"] for each in seat.received for beat in each.get("beats", ())]
        assert back.next()["log"] == list(filter(None, told))[-30:]
        assert back.expect("update") == position
        play_to_the_end([back])
        assert back.update["scene"]["winners"]


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("animal_rummy", {}),
        ("zoomout", {"rounds": "1", "rules": "advanced"}),
        ("zoomout", {"rounds": "1", "clock": "on", "calls": "manual"}),
    ],
)
def test_a_game_can_go_on_from_any_moment(name, settings):
    host, moments = new_host(name, (None, "easy", None), 1, **settings), []
    dealt = KeptGame(seed=1, hashes={})
    play_out(
        host, after_each=lambda: moments.append((dealt.as_played(host, []), scene_for(host, 0)))
    )
    for number, (kept, scene) in enumerate(moments):
        again = kept.host(host.config, STAND_IN)
        assert again.match.actions[: len(kept.actions)] == kept.actions
        assert scene_for(again, 0).places[0].cards == scene.places[0].cards
        if number % 10 == 0:
            play_out(again, random.Random(number))


def test_results_stand_ins_and_new_links_outlast_a_restart(start):
    with start() as client:
        eager, slow = seats = client.table(bots=(None, None))
        host = client.last_tokens[0]
        play_to_the_end(seats)
        saved = client.http.get(f"/api/seats/{host}/replay").content
        eager.send("again")
        eager.send("hand_over", seat=1)
        eager.expect("update")
        position = some_moves(eager, 1)
        (link,) = client.http.post(f"/api/seats/{host}/links/1").json()["links"]
    old, guest = client.last_tokens[1], link["url"].partition("#seat=")[2]
    with start() as client:
        playing, finished = listed(client, host, old, guest)
        assert playing["game"]["verdict"] is None
        assert playing["earlier"]["dealt"] == finished["game"]["dealt"]
        assert finished["game"]["verdict"] == slow.update["prompt"]["text"]
        assert client.sit(old).next()["type"] == "closed"
        assert client.http.get(f"/api/seats/{guest}/replay").content == saved
        assert client.sit(guest).expect("update") == slow.update | {"beats": []}
        back = client.sit(host)
        assert back.expect("update") == position
        play_to_the_end([back])


@pytest.mark.skipif(sys.platform == "win32", reason="its files have no modes")
def test_only_the_user_can_read_what_is_kept_and_old_tables_are_cleared_out(start, folder):
    with start() as client:
        old, new = (folder / f"{client.tokens()[0][:12]}.json" for _ in range(2))
    assert {path.stat().st_mode & 0o077 for path in (folder, *folder.iterdir())} == {0}
    os.utime(old, (0, 0))
    FolderShelf(folder)
    assert {path.stem for path in folder.iterdir()} == {new.stem}


@pytest.mark.parametrize(
    "damage",
    [
        lambda path, table: path.unlink(),
        lambda path, table: path.write_text("{"),
        lambda path, table: path.write_text(table.replace('"version":1', '"version":2')),
        lambda path, table: path.write_text(table.replace('"actions":[', '"actions":[999,')),
        lambda path, table: path.write_text(table.replace('"viewer":0', '"viewer":5')),
    ],
)
def test_a_game_that_cannot_go_on_says_why_and_its_file_is_left_alone(start, folder, damage):
    with start() as client:
        some_moves(*client.table())
    (path,), (token,) = folder.glob("*.json"), client.last_tokens
    damage(path, path.read_text())
    before = [each.read_bytes() for each in folder.glob("*.json")]
    with start() as client:
        assert re.search("was restarted.*start a new one", client.sit(token).next()["text"])
        assert listed(client, token) == []
    assert [each.read_bytes() for each in folder.glob("*.json")] == before


def test_a_game_waits_for_the_very_bot_that_it_began_with(start, game, monkeypatch):
    with start() as client:
        position = some_moves(*client.table(game.name, (None, "champion")), 1)
    (token,) = client.last_tokens
    with start() as client:
        offered = client.lobby.registry.offered[game]
        with monkeypatch.context() as patch:
            patch.setitem(offered, "champion", replace(offered["champion"], sha256="retrained"))
            assert re.search("restarted.*with champion as it", client.sit(token).next()["text"])
        assert client.sit(token).expect("update") == position


def test_the_game_before_one_that_waits_for_its_bot_can_be_saved(start, monkeypatch):
    with start() as client:
        play_to_the_end(seats := client.table("animal_rummy", (None, "champion")))
        saved = client.http.get(address := f"/api/seats/{client.last_tokens[0]}/replay").json()
        seats[0].send(type="again")
        seats[0].expect("update")
    with start() as client:
        for offered in client.lobby.registry.offered.values():
            monkeypatch.setitem(offered, "champion", replace(offered["champion"], sha256="other"))
        assert client.http.get(address).json() == saved and saved["actions"]


def test_two_servers_share_a_folder_and_never_a_table(start, folder):
    with start() as second:
        with start() as first:
            positions = [some_moves(*each.table()) for each in (first, second)]
            wait_until(lambda: len(list(folder.glob("*.json"))) == 2)
            assert "another card table" in second.sit(*first.last_tokens).next()["text"]
        assert second.sit(*first.last_tokens).expect("update") == positions[0]
    with start() as third:
        found = [third.sit(*each.last_tokens).expect("update") for each in (first, second)]
    assert found == positions


def test_a_full_disk_stops_no_game_and_it_is_kept_once_there_is_room(start, folder, caplog):
    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with start() as client, pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "fsync", full)
        position = some_moves(*client.table())
        wait_until(lambda: "No space left" in caplog.text)
    with start() as later:
        assert later.sit(*client.last_tokens).expect("update") == position


def test_a_quiet_table_gives_its_place_to_a_new_one_and_comes_back(start):
    with start(limits=replace(UNHURRIED, tables=1, patience_seconds=-1)) as client:
        (seat,), (token,) = client.table(), client.last_tokens
        position = some_moves(seat)
        client.table()
        assert seat.next() | {"text": ""} == {"type": "closed", "text": "", "can_return": True}
        assert client.sit(token).expect("update") == position


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="it sends POSIX signals")
def test_the_command_goes_on_after_a_kill_and_tidies_up_after_sigterm(tmp_path, folder):
    @contextmanager
    def command(ending):
        words = ["serve", "loud.py", "--port=0", "--record=games", f"--state={folder.parent}"]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        with subprocess.Popen(
            [sys.executable, "-m", "cardenvs", *words], cwd=tmp_path, **pipes
        ) as server:
            try:
                opening = next(line for line in server.stdout if "http://" in line)
                with Client(re.search(r"http://\S+", opening)[0]) as client:
                    yield client
                    server.send_signal(ending)
                    client.printed = server.stdout.read()
                    server.wait(PATIENCE)
            finally:
                server.kill()

    def kept_turn():
        return [json.loads(path.read_text())["room"]["turn"] for path in folder.glob("*.json")]

    code = "def act(observation, mask):\n    print('thinking')\n    return mask.argmax()\n"
    (tmp_path / "loud.py").write_text(code)
    with command(signal.SIGKILL) as client:
        position = some_moves(*client.table("zoomout", (None, "loud.py"), pace="fast"), 1)
        wait_until(lambda: kept_turn() == [position["turn"]])
    (token,) = client.last_tokens
    with command(signal.SIGTERM) as client:
        assert client.sit(token).expect("update") == position
    assert re.search(
        r"loud.py \(\w{8}\) plays zoomout\n(.*\n)*.* printed:\nthinking", client.printed
    )
    assert [open_game(path).match.over for path in tmp_path.glob("games/*")] == [False]
