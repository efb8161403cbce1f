"""The format of a saved match: where it began, and the actions since.

Restoring plays the actions again, so altered ones can only give a legal game or an error. A view
is refused unless the position that is built from it can be played, and gives the same view back.
Version 2 adds the history of a view's seat, and is written only for a match that has one.
Version 3 is written only for a match that began from a position by hand, and version 4 only for a
view that needs more than its history to tell what lies face up.
"""

import codecs
from typing import Annotated, Any, Literal, Self, TypeAlias

import pydantic

from cardenvs.core.chance import MAX_SEED
from cardenvs.core.errors import FIRST_FAULT_ONLY, CardEnvsError, explained, quoted

MAX_SAVE_BYTES = 4_000_000

_Seed = Annotated[int, pydantic.Field(ge=0, le=MAX_SEED)]
_Entry = Annotated[int, pydantic.Field(ge=0, le=127)]
_Byte = Annotated[int, pydantic.Field(ge=0, le=255)]
_Cards = Annotated[list[str], FIRST_FAULT_ONLY]
_History = Annotated[tuple[tuple[_Byte, _Byte, _Byte], ...], FIRST_FAULT_ONLY]


class _Strict(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(extra="forbid", frozen=True)


class Deal(_Strict):
    """Game number `index` of a seed."""

    seed: _Seed
    index: _Seed = 0


class View(_Strict):
    """A determinization of one seat's observation."""

    seat: int
    observation: Annotated[list[_Entry], FIRST_FAULT_ONLY]
    seed: _Seed
    # The game's `FaceUp` events, as entries of that seat's history.
    face_up: _History = pydantic.Field(default=(), exclude_if=lambda entries: not entries)


class RecalledView(View):
    """The same, with all that the seat saw before."""

    history: _History


class Position(_Strict):
    """A position by hand, with its cards by name. The seed gives all later chance."""

    hands: Annotated[list[_Cards], FIRST_FAULT_ONLY]
    sets: Annotated[list[Annotated[list[_Cards], FIRST_FAULT_ONLY]], FIRST_FAULT_ONLY]
    top: str
    seat: int
    seed: _Seed


Origin: TypeAlias = Deal | View | Position


def first_version_with(origin: Origin) -> Literal[1, 2, 3, 4]:
    if isinstance(origin, View) and origin.face_up:
        return 4
    return 3 if isinstance(origin, Position) else 2 if isinstance(origin, RecalledView) else 1


def _kind_of(origin: Any) -> str:
    """Tells them apart first, so that an error is about the one that was meant."""
    keys = origin if isinstance(origin, dict) else getattr(origin, "__dict__", ())
    if "hands" in keys:
        return "position"
    return "deal" if "observation" not in keys else "recalled view" if "history" in keys else "view"


_Origin = Annotated[
    Annotated[Deal, pydantic.Tag("deal")]
    | Annotated[View, pydantic.Tag("view")]
    | Annotated[RecalledView, pydantic.Tag("recalled view")]
    | Annotated[Position, pydantic.Tag("position")],
    pydantic.Discriminator(_kind_of),
]


class SavedMatch(_Strict):
    format: Literal["cardenvs-match"] = "cardenvs-match"
    version: Literal[1, 2, 3, 4] = 1
    env: str
    options: dict[str, Any]
    origin: _Origin
    actions: Annotated[list[int], FIRST_FAULT_ONLY]
    forfeited: bool = False  # by the seat that was to act next

    @pydantic.model_validator(mode="after")
    def _fit_the_version(self) -> Self:
        if self.version < (needed := first_version_with(self.origin)):
            part = {2: "history", 3: "positions by hand", 4: "face_up"}[needed]
            raise ValueError(f"version {self.version} has no {part}")
        return self


def parse_save(text: str | bytes) -> SavedMatch:
    if isinstance(text, str):
        text = text.encode(errors="replace")
    if not isinstance(text, bytes):
        raise CardEnvsError(f"a saved match is the text that save() returns, not {quoted(text)}")
    if len(text) > MAX_SAVE_BYTES:
        raise CardEnvsError(f"a saved match is at most {MAX_SAVE_BYTES:,} bytes")
    if text.lower().endswith(b".json"):
        raise CardEnvsError("restore takes the contents of a saved match, and not its path")
    with explained("saved match"):
        return SavedMatch.model_validate_json(text.removeprefix(codecs.BOM_UTF8), strict=True)
