"""What people type at a table: their names, and stunts in their own words."""

import unicodedata
from typing import Annotated, Any

import pydantic

from cardenvs.views.wording import YOU

MAX_NAME_LENGTH = 16
MAX_WORDS_LENGTH = 60


def _one_visible_line(text: str) -> str:
    visible = "".join(letter for letter in text if letter.isprintable() or letter.isspace())
    return " ".join(visible.split())


def _nobody_is_you(name: str) -> str:
    if name.casefold() == YOU.casefold():
        raise ValueError(f'"{YOU}" cannot be a name, since the table calls everyone that')
    return name


def _composed(text: Any) -> Any:
    """An accent counts with its letter, however it was typed."""
    return unicodedata.normalize("NFC", text) if isinstance(text, str) else text


_COMPOSED = pydantic.BeforeValidator(_composed)
_TIDIED = pydantic.AfterValidator(_one_visible_line)

Words = Annotated[str, pydantic.Field(max_length=MAX_WORDS_LENGTH), _COMPOSED, _TIDIED]
Name = Annotated[
    str,
    pydantic.Field(max_length=MAX_NAME_LENGTH),
    _COMPOSED,
    _TIDIED,
    pydantic.AfterValidator(_nobody_is_you),
]
