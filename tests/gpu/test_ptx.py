"""Every kernel of every game compiles to PTX that NVIDIA's assembler takes."""

import re
import subprocess
from importlib.metadata import files
from unittest import mock

import numpy as np
import pytest

import cardenvs
from cardenvs.engine.cuda import device, entry, ptx
from tests.gpu.stand_in import module_source, stand_in
from tests.gpu.test_primitives import on_the_gpu, shift_one

pytestmark = pytest.mark.slow

ROW_KERNELS = {
    "advance",
    "advance_plain",
    "is_illegal",
    "observe_everything",
    "pick_random",
    "read_histories",
}


def ptx_of(work):
    """The PTX of each kernel that the work launches."""
    found = {}

    def both(game, kernel, args_type):
        found[kernel.__name__] = ptx.compiled_ptx(game, kernel, args_type)
        return module_source(game, kernel, args_type)

    with stand_in(), mock.patch.multiple(device, compiled_ptx=both, _FUNCTIONS={}):
        work()
    return found


@pytest.fixture
def programs(game):
    def use_everything():
        batch = cardenvs.batch(game.id, 2, device="cuda", history=4)
        batch.reset()
        batch.step(batch.random_actions())
        batch.state()
        batch.history()
        cardenvs.batch(game.id, 2, device="cuda").reset()

    found = ptx_of(use_everything)
    assert found.keys() == ROW_KERNELS
    return found


def test_each_is_one_entry_that_needs_nothing_from_outside(programs):
    for program in programs.values():
        assert re.findall(r"\.entry (\w+)", program) == [entry.NAME]
        assert ".extern" not in program


def test_floats_are_rounded_after_each_operation_as_on_the_cpu(programs):
    """The assembler may fuse any operation that lacks `.rn`. Only the logarithm asks for that."""
    program = programs["advance"]
    operations = re.findall(r"\s((?:add|sub|mul|div|rcp|mad|fma)\S*\.f(?:32|64))\s", program)
    assert operations
    assert [each for each in operations if not re.fullmatch(r"\w+\.rn\.f\d+", each)] == []
    functions = re.split(r"^(?=\.func|\.visible)", program, flags=re.MULTILINE)
    fusing = [function for function in functions if re.search(r"\s(fma|mad)\.rn", function)]
    assert all(
        re.match(r"\.func .*(replaceable_\$_log|logarithm)", function) for function in fusing
    )


def test_rows_are_written_sixteen_bytes_at_a_time(programs):
    assert re.search(r"st\.global\.(v2\.b64|v4\.b32)", programs["advance"])


def test_a_shift_is_told_to_wrap():
    program = ptx_of(lambda: on_the_gpu(shift_one, np.array([3]), np.int64))["shift_one"]
    assert re.search(r"and\.b\d+\s.*, 63;", program)


def test_each_assembles_for_an_h100_without_spilling_registers(programs, tmp_path):
    (ptxas,) = (each for each in files("nvidia-cuda-nvcc-cu12") if each.stem == "ptxas")
    for program in programs.values():
        (tmp_path / "kernel.ptx").write_text(program)
        command = [ptxas.locate(), "--verbose", "--gpu-name=sm_90", "kernel.ptx"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        assert set(re.findall(r"(\d+) bytes spill", done.stdout + done.stderr)) == {"0"}


def test_compiled_code_is_read_from_the_disk(game, programs, monkeypatch):
    monkeypatch.setattr(ptx, "gpu_module", mock.Mock(side_effect=AssertionError("it compiled")))
    again = ptx_of(lambda: cardenvs.batch(game.id, 5, players=4, device="cuda").reset())
    assert again == {"advance_plain": programs["advance_plain"]}
