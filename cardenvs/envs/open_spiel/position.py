"""A match, with what each player knows of it as OpenSpiel's strings."""

from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, Self

import numpy as np

from cardenvs.core.history import Entry
from cardenvs.core.layout import Layout, Row
from cardenvs.engine.match import Match, leaders


@dataclass(frozen=True)
class Position:
    match: Match
    # For each seat whose past is not known, its observation when the match was made up. Without
    # it, hands that differ would share an information state, and so a node of a search tree.
    first_views: dict[int, Row] = field(default_factory=dict)
    move_limit: int | None = None  # counted in the match's own actions

    def __deepcopy__(self, memo: Any) -> Self:
        """OpenSpiel clones a state by copying its attributes deeply."""
        return type(self)(self.match.clone(), self.first_views, self.move_limit)

    @property
    def is_over(self) -> bool:
        return self.match.over or len(self.match.actions) == self.move_limit

    @property
    def winners(self) -> list[int]:
        match = self.match
        return match.winners or leaders(match.game, match.states, range(match.options.players))

    @classmethod
    def made_up(cls, match: Match, remembering: int | None = None) -> Self:
        """A match that was just built from a view, in which at most one seat has a past."""
        seats = (seat for seat in range(match.options.players) if seat != remembering)
        return cls(match, {seat: match.observe(seat)[0] for seat in seats})

    def resample(self, seat: int, seed: int) -> Self:
        position = self.made_up(self.match.resample(seat, seed), seat)
        if seat in self.first_views:
            position.first_views[seat] = self.first_views[seat]
        if self.move_limit is None:
            return position
        return replace(position, move_limit=self.move_limit - len(self.match.actions))

    def information_state(self, seat: int) -> str:
        history = "".join(
            map(_entry_texts(self.match.game.history_kinds), self.match.history(seat))
        )
        if seat not in self.first_views:
            return history
        return _described(self.match.game.observation, self.first_views[seat]) + history

    def observation(self, seat: int) -> str:
        return _described(self.match.game.observation, self.match.observe(seat)[0])


@cache
def _entry_texts(kinds: Any) -> Any:
    """A search asks for thousands of histories, and they have few different entries."""

    def text(entry: Entry) -> str:
        return f" {kinds(entry.kind).name.lower()}({entry.seat},{entry.value})"

    return cache(text)


def _described(layout: Layout, row: Row) -> str:
    """The entries that are not zero, such as ` hand[12] wins[0]=2`."""
    names, places = _entry_names(layout), np.flatnonzero(row)
    return "".join(
        f" {names[place]}" if value == 1 else f" {names[place]}={value}"
        for place, value in zip(places.tolist(), row[places].tolist(), strict=True)
    )


@cache
def _entry_names(layout: Layout) -> list[str]:
    return [
        f"{name}[{','.join(map(str, index))}]" if index else name
        for name, declared in layout.fields.items()
        for index in np.ndindex(declared.shape)
    ]
