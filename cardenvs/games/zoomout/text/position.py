"""The table, as one seat or a spectator sees it."""

from typing import cast

from rich.text import Text

from cardenvs.core.bits import members, size
from cardenvs.core.state import LEFT
from cardenvs.engine.match import Match
from cardenvs.games.zoomout.cards import FACE_OF, RANKS
from cardenvs.games.zoomout.options import Options
from cardenvs.games.zoomout.state import NO_RACE, EventKind, Phase, State
from cardenvs.games.zoomout.text.names import any_trait, card, race_rank, rules_in_force
from cardenvs.views.wording import People, counted, flowed, row, snapshot, text, with_commas

_BETWEEN_ROUNDS = (Phase.ROUND_RULE, Phase.APPOINT)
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


def just_dealt(match: Match) -> bool:
    return any(event.kind is EventKind.DEALT for event in match.events)


def table(match: Match, viewer: int | None, names: list[str]) -> Text:
    state, people = state_of(match), People(names, viewer)
    # Being asked in a race would give away a card.
    is_secret = state.phase == Phase.RACE and not people.sees_cards_of(match.seat)
    to_act = None if match.over or is_secret else match.seat
    lines = [people.ending(match) if match.over else _headline(state, people)]
    for seat in range(state.players):
        lines += _seat(state, people, seat, seat == to_act)
    lines += _rules(state, cast(Options, match.options))
    if not match.over and state.phase not in _BETWEEN_ROUNDS:
        lines += _piles(state)
    if viewer is not None:
        lines.append(row("Your hand", *_hand(state, viewer) or [Text("empty")]))
    return Text("\n").join(lines)


def _headline(state: State, people: People) -> Text:
    if state.phase == Phase.TURN:
        now = text("It is ", people.possessive(state.seat), " turn.")
    elif state.phase == Phase.RACE:
        now = Text("The race is on!")
    else:
        now = people.does(state.seat, "get", f" to {_DECIDING[Phase(state.phase)]}.")
    if state.phase in _BETWEEN_ROUNDS:
        return text(f"Round {state.round} of {state.rounds} is over. ", now)
    return text(f"Round {state.round + 1} of {state.rounds}. ", now)


def _seat(state: State, people: People, seat: int, to_act: bool) -> list[Text]:
    label = people.seat_label(seat, to_act)
    cards, wins = counted(size(state.hands[seat]), "card"), counted(state.wins[seat], "round")
    lines = [text(label, f"{cards}, {wins} won")]
    if people.viewer is None and state.hands[seat]:
        lines.append(flowed(" " * label.cell_len, _hand(state, seat)))
    return lines


def _hand(state: State, seat: int) -> list[Text]:
    faces = sorted(FACE_OF[place] for place in members(state.hands[seat]))
    return with_commas([card(face) for face in faces])


def _rules(state: State, options: Options) -> list[Text]:
    triggers = rules_in_force(state, options)
    rules = [text("On ", any_trait(traits), ": ", words) for words, traits in triggers.items()]
    return [row("" if place else "Rules", *rule.split(" ")) for place, rule in enumerate(rules)]


def _piles(state: State) -> list[Text]:
    way = "to the left (down the list)" if state.direction == LEFT else "to the right (up the list)"
    lines = [
        row("Play goes", way),
        row("Draw pile", counted(size(state.draw_pile), "card")),
        row("Top card", card(state.top)),
    ]
    if state.race_step == NO_RACE:
        if state.to_match:
            lines.append(row("To match", any_trait(state.to_match)))
    elif state.phase != Phase.RACE_RULE and state.race_step < RANKS:
        or_wild = ", or a Wild" if state.wild_in_race else ""
        lines.append(row("Race needs", text("any ", race_rank(state.race_step), or_wild)))
    return lines
