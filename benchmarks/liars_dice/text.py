"""Liar's Dice in words: a `TextView`."""

from rich.text import Text

from benchmarks.liars_dice.rules import FACES, PLAYERS, EventKind
from cardenvs.core.bits import members
from cardenvs.core.game import Event, Options
from cardenvs.engine.match import Match
from cardenvs.views.protocols import Choice, Question
from cardenvs.views.wording import People, row, snapshot, text


def _bid(bid: int) -> str:
    more, face = divmod(bid, FACES)
    return f"two {face + 1}s" if more else f"one {face + 1}"


def table(match: Match, viewer: int | None, names: list[str]) -> Text:
    state, people = snapshot(match), People(names, viewer)
    bids = ", ".join(map(_bid, members(state.bids))) or "none yet"
    lines = [people.ending(match) if match.over else row("Bids", bids)]
    for seat in range(PLAYERS):
        die = f"rolled a {state.dice[seat] + 1}" if people.sees_cards_of(seat) else "a hidden die"
        lines.append(text(people.seat_label(seat, seat == match.seat), die))
    return Text("\n").join(lines)


def narrate(
    options: Options, events: list[Event], viewer: int | None, names: list[str]
) -> list[Text]:
    people, lines = People(names, viewer), []
    for kind, seat, value in events:
        verbs = {
            EventKind.ROLLED: f"roll a {value + 1 if people.sees_cards_of(seat) else 'die'}",
            EventKind.BID: f"bid {_bid(value)}",
            EventKind.CALLED: "call it a lie",
            EventKind.SHOWED: f"show a {value + 1}",
        }
        lines.append(people.does(seat, verbs[EventKind(kind)], "."))
    return lines


def question(match: Match, names: list[str]) -> Question:
    choices = [Choice(action, Text(match.action_name(action))) for action in match.legal_actions()]
    return Question(Text("Your move? A bid is how many dice, and of which face."), choices)


def how_to_play(options: Options) -> list[str]:
    return [
        "Each player rolls a die in secret. A bid says that at least so many of the two dice show "
        "a face, and a six counts as any face.",
        "In turn, bid more dice or a higher face, or call the last bid a lie. Whoever is right "
        "about that bid wins.",
    ]


def just_dealt(match: Match) -> bool:
    return any(event.kind is EventKind.ROLLED for event in match.events)
