"""What a page may send."""

from typing import Annotated, Literal

import pydantic

from cardenvs.core.errors import CardEnvsError, explained
from cardenvs.core.state import MAX_PLAYERS, MIN_PLAYERS
from cardenvs.views.tabletop.prompt import Gesture, Refusal, in_plain_words
from cardenvs.views.user_text import MAX_NAME_LENGTH, Name, Words
from cardenvs.views.wording import YOU

DID_NOT_WORK = "That did not work. Load the page again, and have another try."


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


class _AtAnyTime(_Message):
    turn: int | None = None


class Press(_AtAnyTime):
    """Play again, take one's seat back, end or pause the game, or ask if the server is there."""

    type: Literal["again", "take_back", "end", "pause", "resume", "ping"]


class HandOver(_AtAnyTime):
    """Let a bot play for someone who is missing."""

    type: Literal["hand_over"]
    seat: int


Request = Move | AskHint | Press | HandOver

_REQUEST: pydantic.TypeAdapter[Request] = pydantic.TypeAdapter(
    Annotated[Request, pydantic.Field(discriminator="type")]
)
_TOKENS = pydantic.TypeAdapter(list[str])
_BAD_NAME = f'Pick another name. It can have {MAX_NAME_LENGTH} letters, and cannot be "{YOU}".'


def parse_setup(content: bytes) -> Setup:
    try:
        return Setup.model_validate_json(content)
    except pydantic.ValidationError as error:
        words = _BAD_NAME if error.errors()[0]["loc"][-1:] == ("name",) else DID_NOT_WORK
        with in_plain_words(words), explained("the table cannot be set"):
            raise


def parse_request(content: str | bytes) -> Request:
    with explained("malformed message"):
        return _REQUEST.validate_json(content)


def parse_tokens(content: bytes) -> list[str]:
    with explained("malformed list of links"):
        return _TOKENS.validate_json(content)


def refusal_of(error: CardEnvsError) -> dict[str, str]:
    """The `text` is for whoever is playing, and the `error` for whoever wrote the request."""
    if isinstance(error, Refusal):
        return {"text": str(error), "error": str(error.__cause__ or error)}
    return {"text": DID_NOT_WORK, "error": str(error)}
