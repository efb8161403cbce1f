"""What a page may send."""

from typing import Annotated, Literal

import pydantic

from cardenvs.core.errors import explained
from cardenvs.core.state import MAX_PLAYERS, MIN_PLAYERS
from cardenvs.views.tabletop.prompt import Gesture
from cardenvs.views.user_text import Name, Words


class _Message(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(strict=True, frozen=True, extra="forbid")


class SeatSetup(_Message):
    name: Name = ""
    bot: str | None = None


class Setup(_Message):
    game: str
    seats: list[SeatSetup] = pydantic.Field(min_length=MIN_PLAYERS, max_length=MAX_PLAYERS)
    settings: dict[str, str] = {}
    pace: str = "normal"


class _AtTable(_Message):
    turn: int  # of the update that the person was looking at


class Move(_AtTable):
    """It names no seat: that comes from the link."""

    type: Literal["move"]
    to: str
    cards: tuple[int, ...] = ()
    choice: int | None = None
    words: Words = ""

    @property
    def gesture(self) -> Gesture:
        return Gesture(self.to, self.cards, self.choice, self.words)


class AskHint(_AtTable):
    type: Literal["hint"]


class PlayAgain(_AtTable):
    type: Literal["again"]


Request = Move | AskHint | PlayAgain

_REQUEST: pydantic.TypeAdapter[Request] = pydantic.TypeAdapter(
    Annotated[Request, pydantic.Field(discriminator="type")]
)


def parse_setup(content: bytes) -> Setup:
    with explained("the table cannot be set"):
        return Setup.model_validate_json(content)


def parse_request(content: str | bytes) -> Request:
    with explained("malformed message"):
        return _REQUEST.validate_json(content)
