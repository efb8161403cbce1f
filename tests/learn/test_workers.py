"""Runs of several processes, on loopback."""

import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
import torch

import cardenvs
from cardenvs.learn.learners.selfplay import SelfPlayLearner
from cardenvs.learn.runs.checkpoints import load_checkpoint

pytestmark = pytest.mark.slow

TRAIN = "-m", "cardenvs", "train", "animal_rummy", "--out", "bot.onnx", "--set", "eval_opponents="
CHECKPOINT = Path("runs/bot-1/checkpoint.pt")


@pytest.fixture
def start(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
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
    first = start(*TRAIN, "--workers", 2, "--minutes", 20)
    while not CHECKPOINT.exists():
        assert first.poll() is None, first.communicate()[1]
        time.sleep(0.1)
    (other,) = first.children()
    return first, other


class Witnessed(SelfPlayLearner):
    def improve(self, progress):
        metrics = super().improve(progress)
        seen = self.state_dict()["network"], self._games.field("observation")
        torch.save(seen, f"worker-{self._task.workers.rank}.pt")
        return metrics


def test_workers_play_different_games_and_hold_the_same_weights(start, monkeypatch):
    from cardenvs.learn.learners.registry import LEARNERS

    monkeypatch.setitem(LEARNERS, "selfplay", Witnessed)
    rating = cardenvs.train("animal_rummy", "bot.onnx", workers=2, steps=30_000, eval_opponents=[])
    assert rating.steps == 2 * 2 * 8192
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
    assert rating.steps == saved.steps + saved.settings["num_envs"] * 8


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_no_worker_outlives_the_first(start, stop, status):
    first, other = under_way(start)
    os.killpg(first.pid, stop)
    said = first.communicate(timeout=120)[1]  # the other holds the same pipe until it ends
    assert first.returncode == status
    assert "Traceback" not in said
    assert not other.is_running() or other.status() == psutil.STATUS_ZOMBIE
    assert Path("bot.onnx").exists() == (stop == signal.SIGINT)


def test_torchrun_spans_two_nodes(start):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    torchrun = "-m", "torch.distributed.run", "--nnodes", 2, "--local-addr", "127.0.0.1"
    meeting = "--master-addr", "127.0.0.1", "--master-port", port
    nodes = [start(*torchrun, *meeting, "--node-rank", n, *TRAIN, "--steps", 1) for n in range(2)]
    said = [node.communicate(timeout=300)[1] for node in nodes]
    assert [node.returncode for node in nodes] == [0, 0], said
    assert ["with 2 workers" in each for each in said] == [True, False]
    provenance = cardenvs.load_bot("bot.onnx", "animal_rummy").metadata.provenance
    assert (provenance["workers"], provenance["steps"]) == (2, 2 * 8192)
