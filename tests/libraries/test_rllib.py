"""The RLlib script, against a real Ray. Every run also proves that nothing left loopback."""

import tempfile

import pytest

from tests import loopback_only
from tests.libraries.scripts import PLAYERS, check_learned_rummy, check_plays

pytestmark = pytest.mark.library


def run(function, *arguments):
    # Ray's socket paths would be too long under tmp_path.
    with tempfile.TemporaryDirectory() as folder:
        module = "tests.libraries.rllib_runs"
        return loopback_only.run_confined(folder, "-m", module, function, *arguments)


def test_the_script_learns_and_exports_the_bot_it_trained(tmp_path):
    bot = tmp_path / "bot.onnx"
    assert f"Wrote {bot}" in run("train", "animal_rummy", PLAYERS, bot, "--steps=32768")
    check_learned_rummy(bot)


def test_on_a_cluster_it_exports_a_bot_that_plays(tmp_path):
    bot = tmp_path / "bot.onnx"
    assert f"Wrote {bot}" in run("train_on_a_cluster", "zoomout", 2, bot, "--minutes=0.02")
    check_plays(bot, "zoomout", players=2)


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
        loopback_only.run_confined(tmp_path, "-c", "pass")
