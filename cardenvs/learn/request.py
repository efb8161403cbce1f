"""What a run is asked for, beside its game's options and its settings; and config files."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import pydantic
from pydantic_core import to_jsonable_python

from cardenvs.core.errors import CardEnvsError, explained, printable
from cardenvs.core.game import LISTED, Real, Whole
from cardenvs.learn.settings import SETTINGS

DEFAULT_LEARNER = "selfplay"
EVAL_OPPONENTS = ("random", "greedy", "expert")
MAX_WORKERS = 256
MAX_CONFIG_BYTES = 1_000_000

# Giving the first overrides what a config file says of the second.
_DISPLACES = {
    "minutes": "steps",
    "steps": "minutes",
    "opponents": "opponent_share",
    "players": "variants",
}

# An option may be a tuple or a path, and a checkpoint stores it as plain data.
_AsData = Annotated[pydantic.JsonValue, pydantic.BeforeValidator(to_jsonable_python)]


class Request(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(frozen=True)

    learner: Literal[*SETTINGS] | None = None  # type: ignore[valid-type]
    minutes: Any = None  # the budget has its own checks
    steps: Any = None
    seed: Whole | None = None
    device: Annotated[str, pydantic.BeforeValidator(str)] = "auto"
    threads: Whole = pydantic.Field(default=1, ge=1, le=256)
    workers: Whole | None = pydantic.Field(default=None, ge=1, le=MAX_WORKERS)
    init: Any = None
    eval_opponents: Annotated[tuple[Any, ...], LISTED] = EVAL_OPPONENTS
    rating_seconds: Real | None = pydantic.Field(default=None, gt=0, allow_inf_nan=False)
    variants: tuple[dict[str, _AsData], ...] | None = None


def checked_request(given: Mapping[str, Any]) -> Request:
    with explained("training"):
        return Request.model_validate(given)


def with_config(path: Path | None, keywords: Mapping[str, Any]) -> dict[str, Any]:
    """The keywords that are not None, and the file's others."""
    given = {name: value for name, value in keywords.items() if value is not None}
    displaced = {_DISPLACES.get(name) for name in given}
    stored = _read(path).items() if path else ()
    return {key: v for name, v in stored if (key := spelled(name)) not in displaced} | given


def spelled(name: str) -> str:
    """A setting's name, as typed on a command line or in a file."""
    return name.strip().lower().replace("-", "_")


def _read(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > MAX_CONFIG_BYTES:
            raise ValueError(f"it is larger than {MAX_CONFIG_BYTES:,} bytes")
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        cause = str(error.strerror)
    except UnicodeDecodeError:
        cause = "it must be saved as UTF-8"
    except (ValueError, RecursionError) as error:
        cause = f"{error!s:.200}"
    raise CardEnvsError(printable(f"cannot read the config file {path}: {cause}"))
