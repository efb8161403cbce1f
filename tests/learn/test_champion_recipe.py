import runpy
import subprocess
import sys
from pathlib import Path

import pytest

import cardenvs
from cardenvs.games import find_game
from cardenvs.learn.runs.checkpoints import without_unused_bots

RECIPE = Path(__file__).parents[2] / "training" / "champion.py"


def run_briefly(game, out, *flags, status=0):
    command = [sys.executable, RECIPE, game, "--out", out, "--scale", "0.002", *flags]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == status, done.stderr
    return done


@pytest.mark.slow
@pytest.mark.parametrize("game", ["zoomout", "animal_rummy"])
def test_the_recipe_makes_the_champions_network(game, tmp_path):
    out = tmp_path / "bot.onnx"
    run_briefly(game, out)
    made, shipped = (cardenvs.load_bot(bot, game).metadata.provenance for bot in (out, "champion"))
    assert len(list(tmp_path.glob("*.onnx"))) == 3
    assert made["settings"] == without_unused_bots(shipped["settings"])
    assert 1 <= made["steps"] / (shipped["steps"] * 0.002) < 1.5  # a run ends with a whole rollout
    ours, theirs = (cardenvs.network(game, weights=bot).state_dict() for bot in (out, "champion"))
    assert {k: v.shape for k, v in ours.items()} == {k: v.shape for k, v in theirs.items()}

    finished = out.read_bytes()
    run_briefly(game, out, "--resume")
    assert out.read_bytes() == finished

    if game == "zoomout":  # as when a second run has got through its first stage
        (tmp_path / "bot-stage1.onnx").touch()
        run_briefly(game, out, "--resume")
        assert (tmp_path / "runs" / "bot-2" / "checkpoint.pt").is_file()


@pytest.mark.slow
def test_resuming_with_no_checkpoint_is_refused(tmp_path):
    done = run_briefly("zoomout", tmp_path / "bot.onnx", "--resume", status=1)
    assert done.stderr.startswith("Error: there is nothing to resume")
    assert list(tmp_path.iterdir()) == []


def test_no_training_game_can_have_a_held_out_rule():
    def rules(options):
        return {
            strip.numbers for strip in find_game("zoomout").checked_options(options).rules or ()
        }

    trained_with = set().union(*map(rules, runpy.run_path(RECIPE)["ZOOMOUT"]))
    assert trained_with == rules({"rules": "training"})
    assert not trained_with & rules({"rules": "held-out"})
