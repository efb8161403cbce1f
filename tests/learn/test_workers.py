"""Runs of several processes, on loopback."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
import torch

import cardenvs
from cardenvs.learn.config import TrainConfig
from cardenvs.learn.learners.selfplay import SelfPlayLearner
from cardenvs.learn.runs.checkpoints import load_checkpoint
from cardenvs.learn.runs.run import Run
from tests.loopback_only import run_confined
from tests.processes import assert_all_end, is_running, wait_until

pytestmark = pytest.mark.slow

TRAIN = "-m", "cardenvs", "train", "animal_rummy", "--out", "bot.onnx", "--set", "eval_opponents="
GROUPS = "--set", "network=groups"  # the default network's workers are threads
CHECKPOINT = Path("runs/bot-1/checkpoint.pt")


@pytest.fixture
def start(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    started = []

    def start(*words):
        command = [sys.executable, *map(str, words)]
        started.append(psutil.Popen(command, stderr=subprocess.PIPE, text=True, process_group=0))
        return started[-1]

    yield start
    for process in started:
        if process.poll() is None:
            process.kill()
        process.communicate()


def under_way(start):
    """The first worker and the other one, once there is a checkpoint."""
    first = start(*TRAIN, *GROUPS, "--workers", 2, "--minutes", 20)
    wait_until(lambda: CHECKPOINT.exists() or first.poll() is not None)
    assert first.poll() is None, first.communicate()[1]
    (other,) = first.children()
    return first, other


class Witnessed(SelfPlayLearner):
    def improve(self, progress):
        metrics = super().improve(progress)
        seen = self.state_dict()["network"], self._ppo._games.field("observation")
        torch.save(seen, f"worker-{self._group.rank}.pt")
        return metrics


def test_workers_play_different_games_and_hold_the_same_weights(start):
    config = TrainConfig.of(
        "animal_rummy", network="groups", workers=2, steps=30_000, eval_opponents=[]
    )
    (run := Run(config, "bot.onnx", Witnessed)).train()
    assert run.rating.steps == 2 * 2 * 8192
    (ours, our_games), (theirs, their_games) = (torch.load(f"worker-{n}.pt") for n in range(2))
    torch.testing.assert_close(ours, theirs, rtol=0, atol=0)
    assert not torch.equal(our_games, their_games)
    assert not torch.distributed.is_initialized()


def test_a_killed_worker_ends_the_run_and_fewer_resume_it(start):
    first, other = under_way(start)
    listening = [each.laddr.ip for each in first.net_connections() + other.net_connections()]
    assert set(listening) == {"127.0.0.1"}
    other.kill()
    said = first.communicate(timeout=120)[1]
    assert first.returncode == 1
    assert "a worker has stopped" in said.splitlines()[-1]
    assert "Traceback" not in said

    saved = load_checkpoint(CHECKPOINT)
    rating = cardenvs.train(
        "animal_rummy", "bot.onnx", resume=True, workers=1, steps=saved.steps + 1
    )
    assert rating.steps == saved.steps + saved.config["num_envs"] * 8


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_no_worker_outlives_the_first(start, stop, status):
    first, other = under_way(start)
    os.killpg(first.pid, stop)
    said = first.communicate(timeout=120)[1]  # the other holds the same pipe until it ends
    assert first.returncode == status
    assert "Traceback" not in said
    if stop == signal.SIGKILL:  # the first had no chance to wait for it
        assert_all_end([other])
    assert not is_running(other)
    assert Path("bot.onnx").exists() == (stop == signal.SIGINT)


def test_workers_on_one_machine_try_nothing_but_loopback(tmp_path):
    out = tmp_path / "bot.onnx"
    run_confined(tmp_path, *TRAIN, *GROUPS, "--workers", 2, "--steps", 1, "--out", out)
    assert load_checkpoint(tmp_path / CHECKPOINT).workers == 2


TWO_NODES = """
import subprocess, sys
torchrun = "-m torch.distributed.run --nnodes 2 --local-addr 127.0.0.1 --master-addr 127.0.0.1"
nodes = [
    subprocess.Popen([sys.executable, *torchrun.split(), "--node-rank", rank, *sys.argv[1:]])
    for rank in "01"
]
sys.exit(any([node.wait() for node in nodes]))
"""


@pytest.mark.parametrize("network", ["sparse", "groups"])
def test_torchrun_spans_two_nodes(network, tmp_path, monkeypatch):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    monkeypatch.setenv("RES_OPTIONS", "attempts:0")  # torchrun would ask DNS for its peers' names
    out = tmp_path / "bot.onnx"
    settings = f"network={network}", "num_envs=2048", "rollout_steps=8"
    flags = *(f"--set={each}" for each in settings), "--steps", 1, "--out", out
    run_confined(tmp_path, "-c", TWO_NODES, *TRAIN, *flags)
    provenance = cardenvs.load_bot(out, "animal_rummy").metadata.provenance
    assert (provenance["workers"], provenance["steps"]) == (2, 2 * 8192)
    assert [folder.name for folder in (tmp_path / "runs").iterdir()] == ["bot-1"]
