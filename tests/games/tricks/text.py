"""Tricks in words: a `TextView`."""

from rich.text import Text

from cardenvs.core.bits import members
from cardenvs.views.protocols import Choice, Question
from cardenvs.views.wording import People, counted, row, snapshot, text
from tests.games.tricks.rules import EventKind


def table(match, viewer, names):
    state, people = snapshot(match), People(names, viewer)
    lines = [people.ending(match) if match.over else row("Trick", *map(str, members(state.trick)))]
    for seat in range(state.players):
        hand = f", holds {list(members(state.hands[seat]))}" if people.sees_cards_of(seat) else ""
        label = people.seat_label(seat, seat == match.seat)
        lines.append(text(label, counted(state.taken[seat], "trick"), hand))
    return Text("\n").join(lines)


def narrate(options, events, viewer, names):
    verbs = {
        EventKind.DEALT: "lead",
        EventKind.PLAYED: "play {}",
        EventKind.TOOK_TRICK: "take the trick",
    }
    people = People(names, viewer)
    told = [event for event in events if event.kind in verbs]
    return [people.does(seat, verbs[kind].format(card), ".") for kind, seat, card in told]


def question(match, names):
    choices = [Choice(action, Text(match.action_name(action))) for action in match.legal_actions()]
    return Question(Text("Which card?"), choices)


def how_to_play(options):
    return ["The highest card takes the trick, and the most tricks win."]


def just_dealt(match):
    return any(event.kind is EventKind.DEALT for event in match.events)
