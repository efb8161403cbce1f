"""A game from outside the package. It runs in other processes, to stay out of this one's list."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import cardenvs
from cardenvs.games import zoomout
from tests.refusals import refused

ROOT = Path(__file__).parent.parent


def python(*words, cwd=ROOT):
    command, env = [sys.executable, "-m", *map(str, words)], os.environ | {"PYTHONPATH": str(ROOT)}
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_a_name_cannot_be_taken_twice():
    with refused("already", "zoomout-v0"):
        cardenvs.add_game(zoomout.GAME)


@pytest.mark.slow
def test_it_passes_the_shared_suite():
    folders = [f"tests/{name}" for name in ("core", "games", "bots", "envs")]
    summary = python("pytest", "-q", "-p", "tests.games.tricks", "-k", "tricks", *folders)
    assert int(summary.splitlines()[-1].split()[0]) > 100


@pytest.mark.slow
@pytest.mark.parametrize("learner", ["maskable-ppo", "selfplay"])
def test_it_trains_exports_rates_and_plays(learner, tmp_path):
    def command(name, *words):
        return python("tests.games.tricks", name, "tricks", *words, cwd=tmp_path)

    command("train", "--learner", learner, "--steps", 300_000, "--seed", 0, "--out", "bot.onnx")
    report = json.loads(command("arena", "bot.onnx", "random", "--seed", 1, "--json"))
    assert report["results"][0]["interval"][0] > 0.53
    assert "the game!" in command("play", "--watch", "--against", "bot.onnx", "--seed", 1)
