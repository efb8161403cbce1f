"""Real time on top of the engine's turns.

Every seat makes manual calls, so the engine stops after each card. It is left there while anyone
may still shout, catch or race. Once somebody does, the seats that it would ask first are answered
for: they pass, or hold back. A game in real time is thus an ordinary list of actions.
"""

from cardenvs.core.bits import has
from cardenvs.core.game import Event
from cardenvs.engine.match import Match
from cardenvs.games.zoomout.actions import CATCH, HOLD_BACK, PASS
from cardenvs.games.zoomout.race import race_cards
from cardenvs.games.zoomout.state import Phase, State
from cardenvs.games.zoomout.view import CALL_PHASES, faces
from cardenvs.views.tabletop.host import play_all


def phase_of(match: Match) -> int:
    return int(match.states["phase"][0])


def mid_move(match: Match) -> bool:
    """The calls belong to their card, and those who were too slow to the card that was raced."""
    return bool(phase_of(match) in CALL_PHASES or match.states["held_back"][0])


def raceable(state: State, seat: int) -> list[int]:
    wanted = race_cards(state)
    return [face for face in dict.fromkeys(faces(state.hands[seat])) if has(wanted, face)]


def close_calls(match: Match) -> list[Event]:
    """Nobody calls any more."""
    events = []
    while phase_of(match) in CALL_PHASES:
        events += play_all(match, PASS)
    return events


def catch(match: Match, catcher: int) -> list[Event]:
    while not (phase_of(match) == Phase.CATCH and match.seat == catcher):
        match.step(PASS)
    return play_all(match, CATCH)


def reach_racer(match: Match, seat: int | None) -> list[Event]:
    """The other holders of the next card were slower than this one. With None, the race ends."""
    events = close_calls(match)
    while phase_of(match) == Phase.RACE and match.seat != seat:
        events += play_all(match, HOLD_BACK)
    return events
