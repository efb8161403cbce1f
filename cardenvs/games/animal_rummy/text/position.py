"""The table, as one seat or a spectator sees it."""

from typing import cast

from rich.text import Text

from cardenvs.core.bits import has, lowest, members, size
from cardenvs.engine.match import Match
from cardenvs.games.animal_rummy.cards import ANIMAL_GROUPS, CARDS_OF
from cardenvs.games.animal_rummy.options import Options
from cardenvs.games.animal_rummy.rules import SET_SIZE
from cardenvs.games.animal_rummy.state import EventKind, State
from cardenvs.games.animal_rummy.text.names import card, set_name
from cardenvs.views.wording import People, counted, flowed, row, snapshot, text, with_commas


def state_of(match: Match) -> State:
    return cast(State, snapshot(match))


def just_dealt(match: Match) -> bool:
    return any(event.kind is EventKind.DEALT for event in match.events)


def table(match: Match, viewer: int | None, names: list[str]) -> Text:
    state, options, people = state_of(match), cast(Options, match.options), People(names, viewer)
    turn = text(f"Turn {state.turns + 1}. It is {people.possessive(match.seat)} turn.")
    lines = [people.ending(match) if match.over else turn]
    for seat in range(state.players):
        label = people.seat_label(seat, seat == match.seat and not match.over)
        indent = " " * label.cell_len
        lines.append(text(label, counted(size(state.hands[seat]), "card"), " in hand"))
        if viewer is None and state.hands[seat]:
            lines.append(flowed(indent, _cards(options, state.hands[seat])))
        for group in members(state.sets[seat]):
            lead = text(indent, set_name(options, group), ": ")
            lines.append(flowed(lead, _cards(options, _cards_of_set(state, seat, group))))
    if not match.over:
        lines += [
            row("Rules", f"A set is {SET_SIZE} or more cards of one animal, or of one color"),
            row("Draw pile", counted(size(state.draw_pile), "card")),
            row("Top discard", card(options, lowest(state.top)) if state.top else "just taken"),
        ]
    if viewer is not None:
        lines.append(row("Your hand", *_cards(options, state.hands[viewer]) or [Text("empty")]))
    return Text("\n").join(lines)


def _cards(options: Options, cards: int) -> list[Text]:
    return with_commas([card(options, number) for number in members(cards)])


def _cards_of_set(state: State, seat: int, group: int) -> int:
    by_animal = has(ANIMAL_GROUPS[state.deck], group)
    laid_this_way = ~state.laid_by_color if by_animal else state.laid_by_color
    return int(state.laid_by[seat] & CARDS_OF[state.deck, group] & laid_this_way)
