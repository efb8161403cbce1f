"""A GPU's stand-in, for machines without one.

Inside `with stand_in():`, a batch with `device="cuda"` takes the GPU's path as far as the driver's
functions. Those are replaced: they run the LLVM module that would have become PTX on the host, one
thread after another, and the tensors are in the host's memory. So `batch.device` is "cpu" there.
"""

import ctypes
import functools
import re
import weakref
from contextlib import contextmanager
from types import SimpleNamespace
from unittest import mock

import torch
from cuda.bindings import driver as bindings
from llvmlite import binding as llvm

from cardenvs.engine.cuda import device, driver, ptx
from cardenvs.engine.cuda.retargeting import gpu_module

SUCCESS = bindings.CUresult.CUDA_SUCCESS

# Runs a grid, and takes the parameters as the driver does: as an array of pointers to them.
GRID = """
@ctaid = internal global i32 0
@ntid = internal global i32 0
@tid = internal global i32 0
{registers}
define void @grid(i32 %blocks, i32 %threads, ptr %parameters) {{
start:
  {loads}
  store i32 %threads, ptr @ntid
  %count = mul i32 %blocks, %threads
  br label %thread
thread:
  %left = phi i32 [%count, %start], [%number, %thread]
  %number = sub i32 %left, 1
  %block = udiv i32 %number, %threads
  %within = urem i32 %number, %threads
  store i32 %block, ptr @ctaid
  store i32 %within, ptr @tid
  call void @{name}({arguments})
  %is_last = icmp eq i32 %number, 0
  br i1 %is_last, label %end, label %thread
end:
  ret void
}}
"""
REGISTER = (
    "define internal i32 @read.{0}.x() {{\n  %value = load i32, ptr @{0}\n  ret i32 %value\n}}"
)
LOAD = """%slot{0} = getelementptr ptr, ptr %parameters, i32 {0}
  %place{0} = load ptr, ptr %slot{0}
  %value{0} = load {1}, ptr %place{0}"""


class LateFlag:
    """A real card lags, so what a kernel writes here shows only at the next launch or wait."""

    def __init__(self):
        self._written, self._shown = ctypes.c_int32(), 0

    def __bool__(self):
        return bool(self._shown)

    def data_ptr(self):
        return ctypes.addressof(self._written)

    def fill_(self, value):
        self._written.value = self._shown = value

    def zero_(self):
        self.fill_(0)

    def catch_up(self):
        self._shown = self._written.value


class StandInCard(driver.Card):
    def __init__(self):
        self.memory, self._context = torch.device("cpu"), None
        self._flags, self.waits = weakref.WeakSet(), 0

    def new_flag(self):
        self._flags.add(flag := LateFlag())
        return flag

    def launch(self, *arguments):
        self._catch_up()
        super().launch(*arguments)

    def wait(self):
        self._catch_up()
        self.waits += 1

    def _catch_up(self):
        for flag in self._flags:
            flag.catch_up()

    def _stream(self):
        return SimpleNamespace(cuda_stream=0)


CARD = StandInCard()


@contextmanager
def stand_in():
    """Yields the card, whose `waits` counts how often a real one would have been waited for."""
    functions = {
        "cuCtxPushCurrent": lambda context: (SUCCESS,),
        "cuCtxPopCurrent": lambda: (SUCCESS, None),
        "cuModuleLoadData": lambda image: (SUCCESS, image.removesuffix(b"\0").decode()),
        "cuModuleGetFunction": lambda source, name: (SUCCESS, host_function(source, name.decode())),
        "cuLaunchKernel": _launch,
    }
    with (
        mock.patch.multiple(bindings, **functions),
        mock.patch.multiple(device, open_card=lambda index: CARD, compiled_ptx=module_source),
    ):
        yield CARD


def module_source(game, kernel, args_type):
    name = f"{ptx.file_stem(game, kernel, args_type)}.ll"
    return ptx.kept_on_disk(name, lambda: str(gpu_module(game, kernel, args_type)))


@functools.cache
def host_function(source, name):
    entry = llvm.parse_assembly(source).get_function(name)
    kinds = [str(argument.type) for argument in entry.arguments]
    source = re.sub(r"^declare .*@llvm\.nvvm\..*|ptx_kernel ", "", source, flags=re.MULTILINE)
    source = source.replace("@llvm.nvvm.read.ptx.sreg.", "@read.") + GRID.format(
        name=name,
        registers="\n".join(map(REGISTER.format, ("ctaid", "ntid", "tid"))),
        loads="\n  ".join(LOAD.format(*each) for each in enumerate(kinds)),
        arguments=", ".join(f"{kind} %value{place}" for place, kind in enumerate(kinds)),
    )
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    machine = llvm.Target.from_default_triple().create_target_machine(opt=1, jit=True)
    module = llvm.parse_assembly(source)
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    module.verify()
    engine = llvm.create_mcjit_compiler(module, machine)
    engine.finalize_object()
    signature = ctypes.CFUNCTYPE(None, ctypes.c_uint32, ctypes.c_uint32, ctypes.c_void_p)
    grid = signature(engine.get_function_address("grid"))
    grid.engine = engine  # which owns the code
    return grid


def _launch(function, *arguments):
    blocks, grid_y, grid_z, threads, block_y, block_z, shared, _, parameters, extra = arguments
    assert (grid_y, grid_z, block_y, block_z, shared, extra) == (1, 1, 1, 1, 0, 0)
    assert blocks >= 1 and 1 <= threads <= 1024
    function(blocks, threads, parameters)
    return (SUCCESS,)
