import shutil
import signal
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import cardenvs
from cardenvs.games import find_game
from cardenvs.learn.config import TrainConfig
from cardenvs.learn.learners.maskable_ppo import MaskablePPOLearner
from cardenvs.learn.learners.torch_learner import TorchLearner
from cardenvs.learn.networks.config import NetworkConfig
from cardenvs.learn.runs.checkpoints import load_checkpoint, new_run_folder, saved_network
from cardenvs.learn.runs.run import Run

GAME = find_game("animal_rummy")
CHECKPOINT = "runs/bot[red]-1/checkpoint.pt"
BOT = "bot[red].onnx"
SMALL = {"num_envs": 16, "updates_per_version": 1, "updates_per_visit": 1, "device": "cpu"}


@pytest.fixture(scope="module")
def finished(tmp_path_factory, command):
    folder = tmp_path_factory.mktemp("run")
    flags = "--learner", "maskable-ppo", "--steps", 8192, "--seed", 1
    result = command("train", "animal_rummy", *flags, "--out", folder / BOT)
    assert result.exit_code == 0
    return folder, result


@pytest.fixture
def run(finished, tmp_path, monkeypatch):
    """A copy of the finished run, as the working directory."""
    shutil.copytree(finished[0], tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def small_learner(seed=0):
    return MaskablePPOLearner(TrainConfig.of(GAME, learner="maskable-ppo", seed=seed, **SMALL))


def test_a_run_reports_and_logs(finished):
    folder, result = finished
    assert "8,192 steps  wins v random 0." in result.stderr
    assert f"Wrote {folder / BOT}" in result.stderr
    assert "\x1b" not in result.stderr
    logged = EventAccumulator(str((folder / CHECKPOINT).parent)).Reload().Tags()["scalars"]
    assert {"win_share/greedy", "train/value_loss"} <= set(logged)
    assert (folder / BOT).stat().st_size < 2_000_000


def test_the_file_gives_the_trained_probabilities(run, positions, command):
    rows, masks = positions("animal_rummy")
    logits = saved_network(load_checkpoint(run / CHECKPOINT), GAME)(torch.tensor(rows)).detach()
    expected = logits.masked_fill(torch.tensor(masks == 0), -torch.inf).softmax(1)
    command("export", CHECKPOINT, "--game", "animal_rummy", "--out", "again.onnx")
    for path in (BOT, "again.onnx"):
        bot = cardenvs.load_bot(path, "animal_rummy")
        np.testing.assert_allclose(bot.probabilities(rows, masks), expected, atol=1e-5)
        assert bot.metadata.provenance.items() >= {"seed": 1, "steps": 8192}.items()


def test_the_file_plays_without_the_training_packages(run):
    script = """
import os, sys
sys.modules.update(dict.fromkeys(["torch", "onnx", "onnxscript", "stable_baselines3"]))
os.environ.pop("ORT_DISABLE_TELEMETRY", None)
import cardenvs.cli
print(cardenvs.compare("animal_rummy", [sys.argv[1], "random"], games=20).games)
print(os.environ["ORT_DISABLE_TELEMETRY"])
cardenvs.cli.main(["train", "zoomout", "--out", "other.onnx", "--set", "network=groups"])
"""
    done = subprocess.run([sys.executable, "-c", script, BOT], capture_output=True, text=True)
    assert done.stdout.split() == ["20", "1"]
    assert done.stderr.strip().endswith('pip install ".[train]"')


def test_ctrl_c_keeps_the_work_and_resume_finishes_it(run, command, monkeypatch):
    improve, progresses = MaskablePPOLearner.improve, []

    def interrupted_once(self, progress):
        if not progresses:
            signal.raise_signal(signal.SIGINT)
        progresses.append(progress)
        return improve(self, progress)

    monkeypatch.setattr(MaskablePPOLearner, "improve", interrupted_once)
    handler = signal.getsignal(signal.SIGINT)
    result = command("train", "animal_rummy", "--resume", "--steps", 24576, "--out", BOT)
    assert result.exit_code == 130
    assert "Resuming" in result.stderr and "can run code" not in result.stderr
    assert "add --resume" in result.stderr
    assert signal.getsignal(signal.SIGINT) is handler
    assert load_checkpoint(run / CHECKPOINT).steps == 16384
    assert cardenvs.load_bot(BOT, "animal_rummy").metadata.provenance["steps"] == 16384

    assert command("train", "animal_rummy", "--resume", "--out", BOT).exit_code == 0
    assert load_checkpoint(run / CHECKPOINT).steps == 24576
    assert progresses == [1 / 3, 2 / 3]


RESUME = "--resume", "--out", BOT
EXPORT = "export", CHECKPOINT, "--out"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["train", "zoomout", *RESUME], "plays animal_rummy-v0, not zoomout-v0"),
        (["train", "animal_rummy", "--players", 3, *RESUME], "players=2, not 3"),
        (["train", "animal_rummy", "--seed", 2, *RESUME], "seed=1, not 2"),
        (["train", "animal_rummy", "--learner", "selfplay", *RESUME], "learner 'maskable-ppo'"),
        (["train", "animal_rummy", *RESUME], "give a larger total"),
        (["train", "zoomout", "--resume", "--out", "new.onnx"], "nothing to resume"),
        (["train", "zoomout", "--out", "missing/bot.onnx"], "its folder is missing"),
        (["train", "zoomout", "--out", "runs"], "not a regular file"),
        (["train", "zoomout", "--out", BOT, "--minutes", 1, "--steps", 1], "not both"),
        (["train", "zoomout", "--out", BOT, "--minutes", "nan"], "'minutes'"),
        (["train", "zoomout", "--out", BOT, "--steps", 0], "'steps'"),
        (["train", "zoomout", "--out", BOT, "--seed", -1], "seed must be"),
        (["train", "zoomout", "--out", BOT, "--device", "abacus"], "no device 'abacus'"),
        ([*EXPORT, BOT, "--game", "zoomout"], "plays animal_rummy-v0, not zoomout-v0"),
        ([*EXPORT, BOT, "--game", "animal_rummy", "--deck", "12,4"], "deck=[8, 6], not [12, 4]"),
        ([*EXPORT, CHECKPOINT, "--game", "animal_rummy"], "write over its own input"),
        (["export", BOT, "--out", "new.onnx", "--game", "zoomout"], "is not a checkpoint"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_gets_one_message_and_changes_nothing(run, command, words, message):
    def contents():
        return {path: path.is_file() and path.read_bytes() for path in run.rglob("*")}

    before = contents()
    result = command(*words)
    assert result.exit_code == 1
    assert message in result.stderr.splitlines()[-1]
    assert contents() == before


def with_changes(**changes):
    return lambda path: load_checkpoint(path).model_copy(update=changes).save(path)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.write_bytes(path.read_bytes()[:5000]), "damaged or cut short"),
        (with_changes(version=4), "version 4 of"),
        (with_changes(version=2), "is damaged"),
        (with_changes(layout="abc"), "layout abc"),
        (with_changes(features="abc"), "other features"),
        (with_changes(state={}), "do not fit"),
    ],
)
def test_a_spoiled_checkpoint_gets_one_message(run, command, spoil, message):
    spoil(run / CHECKPOINT)
    result = command("train", "animal_rummy", "--steps", 99999, *RESUME)
    assert result.exit_code == 1
    assert message in result.stderr.splitlines()[-1]


def test_a_new_run_gets_a_new_folder(run):
    assert new_run_folder(run / BOT) == run / "runs" / "bot[red]-2"


def test_a_budget_of_minutes_ignores_the_steps():
    config = TrainConfig.of(GAME, minutes=2)
    assert [config.progress(10**9, seconds) for seconds in (30, 500)] == [0.25, 1]


class Idler(TorchLearner):
    name = "idler"

    def improve(self, progress):
        self.steps += self.config.rollout_steps
        return {}


def test_a_learner_of_ones_own_runs_and_resumes(tmp_path):
    def run(resume, **keywords):
        config = TrainConfig.of(GAME, rollout_steps=5, width=2, eval_opponents=[], **keywords)
        return Run(config, tmp_path / BOT, Idler, resume=resume)

    assert run(False, steps=10, seed=7).train()
    provenance = cardenvs.load_bot(tmp_path / BOT, GAME.id).metadata.provenance
    assert provenance.items() >= {"learner": "idler", "steps": 10}.items()
    later = run(True, steps=20)
    assert (later.progress, later.config.seed) == (0.5, 7)


def test_the_config_the_run_and_the_command_line_import_no_torch():
    script = "import sys, cardenvs.cli.train, cardenvs.learn.training; print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "cardenvs.learn.runs.run" in done.stdout.split()
    assert "torch" not in done.stdout.split()


def test_a_seed_repeats_a_run_and_its_state_restores_it():
    states = []
    for _ in range(2):
        learner = small_learner()
        for progress in (0, 0.3, 0.6):
            learner.improve(progress)
        states.append(learner.state_dict())
    (restored := small_learner(seed=1)).load_state_dict(states[0])
    for state in (states[1], restored.state_dict()):
        assert state["steps"] == 3 * 128
        torch.testing.assert_close(state["past"], states[0]["past"], rtol=0, atol=0)
        ours, first = state["parameters"], states[0]["parameters"]
        torch.testing.assert_close(ours["policy"], first["policy"], rtol=0, atol=0)
        torch.testing.assert_close(*(p["policy.optimizer"]["state"] for p in (ours, first)))


def test_the_policy_agrees_with_sb3s_masked_distribution(positions):
    policy = small_learner().model.policy
    torch.nn.init.normal_(policy.network.group_logits.weight)
    rows, masks = map(torch.tensor, positions("animal_rummy"))
    actions, _, log_chances = policy(rows, action_masks=masks)
    assert masks.gather(1, actions[:, None]).all()
    theirs = policy.action_dist.proba_distribution(policy.network(rows))
    theirs.apply_masking(masks)
    _, again, entropy = policy.evaluate_actions(rows, actions, masks)
    expected = [theirs.log_prob(actions), theirs.log_prob(actions), theirs.entropy()]
    torch.testing.assert_close([log_chances, again, entropy], expected, atol=1e-4, rtol=0)


@pytest.mark.parametrize("grouped", [True, False])
@pytest.mark.parametrize(
    ("name", "options"),
    [("zoomout", {"players": 6}), ("animal_rummy", {"players": 3, "deck": (3, 16)})],
)
def test_the_network_fits_any_table(name, options, grouped, positions):
    game = find_game(name) if grouped else replace(find_game(name), card_groups=None)
    rows, masks = positions(name, **options)
    network = NetworkConfig(seats=options["players"]).build(game, game.checked_options(options))
    logits, values = network.logits_and_value(torch.tensor(rows))
    assert (logits.shape, values.shape) == (masks.shape, (len(rows),))
    assert logits.std(dim=0).all(), "an action is not wired to the network"


@pytest.mark.slow
@pytest.mark.parametrize(("game", "target"), [("zoomout", 0.65), ("animal_rummy", 0.85)])
def test_a_million_steps_of_maskable_ppo_beat_random(game, target, tmp_path):
    cardenvs.train(game, tmp_path / "bot.onnx", learner="maskable-ppo", steps=1_000_000, seed=0)
    report = cardenvs.compare(game, [tmp_path / "bot.onnx", "random"], games=10_000, seed=1)
    assert report.results[0].win_share >= target
