"""A run loses nothing: not to a signal, a closed pipe, a resume or a second run."""

import errno
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import cardenvs
from cardenvs.learn.learners import torch_learner
from cardenvs.learn.runs import event_file
from cardenvs.learn.runs.checkpoints import load_checkpoint
from cardenvs.learn.runs.stopping import stop_requests
from tests.processes import wait_until
from tests.refusals import refused

GAME, CHECKPOINT = "animal_rummy", Path("runs/bot-1/checkpoint.pt")
SMALL = {"num_envs": 16, "rollout_steps": 16, "minibatch_size": 256, "eval_opponents": []}

needs_hang_ups = pytest.mark.skipif(not hasattr(signal, "SIGHUP"), reason="Windows has none")


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def steps_of_the_bot():
    return cardenvs.load_bot("bot.onnx", GAME).metadata.provenance["steps"]


@pytest.mark.parametrize("own", [{"depth": 0}, {"network": "groups", "threads": 2}])
def test_a_resumed_run_keeps_every_choice(own, monkeypatch):
    monkeypatch.setattr(torch_learner, "export_model", lambda *_, **__: None)  # it is slow
    chosen = {"shaping": 0, "workers": 1, "device": "cpu", "gae_lambda": 0.9} | own
    cardenvs.train(GAME, "bot.onnx", steps=1, rating_seconds=99, **SMALL, **chosen)
    config = CHECKPOINT.with_name("config.toml")
    before = config.read_text()
    cardenvs.train(GAME, "bot.onnx", steps=300, resume=True)
    assert config.read_text() == before.replace("\nsteps = 1\n", "\nsteps = 300\n")
    cardenvs.train(GAME, "bot.onnx", steps=600, resume=True, threads=1)
    hardware = {"device": "cpu", "threads": 1, "workers": 1}
    assert load_checkpoint(CHECKPOINT).config.items() >= hardware.items()


def test_an_earlier_bot_is_kept_and_named(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    Path("bot.onnx").write_text("a week of training")
    cardenvs.train(GAME, "~/bot.onnx", steps=1, **SMALL)
    (copy,) = CHECKPOINT.parent.glob("replaced-*.onnx")
    assert (copy.read_text(), steps_of_the_bot()) == ("a week of training", 256)
    said = capsys.readouterr().err
    assert said.index("already exists") < said.index("Exporting") < said.index(copy.name)


def test_logs_that_cannot_be_written_are_named(monkeypatch):
    def full(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(event_file, "scalars", full)
    with refused("cannot write", "bot-1", "events", "No space left"):
        cardenvs.train(GAME, "bot.onnx", steps=1, **SMALL)


def deliver(number):
    signal.getsignal(number)(number, None)


@needs_hang_ups
def test_only_ctrl_c_is_more_urgent_the_second_time():
    earlier = signal.signal(signal.SIGHUP, signal.SIG_DFL)
    with stop_requests() as stop:
        for number in (signal.SIGHUP, signal.SIGHUP, signal.SIGTERM):
            deliver(number)
            assert stop.is_set()
        with pytest.raises(KeyboardInterrupt):
            deliver(signal.SIGINT)
    signal.signal(signal.SIGHUP, signal.SIG_IGN)  # as nohup does
    with stop_requests():
        assert signal.signal(signal.SIGHUP, earlier) == signal.SIG_IGN


def test_a_closed_pipe_costs_only_the_output(monkeypatch):
    reader, writer = os.pipe()
    with open(writer, "w") as pipe, monkeypatch.context() as patch:  # noqa: PTH123
        patch.setattr(sys, "stderr", pipe)
        cardenvs.train(GAME, "bot.onnx", steps=1, callback=lambda _: os.close(reader), **SMALL)
    assert steps_of_the_bot() == 256


@pytest.mark.slow
@needs_hang_ups
def test_a_closed_terminal_still_gets_its_bot():
    ours, theirs = os.openpty()
    words = f"train {GAME} --out bot.onnx --minutes 5 --workers 1 --set rating_seconds=0.1"
    script = "import signal, cardenvs.cli; signal.signal(signal.SIGHUP, signal.SIG_DFL)"
    command = [sys.executable, "-c", f"{script}; cardenvs.cli.main()", *words.split()]
    with subprocess.Popen(command, stdout=theirs, stderr=theirs) as child:
        try:
            os.close(theirs)
            wait_until(lambda: CHECKPOINT.exists() or child.poll() is not None)
            assert child.poll() is None
            os.close(ours)
            child.send_signal(signal.SIGHUP)
            assert child.wait(timeout=600) == 130
        finally:
            child.kill()
    assert steps_of_the_bot() == load_checkpoint(CHECKPOINT).steps
