"""What an exported file says about itself, and whether that fits the game at hand."""

import json
import warnings
from typing import Any, Literal

import pydantic

from cardenvs.bots.signature import MAX_MEMORY
from cardenvs.core.errors import CardEnvsError, explained, printable, require_version
from cardenvs.core.game import Game, Options
from cardenvs.core.history import MAX_HISTORY

METADATA_KEY = "cardenvs"
FORMAT_VERSION = 2
MAX_METADATA_BYTES = 1_000_000
MAX_OPTION_SETS = 256

_REWARD_ONLY = {"shaping"}  # options that change nothing that a bot sees or may do


class _Header(pydantic.BaseModel):
    """The part that every version of the format keeps."""

    model_config = pydantic.ConfigDict(strict=True, frozen=True)

    format: Literal["cardenvs-bot"] = "cardenvs-bot"
    version: int = 1


class Metadata(_Header):
    model_config = pydantic.ConfigDict(extra="forbid")

    env: str = pydantic.Field(max_length=100)
    layout: str = pydantic.Field(max_length=100)
    trained_under: list[dict[str, Any]] = pydantic.Field(
        min_length=1, max_length=MAX_OPTION_SETS, fail_fast=True
    )
    deterministic: bool
    cardenvs_version: str = pydantic.Field(max_length=100)
    provenance: dict[str, pydantic.JsonValue] = {}
    # These two need version 2.
    memory: list[pydantic.FiniteFloat] | None = pydantic.Field(
        default=None, min_length=1, max_length=MAX_MEMORY, fail_fast=True
    )
    history: int | None = pydantic.Field(default=None, ge=1, le=MAX_HISTORY)

    def to_json(self) -> str:
        """In the oldest version that can hold it, so that older releases read it too."""
        if self.memory or self.history:
            return self.model_copy(update={"version": 2}).model_dump_json()
        return self.model_dump_json(exclude={"memory", "history"})


def parse_metadata(text: str, subject: str) -> Metadata:
    if len(text.encode(errors="replace")) > MAX_METADATA_BYTES:
        raise CardEnvsError(f"{subject} has more than {MAX_METADATA_BYTES:,} bytes of metadata")
    with explained(f"{subject} has faulty metadata"):
        require_version(subject, "bot", _Header.model_validate_json(text).version, FORMAT_VERSION)
        return Metadata.model_validate_json(text)


def require_game(subject: str, env: str, layout: str, game: Game) -> None:
    """Refuse weights that would misread the game."""
    if env != game.id:
        raise CardEnvsError(f"{subject} plays {printable(env):.100}, not {game.id}")
    if layout != game.observation.hash:
        raise CardEnvsError(
            f"{subject} reads observation layout {printable(layout):.100}, and {game.id} has "
            f"layout {game.observation.hash}; train the bot again"
        )


def check_fit(metadata: Metadata, subject: str, game: Game, options: Options) -> None:
    """Refuse a bot for another game or deck. Warn if the options are only new to it."""
    require_game(subject, metadata.env, metadata.layout, game)
    try:
        known = [game.checked_options(given, stored=True) for given in metadata.trained_under]
    except CardEnvsError as error:
        raise CardEnvsError(f"{subject} has faulty metadata: {printable(str(error))}") from None
    check_options(subject, known, game, options)


def check_options(subject: str, known: list[Options], game: Game, options: Options) -> None:
    new = differences(known, options)
    for name in game.deck_options:
        if name in new:
            raise CardEnvsError(f"{subject} is for another deck: it trained with {new[name]}")
    if unfamiliar := [said for name, said in new.items() if name not in _REWARD_ONLY]:
        warnings.warn(
            f"{subject} may play badly: it trained with {'; '.join(unfamiliar)}", stacklevel=3
        )


def differences(known: list[Options], wanted: Options) -> dict[str, str]:
    """For each option whose wanted value is not a known one: "players=2 or 3, not 4"."""
    option_sets = [options.model_dump(mode="json") for options in known]
    found = {}
    for name, value in wanted.model_dump(mode="json").items():
        values = [option_set[name] for option_set in option_sets]
        if value not in values:
            listed = " or ".join(dict.fromkeys(map(_brief, values)))
            found[name] = f"{name}={listed}, not {_brief(value)}"
    return found


def _brief(value: Any) -> str:
    text = json.dumps(value)
    return text if len(text) <= 60 else text[:57] + "..."
