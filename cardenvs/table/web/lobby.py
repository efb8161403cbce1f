"""Sets tables, and knows which seat each private link belongs to.

A table that nobody plays at leaves memory for the shelf, and any of its links brings it back.
"""

import contextlib
import logging
import secrets
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from cardenvs.core.errors import CardEnvsError, printable, quoted
from cardenvs.table.web.attendance import Viewer
from cardenvs.table.web.catalog import offered_game, options_for
from cardenvs.table.web.connection import Connection
from cardenvs.table.web.finished import FinishedGame
from cardenvs.table.web.kept import KeptRoom, KeptTable
from cardenvs.table.web.limits import Limits, NotFoundError, OverLimitError, StrandedError
from cardenvs.table.web.messages import SeatSetup, Setup
from cardenvs.table.web.offers import STAND_IN, Offers
from cardenvs.table.web.outcome import Outcome
from cardenvs.table.web.recording import Recorder
from cardenvs.table.web.room import Room, Services
from cardenvs.table.web.shelf import Shelf
from cardenvs.table.web.summaries import summary
from cardenvs.table.web.thinking import BotSeat
from cardenvs.views.tabletop.host import Player, TableConfig
from cardenvs.views.tabletop.prompt import Refusal
from cardenvs.views.wording import BOT_NAMES

PACES = {"slow": 1.5, "normal": 1.0, "fast": 0.6}

_SEED_BITS = 53  # a JSON tool that reads numbers as doubles keeps so many
# A token is its table's id and a secret. An id begins with the mark of the lobby that set it.
_MARK_BYTES, _ID_BYTES, _SECRET_BYTES = 2, 6, 16
_ID_LENGTH, _TOKEN_LENGTH = 2 * _ID_BYTES, 34
_NO_SUCH_LINK = "This table has been put away, or the link is not complete."
_NOT_KEPT = (
    "The computer with the card table was restarted, and this game could not be kept. "
    "Press All games to start a new one."
)
_log = logging.getLogger(__name__)


def table_of(token: str) -> str:
    return token[:_ID_LENGTH]


@dataclass(frozen=True)
class Link:
    seat: Viewer
    token: str


@dataclass
class Lobby:
    registry: Offers
    limits: Limits = field(default_factory=Limits)
    paces: Mapping[str, float] = field(default_factory=PACES.copy)
    draw_seed: Callable[[], int] = partial(secrets.randbits, _SEED_BITS)  # noqa: RUF009
    recorder: Recorder | None = None
    shelf: Shelf = field(default_factory=Shelf)
    _rooms: dict[str, Room] = field(default_factory=dict, init=False)  # by their ids
    _tokens: dict[str, dict[Viewer, str]] = field(default_factory=dict, init=False)
    _connections: int = field(default=0, init=False)
    _mark: str = field(default_factory=partial(secrets.token_hex, _MARK_BYTES), init=False)

    def set_table(self, setup: Setup) -> list[Link]:
        """A link for each person, or one for watching if there are only bots."""
        table_id = self._mark + secrets.token_hex(_ID_BYTES - _MARK_BYTES)
        viewers = self._open(table_id, self._config(setup)).attendance.viewers
        self._tokens[table_id] = {}
        return [self._new_link(table_id, viewer) for viewer in viewers]

    def guests(self, token: str) -> list[Link]:
        """The others' links, for whoever set the table."""
        room, viewer = self.seat(token)
        if viewer != room.attendance.viewers[0]:
            raise Refusal("Only the person who set the table can see the links.")
        tokens = self._tokens[table_of(token)]
        return [Link(*each) for each in tokens.items() if each[0] != viewer]

    def renew(self, token: str, guest: int) -> None:
        """The guest's old link stops working."""
        if all(link.seat != guest for link in self.guests(token)):
            raise NotFoundError("No friend sits there.")
        self._new_link(table_of(token), guest)
        self.seat(token)[0].turn_away(guest, "This link has been replaced. Ask for the new one.")

    def summary(self, token: str) -> dict[str, Any] | None:
        """It brings no table back from the shelf."""
        table_id = table_of(token)
        with contextlib.suppress(CardEnvsError):
            room = self._rooms.get(table_id)
            table = self._snapshot(table_id) if room else self.shelf.read(table_id)
            if table and (seat := table.seats.get(token)):
                return {"token": token, **summary(table.room, seat, room.hosts if room else {})}
        return None

    def seat(self, token: str) -> tuple[Room, Viewer]:
        if (table_id := table_of(token)) not in self._rooms:
            self._bring_back(token)
        for viewer, known in self._tokens[table_id].items():
            if known == token:
                return self._rooms[table_id], viewer
        raise NotFoundError(_NO_SUCH_LINK)

    def last_game(self, token: str) -> tuple[FinishedGame, Viewer]:
        """Also at a table whose next game cannot go on."""
        try:
            room, viewer = self.seat(token)
            outcome = room.last_games.get(viewer)
        except StrandedError:
            table = self.shelf.read(table_of(token))
            if not (table and (seat := table.seats.get(token))):
                raise
            viewer, game, config = seat.viewer, seat.last_game, table.room.config.opened()
            outcome = Outcome(game, game.host(config, STAND_IN)) if game else None
        if not outcome:
            raise NotFoundError("A game can be saved and watched once it is over.")
        return outcome.finished, viewer

    @contextlib.contextmanager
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

    def put_away(self, table_id: str, text: str) -> None:
        """If it is open. Its pages are told `text`."""
        if room := self._rooms.get(table_id):
            room.close(text)

    def close(self) -> None:
        """For when the event loop has ended."""
        for room in self._rooms.values():
            room.record_if_left()
        self.shelf.close()

    def _config(self, setup: Setup) -> TableConfig:
        game = offered_game(setup.game)
        settings = self.registry.fixed.checked(game, len(setup.seats), setup.settings)
        if setup.pace not in self.paces:
            raise CardEnvsError(f"pace is {' or '.join(self.paces)}, not {quoted(setup.pace)}")
        options = options_for(game, len(setup.seats), settings)
        return TableConfig(game, options, _named(setup.seats), settings, self.paces[setup.pace])

    def _new_link(self, table_id: str, viewer: Viewer) -> Link:
        token = self._tokens[table_id][viewer] = table_id + secrets.token_urlsafe(_SECRET_BYTES)
        self._keep(table_id)
        return Link(viewer, token)

    # To and from the shelf.

    def _open(self, table_id: str, config: TableConfig, kept: KeptRoom | None = None) -> Room:
        is_full = len(self._rooms) >= self.limits.tables
        if is_full and not self._give_way(filter(self._is_quiet, self._rooms.values())):
            raise OverLimitError(f"All {self.limits.tables} tables are in use. Try again later.")
        services = Services(
            self.registry,
            self.limits,
            self.draw_seed,
            self.recorder,
            bot_seats=self._bot_seats,
            changed=partial(self._keep, table_id),
            closed=partial(self._shelve, table_id),
        )
        room = self._rooms[table_id] = Room(config, services, kept)
        return room

    def _bring_back(self, token: str) -> None:
        table_id = table_of(token)
        try:
            table = self.shelf.take(table_id)
            if table is None and len(token) == _TOKEN_LENGTH and not token.startswith(self._mark):
                raise NotFoundError(_NOT_KEPT)
            if table is None or token not in table.tokens:
                raise NotFoundError(_NO_SUCH_LINK)
            self._open(table_id, table.room.config.opened(), table.room)
            self._tokens[table_id] = {seat.viewer: each for each, seat in table.seats.items()}
        except Refusal:
            raise
        except CardEnvsError as error:
            _log.error("The table %s cannot go on: %s", table_id, printable(str(error)))
            raise NotFoundError(_NOT_KEPT) from error
        finally:
            if table_id not in self._rooms:
                self.shelf.release(table_id)

    def _snapshot(self, table_id: str) -> KeptTable:
        return KeptTable.of(self._tokens[table_id], self._rooms[table_id].kept())

    def _keep(self, table_id: str) -> None:
        if table_id in self._rooms:
            self.shelf.keep(table_id, partial(self._snapshot, table_id))

    def _shelve(self, table_id: str) -> None:
        table = self._snapshot(table_id)
        del self._rooms[table_id], self._tokens[table_id]
        self.shelf.keep(table_id, lambda: table)
        self.shelf.release(table_id)

    def _bot_seats(self, names: dict[int, str], config: TableConfig) -> dict[int, BotSeat]:
        while True:
            try:
                return self.registry.seats(names, config.game, config.options)
            except OverLimitError:
                holders = (room for room in self._rooms.values() if room.holds_scarce_bots)
                if not self._give_way(filter(self._is_unused, holders)):
                    raise

    def _is_unused(self, room: Room) -> bool:
        return not room.attendance.connections or self._is_quiet(room)

    def _is_quiet(self, room: Room) -> bool:
        return room.quiet_seconds() > self.limits.patience_seconds

    def _give_way(self, rooms: Iterable[Room]) -> bool:
        """Put one of them away, if there is any. An empty one goes first."""
        room = max(
            rooms, key=lambda r: (not r.attendance.connections, r.quiet_seconds()), default=None
        )
        if room:
            room.close("Others needed this table while nobody played. Your game is kept.")
        return room is not None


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
