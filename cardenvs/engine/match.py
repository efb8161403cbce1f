"""One game in progress, a move at a time."""

import contextlib
import random
import warnings
from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from cardenvs.core.actions import is_legal
from cardenvs.core.bits import members
from cardenvs.core.chance import MAX_SEED, checked_seed, derive
from cardenvs.core.errors import CardEnvsError, IllegalActionError, whole_number
from cardenvs.core.fields import write_mask
from cardenvs.core.game import Event, Game, Options
from cardenvs.core.history import History, Kind
from cardenvs.core.layout import Row
from cardenvs.core.state import copied
from cardenvs.engine import face_up, positions, recall, steps
from cardenvs.engine.cpu.compiler import compiled
from cardenvs.engine.saves import (
    MAX_SAVE_BYTES,
    Deal,
    Origin,
    Position,
    RecalledView,
    SavedMatch,
    View,
    first_version_with,
)

_ILLEGAL, _OVER = -2, -1
_MOST_SEEDS = 5000  # for one sample. No cards fit some views that were made by hand


def _deal(game: Game, states: Any, seed: Any, index: Any) -> None:
    steps.deal(game, states[0], seed, index)


def _move(game: Game, states: Any, action: int) -> int:
    """Returns the next seat, since reading a record's field from Python is slow."""
    state = states[0]
    if not is_legal(state.legal, action):
        return _ILLEGAL
    steps.move(game, state, action)
    return _OVER if state.winners else int(state.seat)


def _forfeit(game: Game, states: Any) -> None:
    steps.forfeit(game, states[0])


def _observe(game: Game, states: Any, seat: int, observation: Row, mask: Row) -> None:
    state = states[0]
    steps.observe(game, state, seat, observation)
    if seat == state.seat:
        write_mask(game.actions, state.legal, mask)


def _observe_everything(game: Game, states: Any, seat: int, row: Row) -> None:
    steps.observe_everything(game, states[0], seat, row)


def _determinize(game: Game, states: Any, seat: int, observation: Row, seed: Any) -> bool:
    state = states[0]
    state.key = derive(seed, seat)
    game.kernels.determinize(state, seat, observation)
    steps.update_legal(game, state)
    is_playable = bool(game.kernels.is_playable(state))
    if state.winners:  # perhaps by a forfeit, of which the rules know nothing
        steps.end_early(game, state, state.winners)
    return is_playable


def _fits_what_is_known(game: Game, states: Any) -> bool:
    return bool(game.kernels.fits_what_is_known(states[0]))


def _update_legal(game: Game, states: Any) -> None:
    steps.update_legal(game, states[0])


def _collect_rewards(game: Game, states: Any, rewards: Any) -> None:
    for seat in range(len(rewards)):
        rewards[seat] = steps.collect_reward(game, states[0], seat)


def _standing(game: Game, states: Any, seat: int) -> int:
    return game.kernels.standing(states[0], seat)


def leaders(game: Game, states: Any, seats: Sequence[int]) -> list[int]:
    """Those of these seats that stand best, in an array of one state."""
    standings = {seat: compiled(game, _standing)(states, seat) for seat in seats}
    return [seat for seat in seats if standings[seat] == max(standings.values())]


def legal_in(words: NDArray[np.int64]) -> list[int]:
    """The actions in a state's `legal`."""
    return [64 * place + bit for place, word in enumerate(words.tolist()) for bit in members(word)]


def illegal_action(game: Game, options: Options, action: Any, words: NDArray[np.int64]) -> str:
    """Say why an action was refused, and what could have been played."""

    def named(action: int) -> str:
        return f"{action} ({game.action_name(options, action)})"

    legal = [named(choice) for choice in legal_in(words)]
    listed = ", ".join(legal[:8]) + (f" and {len(legal) - 8} more" if len(legal) > 8 else "")
    if not 0 <= action < game.actions.size:
        return f"there is no action {action}; the legal ones are {listed}"
    return f"action {named(action)} is not legal now; the legal ones are {listed}"


class Match:
    """A game's state, with the moves that led to it."""

    # For the seats whose history was asked for. It is replaced, never changed, so clones share it.
    _recalls: Mapping[int, recall.Recall] = {}

    def __init__(self, game: Game, options: Options, origin: Origin) -> None:
        self.game = game
        self.options = options
        self.states = game.blank_states(options, 1)  # Numba takes records in arrays
        self._begin(origin)

    def __repr__(self) -> str:
        now = f"won by seats {self.winners}" if self.over else f"seat {self.seat} to act"
        table = f"{self.game.id} for {self.options.players}"
        return f"<Match of {table}, at move {len(self.actions)}, {now}>"

    def _begin(self, origin: Origin) -> None:
        self.origin = origin
        self.actions: list[int] = []
        self.forfeited = False
        self._recalls = {}
        if isinstance(origin, Deal):
            compiled(self.game, _deal)(self.states, np.uint64(origin.seed), np.uint64(origin.index))
        elif isinstance(origin, Position):
            compiled(self.game, _deal)(self.states, np.uint64(origin.seed), np.uint64(0))
            positions.arrange(self.game, self.options, self.states, origin)
            compiled(self.game, _update_legal)(self.states)
        elif not self._build(origin):
            raise CardEnvsError(f"no game of {self.game.id} with these options gives that view")
        self.seat = int(self.states["seat"][0])
        self.over = bool(self.states["winners"][0])

    def _build(self, view: View) -> bool:
        """False unless the position can be played, and shows the seat this very view."""
        seat, observation = self._checked_seat(view.seat), np.array(view.observation, np.int8)
        high = self.game.observation.high
        if observation.shape != high.shape or (observation > high).any():
            return False
        determinize = compiled(self.game, _determinize)
        if not determinize(self.states, seat, observation, np.uint64(view.seed)):
            return False
        face_up.restore(self.game, self.states, seat, getattr(view, "history", ()))
        face_up.restore(self.game, self.states, seat, view.face_up)
        is_the_same = np.array_equal(self.observe(seat)[0], observation)
        return is_the_same and self.options.allows(self.states[0]) and bool(self.legal_actions())

    def redeal(self, seed: int, index: int = 0) -> None:
        """Start again, with game number `index` of this seed."""
        self._begin(Deal(seed=checked_seed(seed), index=whole_number("index", index, 0, MAX_SEED)))

    @property
    def winners(self) -> list[int]:
        """The seats that share the win. Empty until the game is over."""
        return list(members(self.states["winners"][0]))

    @property
    def events(self) -> list[Event]:
        """What the last action, or the deal, caused. Hidden cards are named too."""
        rows = self.states["events"][0, : self.states["event_count"][0]].tolist()
        return [Event(self.game.event_kinds(kind), seat, value) for kind, seat, value in rows]

    def legal_actions(self) -> list[int]:
        """The actions open to `seat`."""
        return legal_in(self.states["legal"][0])

    def action_name(self, action: int) -> str:
        action = whole_number("action", action, 0, self.game.actions.size - 1)
        return self.game.action_name(self.options, action)

    def step(self, action: Any) -> None:
        """Play an action for `seat`. An illegal one raises an error, and changes nothing."""
        action = whole_number("action", action, 0, self.game.actions.size - 1)
        if self.over:
            raise IllegalActionError("the game is over")
        seat = compiled(self.game, _move)(self.states, action)
        if seat == _ILLEGAL:
            legal = self.states["legal"][0]
            raise IllegalActionError(illegal_action(self.game, self.options, action, legal))
        self.actions.append(action)
        self.over = seat == _OVER
        self.seat = int(self.states["seat"][0]) if self.over else seat

    def forfeit(self) -> None:
        """The seat to act gives up, and the others share the win."""
        if self.over:
            raise IllegalActionError("the game is over")
        compiled(self.game, _forfeit)(self.states)
        self.over = self.forfeited = True

    def observe(self, seat: int) -> tuple[NDArray[np.int8], NDArray[np.int8]]:
        """A seat's observation and action mask, in new arrays. Off turn the mask is all zero."""
        observation = np.empty(self.game.observation.size, np.int8)
        mask = np.zeros(self.game.actions.size, np.int8)
        compiled(self.game, _observe)(self.states, self._checked_seat(seat), observation, mask)
        return observation, mask

    def history(self, seat: int) -> History:
        """All that a seat has seen in this game, oldest first, as a tuple of (kind, seat, value).

        Its seats count from this one. The first call plays the game again, and later ones go on.
        """
        seat = self._checked_seat(seat)
        self.game.require_history()
        known = self._recalls.get(seat) or self._first_recall(seat)
        known = recall.caught_up(self.game, seat, known, self.actions)
        self._recalls = {**self._recalls, seat: known}
        if not self.forfeited:
            return known.history
        place = (self.seat - seat) % self.options.players
        return (*known.history, recall.entry(self.game, Kind.FORFEIT, place, 0))

    def _first_recall(self, seat: int) -> recall.Recall:
        origin = self.origin
        states = Match(self.game, self.options, origin).states
        if isinstance(origin, Deal | Position):
            return recall.recall_deal(self.game, seat, states)
        past = getattr(origin, "history", None) if origin.seat == seat else None
        return recall.recall_view(self.game, states, past)

    def full_state(self, seat: int = 0) -> NDArray[np.int8]:
        """A seat's observation, followed by all that it cannot see."""
        row = np.empty(self.game.observation.size + self.game.hidden.size, np.int8)
        compiled(self.game, _observe_everything)(self.states, self._checked_seat(seat), row)
        return row

    def collect_rewards(self) -> list[float]:
        """What each seat has earned since the last call."""
        rewards = np.empty(self.options.players)
        compiled(self.game, _collect_rewards)(self.states, rewards)
        return list(rewards.tolist())

    def clone(self) -> Self:
        """An independent copy, with the same luck to come."""
        return self.copy_of(self)

    @classmethod
    def copy_of(cls, match: "Match") -> Self:
        twin = object.__new__(cls)
        vars(twin).update(vars(match), states=copied(match.states), actions=match.actions.copy())
        return twin

    @classmethod
    def sampled(cls, game: Game, options: Options, view: View) -> Self:
        """Saves rely on what a seed deals, so one that contradicts the view is passed over."""
        match = cls(game, options, view)
        for _ in range(_MOST_SEEDS):
            if compiled(game, _fits_what_is_known)(match.states):
                break
            view = view.model_copy(update={"seed": random.Random(view.seed).getrandbits(53)})
            match = cls(game, options, view)
        return match

    def resample(self, seat: int, seed: int | None = None) -> Self:
        """A new match that looks the same to `seat`, built only from what that seat can see.

        That seat keeps its history. The others' begin here.
        """
        observation = self.observe(seat)[0].tolist()
        view = View(seat=seat, observation=observation, seed=checked_seed(seed))
        with contextlib.suppress(CardEnvsError):  # there is no history to keep
            view = RecalledView.model_construct(**vars(view), history=self.history(seat))
        twin = self.sampled(self.game, self.options, view)
        on_the_table = face_up.entries(self.game, self.states, seat)
        if face_up.entries(self.game, twin.states, seat) != on_the_table:  # the history begins late
            view = view.model_copy(update={"face_up": on_the_table})
            return self.sampled(self.game, self.options, view)
        return twin

    def save(self) -> str:
        """The match as versioned JSON, which `cardenvs.restore` reads."""
        text = self._saved(self.origin)
        if len(text.encode()) > MAX_SAVE_BYTES and isinstance(self.origin, RecalledView):
            warnings.warn("the history before the resample is too long to be saved", stacklevel=2)
            return self._saved(View(**self.origin.model_dump(exclude={"history"})))
        return text

    def _saved(self, origin: Origin) -> str:
        return SavedMatch(
            version=first_version_with(origin),
            env=self.game.id,
            options=self.options.stored(),
            origin=origin,
            actions=self.actions,
            forfeited=self.forfeited,
        ).model_dump_json()

    @classmethod
    def restore(cls, game: Game, saved: SavedMatch) -> Self:
        options, origin = game.checked_options(saved.options, stored=True), saved.origin
        if isinstance(origin, RecalledView):
            history = recall.checked_history(game, options.players, origin.history)
            origin = origin.model_copy(update={"history": history})
        match = cls(game, options, origin)
        for number, action in enumerate(saved.actions, 1):
            try:
                match.step(action)
            except CardEnvsError as error:
                raise CardEnvsError(f"saved match: move {number}: {error}") from None
        if saved.forfeited:
            match.forfeit()
        return match

    def _checked_seat(self, seat: Any) -> int:
        return whole_number("seat", seat, 0, self.options.players - 1)
