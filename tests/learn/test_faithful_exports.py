"""A bot file plays as its model did, or the export is refused with the cause."""

import importlib
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
import torch
from gymnasium.wrappers import TransformAction, TransformObservation
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import VecEnvWrapper, VecNormalize
from torch import nn

import cardenvs
from tests.refusals import refused

GAME, ENV_ID = "animal_rummy", "cardenvs/AnimalRummy-v0"
FOUND = cardenvs.find_game(GAME)
INPUTS, ACTIONS = FOUND.observation.size, FOUND.actions.size


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())


@pytest.fixture
def accepts(monkeypatch):
    """Goes as far as the conversion, which is the slow part."""

    class Accepted(Exception):
        pass

    def stop(*arguments):
        raise Accepted

    def export(model, **keywords):
        with pytest.raises(Accepted):
            cardenvs.export(model, "bot.onnx", GAME, **keywords)

    monkeypatch.setattr("cardenvs.learn.export._converted", stop)
    return export


@pytest.fixture
def plays_like(positions):
    def check(bot, logits_of):
        rows, masks = positions(GAME)
        logits = logits_of(torch.tensor(rows).float()).detach().numpy()
        own = np.where(masks, logits, -np.inf).argmax(axis=1)
        assert np.array_equal(cardenvs.load_bot(bot, GAME).act(rows, masks), own)

    return check


def trained(env, **keywords):
    return MaskablePPO("MlpPolicy", env, n_steps=8, batch_size=8, n_epochs=1, **keywords).learn(8)


def reloaded(model, **keywords):
    model.save("model.zip")
    return MaskablePPO.load("model.zip", **keywords)


def transformed(change):
    env = gymnasium.make(ENV_ID)
    return TransformObservation(env, change, env.observation_space)


class Blindfold(gymnasium.Wrapper):
    """No ObservationWrapper, and its observations stay inside the space."""

    def step(self, action):
        observation, *rest = self.env.step(action)
        return observation * 0, *rest


class Bonus(gymnasium.Wrapper):
    moves = 0

    def step(self, action):
        self.moves += 1
        observation, reward, *rest = self.env.step(action)
        return observation, reward + 1, *rest


class VecBlindfold(VecEnvWrapper):
    def reset(self):
        return self.venv.reset() * 0

    def step_wait(self):
        return self.venv.step_wait()


def mirrored():
    env = gymnasium.make(ENV_ID)
    return TransformAction(env, lambda action: (action + 1) % ACTIONS, env.action_space)


@pytest.mark.parametrize(
    ("make", "name"),
    [
        (lambda: gymnasium.wrappers.NormalizeObservation(gymnasium.make(ENV_ID)), "Normalize"),
        (lambda: Bonus(transformed(lambda row: row[::-1].copy())), "TransformObservation"),
        (lambda: Blindfold(gymnasium.make(ENV_ID)), "Blindfold"),
        (lambda: VecBlindfold(cardenvs.sb3_vec_env(GAME, 2)), "VecBlindfold"),
        (mirrored, "TransformAction"),
    ],
)
def test_a_wrapper_that_a_file_would_lose_is_named(make, name):
    with refused(f"the wrapper {name}", "features extractor"):
        cardenvs.export(MaskablePPO("MlpPolicy", make()), "bot.onnx", GAME)


def test_a_wrapper_of_rewards_passes_and_its_games_are_left_alone(accepts, recwarn):
    env = Bonus(gymnasium.make(ENV_ID))
    model = trained(env)
    before = env.moves, env.unwrapped.match.save()
    accepts(model)
    assert (env.moves, env.unwrapped.match.save()) == before
    accepts(reloaded(model))
    assert not recwarn.list


def test_a_reloaded_model_is_judged_by_its_last_observation(accepts):
    with refused("a wrapper that changes its input"):
        accepts(reloaded(trained(transformed(lambda row: row / 3))))
    with pytest.warns(UserWarning, match="If a wrapper changed it"):
        accepts(reloaded(trained(Blindfold(gymnasium.make(ENV_ID)))))


def test_a_normalizer_can_be_neither_lost_nor_added(accepts):
    venv = VecNormalize(cardenvs.sb3_vec_env(GAME, 2))
    model = trained(venv)
    with refused("trained under VecNormalize", "normalizer="):
        accepts(reloaded(model))
    accepts(reloaded(model), normalizer=venv)
    with pytest.warns(UserWarning, match="VecNormalize"):
        accepts(reloaded(model, env=cardenvs.sb3_vec_env(GAME, 2)))
    with refused("did not train under a normalizer"):
        accepts(trained(cardenvs.sb3_vec_env(GAME, 2)), normalizer=venv)


class Keeping(nn.Linear):
    def __init__(self, weight_of_the_past):
        super().__init__(INPUTS, ACTIONS)
        self.weight_of_the_past, self.last = weight_of_the_past, torch.zeros(ACTIONS)

    def forward(self, observation):
        logits = super().forward(observation) + self.weight_of_the_past * self.last
        self.last = logits[0]
        return logits


def test_a_state_is_refused_only_if_it_changes_the_moves(accepts):
    with refused("keeps a state between calls", "memory="):
        accepts(Keeping(0.5))
    accepts(Keeping(0.0))


class Masked(nn.Module):
    def __init__(self):
        super().__init__()
        self.layer = nn.Linear(INPUTS, ACTIONS)

    def forward(self, observation, action_mask):
        return self.layer(observation).masked_fill(~action_mask, -1e9)


@pytest.mark.filterwarnings("ignore:.*torch.jit")
def test_scripted_modules_are_exported(plays_like):
    module = Masked()
    traced = torch.jit.trace(module.layer, torch.zeros(1, INPUTS))
    for scripted in (torch.jit.script(module), traced, nn.Sequential(traced)):
        plays_like(scripted, module.layer)


def test_compiled_modules_are_exported_under_any_default_device(plays_like):
    layer = nn.Linear(INPUTS, ACTIONS)
    compiled = torch.compile(nn.Sequential(torch.compile(layer)))
    with torch.device("meta"), torch.inference_mode(), torch.autocast("cpu"):
        cardenvs.export(compiled, "bot.onnx", GAME)
    plays_like("bot.onnx", layer)


def test_a_zip_needs_only_its_policys_code(tmp_path, command, plays_like, monkeypatch):
    (tmp_path / "my_layers.py").write_text("import torch\nclass Wave(torch.nn.Tanh): pass")
    (tmp_path / "my_training.py").write_text(
        "import torch\nclass Steps(torch.optim.Adam): pass\ndef rate(left): return 1e-3"
    )
    with monkeypatch.context() as patch:
        patch.syspath_prepend(tmp_path)
        layers, training = map(importlib.import_module, ("my_layers", "my_training"))
        own = {"activation_fn": layers.Wave, "optimizer_class": training.Steps}
        venv = cardenvs.sb3_vec_env(GAME, 2)
        model = trained(venv, learning_rate=training.rate, policy_kwargs=own)
        policy, model.policy = model.policy, torch.compile(model.policy)
        model.save("model.zip")
    (tmp_path / "my_training.py").unlink()
    del sys.modules["my_layers"], sys.modules["my_training"]
    (tmp_path / "bot.onnx").write_text("an earlier bot")
    result = command("export", "model.zip", "--game", GAME, "--out", "bot.onnx")
    assert result.stderr.endswith("Replaced bot.onnx\n")
    plays_like("bot.onnx", lambda rows: policy.get_distribution(rows).distribution.logits)


@pytest.mark.slow
def test_a_module_needs_no_other_library_of_the_extra():
    script = f"""
import sys
sys.modules.update(dict.fromkeys(["stable_baselines3", "sb3_contrib", "tensorboard"]))
import cardenvs, torch
cardenvs.export(torch.nn.Linear({INPUTS}, {ACTIONS}), "bot.onnx", {GAME!r})
"""
    subprocess.run([sys.executable, "-c", script], check=True)
    assert cardenvs.load_bot("bot.onnx", GAME).metadata.provenance == {"model": "Linear"}


def test_a_saved_model_is_an_opponent_but_load_bot_opens_it_only_on_trust():
    trained(cardenvs.sb3_vec_env(GAME, 2)).save("model.zip")
    with pytest.warns(UserWarning, match="can run code"):
        env = gymnasium.make(ENV_ID, opponents="model.zip")
    assert env.unwrapped.opponents.name == "model.zip"
    with refused("can run code", "trust=True"):
        cardenvs.load_bot("model.zip", GAME)


def test_a_module_that_returns_actions_is_still_called_as_a_function():
    class First(nn.Module):
        def forward(self, observation, action_mask):
            return action_mask.argmax()

    module = First()
    assert cardenvs.load_bot(module, GAME).act is module
