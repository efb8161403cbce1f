"""Takes the server's place in a worker: the same addresses and seats, over messages."""

import asyncio
import json
import logging
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from pydantic_core import to_json

from cardenvs.core.errors import CardEnvsError
from cardenvs.replays.files import MAX_REPLAY_BYTES
from cardenvs.table.site.bots import ReadFile, RunGraph, SiteOffers
from cardenvs.table.site.browser_shelf import BrowserShelf
from cardenvs.table.site.manifest import LICENCES, Manifest
from cardenvs.table.site.rivals import result_of, rivals_in
from cardenvs.table.web import answers, catalog
from cardenvs.table.web.attendance import Viewer
from cardenvs.table.web.connection import Connection
from cardenvs.table.web.limits import NotFoundError, StrandedError, require_at_most
from cardenvs.table.web.lobby import Lobby, table_of
from cardenvs.table.web.messages import DID_NOT_WORK, parse_setup, parse_tokens, refusal_of
from cardenvs.table.web.room import Room
from cardenvs.views.tabletop.prompt import Refusal

_FRAMES_AT_ONCE = 20
_OPEN_ELSEWHERE = "This seat is now open in another window."
_NOT_KEPT = "This game is not kept in this browser. Press All games to start a new one."
_BOT_HAS_CHANGED = (
    "This game's bot has changed since you began, so the game cannot go on. "
    "Press All games to start a new one."
)
_log = logging.getLogger(__name__)
_opened_replay = lru_cache(maxsize=1)(answers.opened_replay)


@dataclass
class _Seat:
    token: str
    room: Room
    viewer: Viewer
    connection: Connection
    leave: Callable[[], None]
    is_counted: bool  # whether its game was over when it was last stored


class Desk:
    """For one page, which sits at one table at a time. `post` sends it JSON."""

    def __init__(
        self, manifest: str, read: ReadFile, run_graph: RunGraph, post: Callable[[str], None]
    ) -> None:
        self._manifest = site = Manifest.model_validate_json(manifest)
        self._shelf = BrowserShelf(site.version, self._store_soon)
        self.lobby = Lobby(SiteOffers(site, read, run_graph), paces=site.paces, shelf=self._shelf)
        self._post_text = post
        self._seat: _Seat | None = None
        self._is_unstored = False
        self._writers: set[asyncio.Task[None]] = set()

    def receive(self, text: str) -> None:
        match json.loads(text):
            case {"type": "request", "id": number, "address": address, "body": body}:
                self._respond(number, address, body.encode(errors="replace"))
            case {"type": "sit", "id": number, "token": token}:
                self._sit(number, token)
            case {"type": "say", "text": said} if (seat := self._seat) and seat.connection.is_open:
                seat.room.receive(seat.viewer, seat.connection, said)
            case {"type": "leave"}:
                self._leave()
            case {"type": "stored", "table": table_id, "record": record}:
                self.lobby.put_away(table_id, _OPEN_ELSEWHERE)
                self._shelf.adopt(table_id, record)

    def _post(self, **message: Any) -> None:
        self._post_text(to_json(message).decode())

    # Requests.

    def _respond(self, number: int, address: str, body: bytes) -> None:
        try:
            status, (content, headers) = 200, self._answer(address, body)
        except CardEnvsError as error:
            status, (content, headers) = 400, _json(refusal_of(error))
        except Exception as error:  # otherwise the page would wait for ever
            _log.exception("a request failed")
            status, (content, headers) = 500, _json({"text": DID_NOT_WORK, "error": repr(error)})
        self._post(type="response", id=number, status=status, body=content, headers=headers)

    def _answer(self, address: str, body: bytes) -> tuple[str, dict[str, str]]:
        parts = urlsplit(address)
        query = dict(parse_qsl(parts.query))
        match [unquote(part) for part in parts.path.split("/")[2:]]:
            case ["menu"]:
                return _json(self._menu())
            case ["kits", game]:
                return catalog.kit(catalog.offered_game(game), query["deck"]).decode(), {}
            case ["tables"]:
                setup = parse_setup(body)
                if sum(seat.bot is None for seat in setup.seats) > 1:
                    raise Refusal("Only one person can play here. Give the other seats to bots.")
                return _json({"links": self.lobby.set_table(setup)})
            case ["games"]:
                return _json(list(filter(None, map(self._summary, parse_tokens(body)))))
            case ["seats", token, "replay"]:
                with _in_a_sites_words(), suppress(StrandedError):
                    self.lobby.seat(token)
                return answers.saved_game(self.lobby, token)
            case ["frames"]:
                require_at_most(MAX_REPLAY_BYTES, len(body))
                start = int(query.get("start", 0))
                return _json(answers.frames(_opened_replay(body), start, _FRAMES_AT_ONCE))
        raise NotFoundError("That cannot be done here.")

    def _menu(self) -> dict[str, Any]:
        menu, offers, site = answers.menu(self.lobby), self.lobby.registry, self._manifest
        for game in menu["games"]:
            game["rivals"] = rivals_in(offers, catalog.offered_game(game["name"]))
        about = {"title": site.title, "about": site.about, "licences": LICENCES}
        return menu | {"site": about, "has_guests": False, "has_reviews": False}

    def _summary(self, token: str) -> Any:
        return self._shelf.summary(table_of(token)) or self.lobby.summary(token)

    # The seat.

    def _sit(self, number: int, token: str) -> None:
        self._leave()
        connection, stack = Connection(), ExitStack()
        try:
            with _in_a_sites_words():
                room, viewer = stack.enter_context(self.lobby.seated(token, connection))
            self._seat = _Seat(token, room, viewer, connection, stack.close, room.is_over)
        except Refusal as error:
            connection.close(str(error))
        except Exception:  # otherwise the page would wait for ever
            _log.exception("a table failed")
            connection.close(DID_NOT_WORK)
        self._writers.add(writer := asyncio.create_task(self._write(number, connection)))
        writer.add_done_callback(self._writers.discard)

    async def _write(self, number: int, connection: Connection) -> None:
        try:
            async for message in connection.messages():
                self._store()  # first, so that a reload never takes back what was shown
                self._post(type="told", id=number, text=message)
        finally:
            if self._seat and self._seat.connection is connection:
                self._leave()

    def _leave(self) -> None:
        if seat := self._seat:
            self._store()
            self._seat = None
            seat.leave()
            seat.connection.hang_up()

    # The browser's storage.

    def _store_soon(self, table_id: str) -> None:
        self._is_unstored = True
        asyncio.get_running_loop().call_soon(self._store)

    def _store(self) -> None:
        """Only the table at which this page sits. Another window may play at any other."""
        seat, is_unstored, self._is_unstored = self._seat, self._is_unstored, False
        if not (is_unstored and seat and seat.connection.is_open):
            return
        table_id, room, result = table_of(seat.token), seat.room, None
        if room.host.shown.over and not seat.is_counted and seat.viewer is not None:
            result = result_of(room.host, seat.viewer, self.lobby.registry)
        seat.is_counted = room.is_over
        record = self._shelf.record(table_id, self.lobby.summary(seat.token))
        self._post(type="keep", table=table_id, token=seat.token, record=record, result=result)


def _json(content: Any) -> tuple[str, dict[str, str]]:
    return to_json(content).decode(), {}


@contextmanager
def _in_a_sites_words() -> Iterator[None]:
    """The lobby's own are about a server that was restarted."""
    try:
        yield
    except StrandedError:
        raise Refusal(_BOT_HAS_CHANGED) from None
    except NotFoundError:
        raise Refusal(_NOT_KEPT) from None
