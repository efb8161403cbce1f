"""A kill, a full disk or a diverging network never costs an existing file."""

import errno
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import torch

import cardenvs
from cardenvs.learn.learners.selfplay import SelfPlayLearner
from cardenvs.learn.networks.modules import NetworkBot
from cardenvs.learn.runs.checkpoints import load_checkpoint
from tests.processes import wait_until

TRAIN = "train", "animal_rummy", "--out", "bot.onnx"
CHECKPOINT = "runs/bot-1/checkpoint.pt"
COMMANDS = {
    "train": (*TRAIN, "--resume", "--steps", "16384"),
    "export": ("export", CHECKPOINT, "--game", "animal_rummy", "--out", "bot.onnx"),
    "arena": ("arena", "animal_rummy", "random", "greedy", "--games", "10", "--out", "report.json"),
}


@pytest.fixture(scope="module")
def finished(tmp_path_factory, command):
    folder = tmp_path_factory.mktemp("run")
    assert command(*TRAIN[:-1], folder / "bot.onnx", "--steps", 8192).exit_code == 0
    (folder / "report.json").write_text("an earlier report")
    return folder


@pytest.fixture
def kept(finished, tmp_path, monkeypatch):
    """Works in a copy of the finished run. Tells whether its files are still as they were."""
    shutil.copytree(finished, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    names = "bot.onnx", CHECKPOINT, "report.json"
    return lambda: all((tmp_path / n).read_bytes() == (finished / n).read_bytes() for n in names)


def process(words, prelude=""):
    script = f"{prelude}\nimport cardenvs.cli\ncardenvs.cli.main()"
    return subprocess.Popen(
        [sys.executable, "-c", script, *words], stderr=subprocess.PIPE, text=True
    )


def test_diverging_weights_stop_the_run(kept, command, monkeypatch):
    def diverge(self, progress):
        self._ppo.weights.rows[-1] = torch.nan
        return {}

    monkeypatch.setattr(SelfPlayLearner, "improve", diverge)
    result = command(*COMMANDS["train"])
    assert (result.exit_code, "training diverged" in result.stderr) == (1, True)
    assert kept()


@pytest.mark.parametrize("name", ["train", "export"])
def test_a_checkpoint_with_nan_weights_is_refused(kept, command, name):
    saved = load_checkpoint(Path(CHECKPOINT))
    saved.state["network"]["value.weight"][0] = torch.nan
    saved.save(Path(CHECKPOINT))
    assert "weights are NaN" in command(*COMMANDS[name]).stderr


def test_a_live_network_with_nan_outputs_is_reported_and_not_played():
    network = cardenvs.network("animal_rummy")
    torch.nn.init.constant_(network.table_logits.bias, torch.nan)
    with pytest.raises(cardenvs.CardEnvsError, match="NaN logits"):
        cardenvs.compare("animal_rummy", [NetworkBot(network), "random"], games=2)


@pytest.mark.slow
@pytest.mark.parametrize("name", COMMANDS)
def test_a_full_disk_gets_one_message(kept, name):
    pytest.importorskip("resource")
    # Past this size a write fails halfway, as it does on a full disk.
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))"
    child = process(COMMANDS[name], limit)
    said = child.communicate()[1]
    assert child.returncode == 1
    assert os.strerror(errno.EFBIG) in said.splitlines()[-1]
    assert "Traceback" not in said
    assert kept()


@pytest.mark.slow
@pytest.mark.parametrize("name", COMMANDS)
def test_a_kill_in_the_middle_of_a_write_damages_nothing(kept, name):
    child = process(COMMANDS[name], "import os; os.fsync = lambda file: os._exit(9)")
    child.communicate()
    assert child.returncode == 9
    assert kept()


@pytest.mark.slow
def test_a_killed_run_resumes_from_its_last_checkpoint(kept, command, tmp_path):
    child = process([*TRAIN, "--resume", "--minutes", "10", "--workers", "1"])
    wait_until(lambda: not kept() or child.poll() is not None)
    child.kill()
    child.communicate()
    saved = load_checkpoint(tmp_path / CHECKPOINT)
    steps, rollout = saved.steps, saved.config["num_envs"] * saved.config["rollout_steps"]
    assert steps > 8192
    assert command(*TRAIN, "--resume", "--steps", steps + 1).exit_code == 0
    provenance = cardenvs.load_bot("bot.onnx", "animal_rummy").metadata.provenance
    assert provenance["steps"] == steps + rollout


@pytest.mark.slow
def test_a_run_killed_just_before_its_export_exports_on_resuming(kept, command, tmp_path):
    (tmp_path / "bot.onnx").unlink()
    assert command(*TRAIN, "--resume").exit_code == 0
    assert cardenvs.load_bot("bot.onnx", "animal_rummy").metadata.provenance["steps"] == 8192
