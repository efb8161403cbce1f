"""What a game shows its seats: observations, histories and text."""

import random
from typing import Any

import numpy as np

from cardenvs.checks.sample import Sample, expect, positions, seen
from cardenvs.core.history import History, Kind
from cardenvs.core.layout import Layout, Row
from cardenvs.engine.match import Match


def every_entry_is_inside_its_bounds(sample: Sample) -> None:
    game = sample.game
    for match, seat in sample.views():
        observation, mask = match.observe(seat)
        shown, hidden = np.split(match.full_state(seat), [game.observation.size])
        check_bounds(game.observation, observation, match)
        check_bounds(game.hidden, hidden, match)
        expect(np.array_equal(shown, observation), "the full state shows something else", match)
        legal = match.legal_actions() if seat == match.seat else []
        expect(np.flatnonzero(mask).tolist() == legal, f"seat {seat} has a wrong mask", match)


def check_bounds(layout: Layout, row: Row, match: Match) -> None:
    for place in np.flatnonzero((row < 0) | (row > layout.high)):
        field = next(field for field in layout.fields.values() if place < field.stop)
        expect(False, f"{field.name} holds {row[place]}, not 0 to {field.high}", match)


def observing_changes_nothing(sample: Sample) -> None:
    for game in sample.games(3):
        for match in positions(*game):
            before = match.states.tobytes()
            for seat in range(match.options.players):
                match.full_state(seat)
            expect(match.states.tobytes() == before, "observe or reveal wrote to the state", match)


def no_observation_shows_the_luck_to_come(sample: Sample) -> None:
    rng, fields = random.Random(0), sample.game.record_type.names or ()
    streams = [field for field in fields if field == "key" or field.endswith("_stream")]
    for match, seat in sample.views(5):
        twin = match.clone()
        for field in streams:
            twin.states[field] = rng.getrandbits(64)
        expect(seen(twin, seat) == seen(match, seat), "it depends on a random stream", match)


def a_history_only_grows_and_has_each_own_action(sample: Sample) -> None:
    if not sample.game.has_history:
        return
    for number, (match, choose) in enumerate(sample.games(5), 1):
        seat, own, actor = number % match.options.players, [], None
        before: History = ()
        again = match.clone()
        for _ in positions(match, choose):
            own += match.actions[-1:] * (actor == seat)
            now = match.history(seat)
            expect(now[: len(before)] == before, "an earlier entry changed", match)
            before, actor = now, match.seat
        listed = [value for kind, _, value in before if kind == Kind.OWN_ACTION]
        expect(listed == own, "witness notes an action, which is the engine's part", match)
        for action in match.actions:
            again.step(action)
        expect(again.history(seat) == before, "it differs when it is asked for at the end", match)


def a_history_decides_the_observation(sample: Sample) -> int:
    """Returns how often two worlds had the same history, and so could be compared."""
    if not sample.game.has_history:
        return 0
    rng, meetings = random.Random(0), 0
    for number, (match, choose) in enumerate(sample.games(24), 1):
        while not match.over and len(match.actions) < 3 + number % 20:
            match.step(choose(match.legal_actions()))
        seat = match.seat
        views: dict[History, Any] = {}
        for world in range(12):
            twin = match.resample(seat, seed=world)
            while not twin.over and len(twin.actions) < 2 * match.options.players + 2:
                twin.step(rng.choice(twin.legal_actions()[-2:]))
                if twin.seat == seat:
                    history, view = twin.history(seat), seen(twin, seat)
                    meetings += history in views
                    is_the_same = views.setdefault(history, view) == view
                    expect(is_the_same, "something changed it and left no entry", twin)
    return meetings


def the_text_tells_any_position(sample: Sample) -> None:
    text = sample.game.text_view
    expect(text.how_to_play(sample.deal(0)[0].options), "how_to_play is empty")
    for match in sample.positions(5):
        check_text(match)
        text.just_dealt(match)
        for viewer in (None, match.seat):
            text.narrate(match.options, match.events, viewer, _names(match))


def check_text(match: Match) -> None:
    text, names = match.game.text_view, _names(match)
    for viewer in (None, match.seat):
        expect(text.table(match, viewer, names), "the table is empty", match)
    if not match.over:
        offered = sorted(choice.action for choice in text.question(match, names).choices)
        expect(
            offered == match.legal_actions(), "question must offer each legal action once", match
        )


def _names(match: Match) -> list[str]:
    return list("abcdef"[: match.options.players])
