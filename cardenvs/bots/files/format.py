"""What a bot file says about itself, and the inputs and outputs of its graph."""

from collections.abc import Mapping, Sequence
from importlib.metadata import version
from typing import Any, Literal

import pydantic

from cardenvs.bots.fit import require_game
from cardenvs.core.errors import CardEnvsError, explained, printable, require_version
from cardenvs.core.game import Game, Options
from cardenvs.core.history import FIELDS, MAX_HISTORY
from cardenvs.core.lanes import LANES
from cardenvs.engine.network.forward import MAX_DEPTH
from cardenvs.engine.network.weights import MAX_WIDTH

METADATA_KEY = "cardenvs"
FORMAT_VERSION = 3
MAX_METADATA_BYTES = 1_000_000
MAX_OPTION_SETS = 256
MAX_MEMORY = 16_384  # numbers
SPARSE_PRODUCER = "cardenvs-sparse"

# Why a file is refused, whichever kind it is.
NOT_ONNX = "it is not ONNX, or it is damaged or cut short"
NO_METADATA = "is ONNX without cardenvs metadata; write bot files with `cardenvs export`"
OTHER_FILES = "is not a bot file: it keeps weights in another file, which is never read"
ALTERED = "is damaged or was edited: its graph is not that of a sparse network with its weights"

_TYPES = {"int8": "tensor(int8)", "int16": "tensor(int16)", "float32": "tensor(float)"}


class _Header(pydantic.BaseModel):
    """The part that every version of the format keeps."""

    model_config = pydantic.ConfigDict(strict=True, frozen=True)

    format: Literal["cardenvs-bot"] = "cardenvs-bot"
    version: int = 1


class SparseHeader(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(strict=True, frozen=True, extra="forbid")

    features: str = pydantic.Field(max_length=100)  # their hash
    width: int = pydantic.Field(ge=LANES, le=MAX_WIDTH, multiple_of=LANES)
    depth: int = pydantic.Field(ge=0, le=MAX_DEPTH)
    sha256: str = pydantic.Field(max_length=100)  # of the weights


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
    sparse: SparseHeader | None = None  # needs version 3

    def option_sets(self, subject: str, game: Game) -> list[Options]:
        """Those that it trained under. Refuses any game but its own."""
        require_game(subject, self.env, self.layout, game)
        try:
            return [game.checked_options(given, stored=True) for given in self.trained_under]
        except CardEnvsError as error:
            raise CardEnvsError(f"{subject} has faulty metadata: {printable(str(error))}") from None

    def to_json(self) -> str:
        """In the oldest version that can hold it, so that older releases read it too."""
        if self.sparse:
            oldest, unused = 3, {"memory", "history"}
        elif self.memory or self.history:
            oldest, unused = 2, {"sparse"}
        else:
            oldest, unused = 1, {"memory", "history", "sparse"}
        return self.model_copy(update={"version": oldest}).model_dump_json(exclude=unused)


def new_metadata(
    game: Game,
    option_sets: Sequence[Options],
    provenance: Mapping[str, Any],
    deterministic: bool,
    **optional: Any,
) -> Metadata:
    with explained("bot metadata"):
        return Metadata(
            env=game.id,
            layout=game.observation.hash,
            trained_under=[each.stored() for each in dict.fromkeys(option_sets)],
            deterministic=deterministic,
            cardenvs_version=version("cardenvs"),
            provenance=dict(provenance),
            **optional,
        )


def is_sparse(content: bytes) -> bool:
    """By the producer's name, which an ONNX file has at its start. So no parser is imported."""
    return SPARSE_PRODUCER.encode() in content[:32]


def parse_metadata(text: str, subject: str) -> Metadata:
    if len(text.encode(errors="replace")) > MAX_METADATA_BYTES:
        raise CardEnvsError(f"{subject} has more than {MAX_METADATA_BYTES:,} bytes of metadata")
    with explained(f"{subject} has faulty metadata"):
        require_version(subject, "bot", _Header.model_validate_json(text).version, FORMAT_VERSION)
        return Metadata.model_validate_json(text)


def checked_outputs(session: Any, subject: str, game: Game, memory: int, history: int) -> list[str]:
    """The outputs that a bot reads. Refuses a graph that does not fit its metadata."""
    inputs = {
        "observation": ("int8", game.observation.size),
        "action_mask": ("int8", game.actions.size),
        **({"memory": ("float32", memory)} if memory else {}),
        **({"history": ("int16", history, len(FIELDS))} if history else {}),
    }
    outputs = {
        "logits": ("float32", game.actions.size),
        **({"next_memory": ("float32", memory)} if memory else {}),
    }
    try:
        offered = _described(session.get_outputs())
        fits = _described(session.get_inputs()) == _wanted(inputs)
    except UnicodeDecodeError:
        offered, fits = {}, False
    if not (fits and _wanted(outputs).items() <= offered.items()):
        raise CardEnvsError(f"{subject} does not take {_listed(inputs)} to {_listed(outputs)}")
    has_value = _wanted({"value": ("float32",)}).items() <= offered.items()
    return [*outputs, *["value"] * has_value]


def _described(values: Any) -> dict[str, Any]:
    return {v.name: (v.type, *(n if isinstance(n, int) else None for n in v.shape)) for v in values}


def _wanted(declared: dict[str, Any]) -> dict[str, Any]:
    return {name: (_TYPES[dtype], None, *sizes) for name, (dtype, *sizes) in declared.items()}


def _listed(declared: dict[str, Any]) -> str:
    return " and ".join(
        f"{dtype} {name} [batch, {', '.join(map(str, sizes))}]"
        for name, (dtype, *sizes) in declared.items()
    )
