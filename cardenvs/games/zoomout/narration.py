"""Events as one seat or a spectator witnessed them: what is told, and which cards move."""

from typing import assert_never

from rich.text import Text

from cardenvs.core.bits import members
from cardenvs.core.game import Event
from cardenvs.games.zoomout.cards import RANKS, TRAIT_NAMES, TRAITS, TRAITS_OF, WILD, ZOOM
from cardenvs.games.zoomout.names import (
    EFFECT_NAMES,
    GOAL,
    INVENTED_STUNT,
    RACE_STOPS,
    Stunts,
    a_card,
    effect_name,
    pattern_name,
    strip_stunts,
    trait,
)
from cardenvs.games.zoomout.options import Options
from cardenvs.games.zoomout.rounds import MAX_TURNS
from cardenvs.games.zoomout.state import Duty, EventKind
from cardenvs.games.zoomout.vocabulary import Effect
from cardenvs.views.tabletop.scene import DISCARD_PILE, DRAW_PILE, Bubble, Flight, Splash, hand_of
from cardenvs.views.view import EventView
from cardenvs.views.wording import People, colored, counted, listed, runs, text

# The other seats do not even learn that these happened.
PRIVATE = (EventKind.ASKED, EventKind.HELD_BACK, EventKind.FORGOT)
_RACE_ANSWERS = (EventKind.RACED, EventKind.HELD_BACK)
_TOLD_FOR_ALL_SEATS = (EventKind.PASSED_ODD_CARDS, EventKind.WON_GAME)
_TOLD_FOR_ONE_SEAT = (EventKind.TOOK, EventKind.RACED, EventKind.DECLARED)
_PASSING_SECONDS = 3.8  # time to read the news, and then to follow every card


def narrate(
    options: Options, events: list[Event], viewer: int | None, names: list[str]
) -> list[Text]:
    people, stunts = People(names, viewer), strip_stunts(options)
    seen = [e for e in events if e.kind not in PRIVATE or people.sees_cards_of(e.seat)]
    # Once a seat has answered in a race, it goes without saying that it was asked.
    told = [
        event
        for event, after in zip(seen, [*seen[1:], None], strict=False)
        if not (event.kind is EventKind.ASKED and after and after.kind in _RACE_ANSWERS)
    ]
    lines, top = [], None
    for run in runs(told, continues):
        if run[-1].kind is EventKind.PLAYED:
            top = run[-1].value
        elif run[-1].kind is EventKind.DECLARED:
            top = WILD
        lines.append(describe(options, people, stunts, run, top).line)
    return lines


def continues(run: list[Event], event: Event) -> bool:
    last = run[-1]
    if event.kind in _TOLD_FOR_ALL_SEATS:
        return event.kind is last.kind
    if event.seat != last.seat:
        return False
    if event.kind is EventKind.PLAYED:
        return last.kind is EventKind.DREW
    return event.kind is last.kind and event.kind in _TOLD_FOR_ONE_SEAT


def describe(
    options: Options, people: People, stunts: Stunts, run: list[Event], top: int | None = None
) -> EventView:
    """`top` is the face last played, if that is known."""
    _, seat, value = run[-1]
    values = [event.value for event in run]
    match kind := EventKind(run[-1].kind):
        case EventKind.DEALT:
            heading = Text(f"Round {value + 1} of {options.rounds}!", "bold")
            line = text(heading, " ", people.does(seat, "deal", "."))
            return EventView(line, 3.0, splash=Splash(f"Round {value + 1}", GOAL), clears=True)
        case EventKind.TURNED_UP:
            line = text("The first card is ", a_card(value), ".")
            return EventView(line, 0.6, [Flight(DRAW_PILE, DISCARD_PILE, value)])
        case EventKind.PLAYED:
            return _play(people, seat, value, was_drawn=len(run) > 1)
        case EventKind.DREW | EventKind.TOOK:
            return _draw(people, seat, values, is_forced=kind is EventKind.TOOK)
        case EventKind.FOUND_NO_CARD:
            return EventView(people.does(seat, "find", " no card left to draw."))
        case EventKind.RESHUFFLED:
            return EventView(Text("The played cards are shuffled into a new draw pile."))
        case EventKind.DECLARED:
            line = people.does(seat, "choose", " ", listed(map(trait, values)), " to match.")
            return EventView(line, 0.9, bubble=Bubble(seat, exclaimed(TRAIT_NAMES[value])))
        case EventKind.PASSED_ODD_CARDS:
            return _odd_cards(people, run)
        case EventKind.SWAPPED:
            swap = f"{EFFECT_NAMES[Effect(value)].words.capitalize()}."
            splash = Splash("Swap!", swap, "swap")
            return EventView(Text(f"Swap! {swap}"), _PASSING_SECONDS, splash=splash)
        case EventKind.REVERSED:
            words = pattern_name(Effect.REVERSE, options.players).words
            line = Text(f"Reverse! {words.capitalize()}.")
            return EventView(line, 1.3, splash=Splash("Reverse!", icon="reverse"))
        case EventKind.SKIPPED:
            loss = people.does(seat, "lose", " a turn.")
            return EventView(text("Skip! ", loss), 1.4, splash=Splash("Skip!", loss.plain, "skip"))
        case EventKind.PLAYS_AGAIN:
            return EventView(people.does(seat, "go", " again."))
        case EventKind.ASKED:
            return EventView(people.does(seat, "have", " a card for the race."))
        case EventKind.HELD_BACK:
            return EventView(people.does(seat, "hold", " a race card back."))
        case EventKind.RACED:
            line = people.does(seat, "race", " ", listed(map(a_card, values)), "!")
            return EventView(line, 0.45, [Flight(hand_of(seat), DISCARD_PILE, v) for v in values])
        case EventKind.RACE_ENDED:
            if value == RANKS:
                line = Text("The race went all the way to the 2!")
            else:
                line = text(
                    "Nobody plays the ", colored(RACE_STOPS[value]), ", so the race is over."
                )
            return EventView(line, 1.7, splash=Splash("Race over!", line.plain, "race"))
        case EventKind.ANNOUNCED:
            effect, trigger = divmod(value, TRAITS)
            name = effect_name(Effect(effect), trigger, stunts, options.players)
            rule = text("On ", trait(trigger), f": {name.words}.")
            line = people.does(seat, "turn over" if options.rules else "make up", " a rule! ", rule)
            return EventView(line, 3.0, splash=Splash("New rule!", rule.plain, name.icon))
        case EventKind.CALLED:
            if value == Duty.STUNT:
                return EventView(_stunt(options, people, stunts, seat, top))
            line = people.does(seat, "shout", ' "ZOOMout!"')
            return EventView(line, 0.9, bubble=Bubble(seat, "ZOOMout!"))
        case EventKind.FORGOT:
            duty = " to shout." if value == Duty.SHOUT else " a stunt."
            return EventView(people.does(seat, "forget", duty))
        case EventKind.CAUGHT:
            line = people.does(seat, "catch", " ", people.name(value), " forgetting!")
            splash = Splash("Caught!", line.plain, "catch")
            return EventView(line, 1.7, bubble=Bubble(seat, "Got you!"), splash=splash)
        case EventKind.ACCUSED_FALSELY:
            accused = text(" ", people.name(value), ", but nothing was forgotten.")
            return EventView(people.does(seat, "accuse", accused))
        case EventKind.RAN_OUT_OF_TURNS:
            line = Text(f"That was turn {MAX_TURNS}, so the smallest hand takes the round.")
            return EventView(line)
        case EventKind.WON_ROUND:
            line = text(people.does(seat, "win", f" round {value + 1}!"), style="bold")
            return EventView(line, 2.2, splash=Splash(line.plain, icon="star"))
        case EventKind.APPOINTED:
            if value == seat:
                return EventView(people.does(seat, "choose", " to deal next."))
            return EventView(people.does(seat, "pick", " ", people.name(value), " to deal next."))
        case EventKind.WON_GAME:
            return EventView(people.victory([event.seat for event in run]))
        case _:
            assert_never(kind)


def exclaimed(words: str) -> str:
    return f"{words[0].upper()}{words[1:].rstrip('!')}!"


def _play(people: People, seat: int, face: int, was_drawn: bool) -> EventView:
    if was_drawn:
        line = people.does(seat, "draw", " ", a_card(face), f" and {people.verb(seat, 'play')} it")
    else:
        line = people.does(seat, "play", " ", a_card(face))
    flights = [Flight(hand_of(seat), DISCARD_PILE, face)]
    if face != ZOOM:
        return EventView(text(line, "."), 0.7, flights)
    splash = Splash("ZOOM!", "A race! Who has a Z?", "race")
    return EventView(text(line, ', shouting "ZOOM!"'), 2.0, flights, Bubble(seat, "ZOOM!"), splash)


def _draw(people: People, seat: int, faces: list[int], is_forced: bool) -> EventView:
    is_seen, cards = people.sees_cards_of(seat), listed(map(a_card, faces))
    if is_forced:
        shown = text(": ", cards) if is_seen else ""
        line = people.does(seat, "have", f" to draw {counted(len(faces), 'card')}", shown, ".")
    else:
        line = people.does(seat, "draw", " ", cards if is_seen else "a card", ".")
    flights = [Flight(DRAW_PILE, hand_of(seat), face if is_seen else None) for face in faces]
    return EventView(line, 0.5 + 0.2 * len(faces), flights)


def _odd_cards(people: People, run: list[Event]) -> EventView:
    passes = [
        text(people.name(seat), f" {people.verb(seat, 'pass')} {count}")
        for _, seat, count in run
        if count
    ]
    line = text("Odd cards go to the right: ", listed(passes or ["nobody has any"]), ".")
    news = "Pass your 3s, 5s, 7s and 9s!" if passes else "Nobody has a 3, 5, 7 or 9."
    return EventView(line, _PASSING_SECONDS if passes else 1.6, splash=Splash("OO!", news, "pass"))


def _stunt(options: Options, people: People, stunts: Stunts, seat: int, top: int | None) -> Text:
    if options.rules is None:
        return people.does(seat, INVENTED_STUNT, "!")
    triggers = () if top is None else members(TRAITS_OF[top])
    fitting = [stunts[trigger] for trigger in triggers if trigger in stunts]
    # Events do not say which strips are in force, and a manual seat may perform without one.
    if len(fitting) == 1 and seat not in options.manual_calls:
        return people.does(seat, "do", f' the stunt "{fitting[0]}"!')
    return people.does(seat, "do", " the stunt!")
