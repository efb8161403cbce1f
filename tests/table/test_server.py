"""Whom the server answers, what it loads, and its limits."""

import re
import socket
import subprocess
import sys
import threading

import pytest
from click.testing import CliRunner
from websockets.exceptions import ConnectionClosedError, InvalidStatus

from cardenvs.bots.search.search_bot import SearchBot
from cardenvs.cli import main
from cardenvs.games import find_game
from cardenvs.table.web.bot_registry import BotRegistry
from cardenvs.table.web.catalog import Fixed
from cardenvs.table.web.guard import Guard
from cardenvs.table.web.limits import MAX_MESSAGE_BYTES, Limits
from tests.bots.test_memory import Diarist, choices_of
from tests.serving import serving
from tests.table.clients import INSTANT, PATIENCE, Client, play_to_the_end


def test_the_command_serves_the_page_on_loopback():
    command = [
        sys.executable,
        "-c",
        "from cardenvs.cli import main; main()",
        "serve",
        "--port",
        "0",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            url = re.search(r"http://127\.0\.0\.1:\d+/", process.stdout.readline())[0]
            with Client(url) as client:
                page = client.http.get("/")
                files = re.findall(r'(?:href|src)="([^"]+)"', page.text)
                assert "default-src 'self'" in page.headers["content-security-policy"]
                assert {client.http.get(file).status_code for file in files} == {200}
                assert client.http.get("/docs").status_code == 404
        finally:
            process.terminate()


@pytest.mark.skipif(sys.platform == "win32", reason="it has no such limit")
def test_the_server_allows_itself_a_file_for_each_connection():
    import resource

    before = resource.getrlimit(resource.RLIMIT_NOFILE)
    try:
        resource.setrlimit(resource.RLIMIT_NOFILE, (256, before[1]))
        with serving():
            assert (
                resource.getrlimit(resource.RLIMIT_NOFILE)[0] > Limits.connections + Limits.tables
            )
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, before)


def test_flags_fix_the_settings_of_every_table(client, lobby, monkeypatch):
    words = ["--rounds", "1", "--wild-in-race", "--clock", "on", "--deck", "12,4"]
    flags = main.commands["serve"].make_context("serve", words).params
    monkeypatch.setattr(lobby.registry, "fixed", Fixed.from_flags(3, flags))
    zoomout = next(g for g in client.http.get("/api/menu").json()["games"] if "zoom" in g["name"])
    choices = {each["name"]: list(each["choices"]) for each in zoomout["box"]["settings"]}
    assert (zoomout["player_counts"], choices["rounds"], len(choices["rules"])) == ([3], ["1"], 3)
    three = None, "easy", "easy"
    config = lobby.seat(client.tokens("zoomout", three)[0])[0].host.config
    assert (config.options.rounds, config.options.wild_in_race) == (1, True)
    assert config.settings["clock"] == "on"
    assert "players is fixed at 3" in client.ask_for_table().json()["error"]
    assert "deck is fixed" in client.ask_for_table(bots=three, settings={"deck": "8,6"}).text


@pytest.mark.parametrize(
    ("words", "cause"), [(["--rounds", "2"], "rounds is 1 or 3 or 5"), (["--players=9"], "2 to 6")]
)
def test_a_setting_that_the_table_lacks_gets_one_line(words, cause):
    assert cause in CliRunner().invoke(main, ["serve", *words]).output


def test_a_port_in_use_gets_one_line():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = CliRunner().invoke(main, ["serve", "--port", str(taken.getsockname()[1])])
    assert result.exit_code == 1
    assert "cannot listen on 127.0.0.1" in result.output


def test_a_missing_extra_gets_one_line(monkeypatch):
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    monkeypatch.delitem(sys.modules, "cardenvs.table.web.server")
    assert '".[web]"' in CliRunner().invoke(main, ["serve"]).output


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "cards.example"},
        {"Host": "localhost.cards.example"},
        {"Host": "[::1"},
        {"Origin": "http://cards.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
)
def test_other_sites_are_refused(client, headers):
    assert client.http.get("/api/menu", headers=headers).status_code == 403
    assert client.http.post("/api/tables", headers=headers).status_code == 403


def test_a_socket_from_another_site_is_refused(client):
    (token,) = client.tokens()
    with pytest.raises(InvalidStatus, match="403"):
        client.sit(token, origin="http://cards.example")
    assert client.sit(token, origin=client.url.rstrip("/")).next()["type"] == "welcome"


def test_an_open_server_answers_to_addresses_and_its_own_name():
    shut, opened = Guard(None, "127.0.0.1", True), Guard(None, "Den.local", False)
    hosts = ["localhost:8000", "[::1]:8000", "192.0.2.7:8000", "den.local", "cards.example"]
    assert [shut._is_ours(host) for host in hosts] == [True, True, False, False, False]
    assert [opened._is_ours(host) for host in hosts] == [True, True, True, True, False]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"game": "chess"}, "no game 'chess'"),
        ({"bots": [None]}, "at least 2"),
        ({"bots": [None] * 7}, "at most 6"),
        ({"bots": [None, "search@1000000"]}, "no bot"),
        ({"game": "zoomout", "settings": {"rules": __file__}}, "rules is invented or"),
        ({"settings": {"first_player": "0"}}, "no setting"),
        ({"seed": 1}, "not a known key"),
        ({"pace": "warp"}, "pace is"),
        ({"seats": [{"name": "x" * 17}, {}]}, "at most 16"),
        ({"seats": [{"name": "Jo"}, {"name": " jo\u202e"}]}, "same name"),
        ({"seats": [{"name": "you"}, {}]}, "cannot be a name"),
    ],
)
def test_a_bad_setup_is_refused_with_its_cause(client, changes, cause):
    answer = client.ask_for_table(**changes)
    assert answer.status_code == 400
    assert cause in answer.json()["error"]
    assert re.fullmatch(r'[A-Z][\w ,."]+\.', answer.json()["text"])  # whole sentences, and no code


def test_a_bot_gives_up_its_name_to_a_person(client):
    (seat,) = client.table(seats=[{"name": "Ada"}, {"bot": "easy"}], pace="slow")
    assert [player["name"] for player in seat.received[0]["players"]] == ["Ada", "Ben"]


def test_each_seat_at_the_table_keeps_its_own_memory():
    class Shared(Diarist):
        def reseed(self, seed):
            pass

    bot, registry = Shared(), BotRegistry()
    registry.bot = lambda name, game, options: bot
    with serving(registry, paces=INSTANT) as (url, lobby), Client(url) as client:
        (watcher,) = client.table(bots=["greedy"] * 4)
        play_to_the_end([watcher])
        match = lobby.seat(client.last_tokens[0])[0].host.match
    assert {choices_of(match, seat) for seat in range(4)} <= set(bot.asked)


def test_a_game_without_a_tabletop_is_not_offered(client, monkeypatch):
    monkeypatch.setitem(vars(find_game("zoomout")), "has_art", False)
    assert [game["name"] for game in client.http.get("/api/menu").json()["games"]] == [
        "animal_rummy"
    ]
    assert "cannot be played" in client.ask_for_table("zoomout").json()["error"]


def test_large_messages_are_refused(client):
    assert client.http.post("/api/tables", content=" " * (MAX_MESSAGE_BYTES + 1)).status_code == 413
    (seat,) = client.table(pace="slow")
    seat.send(to="picker", words="x" * 61)
    assert "at most 60" in seat.next()["error"]
    seat.socket.send(" " * (MAX_MESSAGE_BYTES + 1))
    with pytest.raises(ConnectionClosedError, match="1009"):
        seat.next()


def test_tables_and_connections_are_limited():
    with serving(limits=Limits(tables=2, connections=1)) as (url, _), Client(url) as client:
        (first,), (second,) = client.tokens(), client.tokens()
        assert client.ask_for_table().status_code == 503
        assert client.sit(first).next()["type"] == "welcome"
        assert "Too many players" in client.sit(second).next()["text"]


def test_an_idle_table_expires_and_frees_its_place():
    with serving(limits=Limits(tables=1, idle_seconds=0.2)) as (url, _), Client(url) as client:
        seat = client.sit(client.tokens(bots=(None, None))[0])
        while (message := seat.next())["type"] != "closed":
            pass
        assert "put away" in message["text"]
        assert client.ask_for_table().status_code == 200


def test_a_whole_game_is_played_while_other_tables_are_stuck_in_search(client, monkeypatch):
    searching, release = threading.Event(), threading.Event()

    def stuck(bot, observation, mask):
        searching.set()
        release.wait()
        return mask.argmax()

    monkeypatch.setattr(SearchBot, "act", stuck)
    try:
        for _ in range(4):
            client.table(bots=("search", "search"))
        assert searching.wait(PATIENCE)
        (seat,) = client.table()
        play_to_the_end([seat])
        assert seat.update["scene"]["winners"]
    finally:
        release.set()
