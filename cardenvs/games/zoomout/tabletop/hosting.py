"""ZOOMout as at a real table: races, shouts and catches happen when people do them.

No prompt and no timer that a seat can notice depends on the cards of another. A race card that
nobody holds is waited for just as long as one that is held back.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from cardenvs.core.bits import has, members
from cardenvs.core.game import Event
from cardenvs.engine.match import Match
from cardenvs.games.zoomout import actions
from cardenvs.games.zoomout.cards import RANKS, TRAITS_OF
from cardenvs.games.zoomout.names import RACE_STOPS, STUNT_ACTIONS, STUNT_IDEAS
from cardenvs.games.zoomout.state import Duty, EventKind, Phase
from cardenvs.games.zoomout.tabletop import gestures, windows
from cardenvs.games.zoomout.tabletop.reflexes import (
    CATCH_SECONDS,
    GRACE_SECONDS,
    RACE_SECONDS,
    reflexes_of,
)
from cardenvs.games.zoomout.view import is_racing, race_holding, state_of
from cardenvs.games.zoomout.vocabulary import Effect
from cardenvs.views.tabletop.host import BotTurn, Host, TableConfig, Timer, play_all
from cardenvs.views.tabletop.prompt import PASS, Gesture, Offer, Prompt, Refusal
from cardenvs.views.tabletop.scene import DRAW_PILE, Viewpoint

_CALLS = (
    Offer("shout", "ZOOMout!", icon="shout", key="z"),
    Offer("stunt", "Stunt", icon="stunt", key="s"),
    Offer("catch", "Catch", icon="catch", key="c"),
)
_NOTHING_OWED = {
    Duty.SHOUT: "Shout right after you play down to one card.",
    Duty.STUNT: "Do a stunt right after you play a card that has one.",
}
_DOING = {
    Phase.WILD: "is picking what comes next",
    Phase.OPENING_WILD: "is picking what comes next",
    Phase.NUMBER: "is picking a number",
    Phase.SUIT: "is picking a color",
    Phase.RACE_RULE: "is making up a rule",
    Phase.ROUND_RULE: "is making up a rule",
    Phase.APPOINT: "is picking the next dealer",
}
_SECRET = (EventKind.ASKED, EventKind.HELD_BACK)
_REDIRECTS = (EventKind.REVERSED, EventKind.SKIPPED, EventKind.PLAYS_AGAIN)
_AMONG_BOTS = 0.4  # the part of their usual time that bots take when no person is racing them


class ZoomHost(Host):
    def __init__(self, config: TableConfig, seed: int) -> None:
        everyone = {"manual_calls": tuple(range(config.options.players))}
        super().__init__(replace(config, options=config.options.model_copy(update=everyone)), seed)
        self._has_clock = config.settings["clock"] == "on" and bool(self.people)
        self._calls_by_hand = config.settings["calls"] == "manual"
        self._reflexes = {
            seat: reflexes_of(player.bot)
            for seat, player in enumerate(config.players)
            if player.bot
        }
        self._untold: list[Event] = []  # the end of a race that the players still think is on
        self._open_window()

    @property
    def shown(self) -> Match:
        return self._shown

    def _show(self, match: Match) -> None:
        self._shown, self._state = match, state_of(match)
        # The shout for a Wild is not due until the Wild is declared.
        is_due = self._state.phase != Phase.WILD
        self._faults = int(self.match.states["faults"][0]) if is_due else 0
        self._offender = int(self.match.states["player"][0])

    def _open_window(self) -> None:
        """After a decision: draw the bots' reactions, and show what comes next."""
        self._show(self.match)
        rng, bots = self._rng, self._reflexes.items()
        self._passed: set[int] = set()
        self._called_early: set[int] = set()  # duties, done before their Wild was declared
        self._in_grace = self._offender in self.people
        self._race_times = {seat: bot.race_time(rng) for seat, bot in bots}
        self._catch_times = {
            seat: bot.catch_time(rng)
            for seat, bot in bots
            if seat != self._offender and rng.random() < bot.notice
        }
        if self._state.phase == Phase.CALL and not is_racing(self._state):
            # The next turn begins at once, but a fault stays open until its card is played.
            ahead = self.match.clone()
            self._tell(self.match, windows.close_calls(ahead))
            if self._faults and windows.phase_of(ahead) == Phase.TURN:
                self._show(ahead)
            else:
                self._close_calls()

    def _close_calls(self) -> None:
        windows.close_calls(self.match)
        self._show(self.match)

    def _tell(self, before: Match, events: list[Event]) -> None:
        super()._tell(before, [event for event in events if event.kind not in _SECRET])

    def resume(self, actions: Sequence[int]) -> None:
        super().resume(actions)
        self._open_window()

    def hand_over(self, seat: int, bot: str) -> None:
        super().hand_over(seat, bot)
        self._reflexes[seat] = reflexes_of(bot)
        self._race_times[seat] = self._reflexes[seat].race_time(self._rng)
        self._in_grace &= seat != self._offender

    def take_back(self, seat: int) -> None:
        super().take_back(seat)
        for of_bots in (self._reflexes, self._race_times, self._catch_times):
            of_bots.pop(seat, None)

    # What people are asked.

    def prompt(self, viewpoint: Viewpoint) -> Prompt:
        if self._shown.over:
            return Prompt(viewpoint.people.victory(self._shown.winners).plain)
        racing = is_racing(self._state)
        prompt = self._race_prompt(viewpoint.viewer) if racing else self._turn_prompt(viewpoint)
        if viewpoint.viewer in self._awaited() and (racing or not prompt.offers):
            prompt = self._with_pass(prompt, viewpoint)
        has_buttons = self._calls_by_hand and viewpoint.viewer is not None
        return replace(prompt, calls=_CALLS) if has_buttons else prompt

    def _turn_prompt(self, viewpoint: Viewpoint) -> Prompt:
        state = self._state
        if state.seat == viewpoint.viewer:
            return gestures.question(self._shown, state, viewpoint)
        name = viewpoint.names[state.seat]
        if state.phase == Phase.TURN:
            return Prompt(f"It is {name}'s turn.")
        return Prompt(f"{name} {_DOING[Phase(state.phase)]}.")

    def _race_prompt(self, viewer: int | None) -> Prompt:
        if self._state.race_step == RANKS:
            return Prompt("The race went all the way!")
        rank = RACE_STOPS[self._state.race_step]
        seconds = self._fault_wait() + RACE_SECONDS if self._has_clock else None
        if viewer is None or not (held := windows.raceable(self._state, viewer)):
            return Prompt(f"Race! Who has the {rank}?", seconds=seconds)
        text = f"Race! Play your {race_holding(self._state, viewer)}!"
        return Prompt(text, [gestures.play_one_of(held)], seconds=seconds)

    def _with_pass(self, prompt: Prompt, viewpoint: Viewpoint) -> Prompt:
        text, label = prompt.text, "Keep it" if prompt.offers else "Not me"
        if self._faults and not prompt.offers:
            label, name = "Go on", viewpoint.names[self._offender]
            is_own = self._offender == viewpoint.viewer
            text = "Anything to shout or do?" if is_own else f"Did {name} forget something?"
        offer = Offer(PASS, label, icon="next", key="n")
        return replace(prompt, text=text, offers=[*prompt.offers, offer])

    def _awaited(self) -> set[int]:
        """Without a clock, play waits until these people have acted or passed."""
        state = self._state
        if self._has_clock:
            return set()
        if self._faults:
            return self.people - self._passed
        if not is_racing(state) or state.race_step == RANKS:
            return set()
        # Waiting only for those who hold the card would tell the other people who they are.
        alone = len(self.people) == 1
        return {p for p in self.people - self._passed if not alone or windows.raceable(state, p)}

    # What people do.

    def perform(self, seat: int, gesture: Gesture) -> None:
        state = self._state
        if gesture.to in ("shout", "stunt"):
            self._call(seat, Duty[gesture.to.upper()])
        elif gesture.to == "catch":
            self._accuse(seat)
        elif gesture.to == PASS:
            if seat not in self._awaited():
                raise Refusal("Nobody is waiting for you.")
            self._passed.add(seat)
            self._in_grace &= seat != self._offender
        elif is_racing(state):
            self._race(seat, actions.PLAY + self._race_card(seat, gesture))
        elif seat != state.seat:
            raise Refusal(f"Wait a moment: it is {self.config.players[state.seat].name}'s turn.")
        else:
            self._decide(gestures.action_for(self._shown, state, gesture), gesture.words)

    def _race_card(self, seat: int, gesture: Gesture) -> int:
        state = self._state
        if state.race_step == RANKS:
            raise Refusal("The race is over.")
        if gesture.to == DRAW_PILE:
            raise Refusal("Nobody draws in a race.")
        face = gestures.card_in_hand(state, seat, gesture)
        if face not in windows.raceable(state, seat):
            rank, or_wild = RACE_STOPS[state.race_step], ", or a Wild" * bool(state.wild_in_race)
            raise Refusal(f"The race needs the {rank} now, in any color{or_wild}.")
        return face

    def _call(self, seat: int, duty: Duty) -> None:
        if seat == self._offender and self._state.phase == Phase.WILD:
            self._call_early(duty)
            return
        if not (seat == self._offender and has(self._faults, duty)):
            raise Refusal(_NOTHING_OWED[duty])
        self._tell(self.match, play_all(self.match, actions.SHOUT + duty))
        if is_racing(self._state) or self.match.states["faults"][0]:
            self._show(self._shown)
        else:
            self._close_calls()

    def _call_early(self, duty: Duty) -> None:
        """Everyone hears it now. The engine takes it once the Wild is declared."""
        state = self._state
        has_stunt = state.rules[Effect.STUNT] & TRAITS_OF[state.top]
        is_owed = has_stunt if duty == Duty.STUNT else has(state.faults, duty)
        if not is_owed or duty in self._called_early:
            raise Refusal(_NOTHING_OWED[duty])
        self._called_early.add(duty)
        self._tell(self.match, [Event(EventKind.CALLED, self._offender, duty)])

    def _accuse(self, seat: int) -> None:
        if not self._faults or seat == self._offender:
            raise Refusal("There is nobody to catch. Watch for a missed shout or stunt!")
        if self._in_grace:
            raise Refusal(f"Not so fast! Give {self.config.players[self._offender].name} a moment.")
        self._catch(seat)

    # What bots and the clock do.

    def cues(self) -> list[Timer | BotTurn]:
        if self._awaited():
            return []
        scale = 1.0 if self._has_clock else _AMONG_BOTS * self.config.pace
        cues = self._race_cues(scale) if is_racing(self._state) else super().cues()
        if not self._faults:
            return cues
        cues = [replace(cue, seconds=cue.seconds + scale * self._fault_wait()) for cue in cues]
        cues.append(Timer(scale * GRACE_SECONDS, self._end_grace))
        for seat, seconds in self._catch_times.items():
            cues.append(Timer(scale * seconds, partial(self._catch, seat)))
        return cues

    def _fault_wait(self) -> float:
        return CATCH_SECONDS if self._faults else 0.0

    def _end_grace(self) -> None:
        self._in_grace = False

    def _race_cues(self, scale: float) -> list[Timer | BotTurn]:
        if self._state.race_step == RANKS:
            return [Timer(0.0, self._end_race)]
        racers = [
            BotTurn(scale * seconds, partial(self._race, seat), position)
            for seat, seconds in self._race_times.items()
            if (position := self.position(seat))
        ]
        return [*racers, Timer(scale * RACE_SECONDS, self._end_race)]

    def position(self, seat: int) -> Match | None:
        if not is_racing(self._state):
            return super().position(seat)
        if not windows.raceable(self._state, seat):
            return None
        ahead = self.match.clone()
        windows.reach_racer(ahead, seat)
        return ahead

    def _bot_moves(self, action: int) -> None:
        self._decide(action, self._rng.choice(STUNT_IDEAS))

    # What changes the game.

    def _decide(self, action: int, words: str = "") -> None:
        windows.close_calls(self.match)
        if words and action in STUNT_ACTIONS:
            self.words[action] = words
        before = self.match.clone()
        events = play_all(self.match, action)
        play_all(self.match, *(actions.SHOUT + duty for duty in sorted(self._called_early)))
        self._tell(before, events + play_all(self.match, *self._calls_made_at_once()))
        self.turn += 1
        self._open_window()

    def _calls_made_at_once(self) -> list[int]:
        if windows.phase_of(self.match) != Phase.CALL:
            return []
        owed = [actions.SHOUT + duty for duty in members(self.match.states["faults"][0])]
        if not self._calls_by_hand:
            return owed
        if (bot := self._reflexes.get(self.match.seat)) is None:
            return []
        return [call for call in owed if self._rng.random() >= bot.forget]

    def _race(self, seat: int, action: int) -> None:
        if action != actions.HOLD_BACK:  # that is only done by letting the time run out
            windows.reach_racer(self.match, seat)
            self._decide(action)

    def _end_race(self) -> None:
        self._tell(self.match, self._untold + windows.reach_racer(self.match, None))
        self._untold = []
        self.turn += 1
        self._open_window()

    def _catch(self, catcher: int) -> None:
        before, racing = self.match.clone(), is_racing(self._state)
        events = [e for e in windows.catch(self.match, catcher) if e.kind not in _REDIRECTS]
        ends = [at for at, event in enumerate(events) if event.kind is EventKind.RACE_ENDED]
        cut = ends[0] if ends else len(events)
        self._tell(before, events[:cut])
        self._untold, self._passed = events[cut:], set()
        if not racing:
            self._show(self.match)
            return
        # The engine has gone on to ask a racer, or found that there is none. Neither may show.
        still_racing = before.clone()
        for field in ("hands", "draw_pile", "discards"):
            still_racing.states[field] = self.match.states[field]
        self._show(still_racing)
