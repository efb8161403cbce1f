"""Rule strips, from the project's own sets or a user's TOML file."""

import re
import tomllib
import unicodedata
from numbers import Integral
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import pydantic

from cardenvs.core.errors import FIRST_FAULT_ONLY, CardEnvsError, explained, quoted
from cardenvs.core.files import as_path, is_file
from cardenvs.games.zoomout.cards import TRAIT_NAMES
from cardenvs.games.zoomout.vocabulary import Effect

MAX_FILE_BYTES = 64_000
MAX_DOTS_A_LINE = 100  # each can nest a key, and tomllib's time and memory grow with their square
MAX_STUNT_LENGTH = 200
BUILT_IN = ("beginner", "advanced", "training", "held-out")

_EFFECT_NAMES = tuple(effect.name.lower() for effect in Effect)


def _one_of(names: tuple[str, ...]) -> pydantic.BeforeValidator:
    spellings = {name.lower(): name for name in names}

    def spell(word: Any) -> str:
        text = str(word) if isinstance(word, str | Integral) else ""  # a rank needs no quotes
        key = re.sub(r"\b[\s-]+\b", "_", text.strip().lower())
        if key not in spellings:
            raise ValueError(f"{quoted(word)} is not one of {', '.join(names)}")
        return spellings[key]

    return pydantic.BeforeValidator(spell)


class _Table(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(extra="forbid", frozen=True)

    @pydantic.model_validator(mode="before")
    @classmethod
    def _ignore_case_of_keys(cls, table: Any) -> Any:
        if not isinstance(table, dict):
            return table
        lowered = {str(key).lower(): value for key, value in table.items()}
        if len(lowered) < len(table):
            raise ValueError("two keys differ only in letter case; spell them alike")
        return lowered


class Strip(_Table):
    trigger: Annotated[str, _one_of(TRAIT_NAMES)]
    effect: Annotated[str, _one_of(_EFFECT_NAMES)]
    stunt: Annotated[str, pydantic.Field(max_length=MAX_STUNT_LENGTH)] = ""

    @pydantic.field_validator("stunt")
    @classmethod
    def _one_printable_line(cls, text: str) -> str:
        text = " ".join(text.split())
        if any(unicodedata.category(letter) == "Cc" for letter in text):
            raise ValueError("has a control character")
        return text

    @pydantic.model_validator(mode="after")
    def _only_stunts_have_text(self) -> Self:
        if self.effect == "stunt" and not self.stunt:
            raise ValueError('a stunt needs its words, such as stunt = "hop on one foot"')
        if self.effect != "stunt" and self.stunt:
            raise ValueError(f"has a stunt's words, but its effect is {self.effect}")
        return self

    @property
    def numbers(self) -> tuple[Effect, int]:
        """The effect and the trigger, as the engine knows them."""
        return Effect[self.effect.upper()], TRAIT_NAMES.index(self.trigger)


def _no_repeats(strips: tuple[Strip, ...]) -> tuple[Strip, ...]:
    if not strips:
        raise ValueError("there must be at least one rule")
    first_seen: dict[tuple[Effect, int], int] = {}
    for place, strip in enumerate(strips, 1):
        if (earlier := first_seen.setdefault(strip.numbers, place)) != place:
            raise ValueError(f"#{earlier} and #{place} are both {strip.effect} on {strip.trigger}")
    return strips


Strips = Annotated[tuple[Strip, ...], FIRST_FAULT_ONLY, pydantic.AfterValidator(_no_repeats)]


class _RuleFile(_Table):
    version: Literal[1] = 1
    rule: Strips


def read_strips(source: str | Path) -> tuple[Strip, ...]:
    """The strips of a built-in set, or of the file at this path."""
    if source == "training":
        return _all_but(read_strips("held-out"))
    path = Path(__file__).parent / "strips" / f"{source}.toml" if source in BUILT_IN else source
    subject = f"rule file {str(source)!r:.200}"
    if not is_file(path):
        raise CardEnvsError(
            f"there is no {subject}; give invented, {', '.join(BUILT_IN)} or a path"
        )
    path = as_path(path)
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise ValueError(f"it is larger than {MAX_FILE_BYTES:,} bytes")
        text = path.read_text(encoding="utf-8-sig")
        for number, line in enumerate(text.split("\n"), 1):
            if line.count(".") > MAX_DOTS_A_LINE:
                raise ValueError(f"line {number} has more than {MAX_DOTS_A_LINE} dots")
        table = tomllib.loads(text)
    except UnicodeDecodeError:
        raise CardEnvsError(f"{subject}: it must be saved as UTF-8") from None
    except tomllib.TOMLDecodeError as error:
        raise CardEnvsError(
            f"{subject}: it is not TOML: {error!s:.150}. Type plain spaces, and put words in "
            'straight quotes: effect = "skip"'
        ) from None
    except RecursionError:
        raise CardEnvsError(f"{subject}: it is nested too deeply") from None
    except (OSError, ValueError) as error:
        raise CardEnvsError(f"{subject}: {error!s:.200}") from None
    with explained(subject):
        return _RuleFile.model_validate(table).rule


def _all_but(left_out: tuple[Strip, ...]) -> tuple[Strip, ...]:
    every = (
        Strip(trigger=trigger, effect=effect, stunt="hop" if effect == "stunt" else "")
        for effect in _EFFECT_NAMES
        for trigger in TRAIT_NAMES
    )
    return tuple(strip for strip in every if strip not in left_out)
