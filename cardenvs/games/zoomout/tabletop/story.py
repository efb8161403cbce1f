"""Events, as cards that move and things that are said."""

from collections.abc import Iterator
from typing import cast

from cardenvs.core.bits import has, members
from cardenvs.core.game import Event
from cardenvs.core.state import LEFT, RIGHT
from cardenvs.games.zoomout.cards import DECK, ODD_NUMBERS, TRAIT_NAMES, TRAITS, TRAITS_OF, ZOOM
from cardenvs.games.zoomout.options import Options
from cardenvs.games.zoomout.state import Duty, EventKind
from cardenvs.games.zoomout.tabletop.box import GOAL
from cardenvs.games.zoomout.tabletop.position import faces
from cardenvs.games.zoomout.tabletop.rulebook import LOOKS, stunt_words, wording
from cardenvs.games.zoomout.text import narrate
from cardenvs.games.zoomout.text.names import EFFECT_WORDS
from cardenvs.games.zoomout.vocabulary import Effect
from cardenvs.views.tabletop.scene import (
    DISCARD_PILE,
    DRAW_PILE,
    Beat,
    Bubble,
    Flight,
    Splash,
    Transition,
    Viewpoint,
    deal,
    hand_of,
)
from cardenvs.views.wording import People, runs

_TOLD_TOGETHER = (EventKind.PASSED_ODD_CARDS, EventKind.WON_GAME)
_ONLY_IN_REPLAYS = (EventKind.HELD_BACK, EventKind.FORGOT)
_PASSING_SECONDS = 3.8  # time to read the news, and then to follow every card


def beats(step: Transition, viewpoint: Viewpoint) -> list[Beat]:
    unseen = (EventKind.ASKED, *(() if viewpoint.viewer is None else _ONLY_IN_REPLAYS))
    seen = [event for event in step.events if event.kind not in unseen]
    story = _Story(step, viewpoint)
    return [beat for run in runs(seen, _continues) for beat in story.tell(run)]


def _continues(run: list[Event], event: Event) -> bool:
    last = run[-1]
    if event.kind in _TOLD_TOGETHER:
        return event.kind is last.kind
    pair = last.kind, event.kind
    together = ((EventKind.DREW, EventKind.PLAYED), (EventKind.TOOK, EventKind.TOOK))
    return event.seat == last.seat and pair in together


class _Story:
    """Follows the hands through one step, since events do not name the cards that are passed."""

    def __init__(self, step: Transition, viewpoint: Viewpoint) -> None:
        self._after, self._viewpoint = step.after, viewpoint
        self._options = cast(Options, step.after.options)
        self._people = People(viewpoint.names, viewpoint.viewer)
        self._hands = self._hands_in(step.before.states["hands"][0].tolist())

    def _hands_in(self, hands: list[int]) -> list[list[int]]:
        return [faces(hand) for hand in hands[: self._options.players]]

    def tell(self, run: list[Event]) -> Iterator[Beat]:
        if run[0].kind is EventKind.DREW and len(run) > 1:
            yield Beat("", 0.7, [self._draw(run[0])])
        told = narrate(self._options, run, self._viewpoint.viewer, self._viewpoint.names)
        yield self._beat(run, " ".join(line.plain for line in told))

    def _beat(self, run: list[Event], line: str) -> Beat:
        kind, seat, value = run[-1]
        match kind:
            case EventKind.DEALT:
                self._hands = self._hands_in(self._after.states["hands"][0].tolist())
                splash = Splash(f"Round {value + 1}", GOAL)
                return Beat(
                    line, 4.2, deal(self._hands, self._viewpoint), splash=splash, clears=True
                )
            case EventKind.TURNED_UP:
                return Beat(line, 0.6, [Flight(DRAW_PILE, DISCARD_PILE, value)])
            case EventKind.PLAYED if value == ZOOM:
                splash = Splash("ZOOM!", "A race! Who has a Z?", "race")
                return Beat(line, 2.0, [self._play(seat, value)], Bubble(seat, "ZOOM!"), splash)
            case EventKind.PLAYED:
                return Beat(line, 0.7, [self._play(seat, value)])
            case EventKind.RACED:
                return Beat(line, 0.45, [self._play(seat, value)])
            case EventKind.DREW | EventKind.TOOK:
                return Beat(line, 0.5 + 0.2 * len(run), [self._draw(event) for event in run])
            case EventKind.DECLARED:
                return Beat(line, 0.9, bubble=Bubble(seat, _exclaimed(TRAIT_NAMES[value])))
            case EventKind.PASSED_ODD_CARDS:
                flights = self._pass(ODD_NUMBERS, RIGHT)
                text = "Pass your 3s, 5s, 7s and 9s!" if flights else "Nobody has a 3, 5, 7 or 9."
                splash = Splash("OO!", text, "pass")
                return Beat(line, _PASSING_SECONDS if flights else 1.6, flights, splash=splash)
            case EventKind.SWAPPED:
                flights = self._pass(DECK, LEFT if value == Effect.SWAP else RIGHT)
                splash = Splash("Swap!", f"{EFFECT_WORDS[Effect(value)].capitalize()}.", "swap")
                return Beat(line, _PASSING_SECONDS, flights, splash=splash)
            case EventKind.REVERSED:
                return Beat(line, 1.3, splash=Splash("Reverse!", icon="reverse"))
            case EventKind.SKIPPED:
                text = self._people.does(seat, "lose", " a turn.").plain
                return Beat(line, 1.4, splash=Splash("Skip!", text, "skip"))
            case EventKind.HELD_BACK:
                # The engine does not know whether the seat chose to wait, or was just too slow.
                told = self._people.does(seat, "have", " the next card, but it stays in the hand.")
                return Beat(told.plain, 0.3)
            case EventKind.RACE_ENDED:
                return Beat(line, 1.7, splash=Splash("Race over!", line, "race"))
            case EventKind.ANNOUNCED:
                return self._announcement(seat, *divmod(value, TRAITS))
            case EventKind.CALLED if value == Duty.SHOUT:
                return Beat(line, 0.9, bubble=Bubble(seat, "ZOOMout!"))
            case EventKind.CALLED:
                return self._stunt(seat)
            case EventKind.CAUGHT:
                return Beat(
                    line, 1.7, (), Bubble(seat, "Got you!"), Splash("Caught!", line, "catch")
                )
            case EventKind.WON_ROUND:
                return Beat(line, 2.2, splash=Splash(line, icon="star"))
            case _:
                return Beat(line, 0.6)

    def _draw(self, event: Event) -> Flight:
        _, seat, face = event
        self._hands[seat].append(face)
        return Flight(DRAW_PILE, hand_of(seat), face if self._viewpoint.sees(seat) else None)

    def _play(self, seat: int, face: int) -> Flight:
        self._hands[seat].remove(face)
        return Flight(hand_of(seat), DISCARD_PILE, face)

    def _pass(self, moving: int, direction: int) -> list[Flight]:
        """Only the giver and the receiver see a card."""
        given = [[face for face in hand if has(moving, face)] for hand in self._hands]
        self._hands = [[face for face in hand if not has(moving, face)] for hand in self._hands]
        flights = []
        for giver, cards in enumerate(given):
            receiver = (giver + direction) % len(given)
            self._hands[receiver] += cards
            seen = self._viewpoint.sees(giver) or self._viewpoint.sees(receiver)
            flights += [
                Flight(hand_of(giver), hand_of(receiver), face if seen else None) for face in cards
            ]
        return flights

    def _announcement(self, seat: int, effect: int, trigger: int) -> Beat:
        _, text = wording(self._options, self._viewpoint.words, Effect(effect), trigger)
        rule = f"On {TRAIT_NAMES[trigger]}: {text}."
        verb = "turn over" if self._options.rules else "make up"
        line = self._people.does(seat, verb, f" a rule! {rule}").plain
        return Beat(line, 3.0, splash=Splash("New rule!", rule, LOOKS[Effect(effect)][1]))

    def _stunt(self, seat: int) -> Beat:
        states = self._after.states
        triggers = states["rules"][0, Effect.STUNT] & TRAITS_OF[states["top"][0]]
        stunts = [stunt_words(self._options, self._viewpoint.words, t) for t in members(triggers)]
        said = " and ".join(stunts) or "a stunt"
        line = self._people.does(seat, "do", f' the stunt "{said}"!' if stunts else " a stunt!")
        return Beat(line.plain, 1.6, bubble=Bubble(seat, _exclaimed(said)))


def _exclaimed(words: str) -> str:
    return f"{words[0].upper()}{words[1:].rstrip('!')}!"
