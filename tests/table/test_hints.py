"""Hints, their reasons, and the review after a game."""

import random
import re
import threading
from dataclasses import replace

import pytest

import cardenvs
from cardenvs.bots.search.search_bot import SearchBot
from cardenvs.table.replay import Replay
from cardenvs.table.web import bot_registry
from cardenvs.table.web.hints import HINT_BOTS
from cardenvs.views.tabletop.protocol import tabletop_of
from cardenvs.views.tabletop.scene import Viewpoint
from tests.table.clients import play_to_the_end
from tests.table.hosts import NAMES

NUMBERS = ["no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
HOLDING = re.compile(r"[Yy]ou (?:already )?hold (\w+) (other )?(\w+)")


def mover_at(client, **fields):
    return next(seat for seat in client.table(bots=(None, None), **fields) if seat.first_move())


@pytest.mark.parametrize(
    ("name", "settings", "adviser"),
    [
        ("zoomout", {"rounds": "1", "calls": "manual"}, "master"),
        ("animal_rummy", {}, "master"),
        ("animal_rummy", {"deck": "4,12"}, "search"),
    ],
)
def test_a_hint_is_the_legal_move_that_its_own_numbers_rate_highest(
    client, monkeypatch, name, settings, adviser
):
    if adviser == "search":  # as in a game that has no champion
        monkeypatch.setattr(bot_registry, "HINT_BOTS", HINT_BOTS[1:])
    mover = mover_at(client, game=name, settings=settings)
    for choices in (2, 5) if name == "animal_rummy" else (5,):
        mover.send("hint")
        hint = mover.expect("hint")["hint"]
        shares = [score["share"] for score in hint["scores"]]
        assert hint["adviser"] == adviser
        assert hint["scores"][0]["label"] == hint["best"]["label"]
        assert shares == sorted(shares, reverse=True)
        assert all(0 <= share <= 1 for share in shares)
        assert len(shares) in ([choices] if adviser == "search" else range(1, choices + 1))
        mover.send(**hint["best"]["gesture"])
        mover.expect("update")


def test_a_bot_that_is_too_slow_gives_way_to_the_expert(client, lobby, monkeypatch):
    release = threading.Event()
    monkeypatch.setattr(bot_registry, "HINT_BOTS", ("unheard of", "search"))
    monkeypatch.setattr(SearchBot, "scores", lambda *seen: release.wait())
    monkeypatch.setattr(lobby, "limits", replace(lobby.limits, hint_seconds=0.05))
    try:
        (mover := mover_at(client)).send("hint")
        hint = mover.expect("hint")["hint"]
    finally:
        release.set()
    assert (hint["adviser"], hint["scores"]) == ("expert", [])
    assert lobby.seat(client.last_tokens[0])[0].host.hinted == {mover.received[0]["seat"]}


def empties_the_hand(match, action):
    """Such a card may still need a Wild's color, or the rest of its set."""
    seat, after, tabletop = match.seat, match.clone(), tabletop_of(match.game)
    after.step(action)
    while not after.over and tabletop.mid_move(after):
        after.step(after.legal_actions()[0])
    before, now = (
        tabletop.scene(m, Viewpoint(None, NAMES, {})).places[seat] for m in (match, after)
    )
    return now.count == 0 or now.stars > before.stars


def test_every_move_has_a_reason_and_what_it_says_of_the_hand_is_true(game):
    tabletop, rng, claims = tabletop_of(game), random.Random(0), 0
    for seed in range(3):
        match = cardenvs.match(game.name, players=3, seed=seed)
        names = tabletop.deck(match.options).names
        while not match.over:
            viewpoint = Viewpoint(match.seat, NAMES[:3], {})
            cards = tabletop.scene(match, viewpoint).places[match.seat].cards
            for action in [] if tabletop.mid_move(match) else match.legal_actions()[:12]:
                reason = tabletop.suggestion(match, action, viewpoint).reason
                assert re.fullmatch(r"[A-Z].{8,70}[.!]", reason)
                if "you win" in reason:
                    assert empties_the_hand(match, action), reason
                if (claim := HOLDING.search(reason)) and claim[1] in NUMBERS:
                    nouns = {
                        claim[3],
                        claim[3].removesuffix("s"),
                        claim[3].replace("mice", "mouse"),
                    }
                    held = sum(bool(nouns & set(names[card].split())) for card in cards)
                    played = bool(claim[2]) or reason.startswith("Besides")
                    assert held - played == NUMBERS.index(claim[1]), reason
                    claims += 1
            match.step(rng.choice(match.legal_actions()))
    assert claims > 50


def test_each_moment_of_a_review_opens_just_before_its_move(client):
    (seat,) = client.table()
    address = f"/api/seats/{client.last_tokens[0]}"
    assert client.http.get(f"{address}/review").status_code == 404
    play_to_the_end([seat])
    frames = list(Replay(client.http.get(f"{address}/replay").content).frames())
    moments = client.http.get(f"{address}/review").json()
    assert len(moments) == 3
    for moment in moments:
        verb, *_, last = moment["played"]["label"].replace("Add", "Lay").split()
        assert frames[moment["step"] - 1].scene.places[0].active
        following = frames[moment["step"]].beats[0].line
        assert following.startswith(f"Player 1 {verb.lower()}s")
        assert verb == "Draw" or last in following
