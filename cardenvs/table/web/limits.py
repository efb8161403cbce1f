"""How much the server takes on. docs/table.md states each of these."""

from dataclasses import dataclass

from cardenvs.core.errors import CardEnvsError

MAX_MESSAGE_BYTES = 2048  # of a move, or of the setup of a table
MAX_UNSENT_MESSAGES = 200  # for a page that has stopped reading


@dataclass(frozen=True)
class Limits:
    tables: int = 500
    connections: int = 800
    idle_seconds: float = 3600


class OverLimitError(CardEnvsError):
    """The request is sound, but the server has no room for it."""


class NotFoundError(CardEnvsError):
    """There is no such thing, or not any more."""
