"""The network gives the same bits as plain Python, and on every processor."""

import functools
import os
import platform
import re
import subprocess
import sys
from pathlib import Path

import llvmlite.binding as llvm
import numpy as np
import pytest

from cardenvs.engine.interpreter import interpreted
from cardenvs.games import BUILT_IN_GAMES
from tests.network.passes import both_passes
from tests.network.samples import positions, random_weights

NAMES = [game.name for game in BUILT_IN_GAMES]
SSE2 = "+64bit,+cmov,+cx8,+fxsr,+sse,+sse2"
PROCESSORS = {
    "avx2": ("haswell", f"{SSE2},+avx,+avx2,+fma,+bmi,+bmi2,+popcnt"),
    "no fma": ("x86-64", SSE2),
}
on_x86 = pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="needs x86")

BOTH_PASSES = """
import sys, numpy as np
from cardenvs.engine.cpu.compiler import compiled
from tests.network.passes import _both_passes, both_passes
from tests.network.samples import random_weights
weights = random_weights(sys.argv[1], 64, 2)
np.savez("outputs.npz", *both_passes(weights, **np.load("inputs.npz")))
run = compiled(weights.game, _both_passes)
open("code.ll", "w").write(run.inspect_llvm(run.signatures[0]))
open("code.s", "w").write(run.inspect_asm(run.signatures[0]))
"""


def as_python(game, function):
    return interpreted(functools.partial(function, game))


def assert_same_bits(ours, theirs):
    for one, other in zip(ours, theirs, strict=True):
        assert one.any()
        np.testing.assert_array_equal(one.view(np.uint32), other.view(np.uint32))


@pytest.mark.parametrize("name", NAMES)
def test_plain_python_gives_the_compiled_bits(name):
    weights, (rows, masks) = random_weights(name, 64, 1), positions(name)
    some = weights, rows[::5].copy(), masks[::5].copy()
    assert_same_bits(both_passes(*some), both_passes(*some, prepare=as_python))


@pytest.fixture(scope="module")
def built_for(tmp_path_factory):
    """The folder of a run that was compiled for a lesser processor."""

    @functools.cache
    def build(name, processor):
        folder, (rows, masks) = tmp_path_factory.mktemp("code"), positions(name)
        np.savez(folder / "inputs.npz", rows=rows, masks=masks)
        settings = {
            "NUMBA_CPU_NAME": PROCESSORS[processor][0],
            "NUMBA_CPU_FEATURES": PROCESSORS[processor][1],
            "NUMBA_CACHE_DIR": str(folder),
            "PYTHONPATH": str(Path(__file__).parents[2]),
        }
        command = [sys.executable, "-c", BOTH_PASSES, name]
        subprocess.run(command, cwd=folder, env=os.environ | settings, check=True)
        return folder

    return build


@on_x86
@pytest.mark.slow
@pytest.mark.parametrize("processor", PROCESSORS)
@pytest.mark.parametrize("name", NAMES)
def test_a_lesser_processor_gives_the_same_bits(name, processor, built_for):
    if processor == "avx2" and not llvm.get_host_cpu_features().get("avx2"):
        pytest.skip("needs AVX2")
    folder = built_for(name, processor)
    code = (folder / "code.s").read_text()
    assert ("%ymm" in code) == (processor == "avx2")
    assert not re.search(r"%zmm|vfn?m(add|sub)", code)
    ours = both_passes(random_weights(name, 64, 2), *positions(name))
    assert_same_bits(ours, np.load(folder / "outputs.npz").values())


@on_x86
@pytest.mark.slow
def test_llvm_fits_it_to_neon_and_fuses_nothing(built_for):
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    try:
        target = llvm.Target.from_triple("aarch64-unknown-linux-gnu")
    except RuntimeError:
        pytest.skip("this llvmlite cannot emit code for ARM")
    machine = target.create_target_machine(features="+neon")
    module = llvm.parse_assembly((built_for(NAMES[0], "no fma") / "code.ll").read_text())
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    code = machine.emit_assembly(module)
    assert re.search(r"fadd\s+v\d+\.4s", code) and re.search(r"fmul\s+v\d+\.4s", code)
    assert not re.search(r"\b(fml[as]|fn?m(add|sub))\b", code)
