"""The picture of the table. It shows a viewer what the text does."""

from typing import cast

import numpy as np
from numpy.typing import NDArray

from cardenvs.core.bits import members, size
from cardenvs.core.state import LEFT
from cardenvs.engine.match import Match
from cardenvs.games.zoomout.art.faces import back, card, symbol
from cardenvs.games.zoomout.cards import FACE_OF, RACE_ORDER, RANK_NAMES, RANKS
from cardenvs.games.zoomout.options import Options
from cardenvs.games.zoomout.state import NO_RACE, Phase, State
from cardenvs.games.zoomout.text.names import any_trait, rules_in_force
from cardenvs.games.zoomout.text.position import state_of, table
from cardenvs.views.drawing.letters import word
from cardenvs.views.drawing.scene import Group, Pile, Rule, Scene, Seat
from cardenvs.views.drawing.svg import INK, drawing, icon_document
from cardenvs.views.wording import People, counted


def picture(match: Match, viewer: int | None, names: list[str]) -> NDArray[np.uint8]:
    return scene(match, viewer, names).painted()


def scene(match: Match, viewer: int | None, names: list[str]) -> Scene:
    state, options, people = state_of(match), cast(Options, match.options), People(names, viewer)
    to_draw = size(state.draw_pile)
    in_play = not match.over and state.phase not in (Phase.ROUND_RULE, Phase.APPOINT)
    return Scene(
        headline=table(match, viewer, names).plain.partition("\n")[0],
        seats=[_seat(match, state, people, seat) for seat in range(state.players)],
        nearest=viewer or 0,
        piles=[
            Pile(f"Draw pile: {to_draw}", back() if to_draw else None, to_draw),
            Pile("Top card", card(options, state.top), size(state.discards)),
        ],
        signs=[_direction(state), *_wanted(state, options)] if in_play else [],
        rules=_rules(state, options),
    )


def _seat(match: Match, state: State, people: People, seat: int) -> Seat:
    options, is_open = cast(Options, match.options), people.sees_cards_of(seat)
    faces = sorted(int(FACE_OF[place]) for place in members(state.hands[seat]))
    # Being asked in a race would give away a card.
    is_secret = state.phase == Phase.RACE and not is_open
    return Seat(
        name=people.names[seat],
        note=f"{counted(len(faces), 'card')}, {counted(state.wins[seat], 'round')} won",
        hand=[card(options, face) for face in faces] if is_open else [back()] * len(faces),
        sets=[],
        to_act=seat == match.seat and not (match.over or is_secret),
        has_won=seat in match.winners,
    )


def _direction(state: State) -> Group:
    arrow = drawing(__package__, "clockwise.svg")
    if state.direction == LEFT:
        return Group("Play goes left", [icon_document(arrow)])
    mirrored = f'<g transform="matrix(-1 0 0 1 100 0)">{arrow}</g>'
    return Group("Play goes right", [icon_document(mirrored)])


def _wanted(state: State, options: Options) -> list[Group]:
    if state.race_step == NO_RACE:
        traits = [_trait(options, trait) for trait in members(state.to_match)]
        return [Group("Match either" if len(traits) > 1 else "To match", traits)] if traits else []
    if state.phase == Phase.RACE_RULE or state.race_step >= RANKS:
        return []
    caption = "Race needs this, or a Wild" if state.wild_in_race else "Race needs"
    return [Group(caption, [_trait(options, int(RACE_ORDER[state.race_step]))])]


def _trait(options: Options, trait: int) -> str:
    if trait >= RANKS:
        return symbol(options, trait - RANKS)
    rank = RANK_NAMES[trait]
    return icon_document(word(rank, 50, 48, 44 if rank == "OO" else 58, INK))


def _rules(state: State, options: Options) -> list[Rule]:
    triggers = rules_in_force(state, options)
    return [Rule(f"On {any_trait(traits).plain}:", words) for words, traits in triggers.items()]
