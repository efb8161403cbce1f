"""People who leave, dawdle, lose their links, or are not ready for another game."""

import json
import socket
from dataclasses import replace
from types import SimpleNamespace

import psutil

from cardenvs.table.web.server import own_addresses
from tests.table.clients import play_to_the_end


def test_only_a_missing_persons_seat_goes_to_a_bot_and_only_then_can_the_game_be_ended(client):
    first, second = client.table(bots=(None, None))
    for kind, fields in (("hand_over", {"seat": 1}), ("hand_over", {"seat": 9}), ("end", {})):
        first.send(kind, **fields)
        assert first.next()["type"] == "refused"
    second.socket.close()
    first.expect("update")
    first.send("hand_over", seat=1)
    assert first.expect("update")["handed_over"] == [1]
    play_to_the_end([first])
    saved = client.http.get(f"/api/seats/{client.last_tokens[1]}/replay").json()
    assert (saved["version"], saved["handed_over"], saved["hinted"]) == (3, [1], [])


def test_someone_who_is_connected_but_never_moves_counts_as_missing(client, lobby, monkeypatch):
    monkeypatch.setattr(lobby, "limits", replace(lobby.limits, patience_seconds=0.05))
    monkeypatch.setattr(lobby, "draw_seed", lambda: 0)  # the usual deal is won in its first turn
    seats = client.table(bots=(None, None))
    mover = next(number for number, seat in enumerate(seats) if seat.first_move())
    assert seats[1 - mover].expect("update")["away"] == [mover]
    assert seats[mover].next() == {"type": "nudge"}
    seats[1 - mover].send("hand_over", seat=mover)
    while seats[mover].expect("update")["handed_over"] != [mover]:
        pass
    seats[mover].send(to="draw")
    while (message := seats[mover].next())["type"] == "update":
        assert not message["prompt"]["offers"]
    assert "Take your seat back" in message["text"]


def test_a_result_and_its_replay_outlast_a_whole_game_that_the_others_play(client):
    eager, slow = seats = client.table(bots=(None, None))
    play_to_the_end(seats)
    addresses = [f"/api/seats/{token}/replay" for token in client.last_tokens]
    first_game = client.http.get(addresses[1]).content
    eager.send("again")
    waiting = eager.expect("waiting")
    assert waiting["away"] == waiting["looking"] == [1]
    eager.send("hand_over", seat=1)
    eager.expect("update")
    play_to_the_end([eager])
    assert [client.http.get(each).content == first_game for each in addresses] == [False, True]
    slow.send("ping")
    assert [slow.next() for _ in range(4)] == [
        {"type": "others", "eager": [0], "has_begun": False},
        {"type": "others", "eager": [0], "has_begun": True},
        {"type": "others", "eager": [], "has_begun": False},
        {"type": "pong"},
    ]
    assert client.sit(client.last_tokens[1]).expect("update") == slow.update | {"beats": []}


def test_only_the_host_sees_and_renews_links(client):
    _, guest = client.table(bots=(None, "easy", None), pace="slow")
    own, old = (f"/api/seats/{token}/links" for token in client.last_tokens)
    assert [client.http.get(old).status_code, client.http.post(f"{old}/0").status_code] == [400] * 2
    assert [client.http.post(f"{own}/{seat}").status_code for seat in (0, 1, 7)] == [404] * 3
    (link,) = client.http.post(f"{own}/2").json()["links"]
    assert "replaced" in guest.next()["text"]
    assert "put away" in client.sit(client.last_tokens[1]).next()["text"]
    assert client.sit(link["url"].partition("#seat=")[2]).next()["seat"] == 2


def test_games_in_progress_are_told_only_to_those_with_their_links(client):
    (token,) = client.tokens(pace="slow")
    found = client.http.post("/api/games", content=json.dumps(["unknown", token])).json()
    assert [(game["token"], game["title"]) for game in found] == [(token, "Animal Rummy")]
    assert client.http.post("/api/games", content="{").status_code == 400


def test_the_home_networks_address_comes_first(monkeypatch):
    listed = {
        "lo": "127.0.0.1",
        "docker0": "172.17.0.1",
        "virbr0": "192.168.122.1",
        "eth0": "169.254.3.4",
        "eth1": "192.168.0.9",
        "wlan0": "10.0.0.7",
    }
    cards = {n: [SimpleNamespace(family=socket.AF_INET, address=a)] for n, a in listed.items()}
    states = {name: SimpleNamespace(isup=name != "eth1") for name in listed}
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: cards)
    monkeypatch.setattr(psutil, "net_if_stats", lambda: states)
    assert own_addresses(4) == ["10.0.0.7", "192.168.122.1", "172.17.0.1"]
    assert own_addresses(6) == []
