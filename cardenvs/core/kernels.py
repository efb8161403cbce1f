"""The two decorators that mark the functions which the engine may compile."""

from collections.abc import Callable
from typing import Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])

KERNELS: dict[Callable[..., Any], bool] = {}  # and whether each is merged into its callers


def kernel(function: Function) -> Function:
    """Let compiled code call `function`. Called from Python, it is still plain Python.

    Arguments are positional, without defaults. Integers and enums arrive as int64.
    """
    KERNELS[function] = False
    return function


def inline_kernel(function: Function) -> Function:
    """A kernel that is merged into its callers. Use it for tiny functions."""
    KERNELS[function] = True
    return function
