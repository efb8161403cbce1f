"""The inputs and outputs of a bot file's graph."""

from typing import Any

from cardenvs.core.errors import CardEnvsError
from cardenvs.core.game import Game
from cardenvs.core.history import FIELDS

MAX_MEMORY = 16_384  # numbers

_TYPES = {"int8": "tensor(int8)", "int16": "tensor(int16)", "float32": "tensor(float)"}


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
