import subprocess
import sys
from pathlib import Path

import pytest

import cardenvs

RECIPE = Path(__file__).parents[2] / "training" / "champion.py"


def run_briefly(game, out, *flags, status=0):
    command = [sys.executable, RECIPE, game, "--out", out, "--scale", "0.002", *flags]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == status, done.stderr
    return done


@pytest.mark.slow
@pytest.mark.parametrize(("game", "stages"), [("zoomout", 2), ("animal_rummy", 1)])
def test_the_recipe_makes_the_champions_network_and_counts_every_stage(game, stages, tmp_path):
    out = tmp_path / "bot.onnx"
    run_briefly(game, out)
    made, shipped = (cardenvs.load_bot(bot, game).metadata.provenance for bot in (out, "champion"))
    assert len(list(tmp_path.glob("*.onnx"))) == stages
    steps = made["steps"] + (made["parent"]["steps"] if made["parent"] else 0)
    assert steps == pytest.approx(shipped["steps"] * 0.002, rel=0.12)
    ours, theirs = (cardenvs.network(game, weights=bot).state_dict() for bot in (out, "champion"))
    assert {k: v.shape for k, v in ours.items()} == {k: v.shape for k, v in theirs.items()}

    finished = out.read_bytes()
    run_briefly(game, out, "--resume")
    assert out.read_bytes() == finished

    if stages > 1:  # as when a second run has got through its first stage
        (tmp_path / "bot-stage1.onnx").touch()
        run_briefly(game, out, "--resume")
        assert (tmp_path / "runs" / "bot-2" / "checkpoint.pt").is_file()


@pytest.mark.slow
def test_resuming_with_no_checkpoint_is_refused(tmp_path):
    done = run_briefly("zoomout", tmp_path / "bot.onnx", "--resume", status=1)
    assert done.stderr.startswith("Error: there is nothing to resume")
    assert list(tmp_path.iterdir()) == []
