"""What the processes say to each other. Requests are pickles, but replies are checked JSON."""

import socket
import struct
from collections.abc import Callable
from typing import Annotated, Any, NamedTuple

import pydantic

from cardenvs.bots.calling import BotInputs
from cardenvs.bots.files.format import Metadata
from cardenvs.bots.process.tracebacks import MAX_TRACEBACK
from cardenvs.core.game import Options

# A child's notes are a file. It begins with the row that the child is on, and a stack dump may
# follow, so both outlast a sudden death.
ROW = struct.Struct("q")
NO_ROW = -1
MAX_REPLY_BYTES = 2**27

_LENGTH = struct.Struct("Q")


class Fork(NamedTuple):
    """File descriptors follow: the new child's socket, its notes, and perhaps its output."""


class End(NamedTuple):
    pid: int
    dump_stack: bool


class Load(NamedTuple):
    source: bytes  # pickles, since opening either can fail
    table: bytes  # the game and the options
    deterministic: bool | None


class WarmUp(NamedTuple):
    """Compile now, and not during a move."""


class Decide(NamedTuple):
    """Objects stay in the process, under keys that the caller chooses."""

    inputs: BotInputs  # a memory is a key, a pickle, or None before the first move
    memory_keys: list[int]  # for the memories that follow
    bot_key: int
    bot_origin: int | bytes | None  # if that key is new: a seed, or a pickle
    options: Options | None  # of that copy's table, if the bot must be fitted to it
    released: list[int]
    one_at_a_time: bool  # even if the bot is batched
    move_seconds: float | None
    extra_seconds: float  # for the first call


class Copy(NamedTuple):
    key: int


class Reply(pydantic.BaseModel):
    """By itself, it says that the child is ready."""


class Number(Reply):
    value: int


class Copied(Reply):
    pickle_in_hex: str  # empty if there is none


_Text = Annotated[str, pydantic.Field(max_length=MAX_TRACEBACK)]


class Fault(Reply):
    cause: _Text
    traceback: _Text = ""
    row: int = NO_ROW  # without one, the whole call failed
    timed_out: bool = False
    died: bool = False


class Loaded(Reply):
    fault: Fault | None = None
    warnings: list[_Text] = []
    identity: dict[str, Any] = {}
    batched: bool = False
    has_memory: bool = False
    history: int = 0
    can_reseed: bool = False
    depends_on_table: bool = False
    metadata: Metadata | None = None  # if it plays as a bot file
    has_threads: bool = False  # CUDA has some too
    defined_at: _Text = ""  # where `act` is, as a traceback would say it


class Decided(Reply):
    actions: list[Annotated[int, pydantic.Field(ge=-(2**63), lt=2**63)]] = []  # up to a fault
    fault: Fault | None = None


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
