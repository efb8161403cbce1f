"""Events, told as sentences."""

from typing import assert_never

from rich.text import Text

from cardenvs.core.bits import members
from cardenvs.core.game import Event
from cardenvs.games.zoomout.cards import RANKS, TRAITS, TRAITS_OF, WILD, ZOOM
from cardenvs.games.zoomout.options import Options
from cardenvs.games.zoomout.rounds import MAX_TURNS
from cardenvs.games.zoomout.state import Duty, EventKind
from cardenvs.games.zoomout.text.names import (
    EFFECT_WORDS,
    INVENTED_STUNT,
    a_card,
    effect_words,
    race_rank,
    stunts,
    trait,
)
from cardenvs.games.zoomout.vocabulary import Effect
from cardenvs.views.wording import People, counted, listed, runs, text

# The other seats do not even learn that these happened.
_UNSEEN = (EventKind.ASKED, EventKind.HELD_BACK, EventKind.FORGOT)
_RACE_ANSWERS = (EventKind.RACED, EventKind.HELD_BACK)
_TOLD_FOR_ALL_SEATS = (EventKind.PASSED_ODD_CARDS, EventKind.WON_GAME)
_TOLD_FOR_ONE_SEAT = (EventKind.TOOK, EventKind.RACED, EventKind.DECLARED)


def narrate(
    options: Options, events: list[Event], viewer: int | None, names: list[str]
) -> list[Text]:
    people = People(names, viewer)
    seen = [e for e in events if e.kind not in _UNSEEN or people.sees_cards_of(e.seat)]
    # Once a seat has answered in a race, it goes without saying that it was asked.
    told = [
        event
        for event, after in zip(seen, [*seen[1:], None], strict=False)
        if not (event.kind is EventKind.ASKED and after and after.kind in _RACE_ANSWERS)
    ]
    lines, top = [], None
    for run in runs(told, _continues):
        if run[-1].kind is EventKind.PLAYED:
            top = run[-1].value
        elif run[-1].kind is EventKind.DECLARED:
            top = WILD
        lines.append(_sentence(options, people, run, top))
    return lines


def _continues(run: list[Event], event: Event) -> bool:
    last = run[-1]
    if event.kind in _TOLD_FOR_ALL_SEATS:
        return event.kind is last.kind
    if event.seat != last.seat:
        return False
    if event.kind is EventKind.PLAYED:
        return last.kind is EventKind.DREW
    return event.kind is last.kind and event.kind in _TOLD_FOR_ONE_SEAT


def _sentence(options: Options, people: People, run: list[Event], top: int | None) -> Text:
    """`top` is the face last played, if that was among the events."""
    _, seat, value = run[-1]
    values = [event.value for event in run]
    match kind := EventKind(run[-1].kind):
        case EventKind.DEALT:
            heading = Text(f"Round {value + 1} of {options.rounds}!", "bold")
            return text(heading, " ", people.does(seat, "deal", "."))
        case EventKind.TURNED_UP:
            return text("The first card is ", a_card(value), ".")
        case EventKind.PLAYED:
            return _play(people, seat, value, was_drawn=len(run) > 1)
        case EventKind.DREW:
            drawn = a_card(value) if people.sees_cards_of(seat) else "a card"
            return people.does(seat, "draw", " ", drawn, ".")
        case EventKind.TOOK:
            shown = text(": ", listed(map(a_card, values))) if people.sees_cards_of(seat) else ""
            return people.does(seat, "have", f" to draw {counted(len(run), 'card')}", shown, ".")
        case EventKind.FOUND_NO_CARD:
            return people.does(seat, "find", " no card left to draw.")
        case EventKind.RESHUFFLED:
            return Text("The played cards are shuffled into a new draw pile.")
        case EventKind.DECLARED:
            return people.does(seat, "choose", " ", listed(map(trait, values)), " to match.")
        case EventKind.PASSED_ODD_CARDS:
            return _odd_cards(people, run)
        case EventKind.SWAPPED:
            return Text(f"Swap! {EFFECT_WORDS[Effect(value)].capitalize()}.")
        case EventKind.REVERSED:
            return Text("Reverse! Play turns around.")
        case EventKind.SKIPPED:
            return text("Skip! ", people.does(seat, "lose", " a turn."))
        case EventKind.PLAYS_AGAIN:
            return people.does(seat, "go", " again.")
        case EventKind.ASKED:
            return people.does(seat, "have", " a card for the race.")
        case EventKind.HELD_BACK:
            return people.does(seat, "hold", " a race card back.")
        case EventKind.RACED:
            return people.does(seat, "race", " ", listed(map(a_card, values)), "!")
        case EventKind.RACE_ENDED:
            if value == RANKS:
                return Text("The race went all the way to the 2!")
            return text("Nobody plays the ", race_rank(value), ", so the race is over.")
        case EventKind.ANNOUNCED:
            effect, trigger = divmod(value, TRAITS)
            verb = "turn over" if options.rules else "make up"
            words = effect_words(options, Effect(effect), trigger)
            return people.does(seat, verb, " a rule! On ", trait(trigger), f": {words}.")
        case EventKind.CALLED:
            if value == Duty.SHOUT:
                return people.does(seat, "shout", ' "ZOOMout!"')
            return _stunt(options, people, seat, top)
        case EventKind.FORGOT:
            return people.does(seat, "forget", " to shout." if value == Duty.SHOUT else " a stunt.")
        case EventKind.CAUGHT:
            return people.does(seat, "catch", " ", people.name(value), " forgetting!")
        case EventKind.ACCUSED_FALSELY:
            accused = people.name(value)
            return people.does(seat, "accuse", " ", accused, ", but nothing was forgotten.")
        case EventKind.RAN_OUT_OF_TURNS:
            return Text(f"That was turn {MAX_TURNS}, so the smallest hand takes the round.")
        case EventKind.WON_ROUND:
            return text(people.does(seat, "win", f" round {value + 1}!"), style="bold")
        case EventKind.APPOINTED:
            if value == seat:
                return people.does(seat, "choose", " to deal next.")
            return people.does(seat, "pick", " ", people.name(value), " to deal next.")
        case EventKind.WON_GAME:
            return people.victory([event.seat for event in run])
        case _:
            assert_never(kind)


def _play(people: People, seat: int, face: int, was_drawn: bool) -> Text:
    if was_drawn:
        line = people.does(seat, "draw", " ", a_card(face), f" and {people.verb(seat, 'play')} it")
    else:
        line = people.does(seat, "play", " ", a_card(face))
    return text(line, ', shouting "ZOOM!"' if face == ZOOM else ".")


def _odd_cards(people: People, run: list[Event]) -> Text:
    passes = [
        text(people.name(seat), f" {people.verb(seat, 'pass')} {count}")
        for _, seat, count in run
        if count
    ]
    return text("Odd cards go to the right: ", listed(passes or ["nobody has any"]), ".")


def _stunt(options: Options, people: People, seat: int, top: int | None) -> Text:
    if options.rules is None:
        return people.does(seat, INVENTED_STUNT, "!")
    words = stunts(options)
    triggers = () if top is None else members(TRAITS_OF[top])
    fitting = [words[trigger] for trigger in triggers if trigger in words]
    # Events do not say which strips are in force, and a manual seat may perform without one.
    if len(fitting) == 1 and seat not in options.manual_calls:
        return people.does(seat, "do", f' the stunt "{fitting[0]}"!')
    return people.does(seat, "do", " the stunt!")
