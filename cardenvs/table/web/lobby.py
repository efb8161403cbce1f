"""Sets tables, and knows which seat each private link belongs to."""

import secrets
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial

from cardenvs.core.errors import CardEnvsError, quoted
from cardenvs.table.seating import BOT_NAMES
from cardenvs.table.web.bot_registry import BotRegistry
from cardenvs.table.web.catalog import checked_settings, offered_game, options_for
from cardenvs.table.web.connection import Connection
from cardenvs.table.web.limits import Limits, NotFoundError, OverLimitError
from cardenvs.table.web.messages import SeatSetup, Setup
from cardenvs.table.web.room import Room, Viewer
from cardenvs.views.tabletop.host import Player, TableConfig

PACES = {"slow": 1.5, "normal": 1.0, "fast": 0.6}

_SEED_BITS = 53  # a JSON tool that reads numbers as doubles keeps so many
_TOKEN_BYTES = 16


@dataclass(frozen=True)
class Link:
    seat: Viewer
    token: str


@dataclass
class Lobby:
    registry: BotRegistry
    limits: Limits = field(default_factory=Limits)
    paces: Mapping[str, float] = field(default_factory=PACES.copy)
    draw_seed: Callable[[], int] = partial(secrets.randbits, _SEED_BITS)  # noqa: RUF009
    _seats: dict[str, tuple[Room, Viewer]] = field(default_factory=dict, init=False)
    _tables: int = field(default=0, init=False)
    _connections: int = field(default=0, init=False)

    def set_table(self, setup: Setup) -> list[Link]:
        """A link for each person, or one for watching if there are only bots."""
        if self._tables >= self.limits.tables:
            raise OverLimitError(f"All {self.limits.tables} tables are in use. Try again later.")
        links: list[Link] = []
        config, forget = self._config(setup), partial(self._forget, links)
        room = Room(config, self.registry, self.draw_seed, self.limits.idle_seconds, forget)
        links += [Link(viewer, secrets.token_urlsafe(_TOKEN_BYTES)) for viewer in room.viewers]
        self._seats |= {link.token: (room, link.seat) for link in links}
        self._tables += 1
        return links

    def seat(self, token: str) -> tuple[Room, Viewer]:
        if token not in self._seats:
            raise NotFoundError("This table has been put away, or the link is not complete.")
        return self._seats[token]

    @contextmanager
    def seated(self, token: str, connection: Connection) -> Iterator[tuple[Room, Viewer]]:
        room, viewer = self.seat(token)
        if self._connections >= self.limits.connections:
            raise OverLimitError("Too many players are here right now. Try again later.")
        self._connections += 1
        try:
            room.enter(viewer, connection)
            yield room, viewer
        finally:
            self._connections -= 1
            room.leave(viewer, connection)

    def _config(self, setup: Setup) -> TableConfig:
        game = offered_game(setup.game)
        settings = checked_settings(game, setup.settings)
        if setup.pace not in self.paces:
            raise CardEnvsError(f"pace is {' or '.join(self.paces)}, not {quoted(setup.pace)}")
        options = options_for(game, len(setup.seats), settings)
        return TableConfig(game, options, _named(setup.seats), settings, self.paces[setup.pace])

    def _forget(self, links: Sequence[Link]) -> None:
        for link in links:
            del self._seats[link.token]
        self._tables -= 1


def _named(seats: Sequence[SeatSetup]) -> list[Player]:
    taken = {setup.name.casefold() for setup in seats}
    bot_names = (name for name in BOT_NAMES if name.casefold() not in taken)
    names = [
        setup.name or (f"Player {seat + 1}" if setup.bot is None else next(bot_names))
        for seat, setup in enumerate(seats)
    ]
    if len({name.casefold() for name in names}) < len(names):
        raise CardEnvsError("Two players have the same name. Change one of them.")
    return [Player(name, setup.bot) for name, setup in zip(names, seats, strict=True)]
