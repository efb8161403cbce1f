"""Sets tables, and knows which seat each private link belongs to."""

import secrets
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from cardenvs.core.errors import CardEnvsError, quoted
from cardenvs.table.seating import BOT_NAMES
from cardenvs.table.web.attendance import Viewer
from cardenvs.table.web.bot_registry import BotRegistry
from cardenvs.table.web.catalog import checked_settings, offered_game, options_for
from cardenvs.table.web.connection import Connection
from cardenvs.table.web.limits import Limits, NotFoundError, OverLimitError
from cardenvs.table.web.messages import SeatSetup, Setup
from cardenvs.table.web.recording import Recorder
from cardenvs.table.web.room import Room, Services
from cardenvs.views.tabletop.host import Player, TableConfig
from cardenvs.views.tabletop.prompt import Refusal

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
    recorder: Recorder | None = None
    _seats: dict[str, tuple[Room, Viewer]] = field(default_factory=dict, init=False)
    _tokens: dict[Room, dict[Viewer, str]] = field(default_factory=dict, init=False)
    _connections: int = field(default=0, init=False)

    def set_table(self, setup: Setup) -> list[Link]:
        """A link for each person, or one for watching if there are only bots."""
        if len(self._tokens) >= self.limits.tables:
            raise OverLimitError(f"All {self.limits.tables} tables are in use. Try again later.")
        services = Services(self.registry, self.limits, self.draw_seed, self.recorder, self._forget)
        room = Room(self._config(setup), services)
        self._tokens[room] = {}
        return [self._new_link(room, viewer) for viewer in room.attendance.viewers]

    def guests(self, token: str) -> list[Link]:
        """The others' links, for whoever set the table."""
        room, viewer = self.seat(token)
        if viewer != room.attendance.viewers[0]:
            raise Refusal("Only the person who set the table can see the links.")
        return [Link(*each) for each in self._tokens[room].items() if each[0] != viewer]

    def renew(self, token: str, guest: int) -> None:
        """The guest's old link stops working."""
        old = next((link for link in self.guests(token) if link.seat == guest), None)
        if old is None:
            raise NotFoundError("No friend sits there.")
        room, _ = self._seats.pop(old.token)
        self._new_link(room, guest)
        room.turn_away(guest, "This link has been replaced. Ask for the new one.")

    def in_progress(self, tokens: Sequence[str]) -> list[dict[str, Any]]:
        """Those of these seats whose games have yet to end."""
        seats = {token: self._seats[token] for token in tokens if token in self._seats}
        return [
            {"token": token, "title": config.game.title, "seat": viewer, "players": config.players}
            for token, (room, viewer) in seats.items()
            if viewer is not None and not room.is_over and (config := room.host.config)
        ]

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

    def _new_link(self, room: Room, viewer: Viewer) -> Link:
        token = self._tokens[room][viewer] = secrets.token_urlsafe(_TOKEN_BYTES)
        self._seats[token] = room, viewer
        return Link(viewer, token)

    def _forget(self, room: Room) -> None:
        for token in self._tokens.pop(room).values():
            del self._seats[token]


def _named(seats: Sequence[SeatSetup]) -> list[Player]:
    taken = {setup.name.casefold() for setup in seats}
    bot_names = (name for name in BOT_NAMES if name.casefold() not in taken)
    names = [
        setup.name or (f"Player {seat + 1}" if setup.bot is None else next(bot_names))
        for seat, setup in enumerate(seats)
    ]
    if len({name.casefold() for name in names}) < len(names):
        raise Refusal("Two players have the same name. Change one of them.")
    return [Player(name, setup.bot) for name, setup in zip(names, seats, strict=True)]
