"""The position, as one viewer sees it."""

from typing import cast

from cardenvs.core.bits import members, size
from cardenvs.engine.match import Match
from cardenvs.games.zoomout.cards import FACE_OF, RACE_ORDER, RANK_NAMES
from cardenvs.games.zoomout.options import Options
from cardenvs.games.zoomout.state import NO_RACE, Phase, State
from cardenvs.games.zoomout.tabletop.rulebook import in_force, token
from cardenvs.games.zoomout.text.position import state_of
from cardenvs.views.tabletop.scene import Scene, SeatView, Track, Viewpoint

CALL_PHASES = (Phase.CALL, Phase.CATCH)
RACE_STOPS = [RANK_NAMES[rank] for rank in RACE_ORDER]

_ROUND_OVER = (Phase.ROUND_RULE, Phase.APPOINT, Phase.OVER)
_FACE_OF: list[int] = FACE_OF.tolist()


def faces(cards: int) -> list[int]:
    return sorted(_FACE_OF[card] for card in members(cards))


def is_racing(state: State) -> bool:
    return state.race_step != NO_RACE and state.phase in (Phase.RACE, *CALL_PHASES)


def mid_move(match: Match) -> bool:
    """The calls belong to their card, and those who were too slow to the card that was raced."""
    return bool(match.states["phase"][0] in CALL_PHASES or match.states["held_back"][0])


def scene(match: Match, viewpoint: Viewpoint) -> Scene:
    state = state_of(match)
    racing = is_racing(state)
    # Who is asked, in a race or about a catch, is a secret.
    active = state.player if state.phase in CALL_PHASES else state.seat
    places = [
        SeatView(
            count=size(state.hands[seat]),
            cards=faces(state.hands[seat]) if viewpoint.sees(seat) else None,
            active=seat == active and not racing and not match.over,
            stars=state.wins[seat],
        )
        for seat in range(state.players)
    ]
    round_over = state.phase in _ROUND_OVER
    matching = state.race_step == NO_RACE and not round_over
    return Scene(
        headline=f"Round {state.round + (not round_over)} of {state.rounds}",
        places=places,
        draw_count=size(state.draw_pile),
        top=state.top,
        winners=match.winners,
        wanted=[token(trait) for trait in members(state.to_match)] if matching else (),
        track=Track(RACE_STOPS, state.race_step) if racing else None,
        direction=state.direction,
        rules=in_force(state, cast(Options, match.options), viewpoint.words),
    )
