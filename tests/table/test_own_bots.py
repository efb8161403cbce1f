"""The entrants that `cardenvs serve` is given, each in processes of its own."""

import hashlib
import json
import os
import shutil
from contextlib import closing
from pathlib import Path

import pytest

from cardenvs.games import find_game
from cardenvs.table.web import bot_registry
from cardenvs.table.web.bot_labels import labels_of
from cardenvs.table.web.bot_registry import BotRegistry
from cardenvs.table.web.lineup import lineup_lines
from tests.learn.conftest import bot_file  # noqa: F401
from tests.processes import wait_until
from tests.refusals import refused
from tests.serving import serving
from tests.table.clients import INSTANT, Client, move_of, play_to_the_end

REMEMBERING_FILE = Path(__file__).parent.parent / "stored" / "samples" / "bot-v2.onnx"
AGENT = """
import os, pathlib, time

ORDERS = pathlib.Path(__file__).with_name("orders.txt")

class Bot:
    history = 4

    def initial_memory(self):
        return 0

    def act(self, observation, action_mask, memory, history):
        with ORDERS.with_name(f"{os.getpid()}.log").open("a") as log:
            print(memory, len(history), file=log)
        exec(ORDERS.read_text())
        return (-1 if ORDERS.read_text() == "0" else action_mask.argmax()), memory + 1
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bots")
    (folder / "agent.py").write_text(AGENT)
    shutil.copy(REMEMBERING_FILE, folder / "mine.onnx")
    return folder


@pytest.fixture(scope="module")
def own_server(folder):
    sources = [folder / "agent.py", folder / "mine.onnx", "search@8"]
    with closing(BotRegistry(sources, 60)) as registry, serving(registry, paces=INSTANT) as running:
        (folder / "mine.onnx").unlink()  # it was read at the start
        yield running


@pytest.fixture
def own(own_server, folder):
    (folder / "orders.txt").write_text("")
    with Client(own_server[0]) as client:
        yield client


def test_a_file_plays_only_if_the_command_named_it_and_only_its_own_cards(client, own):
    for name in (str(REMEMBERING_FILE), REMEMBERING_FILE.name):
        assert "no bot" in client.ask_for_table(bots=(None, name)).json()["error"]
    bots = None, "mine.onnx"
    refusal = own.ask_for_table(bots=bots, settings={"deck": "12,4"}).json()
    assert "another deck" in refusal["error"]
    assert "does not know these cards" in refusal["text"]
    assert "no bot" in own.ask_for_table("zoomout", bots).json()["error"]


def test_every_kind_plays_and_each_seat_has_a_memory_of_its_own(own, folder):
    for log in folder.glob("*.log"):
        log.unlink()
    (watcher,) = own.table(bots=("agent.py", "agent.py", "mine.onnx", "search@8"))
    play_to_the_end([watcher])
    assert watcher.update["scene"]["winners"]
    logs = [log.read_text().splitlines() for log in folder.glob("*.log")]
    assert [log == [f"{n} 4" for n in range(len(log))] for log in logs] == [True, True]
    assert str(folder) not in own.http.get(f"/api/seats/{own.last_tokens[0]}/replay").text


@pytest.mark.parametrize(
    ("orders", "cause"),
    [
        ("1 / 0", "ZeroDivisionError"),
        ("os._exit(3)", "exited with status 3"),
        ("0", "-1"),
        ("time.sleep(600)", "more than 0.1 s"),
    ],
)
def test_a_bot_that_fails_forfeits_its_own_tables_game_alone(
    own, own_server, folder, caplog, monkeypatch, orders, cause
):
    (folder / "orders.txt").write_text(orders)
    (bystander,) = own.table()
    if "sleep" in orders:
        config = own_server[1].seat(own.last_tokens[0])[0].host.config
        runner = own_server[1].registry.bot("agent.py", config.game, config.options)
        monkeypatch.setattr(runner.launcher, "move_seconds", 0.1)
        monkeypatch.setattr(runner, "first_move_seconds", 0)
    (seat,) = own.table(bots=(None, "agent.py"))
    play_to_the_end([bystander])
    play_to_the_end([seat])
    assert bystander.update["scene"]["winners"]
    assert seat.update["prompt"]["text"] == "Ada got stuck, so this game is over."
    assert cause in caplog.text
    assert json.loads(own.http.get(f"/api/seats/{own.last_tokens[0]}/replay").text)["forfeited"]


def test_the_processes_are_limited(own, monkeypatch):
    monkeypatch.setattr(bot_registry, "MAX_OWN_BOT_SEATS", 1)
    assert own.ask_for_table(bots=("agent.py", "agent.py")).status_code == 503


def test_a_table_that_nobody_plays_at_gives_way_and_the_bot_remembers_its_game(
    own, own_server, folder, monkeypatch
):
    def memories():
        logs = sorted(folder.glob("*.log"), key=lambda log: log.stat().st_mtime_ns)
        return [int(line.split()[0]) for line in logs[-1].read_text().splitlines()]

    def play_two_turns(seat):
        for _ in range(4):
            seat.send(**move_of(seat))
            seat.expect("update")
        move_of(seat)

    monkeypatch.setattr(bot_registry, "MAX_OWN_BOT_SEATS", 1)
    monkeypatch.setattr(own_server[1], "draw_seed", lambda: 0)
    (seat,) = own.table(bots=(None, "agent.py"))
    (token,) = own.last_tokens
    play_two_turns(seat)
    before, room = memories(), own_server[1].seat(token)[0]
    assert own.ask_for_table(bots=(None, "agent.py")).status_code == 503
    seat.socket.close()
    wait_until(lambda: not room.attendance.connections)
    assert own.ask_for_table(bots=(None, "agent.py")).status_code == 200
    back = own.sit(token)
    assert back.expect("update") == seat.update | {"beats": []}
    play_two_turns(back)
    assert memories() == list(range(len(memories())))
    assert len(memories()) > len(before) > 0


def test_the_start_says_which_tables_each_bot_suits_and_so_does_the_menu(own, own_server):
    lines = list(lineup_lines(own_server[1].registry))
    known_as = f"mine.onnx ({hashlib.sha256(REMEMBERING_FILE.read_bytes()).hexdigest()[:8]})"
    badly, refused_with = lines[lines.index(f"{known_as} plays animal_rummy") + 1 :][:2]
    assert "may play badly with players=" in badly
    assert "not offered with deck=" in refused_with
    rummy = next(g for g in own.http.get("/api/menu").json()["games"] if "rummy" in g["name"])
    assert list(rummy["misfits"]) == ["mine.onnx"]
    assert {"12,4", "8,6"} & set(rummy["misfits"]["mine.onnx"]["deck"]) == {"12,4"}


def test_a_label_is_what_was_typed_and_tells_two_bots_apart(tmp_path):
    typed = ["v1/a.py", "v2/a.py", "Search@8", "master+v1/b.onnx", "agents:best"]
    assert list(labels_of(typed).values()) == [each.lower() for each in typed]
    paths = [str(tmp_path / each) for each in ("v1/a.py", "v2/a.py", "b.py", "easy")]
    assert list(labels_of(paths).values()) == ["v1/a.py", "v2/a.py", "b.py", "easy #2"]


@pytest.mark.slow
def test_code_that_fails_at_once_in_one_game_is_offered_only_for_the_other(tmp_path):
    code = "def act(observation, mask):\n    return mask.reshape({}).argmax()\n"
    (path := tmp_path / "rummy.py").write_text(code.format(find_game("animal_rummy").actions.size))
    with closing(BotRegistry([path])) as registry:
        games = [game.name for game in registry.offered if "rummy.py" in registry.names(game)]
        assert games == ["animal_rummy"]
        assert "not offered for zoomout: its first move failed" in next(lineup_lines(registry))


@pytest.mark.slow
def test_what_is_no_bot_stops_the_start(tmp_path):
    (path := tmp_path / "notes.onnx").write_text("hello")
    with refused("notes.onnx is not a bot file"):
        BotRegistry([path])
    with refused("there is no bot 'missing.onnx'"):
        BotRegistry(["missing.onnx"])


@pytest.mark.slow
def test_what_a_bot_printed_is_kept_for_each_game(tmp_path):
    (path := tmp_path / "loud.py").write_text("print('hello')\ndef act(*seen): pass\n")
    printed = BotRegistry([path]).close()
    assert printed == {f"{path} in {game}": "hello\n" for game in ("zoomout", "animal_rummy")}


def test_without_fork_a_bot_plays_in_one_process(bot_file, monkeypatch, caplog):  # noqa: F811
    path = bot_file("animal_rummy", scale=float("nan"))
    monkeypatch.delattr(os, "fork")
    with serving(BotRegistry([path]), paces=INSTANT) as (url, _), Client(url) as client:
        (seat,) = client.table(bots=(path.name, path.name))
        play_to_the_end([seat])
    assert "got stuck" in seat.update["prompt"]["text"]
    assert "NaN" in caplog.text


LOADING = """
import cardenvs

old = cardenvs.load_bot("champion-v0", "animal_rummy")
searching = cardenvs.load_bot("search@8", "animal_rummy")
"""


@pytest.mark.slow
def test_a_bot_that_a_file_has_loaded_is_checked_against_each_table(tmp_path):
    (path := tmp_path / "loading.py").write_text(LOADING)
    small_deck = {"deck": "12,4"}
    with (
        closing(BotRegistry([f"{path}:old", f"{path}:searching"])) as registry,
        serving(registry, paces=INSTANT) as (url, _),
        Client(url) as client,
    ):
        refusal = client.ask_for_table(bots=(None, "loading.py:old"), settings=small_deck).json()
        assert "another deck" in refusal["error"]
        (watcher,) = client.table(bots=("loading.py:searching", "greedy"), settings=small_deck)
        play_to_the_end([watcher])
    assert "stuck" not in watcher.update["prompt"]["text"]
    assert watcher.update["scene"]["winners"]
