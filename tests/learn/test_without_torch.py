"""A run of the default network needs none of the packages of the `train` extra."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import cardenvs
from cardenvs.learn.runs.checkpoints import load_checkpoint

GAME, CHECKPOINT = "animal_rummy", "runs/bot-1/checkpoint.pt"
OLD_CHECKPOINT = Path(__file__).parents[1] / "stored/samples/checkpoint-v2-selfplay.pt"
COMMANDS = [
    f"train {GAME} --out bot.onnx --steps 4096 --seed 0 --set depth=2 --set width=64",
    f"train {GAME} --out bot.onnx --steps 8192 --resume",
    f"export {CHECKPOINT} --game {GAME} --out again.onnx",
    f"arena {GAME} {CHECKPOINT} random --games 10",
    f"train {GAME} --out of-file.onnx --steps 1 --init bot.onnx --set learning_rate=0",
    f"train {GAME} --out of-run.onnx --steps 1 --init {CHECKPOINT} --set learning_rate=0",
    f"exploit {GAME} bot.onnx --steps 1 --seeds 1 --games 10 --out attacks",
    f"export old.pt --game {GAME} --out old.onnx",
]
SCRIPT = """
import sys

class Missing:
    def find_spec(self, name, path, target=None):
        if name in ("torch", "onnxscript", "sb3_contrib", "stable_baselines3", "tensorboard"):
            raise ModuleNotFoundError(name=name)

sys.meta_path.insert(0, Missing())
from cardenvs.cli import main

for line in sys.argv[1:-1]:
    main(line.split(), standalone_mode=False)
main(sys.argv[-1].split())
"""


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    (folder / "old.pt").write_bytes(OLD_CHECKPOINT.read_bytes())
    command = [sys.executable, "-c", SCRIPT, *COMMANDS]
    said = subprocess.run(command, cwd=folder, capture_output=True, text=True).stderr
    assert (folder / "attacks/report.json").is_file(), said
    return folder, said


@pytest.mark.parametrize("name", ["bot", "again", "of-file", "of-run"])
def test_each_file_has_the_resumed_runs_weights(finished, name):
    saved = load_checkpoint(finished[0] / CHECKPOINT)
    weights = cardenvs.load_bot(finished[0] / f"{name}.onnx", GAME).weights
    assert (saved.steps, weights.width, weights.depth) == (8192, 64, 2)
    np.testing.assert_equal(weights.named(), saved.state["network"])


def test_tensorboard_reads_both_parts_of_the_run(finished):
    logs = EventAccumulator(str((finished[0] / CHECKPOINT).parent)).Reload()
    assert {4096, 8192} <= {each.step for each in logs.Scalars("win_share/greedy")}
    steps = [each.step for each in logs.Scalars("train/value_loss")]
    assert steps == list(range(steps[0], 8193, steps[0]))


def test_a_checkpoint_that_torch_wrote_asks_for_it(finished):
    last = finished[1].splitlines()[-1]
    assert last.startswith("Error: old.pt was written by torch")
    assert last.endswith('pip install ".[train]"')
