"""What the processes say to each other. Requests are pickles, but replies are checked JSON."""

import socket
import struct
from collections.abc import Callable
from typing import Annotated, Any, NamedTuple

import numpy as np
import pydantic
from numpy.typing import NDArray

from cardenvs.arena.tracebacks import MAX_TRACEBACK
from cardenvs.bots.calling import BotInputs
from cardenvs.core.game import Game, Options

# A child's notes are a file. It begins with the row that the child is on, and a stack dump may
# follow, so both outlast a sudden death.
ROW = struct.Struct("q")
NO_ROW = -1

_LENGTH = struct.Struct("Q")


class Fork(NamedTuple):
    """File descriptors follow: the new child's socket, its notes, and perhaps its output."""


class End(NamedTuple):
    pid: int
    dump_stack: bool


class Load(NamedTuple):
    source: Any
    game: Game
    options: Options
    move_seconds: float | None


class Decide(NamedTuple):
    games: NDArray[np.intp]  # a number for each row, under which its memory is kept
    questions: BotInputs
    one_at_a_time: bool  # even if the bot is batched
    timeouts_left: int
    stop_at_fault: bool


class Reply(pydantic.BaseModel):
    """By itself, it says that the child is ready."""


class Number(Reply):
    value: int


_Text = Annotated[str, pydantic.Field(max_length=MAX_TRACEBACK)]


class Fault(Reply):
    cause: _Text
    traceback: _Text = ""


class Loaded(Reply):
    fault: Fault | None = None
    identity: dict[str, Any] = {}
    batched: bool = False
    has_memory: bool = False
    history: int = 0
    defined_at: _Text = ""  # where `act` is, as a traceback would say it


class Decided(Reply):
    actions: list[Annotated[int, pydantic.Field(ge=-(2**63), lt=2**63)]]  # -1 where it gave none
    fault: Fault | None = None  # the first
    fault_row: int = NO_ROW
    timeouts: pydantic.NonNegativeInt = 0
    one_at_a_time: bool = False


def send(link: socket.socket, data: bytes, on_wait: Callable[[], None] = lambda: None) -> None:
    """`on_wait` is called whenever the socket times out, and may raise."""
    left = memoryview(_LENGTH.pack(len(data)) + data)
    while left:
        try:
            left = left[link.send(left) :]
        except TimeoutError:
            on_wait()


def receive(
    link: socket.socket, on_wait: Callable[[], None] = lambda: None, most: int = 2**63
) -> bytearray:
    (length,) = _LENGTH.unpack(_exactly(link, _LENGTH.size, on_wait))
    if length > most:
        raise ValueError("the message is too long")
    return _exactly(link, length, on_wait)


def reply(link: socket.socket, message: Reply) -> None:
    send(link, message.model_dump_json().encode())


def _exactly(link: socket.socket, length: int, on_wait: Callable[[], None]) -> bytearray:
    data = bytearray(length)
    left = memoryview(data)
    while left:
        try:
            received = link.recv_into(left)
        except TimeoutError:
            pass
        else:
            if not received:
                raise EOFError
            left = left[received:]
        if left:
            on_wait()
    return data
