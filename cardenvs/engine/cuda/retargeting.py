"""Turns the CPU's translation of a row kernel into an optimized LLVM module for the GPU."""

import functools
import itertools
import re
from typing import Any

import numba
from llvmlite import binding as llvm
from llvmlite import ir
from numba import types
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target

from cardenvs.core.errors import CardEnvsError
from cardenvs.core.game import Game
from cardenvs.engine.cpu.bits import nth_by_counting
from cardenvs.engine.cpu.device import RowKernel
from cardenvs.engine.cpu.replaceable import PREFIX
from cardenvs.engine.cpu.translation import link_kernels, translate
from cardenvs.engine.cuda import entry
from cardenvs.engine.cuda.fields import gather, spread
from cardenvs.engine.cuda.logarithm import log

_TRIPLE = "nvptx64-nvidia-cuda"
_OLDEST_GPU = "sm_70"  # the driver compiles that for any later one
_OLDEST_LLVM = (22,)  # the patterns below match its way of writing a module

_BYTES, _WORDS, _WHOLE = types.CPointer(types.int8), types.CPointer(types.int64), types.int64
# For each replaceable function: the kernel that takes its place, its result and its arguments.
_REPLACEMENTS = {
    "nth": (nth_by_counting, _WHOLE, (_WHOLE, _WHOLE)),
    "spread": (spread, None, (_WORDS, _BYTES)),
    "gather": (gather, _WHOLE, (_BYTES,)),
    "log": (log, types.float64, (types.float64,)),
}
_REPLACEABLE = re.compile(rf"@({PREFIX}\.[\w.]+)\(")
_SHIFT = re.compile(r"^( +%.+ = (?:shl|lshr|ashr) i64 .+, )(%[^,\n]+)$", re.MULTILINE)
_RECORD_COPY = re.compile(
    r"(?P<record>%\S+) = load \[(?P<bytes>\d+) x i8\], ptr (?P<source>%\S+), align 1\n"
    r" +store \[\d+ x i8\] (?P=record), ptr (?P<target>%\S+), align 1"
)
# LLVM's names for the C library's functions. It would end the process on meeting one.
_NEEDS_C_LIBRARY = re.compile(
    r"llvm\.(a?(sin|cos|tan)h?|atan2|sincos|exp|log|powi?|ldexp|frexp)\d*\."
)


@functools.cache
def target_machine() -> Any:
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    return llvm.Target.from_triple(_TRIPLE).create_target_machine(cpu=_OLDEST_GPU, opt=3)


def require_compiler() -> None:
    if numba.config.DISABLE_JIT:
        raise CardEnvsError(
            'a GPU needs compiled code; unset NUMBA_DISABLE_JIT, or use device="cpu"'
        )
    if llvm.llvm_version_info < _OLDEST_LLVM:
        raise CardEnvsError(
            'a GPU needs a newer llvmlite; in the checkout, run: pip install ".[cuda]"'
        )


def gpu_module(game: Game, kernel: RowKernel, args_type: Any) -> Any:
    """All that the kernel calls, with `entry.NAME` as the only way in."""
    with global_compiler_lock:
        link_kernels(game)
        translated = translate(kernel, (numba.typeof(game), types.int64, args_type))
        rules = _source(translated.library).replace("@llvm.log.f64(", f"@{PREFIX}.log(")
        rules = _with_looped_copies(_with_wrapping_shifts(rules))
        glue = ir.Module()
        entry.define_entry(glue, translated)
        names = sorted(set(_REPLACEABLE.findall(rules)))
        replacements = dict.fromkeys(_define_replacement(glue, name).library for name in names)
        # The glue's definitions come first, and so the linker drops those that they replace.
        module = _parsed(str(glue))
        for source in (rules, *map(_source, replacements)):
            module.link_in(_parsed(source))
        _optimize(module)
    _require_self_contained(game, module)
    return module


def _source(library: Any) -> str:
    return str(library._get_module_for_linking())


def _parsed(source: str) -> Any:
    module = llvm.parse_assembly(source)
    module.triple, module.data_layout = _TRIPLE, str(target_machine().target_data)
    return module


def _define_replacement(module: Any, name: str) -> Any:
    """The constants in the name become the last arguments of the kernel, which is returned."""
    _, operation, *constants = name.split(".")
    kernel, result, arguments = _REPLACEMENTS[operation]
    translated = translate(kernel, (*arguments, *[_WHOLE] * len(constants)))
    in_llvm = cpu_target.target_context.get_value_type
    returned = ir.VoidType() if result is None else in_llvm(result)
    function = ir.Function(module, ir.FunctionType(returned, map(in_llvm, arguments)), name)
    if operation == "log":  # apart, so that it is plain to see that no other code fuses
        function.attributes.add("noinline")
    builder = ir.IRBuilder(function.append_basic_block())
    args = [*function.args, *(in_llvm(_WHOLE)(int(constant)) for constant in constants)]
    value = entry.call_kernel(builder, translated, args)
    builder.ret_void() if result is None else builder.ret(value)
    return translated


def _with_wrapping_shifts(source: str) -> str:
    """A CPU takes a shift's distance modulo 64, where a GPU would shift everything out."""
    names = (f"%wrapped.{number}" for number in itertools.count())

    def wrapped(shift: re.Match[str]) -> str:
        distance = next(names)
        return f"  {distance} = and i64 {shift[2]}, 63\n{shift[1]}{distance}"

    return _SHIFT.sub(wrapped, source)


def _with_looped_copies(source: str) -> str:
    """Copied as one value, a record would take a register for each byte, in every thread."""
    copy = r"call void @llvm.memmove.p0.p0.i64(ptr \g<target>, ptr \g<source>, i64 \g<bytes>, i1 0)"
    return _RECORD_COPY.sub(copy, source)


def _optimize(module: Any) -> None:
    for symbol in (*module.functions, *module.global_variables):
        if not symbol.is_declaration and symbol.name != entry.NAME:
            symbol.linkage = "internal"
    module.verify()
    tuning = llvm.create_pipeline_tuning_options(speed_level=2)
    tuning.loop_vectorization = tuning.slp_vectorization = tuning.loop_unrolling = False
    passes = llvm.create_pass_builder(target_machine(), tuning)
    passes.getModulePassManager().run(module, passes)


def _require_self_contained(game: Game, module: Any) -> None:
    for function in module.functions:
        name = function.name
        if function.is_declaration and (_NEEDS_C_LIBRARY.match(name) or name[:5] != "llvm."):
            raise CardEnvsError(
                f"the kernels of {game.title} call {name}, which a GPU does not have; "
                'look the values up in a table, or use device="cpu"'
            )
