"""The errors that a caller's input can cause, and the checks that raise them."""

import operator
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, ValidationError

# For a list in a file. Otherwise a million faulty entries would each be described.
FIRST_FAULT_ONLY = Field(fail_fast=True)


class CardEnvsError(ValueError):
    """Bad input. The message names the cause, and nothing was changed."""


class IllegalActionError(CardEnvsError):
    """An action that the rules do not allow in this position."""


def whole_number(name: str, value: Any, low: int, high: int) -> int:
    """Return `value` as an int. NumPy integers and 0-d arrays pass; floats and bools do not."""
    if type(value) is int and low <= value <= high:  # the usual case, on every step
        return value
    try:
        if not is_bool(value) and low <= (number := operator.index(value)) <= high:
            return number
    except TypeError:
        pass
    raise CardEnvsError(f"{name} must be a whole number from {low} to {high}, not {quoted(value)}")


def is_bool(value: Any) -> bool:
    """Python's, NumPy's or torch's."""
    if isinstance(value, np.integer):  # the usual case, and naming a dtype is slow
        return False
    return isinstance(value, bool) or str(getattr(value, "dtype", "")).endswith("bool")


def yes_or_no(name: str, value: Any) -> bool:
    """Return `value` as a bool. `bool` itself would take the text "false" for yes."""
    if not (isinstance(value, int | np.integer | np.bool_) and value in (0, 1)):
        raise CardEnvsError(f"{name} must be True or False, not {quoted(value)}")
    return bool(value)


def require_version(subject: str, kind: str, version: Any, newest: int) -> None:
    if version not in range(1, newest + 1):
        readable = f"versions up to {newest}" if newest > 1 else "version 1"
        raise CardEnvsError(
            f"{subject} is in version {quoted(version)} of the {kind} format, and this cardenvs "
            f"reads {readable}"
        )


def as_array(value: Any) -> NDArray[Any]:
    """A ragged list becomes an array of objects, which the caller's own check then refuses."""
    try:
        return np.asarray(value)
    except ValueError:
        return np.fromiter(value, object)
    except (RuntimeError, TypeError):
        if not hasattr(value, "detach"):
            raise
        return np.asarray(value.detach().cpu())  # a tensor on a GPU, or with a gradient


def quoted(value: Any) -> str:
    """A caller's value, short and on one line."""
    try:
        return " ".join(f"{value!r:.60}".split())
    except (ValueError, RecursionError):  # too many digits, or too many levels
        return f"a huge {type(value).__name__}"


@contextmanager
def explained(subject: str) -> Iterator[None]:
    """Turn a failed validation into one line about `subject` and its first fault."""
    try:
        yield
    except ValidationError as error:
        fault = error.errors(include_url=False)[0]
        # People count a file's entries from 1.
        place = " ".join(f"#{p + 1}" if isinstance(p, int) else f"{p!r:.40}" for p in fault["loc"])
        if fault["type"] == "value_error":
            cause = str(fault["ctx"]["error"])
        elif fault["type"] == "missing":
            cause = "is missing"
        elif fault["type"] == "extra_forbidden":
            cause = "is not a known key"
        else:
            cause = f"{fault['msg']}, not {quoted(fault['input'])}"
        raise CardEnvsError(": ".join(filter(None, (subject, place, cause)))) from None


def printable(text: str) -> str:
    """Users' text with its control characters spelled out, so that a terminal only shows it."""
    if text.isprintable():
        return text
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in text)
