"""Events as the page acts them out: their narration, and what only the positions can tell."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import cast

from cardenvs.core.bits import has, members, only
from cardenvs.core.game import Event
from cardenvs.core.state import LEFT, RIGHT
from cardenvs.engine.match import Match
from cardenvs.games.zoomout.cards import DECK, FACE_NAMES, ODD_NUMBERS, TRAITS_OF, ZOOM
from cardenvs.games.zoomout.names import table_stunts
from cardenvs.games.zoomout.narration import PRIVATE, continues, describe, exclaimed
from cardenvs.games.zoomout.options import Options
from cardenvs.games.zoomout.state import Duty, EventKind
from cardenvs.games.zoomout.view import faces
from cardenvs.games.zoomout.vocabulary import Effect
from cardenvs.views.tabletop.host import play_all
from cardenvs.views.tabletop.scene import (
    BEATS_KEPT,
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

_ONE_AT_A_TIME = (EventKind.RACED, EventKind.DECLARED)
_NAMING_STUNTS = (EventKind.ANNOUNCED, EventKind.CALLED)
_CAUGHT_SECONDS = 4.0  # time to read what was forgotten


def beats(transition: Transition, viewpoint: Viewpoint) -> list[Beat]:
    unseen = (EventKind.ASKED,) if viewpoint.viewer is None else PRIVATE
    seen = [event for event in transition.events if event.kind not in unseen]
    grouped = runs(seen, lambda run, e: e.kind not in _ONE_AT_A_TIME and continues(run, e))
    animator = _Animator(transition, viewpoint)
    return [beat for run in grouped for beat in animator.beats(run)]


class _Animator:
    """Follows the hands through a transition, since events name no card that is dealt or passed."""

    def __init__(self, transition: Transition, viewpoint: Viewpoint) -> None:
        self._after, self._viewpoint, self._people = transition.after, viewpoint, viewpoint.people
        self._options = cast(Options, transition.after.options)
        self._stunts = table_stunts(transition.after, viewpoint)
        self._hands = _hands_in(transition.before)
        self._faults = _caught_faults(transition)

    def beats(self, run: list[Event]) -> Iterator[Beat]:
        for kind, seat, face in run:
            if kind in (EventKind.DREW, EventKind.TOOK):
                self._hands[seat].append(face)
            elif kind in (EventKind.PLAYED, EventKind.RACED):
                self._hands[seat].remove(face)
        if run[0].kind is EventKind.DREW and len(run) > 1:
            yield replace(self._beat(run[:1]), line="")
        if run[0].kind is EventKind.CAUGHT:
            yield from self._caught(run)
        else:
            yield self._beat(run)

    def _beat(self, run: list[Event]) -> Beat:
        kind, seat, value = run[-1]
        stunts = tuple(self._stunts.items()) if kind in _NAMING_STUNTS else ()
        viewer, names = self._viewpoint.viewer, tuple(self._viewpoint.names)
        beat = _told(self._options, tuple(run), names, viewer, stunts)
        match kind:
            case EventKind.DEALT:
                self._hands = _hands_in(self._after)
                return replace(beat, flights=deal(self._hands, self._viewpoint))
            case EventKind.PLAYED if value == ZOOM and not self._hands[seat]:
                return replace(beat, seconds=0.9, splash=None)  # a last card starts no race
            case EventKind.PASSED_ODD_CARDS:
                return replace(beat, flights=self._pass(ODD_NUMBERS, RIGHT))
            case EventKind.SWAPPED:
                direction = LEFT if value == Effect.SWAP else RIGHT
                return replace(beat, flights=self._pass(DECK, direction))
            case EventKind.HELD_BACK:
                # The engine does not know whether the seat chose to wait, or was just too slow.
                told = self._people.does(seat, "have", " the next card, but it stays in the hand.")
                return Beat(told.plain, 0.3)
            case EventKind.CALLED if value == Duty.STUNT:
                return self._stunt(seat)
            case _:
                return beat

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

    def _caught(self, run: list[Event]) -> Iterator[Beat]:
        name, faults, reasons = self._people.names[run[0].value], next(self._faults), []
        if has(faults, Duty.SHOUT):
            reasons.append(f'{name} played down to one card, and forgot to shout "ZOOMout!"')
        if has(faults, Duty.STUNT):
            card, stunt = FACE_NAMES[self._after.states["top"][0]], self._stunt_words()
            reasons.append(f'{name} played the {card}, and forgot its stunt: "{stunt}".')
        beat, why = self._beat(run), " ".join(reasons)
        yield replace(beat, seconds=_CAUGHT_SECONDS, splash=Splash("Caught!", why, "catch"))
        yield Beat(why, 0.0)

    def _stunt_words(self) -> str:
        """Of those that the top card asks for."""
        states = self._after.states
        triggers = states["rules"][0, Effect.STUNT] & TRAITS_OF[states["top"][0]]
        return " and ".join(self._stunts[trigger] for trigger in members(triggers))

    def _stunt(self, seat: int) -> Beat:
        said = self._stunt_words()
        line = self._people.does(seat, "do", f' the stunt "{said}"!' if said else " a stunt!")
        return Beat(line.plain, 1.6, bubble=Bubble(seat, exclaimed(said or "a stunt")))


@lru_cache(BEATS_KEPT)
def _told(
    options: Options,
    run: tuple[Event, ...],
    names: tuple[str, ...],
    viewer: int | None,
    stunts: tuple[tuple[int, str], ...],
) -> Beat:
    return describe(options, People([*names], viewer), dict(stunts), [*run]).beat


def _caught_faults(transition: Transition) -> Iterator[int]:
    """The duties that were owed at each catch, which its event does not name."""
    match = transition.before.clone()
    for action in transition.after.actions[len(match.actions) :]:
        owed = int(match.states["faults"][0])
        events = play_all(match, action)
        if any(event.kind is EventKind.CAUGHT for event in events):
            # An automatic seat can play, forget and be caught within one action.
            yield sum(only(e.value) for e in events if e.kind is EventKind.FORGOT) or owed


def _hands_in(match: Match) -> list[list[int]]:
    return [faces(hand) for hand in match.states["hands"][0, : match.options.players]]
