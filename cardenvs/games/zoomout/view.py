"""The table, as one seat or a spectator sees it."""

from collections import defaultdict
from dataclasses import replace
from typing import cast

from rich.text import Text

from cardenvs.core.bits import members, size
from cardenvs.engine.match import Match
from cardenvs.games.zoomout.cards import (
    CARDS_OF,
    FACE_OF,
    OO,
    RACE_ORDER,
    RANKS,
    TRAIT_NAMES,
    WILD_TRAIT,
    WILDS,
)
from cardenvs.games.zoomout.names import RACE_STOPS, Stunts, effect_name, strip_stunts, token
from cardenvs.games.zoomout.options import Options
from cardenvs.games.zoomout.state import NO_RACE, Phase, State
from cardenvs.games.zoomout.vocabulary import Effect
from cardenvs.views.tabletop.scene import Place, Rule, Scene, Token, Track, Viewpoint
from cardenvs.views.view import TableView
from cardenvs.views.wording import People, counted, snapshot, text

CALL_PHASES = (Phase.CALL, Phase.CATCH)

_ROUND_OVER = (Phase.ROUND_RULE, Phase.APPOINT, Phase.OVER)
_ODD_CARDS = Rule([token(OO)], "pass", "Pass 3 5 7 9", "pass your 3s, 5s, 7s and 9s to the right")
_FACE_OF: list[int] = FACE_OF.tolist()
_DECIDING = {
    Phase.WILD: "name the Wild",
    Phase.OPENING_WILD: "name the Wild",
    Phase.NUMBER: "name a number",
    Phase.SUIT: "name a color",
    Phase.RACE_RULE: "make up a rule",
    Phase.ROUND_RULE: "make up a rule",
    Phase.APPOINT: "pick the next dealer",
    Phase.CALL: "finish the play",
    Phase.CATCH: "check the last play",
}


def state_of(match: Match) -> State:
    return cast(State, snapshot(match))


def faces(cards: int) -> list[int]:
    return sorted(_FACE_OF[card] for card in members(cards))


def is_racing(state: State) -> bool:
    return state.race_step != NO_RACE and state.phase in (Phase.RACE, *CALL_PHASES)


def wanted(state: State) -> str:
    return " or ".join(TRAIT_NAMES[trait] for trait in members(state.to_match))


def race_holding(state: State, seat: int) -> str:
    """What the seat could race with: "Z", "Wild" or "Z or Wild". Empty if it has neither."""
    hand, rank = state.hands[seat], RACE_ORDER[state.race_step]
    held = [rank] if hand & int(CARDS_OF[rank]) else []
    if state.wild_in_race and hand & WILDS:
        held.append(WILD_TRAIT)
    return " or ".join(TRAIT_NAMES[trait] for trait in held)


def scene_with(stunts: Stunts, match: Match, viewpoint: Viewpoint) -> Scene:
    state = state_of(match)
    racing = is_racing(state)
    # Who is asked, in a race or about a catch, is a secret.
    active = state.player if state.phase in CALL_PHASES else state.seat
    places = [
        Place(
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
        rules=[_ODD_CARDS, *_zany_rules(state, stunts)],
    )


def _zany_rules(state: State, stunts: Stunts) -> list[Rule]:
    """One for each thing that can happen, with all the cards that cause it."""
    triggers = defaultdict(list)
    for effect in Effect:
        for trigger in members(state.rules[effect]):
            triggers[effect_name(effect, trigger, stunts, state.players)].append(token(trigger))
    return [Rule(tokens, name.icon, name.short, name.words) for name, tokens in triggers.items()]


def race_needs(scene: Scene) -> Token | None:
    track = scene.track
    return Token(track.stops[track.done]) if track and track.done < RANKS else None


def table_view(match: Match, viewer: int | None, names: list[str]) -> TableView:
    state, viewpoint = state_of(match), Viewpoint(viewer, names, {})
    scene = scene_with(strip_stunts(cast(Options, match.options)), match, viewpoint)
    odd_cards = replace(_ODD_CARDS, text="everyone passes their 3s, 5s, 7s and 9s to the right")
    # Being asked in a race would give away a card.
    is_secret = state.phase == Phase.RACE and not viewpoint.sees(match.seat)
    people, seats = viewpoint.people, scene.places
    return TableView(
        scene=replace(scene, rules=[odd_cards, *scene.rules[1:]]),
        people=people,
        headline=people.ending(match) if match.over else _headline(state, scene, people),
        notes=[f"{counted(p.count, 'card')}, {counted(p.stars, 'round')} won" for p in seats],
        to_act=None if match.over or is_secret else match.seat,
        discard_count=size(state.discards),
        in_play=not match.over and state.phase not in _ROUND_OVER,
    )


def _headline(state: State, scene: Scene, people: People) -> Text:
    if state.phase == Phase.TURN:
        now = text("It is ", people.possessive(state.seat), " turn.")
    elif state.phase == Phase.RACE:
        now = Text("The race is on!")
    else:
        now = people.does(state.seat, "get", f" to {_DECIDING[Phase(state.phase)]}.")
    return text(scene.headline, " is over. " if state.phase in _ROUND_OVER else ". ", now)
