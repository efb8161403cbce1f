"""Puts code that suits only a CPU in functions of its own, which the GPU's compiler replaces."""

from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import ir

PREFIX = "replaceable"


def call_replaceable(
    builder: Any, generate: Callable[..., Any], result: Any, args: Sequence[Any], *constants: int
) -> Any:
    """Emit `generate(builder, *args, *constants)` as a call, which the optimizer merges again.

    The function is named after `generate` and the constants, as in `replaceable.spread.130`.
    """
    name = ".".join([PREFIX, generate.__name__.lstrip("_"), *map(str, constants)])
    function = builder.module.globals.get(name)
    if function is None:
        signature = ir.FunctionType(result, [argument.type for argument in args])
        function = ir.Function(builder.module, signature, name)
        function.linkage = "linkonce_odr"
        function.attributes.add("alwaysinline")
        body = ir.IRBuilder(function.append_basic_block())
        value = generate(body, *function.args, *constants)
        body.ret_void() if value is None else body.ret(value)
    return builder.call(function, args)
