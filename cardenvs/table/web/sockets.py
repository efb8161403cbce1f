"""A seat's WebSocket, from its opening to its end."""

import asyncio
import contextlib

from fastapi import WebSocket, WebSocketDisconnect

from cardenvs.table.web.limits import NotFoundError, OverLimitError
from cardenvs.table.web.line import Line
from cardenvs.table.web.lobby import Lobby


async def attend(socket: WebSocket, lobby: Lobby, token: str) -> None:
    await socket.accept()
    line = Line()
    writing = asyncio.create_task(_write(socket, line))
    try:
        with lobby.seated(token, line) as (room, viewer):
            while (message := await socket.receive())["type"] == "websocket.receive":
                if line.is_open:
                    await room.receive(viewer, line, message.get("text") or "")
                await asyncio.sleep(0)  # a flood of messages takes turns with the other tables
    except (NotFoundError, OverLimitError) as error:
        line.close(str(error), can_return=isinstance(error, OverLimitError))
        await writing
    finally:
        writing.cancel()


async def _write(socket: WebSocket, line: Line) -> None:
    # Starlette raises either, depending on how far the other side's closing has got.
    with contextlib.suppress(WebSocketDisconnect, RuntimeError):
        async for message in line.messages():
            await socket.send_text(message)
        await socket.close()
