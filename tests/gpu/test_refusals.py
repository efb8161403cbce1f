"""Each thing that a GPU needs gives one line when it is missing."""

import subprocess
import sys
from unittest import mock

import pytest
import torch
from cuda.bindings import driver as bindings

import cardenvs
from cardenvs.engine.cuda import driver
from tests.gpu.stand_in import SUCCESS, stand_in
from tests.refusals import refused

Status = bindings.CUresult


def answering(name, *answer):
    return mock.Mock(__name__=name, return_value=answer)


@pytest.fixture
def machine(monkeypatch):
    """The driver of a machine with one good GPU. A test changes one of its answers."""

    def answer(name, *results):
        monkeypatch.setattr(bindings, name, answering(name, *results))

    answer("cuDriverGetVersion", SUCCESS, 13000)
    answer("cuInit", SUCCESS)
    answer("cuDeviceGetCount", SUCCESS, 1)
    answer("cuDeviceGet", SUCCESS, 0)
    answer("cuDeviceGetAttribute", SUCCESS, 9)
    monkeypatch.setattr(torch.version, "cuda", "13.0")
    monkeypatch.setattr(driver, "_card", driver.Card)
    return answer


def on(device):
    return cardenvs.batch("animal_rummy", 3, device=device)


@pytest.mark.parametrize("device", ["cpu", "auto", torch.device("cpu")])
def test_these_keep_the_games_on_the_cpu(device):
    assert on(device).device == "cpu"


@pytest.mark.parametrize(
    "device", ["gpu", "cuda:", "cuda:-1", "mps", None, 0, torch.device("meta")]
)
def test_an_unknown_device(device):
    with refused("device must be cpu, cuda"):
        on(device)


@pytest.mark.parametrize("package", ["cuda.bindings", "torch"])
def test_no_extra(package, monkeypatch):
    for module in ("device", "driver"):
        monkeypatch.delitem(sys.modules, f"cardenvs.engine.cuda.{module}")
    monkeypatch.setitem(sys.modules, package, None)
    with refused(package, 'pip install ".[cuda]"'):
        on("cuda")


def test_no_driver(machine):
    bindings.cuDriverGetVersion.side_effect = RuntimeError("Failed to dlopen libcuda.so.1")
    with refused("no NVIDIA driver", 'device="cpu"'):
        on("cuda")


@pytest.mark.parametrize(
    ("answer", "phrases"),
    [
        (("cuInit", Status.CUDA_ERROR_NO_DEVICE), ("no NVIDIA GPU", "CUDA_VISIBLE_DEVICES")),
        (("cuInit", Status.CUDA_ERROR_UNKNOWN), ("cuInit failed with CUDA_ERROR_UNKNOWN",)),
        (("cuDriverGetVersion", SUCCESS, 12040), ("up to 12.4, and 13 is needed", "update")),
        (("cuDeviceGetAttribute", SUCCESS, 6), ("older than a V100",)),
        (("cuDevicePrimaryCtxRetain", Status.CUDA_ERROR_OUT_OF_MEMORY, None), ("free memory",)),
    ],
)
def test_a_drivers_bad_news(machine, answer, phrases):
    machine(*answer)
    with refused(*phrases):
        on("cuda:0")


def test_a_gpu_that_is_not_there(machine):
    with refused("no GPU cuda:1", "up to cuda:0"):
        on("cuda:1")


def test_a_torch_without_cuda(machine, monkeypatch):
    monkeypatch.setattr(torch.version, "cuda", None)
    with refused("torch was built without CUDA"):
        on("cuda")


def test_too_little_memory(monkeypatch):
    monkeypatch.setattr(
        torch, "empty", mock.Mock(side_effect=torch.OutOfMemoryError("a page\nlong"))
    )
    with stand_in(), refused("too little free memory for 3 games", "lower num_envs"):
        on("cuda")


@pytest.mark.parametrize(
    ("setting", "value", "phrase"),
    [
        ("numba.config.DISABLE_JIT", True, "unset NUMBA_DISABLE_JIT"),
        ("llvmlite.binding.llvm_version_info", (15, 0, 7), "newer llvmlite"),
    ],
)
def test_no_fit_compiler(monkeypatch, setting, value, phrase):
    monkeypatch.setattr(setting, value)
    with refused(phrase):
        on("cuda")


@pytest.mark.slow
def test_a_batch_on_the_cpu_imports_neither_torch_nor_the_driver():
    script = "import sys, cardenvs; cardenvs.batch('zoomout', device='auto'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert {"torch", "cuda"}.isdisjoint(loaded)
