"""What a game must provide."""

import re
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property, lru_cache
from importlib import import_module
from importlib.util import find_spec
from numbers import Number
from typing import Annotated, Any, ClassVar, NamedTuple

import numpy as np
import pydantic

from cardenvs.core.actions import Actions
from cardenvs.core.chance import Stream
from cardenvs.core.errors import CardEnvsError, explained, is_bool, quoted, whole_number
from cardenvs.core.features import Features, plain_features
from cardenvs.core.groups import CardGroups
from cardenvs.core.history import MAX_HISTORY, TOO_FAR_BACK, Ring, entry_kinds
from cardenvs.core.kernels import inline_kernel
from cardenvs.core.layout import Layout, Row
from cardenvs.core.state import MAX_PLAYERS, MIN_PLAYERS, BaseState, record_type, repeated


def _as_list(value: Any) -> Any:
    if isinstance(value, str):
        if re.search(r"\d,0\d", value):
            raise ValueError(f"{quoted(value)} has a decimal comma; write a point")
        return value.split(",") if value.strip() else []
    return [value] if isinstance(value, Number | np.bool_) else value


def _in_order(value: Any) -> Any:
    if isinstance(value, set | frozenset):
        raise ValueError("takes its values in order, so give a list and not a set")
    return value


def _not_a_bool(value: Any) -> Any:
    if is_bool(value):
        raise ValueError(f"takes a number, not {value}")
    return value


# Numbers in options. They may come as text, from the command line, but True is not 1.
Whole = Annotated[int, pydantic.BeforeValidator(_not_a_bool)]
Real = Annotated[float, pydantic.BeforeValidator(_not_a_bool)]
# Lets a tuple option be given as one number, or as the command line's "1,2,3".
LISTED = pydantic.BeforeValidator(_as_list)
# For a tuple option in which a value's place matters.
ORDERED = pydantic.BeforeValidator(_in_order)
# The validation context of options that were stored, and so must not name other files.
FROM_A_FILE = "from a file"


def _in_words(counts: Sequence[int]) -> str:
    if len(counts) > 2 and counts[-1] - counts[0] == len(counts) - 1:
        return f"{counts[0]} to {counts[-1]}"
    return " or ".join(map(str, counts))


class Options(pydantic.BaseModel):
    """The options of every game. A game's subclass adds its own, and may seat fewer."""

    model_config = pydantic.ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    # The numbers of players that the game seats. The smallest is the default.
    player_counts: ClassVar[Sequence[int]] = tuple(range(MIN_PLAYERS, MAX_PLAYERS + 1))

    # Options that are newer than the game's version. Files name them only if they are used.
    added_later: ClassVar[tuple[str, ...]] = ()

    players: Whole = pydantic.Field(default=2, description="Seats at the table, 2 to 6.")
    shaping: Real = pydantic.Field(
        default=0.0,
        ge=0,
        le=1,
        description="Reward for each card of lead, paid early and taken back at the end.",
    )

    @classmethod
    def __pydantic_init_subclass__(cls, **keywords: Any) -> None:
        if "player_counts" not in vars(cls):
            return
        stated = cls.player_counts if np.iterable(cls.player_counts) else [cls.player_counts]
        name = "each of player_counts"
        counts = sorted({whole_number(name, count, MIN_PLAYERS, MAX_PLAYERS) for count in stated})
        if not counts:
            raise CardEnvsError("player_counts must have at least one number of players")
        cls.player_counts = tuple(counts)
        players = cls.model_fields["players"]
        players.description = f"Seats at the table, {_in_words(counts)}."
        if players.default not in counts:
            players.default = counts[0]
        cls.model_rebuild(force=True, raise_errors=False)

    @pydantic.field_validator("players")
    @classmethod
    def _is_seated(cls, players: int) -> int:
        if players not in cls.player_counts:
            raise ValueError(
                f"this game seats {_in_words(cls.player_counts)}, not {quoted(players)}"
            )
        return players

    def varied(self, variants: Sequence[dict[str, Any]]) -> "list[Options]":
        """These options under each set of changes. Without any, as they are."""
        given = self.model_dump(exclude_unset=True)
        with explained("the options do not suit every number of players, so choose one"):
            return [self.model_validate(given | changes) for changes in variants] or [self]

    def stored(self) -> dict[str, Any]:
        """As a file holds them, which older releases can then read too."""
        fields = type(self).model_fields
        unused = {name for name in self.added_later if getattr(self, name) == fields[name].default}
        return self.model_dump(mode="json", exclude=unused)

    def configure(self, state: Any) -> None:
        """Write the options into an array of blank states."""
        state.players = self.players
        state.shaping = self.shaping

    def allows(self, state: Any) -> bool:
        """Whether a position that was built from a view can come up under these options."""
        return True


class Event(NamedTuple):
    """One thing that happened. The game's `EventKind` says what `value` means."""

    kind: IntEnum
    seat: int
    value: int


class FaceUp(NamedTuple):
    """What every seat can see on the table, though no observation has it and no rule reads it.

    It is told as the events that put it there. Both functions are plain Python.
    """

    events: Callable[[Any], list[Event]]
    """Those that describe this state."""
    restore: Callable[[Any, Event], None]
    """Make a determinized state agree with an event, or ignore one that has no bearing on it."""


NO_FORECAST = -1.0


@inline_kernel
def _forecast_nothing(state: Any, start: Any, seat: int) -> float:
    return NO_FORECAST


@inline_kernel
def _always_true(state: Any) -> bool:
    return True


@inline_kernel
def _witness_nothing(state: Any, number: int, observer: int, ring: Ring) -> None:
    pass


@inline_kernel
def _take_nothing_back(state: Any, observer: int, history: Any, entry: int) -> int:
    return TOO_FAR_BACK


class Kernels(NamedTuple):
    """The compiled functions of a game. The first argument of each rule is the state."""

    start: Callable[[Any], None]
    """Begin a game from `state.key`, in a state that may hold an earlier one."""
    apply: Callable[[Any, int], None]
    """Carry out a legal action, up to the next decision or the end."""
    list_legal: Callable[[Any], None]
    """Add the open actions to the empty `state.legal`. Only `pass` once the game is over."""
    standing: Callable[[Any, int], int]
    """How well a seat is doing, in cards, from public facts. Shaped rewards follow it."""
    observe: Callable[[Any, int, Any], None]
    """Write a seat's observation into a blank draft."""
    reveal: Callable[[Any, int, Any], None]
    """The same for `Game.hidden`: what that seat's observation leaves out."""
    determinize: Callable[[Any, int, Row], None]
    """Fill a blank state so that it agrees with a seat's observation, sampling from `state.key`."""
    greedy: Callable[[Row, Row, Stream], int]
    """The baseline bot: an action, from an observation and a mask."""
    expert: Callable[[Row, Row, Stream], int]
    """The best rule-based bot."""

    is_playable: Callable[[Any], bool] = _always_true
    """Whether a state is as the rules rely on finding it. It must hold in every real position, and
    go on holding after any legal action. It is needed if `determinize` can build one that is not.
    """

    fits_what_is_known: Callable[[Any], bool] = _always_true
    """Whether the hidden cards are where the seats know that they can be. It is needed if
    `determinize` can give up on that, and a resample then tries another seed."""

    # Optional. They only make the search bot stronger.
    determinize_by_belief: Callable[[Any, int, Row], None] | None = None
    """The same as `determinize`, with the hidden cards where the others' play suggests."""
    forecast: Callable[[Any, Any, int], float] = _forecast_nothing
    """A seat's expected share, once the game has come so far from an earlier state that playing on
    would only add noise; until then `NO_FORECAST`. Without it, a search plays to the end."""

    # Optional. Without it, the game has no history.
    witness: Callable[[Any, int, int, Ring], None] = _witness_nothing
    """Given the number of one of the last action's events and a seat, add to that seat's ring what
    it saw: nothing, the event with or without its value, and any cards that it got or gave."""

    # Optional. With it, the master reads the hidden cards from what the others did.
    take_back: Callable[[Any, int, Any, int], int] = _take_nothing_back
    """Undo one event of a seat's history in a determinized state, after all the later ones. Returns
    the action that caused it, and leaves the state as it was when `state.seat` chose that; or
    `NO_ACTION` if it was no decision; or `TOO_FAR_BACK`. It may guess what the history omits."""

    @property
    def best_determinize(self) -> Callable[[Any, int, Row], None]:
        return self.determinize_by_belief or self.determinize


@dataclass(frozen=True, eq=False, repr=False)
class Game:
    name: str
    title: str
    gymnasium_name: str
    version: int
    options: type[Options]
    state: type[BaseState]
    actions: Actions
    action_name: Callable[[Any, int], str]  # from the options and the action
    observation: Layout
    hidden: Layout
    event_kinds: type[IntEnum]
    kernels: Kernels
    deck_options: tuple[str, ...] = ()  # options that change what the cards in a layout mean
    card_groups: Callable[[Any], CardGroups] | None = None  # from the options
    features: Features | None = None  # for the sparse network
    face_up: FaceUp | None = None  # for resamples

    def __repr__(self) -> str:
        return f"<Game {self.id}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return _game_in, (self._declared_in, self.id)

    @cached_property
    def _declared_in(self) -> str:
        """Modules are listed as their imports end, so the first that has this game made it."""
        for name, module in list(sys.modules.items()):
            if name != "__main__" and any(
                v is self for v in getattr(module, "__dict__", {}).values()
            ):
                return name
        return "__main__"

    @property
    def id(self) -> str:
        return f"{self.name}-v{self.version}"

    @property
    def player_counts(self) -> Sequence[int]:
        """The numbers of players that it seats, from the smallest up. Its options state them."""
        return self.options.player_counts

    @property
    def pass_action(self) -> int:
        return self.actions.size - 1

    @property
    def package(self) -> str:
        return self.state.__module__.rpartition(".")[0]

    @property
    def text_view(self) -> Any:
        """The package's `text` module, a `TextView`. Imported late, to keep start-up short."""
        return import_module(f"{self.package}.text")

    @cached_property
    def has_art(self) -> bool:
        return find_spec(f"{self.package}.art") is not None

    @property
    def art(self) -> Any:
        """The package's `art` module, an `Art`. A game may have none."""
        return import_module(f"{self.package}.art")

    @property
    def setup(self) -> Any:
        """The package's `setup` module, a `Setup`. A game may have none."""
        if find_spec(f"{self.package}.setup") is None:
            raise CardEnvsError(f"{self.id} has no positions by hand, since it has no `setup`")
        return import_module(f"{self.package}.setup")

    @cached_property
    def record_type(self) -> np.dtype[Any]:
        return record_type(self.state)

    @cached_property
    def sparse_features(self) -> Features:
        return self.features or plain_features(self.observation, self.actions)

    @property
    def has_history(self) -> bool:
        return self.kernels.witness is not _witness_nothing

    @property
    def can_take_back(self) -> bool:
        return self.has_history and self.kernels.take_back is not _take_nothing_back

    @property
    def history_kinds(self) -> type[IntEnum]:
        """The names of the numbers in a history's `kind`."""
        return entry_kinds(self.event_kinds)

    def require_history(self) -> None:
        if not self.has_history:
            raise CardEnvsError(f"{self.id} has no history, since its kernels have no `witness`")

    def checked_history_length(self, length: Any) -> int:
        """How many entries a caller wants to be shown. 0 is for none."""
        if checked := whole_number("history", length, 0, MAX_HISTORY):
            self.require_history()
        return checked

    def checked_options(self, given: dict[str, Any], stored: bool = False) -> Options:
        known = self.options.model_fields
        if unknown := sorted(given.keys() - known.keys()):
            raise CardEnvsError(
                f"{self.name} has no option {unknown[0]!r:.40}; it has {', '.join(known)}"
            )
        with explained(f"{self.name} options"):
            return self.options.model_validate(given, context=FROM_A_FILE if stored else None)

    def blank_states(self, options: Options, count: int) -> Any:
        """An array of records that hold the options, and no game yet."""
        return repeated(_blank_state(self, options), count)


@lru_cache(maxsize=256)
def _blank_state(game: Game, options: Options) -> Any:
    states = np.zeros(1, game.record_type)
    options.configure(states.view(np.recarray))
    return states


def _game_in(module: str, wanted: str) -> Game:
    """Pickles call this."""
    for value in vars(import_module(module)).values():
        if isinstance(value, Game) and value.id == wanted:
            return value
    raise CardEnvsError(f"there is no game {wanted} in the module {module}")
