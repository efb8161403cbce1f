"""The server's addresses."""

import asyncio
import contextlib
import mimetypes
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response, WebSocket, WebSocketDisconnect
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from font_fredoka_one import FredokaOne
from pydantic_core import to_json
from starlette.requests import ClientDisconnect

from cardenvs.core.errors import CardEnvsError
from cardenvs.replays.files import MAX_REPLAY_BYTES
from cardenvs.table.web import answers, catalog
from cardenvs.table.web.connection import Connection
from cardenvs.table.web.invitations import invitations
from cardenvs.table.web.limits import (
    MAX_MESSAGE_BYTES,
    NotFoundError,
    OverLimitError,
    StrandedError,
    TooLargeError,
    require_at_most,
)
from cardenvs.table.web.lobby import Lobby
from cardenvs.table.web.messages import parse_setup, parse_tokens, refusal_of
from cardenvs.views.tabletop.prompt import Refusal

_PAGE = Path(__file__).parent / "page"
_FRAMES_AT_ONCE = 100
_REPLAYS_AT_ONCE = 2
_JSON = "application/json"


_STATUS: dict[type, int] = {
    NotFoundError: 404,
    StrandedError: 409,
    TooLargeError: 413,
    OverLimitError: 503,
}


def create_app(lobby: Lobby, network_url: str | None = None) -> FastAPI:
    """`network_url` is where other devices find the page, if they can."""
    app = FastAPI(
        openapi_url=None,  # its documentation pages load scripts from the internet
        telemetry={"auto_configure": False, "tracing": False, "metrics": False, "logs": False},
    )
    replay_readers = asyncio.Semaphore(_REPLAYS_AT_ONCE)

    @app.exception_handler(CardEnvsError)
    async def refuse(request: Request, error: CardEnvsError) -> Response:
        return _json(refusal_of(error), _STATUS.get(type(error), 400))

    @app.get("/api/menu")
    async def menu() -> Response:
        return _json(answers.menu(lobby))

    @app.get("/api/kits/{game}")
    async def kit(game: str, deck: str = "{}") -> Response:
        return Response(catalog.kit(catalog.offered_game(game), deck), media_type=_JSON)

    @app.post("/api/tables")
    async def set_table(request: Request) -> Response:
        setup = parse_setup(await _body(request, MAX_MESSAGE_BYTES))
        return _json({"links": lobby.set_table(setup)})

    @app.websocket("/api/seats/{token}")
    async def sit(socket: WebSocket, token: str) -> None:
        await _serve_seat(socket, lobby, token)

    @app.post("/api/games")
    async def games(request: Request) -> Response:
        found = []
        for token in dict.fromkeys(parse_tokens(await _body(request, MAX_MESSAGE_BYTES))):
            found.append(lobby.summary(token))
            await asyncio.sleep(0)  # each may take a millisecond, so the tables get turns between
        return _json([summary for summary in found if summary])

    @app.get("/api/seats/{token}/links")
    async def links(request: Request, token: str) -> Response:
        guests = lobby.guests(token)
        return _json(await asyncio.to_thread(invitations, guests, request.base_url, network_url))

    @app.post("/api/seats/{token}/links/{guest}")
    async def renew_link(request: Request, token: str, guest: int) -> Response:
        lobby.renew(token, guest)
        return await links(request, token)

    @app.get("/api/seats/{token}/replay")
    async def saved_game(token: str) -> Response:
        replay, headers = answers.saved_game(lobby, token)
        return Response(replay, media_type=_JSON, headers=headers)

    @app.get("/api/seats/{token}/review")
    async def review(token: str) -> Response:
        finished, viewer = lobby.last_game(token)
        return _json(await finished.review(viewer))

    @app.post("/api/frames")
    async def frames(request: Request, start: int = 0) -> Response:
        content = await _body(request, MAX_REPLAY_BYTES)
        if replay_readers.locked():
            raise OverLimitError("The table is busy with other saved games. Try again.")
        async with replay_readers:
            return _json(await asyncio.to_thread(_frames, content, start))

    @app.get("/")
    async def page() -> Response:
        return FileResponse(_PAGE / "index.html")

    @app.get("/font.ttf")
    async def font() -> Response:
        return FileResponse(FredokaOne, media_type="font/ttf")

    mimetypes.add_type("text/javascript", ".js")  # the Windows registry may say text/plain
    app.mount("/page", StaticFiles(directory=_PAGE))
    return app


def _frames(content: bytes, start: int) -> dict[str, Any]:
    return answers.frames(answers.opened_replay(content), start, _FRAMES_AT_ONCE)


async def _body(request: Request, most_bytes: int) -> bytes:
    content = bytearray()
    try:
        async for chunk in request.stream():
            content += chunk
            require_at_most(most_bytes, len(content))
    except ClientDisconnect:
        raise CardEnvsError("The request was cut short.") from None
    return bytes(content)


def _json(content: Any, status: int = 200) -> Response:
    return Response(to_json(content), status, media_type=_JSON)


async def _serve_seat(socket: WebSocket, lobby: Lobby, token: str) -> None:
    await socket.accept()
    connection = Connection()
    writing = asyncio.create_task(_write(socket, connection))
    try:
        with lobby.seated(token, connection) as (room, viewer):
            while (message := await socket.receive())["type"] == "websocket.receive":
                if connection.is_open:
                    room.receive(viewer, connection, message.get("text") or "")
                await asyncio.sleep(0)  # a flood of messages takes turns with the other tables
    except Refusal as error:
        connection.close(str(error), can_return=not isinstance(error, NotFoundError))
        await writing
    finally:
        writing.cancel()


async def _write(socket: WebSocket, connection: Connection) -> None:
    # Starlette raises either, depending on how far the other side's closing has got.
    with contextlib.suppress(WebSocketDisconnect, RuntimeError):
        async for message in connection.messages():
            await socket.send_text(message)
        await socket.close()
