"""The two decorators that mark compiled code."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar

from numba import types
from numba.core import compiler
from numba.core.codegen import JITCodeLibrary
from numba.core.registry import cpu_target
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin

Function = TypeVar("Function", bound=Callable[..., Any])

# Without Numba's runtime a kernel cannot allocate, and arrays are passed without reference counts.
# NUMBA_BOUNDSCHECK=1 overrides `boundscheck`, in every kernel.
OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True, "boundscheck": False}


def kernel(function: Function) -> Function:
    """Let compiled code call `function`. Called from Python, it is still plain Python.

    Arguments are positional, without defaults. Integers and enums arrive as int64.
    """
    link(function, lambda args: (function, args), inline=False)
    return function


def inline_kernel(function: Function) -> Function:
    """A kernel that is merged into its callers.

    Use it for tiny functions, and for any that takes the states of several games: Numba's symbol
    names do not tell record types apart between processes, so cached copies could be mixed up.
    """
    link(function, lambda args: (function, args), inline=True)
    return function


def link(name: Any, resolve: Callable[[Any], tuple[Any, Any]], inline: bool) -> None:
    """Compile calls of `name`. `resolve` gives the function, and the trailing arguments it takes.

    Numba's `register_jitable` compiles a function again for each integer width and each kind
    of caller, which multiplies the time of a first start.
    """

    def build(args: Any) -> Any:
        return _translate(*resolve(args), inline)

    class Typing(AbstractTemplate):  # type: ignore[misc]
        key = staticmethod(name)

        def generic(self, args: Any, keywords: Any) -> Any:
            args = tuple(map(_widened, args))
            return None if keywords else build(args).signature.return_type(*args)

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        callee = build(signature.args)
        context.add_linking_libs([callee.library])
        taken = args[len(args) - len(callee.signature.args) :]
        return context.call_internal(builder, callee.fndesc, callee.signature, taken)

    infer_global(name, types.Function(Typing))
    lower_builtin(name, types.VarArg(types.Any))(lower)


class _DeferredLibrary(JITCodeLibrary):  # type: ignore[misc]
    """Code that only its final caller optimizes and turns into machine code.

    By default every function would do both for all that it calls, at every level of the rules.
    """

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


@functools.cache
def _translate(function: Any, args: Any, inline: bool) -> Any:
    options = {"nopython": True, "no_cpython_wrapper": True, "forceinline": inline, **OPTIONS}
    flags = cpu_target.options.parse_as_flags(compiler.Flags(), options)
    flags.no_compile = flags.no_rewrites = True
    typing, target = cpu_target.typing_context, cpu_target.target_context
    library = _DeferredLibrary(target.codegen(), function.__qualname__)
    return compiler.compile_extra(typing, target, function, args, None, flags, {}, library)


def _widened(argument: Any) -> Any:
    argument = types.unliteral(argument)
    is_whole = isinstance(argument, types.Integer | types.IntEnumMember)
    return types.int64 if is_whole and argument != types.uint64 else argument
