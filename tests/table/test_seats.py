"""What a seat is told, and what it can do."""

import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cardenvs.table.replay import Replay
from tests.table.clients import play_to_the_end

# The numbers in a message that are cards. Every other key must be listed as harmless.
CARD_KEYS = {"card", "cards", "top"}
HARMLESS_KEYS = set(
    """type title kit seat players name bot pace log away turn beats line seconds flights source
    target bubble splash text icon clears scene headline places count active stars spreads key
    symbol draw_count winners wanted track stops done direction rules triggers prompt offers to
    label least most choice picker groups picks token taken ideas confirm selects calls hint
    adviser handed_over ending has_replay buried reason best gesture words scores share looking
    eager has_begun in_hindsight owed""".split()  # noqa: SIM905
)


def cards_in(value, names, key=None):
    """Every card that a message mentions, by number or by name."""
    if isinstance(value, dict):
        assert value.keys() <= CARD_KEYS | HARMLESS_KEYS
        return {card for key, part in value.items() for card in cards_in(part, names, key)}
    if isinstance(value, list):
        return {card for part in value for card in cards_in(part, names, key)}
    if isinstance(value, str):
        # Wild and ZOOM are also the names of a trigger and a shout, so only flights count those.
        return {
            card
            for card, name in enumerate(names)
            if " " in name and name in value and re.search(rf"\b{name}\b", value)
        }
    return {value} if key in CARD_KEYS and value is not None else set()


def knowable(replay, seat):
    """For each frame, the cards in this seat's hand or face up, and those that came or went."""
    for frame in replay.frames():
        scene, own = frame.scene, f"hand-{seat}"
        laid = {card for place in scene.places for s in place.spreads for card in s.cards}
        moved = {
            flight.card
            for beat in frame.beats
            for flight in beat.flights
            if any(
                end == own or end.startswith(("discard", "spread"))
                for end in (flight.source, flight.target)
            )
        }
        yield {*scene.places[seat].cards, scene.top, *laid, *moved}


def public_part(scene):
    return (
        scene["headline"],
        scene["top"],
        scene["draw_count"],
        [p["count"] for p in scene["places"]],
    )


@pytest.mark.parametrize(
    ("name", "chosen"),
    [("zoomout", {"rules": "advanced"}), ("zoomout", {"rounds": "1"}), ("animal_rummy", {})],
)
def test_no_message_tells_a_seat_more_than_it_may_know(client, name, chosen):
    def ask_for_a_hint(seat):
        hints = sum(message["type"] == "hint" for message in seat.received)
        if hints < 6 and seat.first_move()["to"] != "pass":
            seat.send("hint")
            seat.expect("hint")

    seats = client.table(name, (None, "easy", None, "medium"), settings=chosen)
    play_to_the_end(seats, ask_for_a_hint)
    saved = client.http.get(f"/api/seats/{client.last_tokens[0]}/replay").content
    replay = Replay(saved)
    shown = [public_part(json.loads(json.dumps(f.scene, default=vars))) for f in replay.frames()]
    for seat, number in zip(seats, (0, 2), strict=True):
        names = client.http.get(seat.received[0]["kit"]).json()["names"]
        known, now, before = list(knowable(replay, number)), 0, 0
        for message in seat.received:
            if message["type"] == "update":
                before, now = now, shown.index(public_part(message["scene"]), now)
                hands = [place["cards"] is not None for place in message["scene"]["places"]]
                assert hands == [other == number for other in range(4)]
            assert cards_in(message, names) <= set().union(*known[before : now + 1]), message
        everything = json.dumps(seat.received)
        assert any(message["type"] == "hint" for message in seat.received)
        assert str(json.loads(saved)["seed"]) not in everything
        assert not any(token in everything for token in client.last_tokens)


def in_turn_order(seats):
    return sorted(seats, key=lambda seat: seat.first_move() is None)


def test_a_link_moves_its_own_seat_alone(client, lobby):
    mover, other = in_turn_order(client.table(bots=(None, None)))
    other.send(**mover.first_move())
    assert "turn" in other.next()["text"]
    other.send(**mover.first_move(), seat=mover.received[0]["seat"])
    assert "'seat': is not a known key" in other.next()["error"]
    other.send("hint")
    assert other.next()["type"] == "refused"
    assert lobby.seat(client.last_tokens[0])[0].host.match.actions == []
    assert "put away" in client.sit(client.last_tokens[0][:-1]).next()["text"]


def test_a_doubled_or_stale_move_changes_nothing(client, lobby):
    mover, _ = in_turn_order(client.table(bots=(None, None)))
    first_turn = mover.update["turn"]
    for _ in range(2):
        mover.send(to="draw")
    assert [mover.next()["type"] for _ in range(2)] == ["update", "refused"]
    mover.send(**mover.first_move(), turn=first_turn)
    assert "Too late" in mover.next()["text"]
    assert len(lobby.seat(client.last_tokens[0])[0].host.match.actions) == 1


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4), inner, max_size=2)
    ),
    max_leaves=4,
)
PLACES = st.sampled_from(["draw", "discard", "spread", "picker", "pass", "shout", "stunt", "catch"])
NEARLY_RIGHT = st.fixed_dictionaries(
    {"to": PLACES},
    optional={
        "cards": st.lists(st.integers(-1, 60), max_size=4),
        "choice": st.integers(-1, 150) | st.integers(),
        "words": st.text(max_size=70),
    },
)
WRONG_FIELDS = st.dictionaries(
    st.sampled_from(["type", "turn", "to", "cards", "choice", "words", "seat"]), VALUES, max_size=2
)


def test_any_message_is_played_or_refused_and_a_refusal_changes_nothing(client, lobby, game):
    manual = {"calls": "manual"} if game.name == "zoomout" else {}
    seats = client.table(game.name, (None, None), settings=manual, pace="slow")
    match = lobby.seat(client.last_tokens[0])[0].host.match

    @settings(max_examples=150, derandomize=True, deadline=None, database=None)
    @given(st.sampled_from(seats), NEARLY_RIGHT | st.text(max_size=40) | st.binary(), WRONG_FIELDS)
    def fuzz(seat, content, changes):
        before = match.states.tobytes()
        if isinstance(content, dict):
            seat.send(**content | changes)
        else:
            seat.socket.send(content)
        if (answer := seat.next())["type"] == "update":
            seats[seat is seats[0]].expect("update")
        else:
            assert answer["type"] == "refused"
            assert answer["text"].isprintable()
            assert match.states.tobytes() == before

    fuzz()
    assert match.actions


def test_a_deeply_nested_message_is_refused(client):
    (seat,) = client.table(pace="slow")
    seat.socket.send("[" * 2000)
    assert "malformed" in seat.next()["error"]


def test_the_game_waits_for_everyone_and_a_seat_comes_back_to_it(client):
    first, second = client.tokens(bots=(None, None))
    early = client.sit(first)
    assert early.expect("waiting")["away"] == [1]
    early.socket.send(json.dumps({"type": "move", "turn": 0, "to": "draw"}))
    assert "everyone is here" in early.next()["text"]
    late = client.sit(second)
    deal = late.expect("update")
    early.expect("update")
    late.socket.close()
    assert early.expect("update")["away"] == [1]
    back = client.sit(second)
    assert back.next()["log"] == [beat["line"] for beat in deal["beats"]]
    assert back.next() == deal | {"beats": []}


def test_a_second_window_takes_the_seat_over(client):
    (old,) = client.table(pace="slow")
    new = client.sit(client.last_tokens[0])
    assert new.expect("update")["scene"] == old.update["scene"]
    assert "another window" in old.next()["text"]


def test_a_replay_exists_only_once_the_game_is_over_and_outlasts_a_rematch(client):
    (seat,) = client.table()
    address = f"/api/seats/{client.last_tokens[0]}/replay"
    assert client.http.get(address).status_code == 404
    play_to_the_end([seat])
    saved, last_turn = client.http.get(address).content, seat.update["turn"]
    seat.send("again")
    assert seat.expect("update")["turn"] > last_turn
    assert not seat.update["scene"]["winners"]
    assert client.http.get(address).content == saved


def test_a_rematch_cannot_cut_a_game_short(client):
    (seat,) = client.table(pace="slow")
    seat.send("again")
    assert "Finish this game" in seat.next()["text"]


def test_every_bot_on_the_menu_plays_while_someone_watches(client, game):
    bots = next(
        g["bots"] for g in client.http.get("/api/menu").json()["games"] if g["name"] == game.name
    )
    short = {"rounds": "1"} if game.name == "zoomout" else {}
    (watcher,) = client.table(game.name, bots[-6:], settings=short)
    assert all(place["cards"] for place in watcher.update["scene"]["places"])
    play_to_the_end([watcher])
    watcher.send(to="draw")
    assert "watching" in watcher.next()["text"]
