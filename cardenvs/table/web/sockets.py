"""A seat's WebSocket, from its opening to its end."""

import asyncio
import contextlib

from fastapi import WebSocket, WebSocketDisconnect

from cardenvs.table.web.connection import Connection
from cardenvs.table.web.limits import NotFoundError, OverLimitError
from cardenvs.table.web.lobby import Lobby


async def serve_seat(socket: WebSocket, lobby: Lobby, token: str) -> None:
    await socket.accept()
    connection = Connection()
    writing = asyncio.create_task(_write(socket, connection))
    try:
        with lobby.seated(token, connection) as (room, viewer):
            while (message := await socket.receive())["type"] == "websocket.receive":
                if connection.is_open:
                    room.receive(viewer, connection, message.get("text") or "")
                await asyncio.sleep(0)  # a flood of messages takes turns with the other tables
    except (NotFoundError, OverLimitError) as error:
        connection.close(str(error), can_return=isinstance(error, OverLimitError))
        await writing
    finally:
        writing.cancel()


async def _write(socket: WebSocket, connection: Connection) -> None:
    # Starlette raises either, depending on how far the other side's closing has got.
    with contextlib.suppress(WebSocketDisconnect, RuntimeError):
        async for message in connection.messages():
            await socket.send_text(message)
        await socket.close()
