"""The RLlib script, against a real Ray. Every run also proves that nothing left loopback."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from tests.libraries import ray_namespace

pytestmark = pytest.mark.library


def run(function, *arguments):
    # Ray's socket paths would be too long under tmp_path.
    with tempfile.TemporaryDirectory() as folder:
        module = "tests.libraries.rllib_runs"
        return ray_namespace.run_confined(folder, "-m", module, function, *arguments)


def command_line(*arguments):
    command = [Path(sys.executable).with_name("cardenvs"), *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    assert done.returncode == 0, done.stderr
    assert "warning" not in done.stderr.lower()
    return done.stdout


@pytest.mark.parametrize(
    ("how", "name", "players", "budget"),
    [
        ("train", "zoomout", 3, "--steps=4000"),
        ("train_on_a_cluster", "animal_rummy", 2, "--minutes=0.02"),
    ],
)
def test_the_script_exports_the_bot_it_trained(tmp_path, how, name, players, budget):
    bot = tmp_path / "bot.onnx"
    assert f"Wrote {bot}" in run(how, name, players, bot, budget)
    table = ["--players", players, "--seed", 0]
    assert json.loads(command_line("arena", name, bot, "random", "--games=60", "--json", *table))
    assert command_line("play", name, "--watch", "--against", bot, *table)


def test_rllibs_pettingzoo_wrapper_and_precheck_accept_the_aec_env():
    run("wrap_pettingzoo")


def test_bad_input_gets_one_line_before_ray_starts():
    run("refuse_bad_input")


@pytest.mark.parametrize(
    ("ci", "outcome"), [("true", pytest.fail.Exception), ("", pytest.skip.Exception)]
)
def test_nothing_runs_without_a_namespace(monkeypatch, tmp_path, ci, outcome):
    monkeypatch.setenv("CI", ci)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(outcome, match="unshare is not installed"):
        ray_namespace.run_confined(tmp_path, "-c", "pass")
