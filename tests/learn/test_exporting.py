import copy
import sys
from pathlib import Path

import gymnasium
import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3 import A2C, DQN, PPO
from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize
from torch import nn

import cardenvs
from cardenvs import CardEnvsError
from cardenvs.games import find_game
from cardenvs.learn.export import export_model

GAME = find_game("zoomout")
INPUTS, ACTIONS = GAME.observation.size, GAME.actions.size


def masked_softmax(logits, masks):
    return logits.detach().masked_fill(torch.tensor(masks == 0), -torch.inf).softmax(1).numpy()


def sharpen(policy):
    """A new policy is nearly uniform, which any file would match."""
    nn.init.normal_(policy.action_net.weight)


def dict_env():
    env = gymnasium.make("cardenvs/ZoomOut-v0")
    return gymnasium.wrappers.TransformObservation(
        env,
        lambda row: {"observation": row, "action_mask": env.unwrapped.action_masks()},
        cardenvs.env("zoomout").observation_space("player_0"),
    )


@pytest.fixture(scope="module")
def trained():
    venv = VecNormalize(cardenvs.sb3_vec_env("zoomout", 8, seed=0))
    model = MaskablePPO("MlpPolicy", venv, n_steps=16, n_epochs=1, seed=0).learn(128)
    sharpen(model.policy)
    return model, venv


def its_probabilities(model, venv, rows, masks):
    tensor, _ = model.policy.obs_to_tensor(venv.normalize_obs(rows))
    return model.policy.get_distribution(tensor, masks).distribution.probs.detach().numpy()


def test_a_model_is_exported_with_its_normalizer_quietly_and_untouched(
    trained, tmp_path, positions, capfd, recwarn
):
    model, venv = trained
    model.policy.set_training_mode(True)
    before = copy.deepcopy(model.policy.state_dict())
    cardenvs.export(model, path := tmp_path / "bot.onnx", "zoomout")
    assert capfd.readouterr() == ("", "")
    assert not recwarn.list
    assert all(module.training for module in model.policy.modules())
    assert all(parameter.requires_grad for parameter in model.policy.parameters())
    torch.testing.assert_close(model.policy.state_dict(), before, rtol=0, atol=0)
    assert list(tmp_path.iterdir()) == [path]
    for local in (sys.prefix, str(Path(cardenvs.__file__).parent), str(tmp_path), '.py"'):
        assert local.encode() not in path.read_bytes()
    rows, masks = positions()
    chances = cardenvs.load_bot(path, "zoomout").probabilities(rows, masks)
    np.testing.assert_allclose(chances, its_probabilities(model, venv, rows, masks), atol=1e-5)


def test_the_command_exports_a_saved_model(trained, tmp_path, positions, command):
    model, venv = trained
    model.save(tmp_path / "model.zip")
    venv.save(tmp_path / "norm.pkl")
    words = "export", tmp_path / "model.zip", "--out", tmp_path / "bot.onnx", "--game"
    assert "as --normalizer" in command(*words, "zoomout").stderr
    wrong = command(*words, "zoomout", "--normalizer", tmp_path / "model.zip")
    assert "as a saved VecNormalize" in wrong.stderr
    result = command(*words, "zoomout", "--normalizer", tmp_path / "norm.pkl", "--sample")
    assert "can run code" in result.stderr
    bot = cardenvs.load_bot(tmp_path / "bot.onnx", "zoomout")
    assert not bot.deterministic
    rows, masks = positions()
    expected = its_probabilities(model, venv, rows, masks)
    np.testing.assert_allclose(bot.probabilities(rows, masks), expected, atol=1e-5)


@pytest.mark.parametrize(
    ("algorithm", "keyed"),
    [
        (PPO, True),
        (DQN, False),
        pytest.param(A2C, False, marks=pytest.mark.slow),
        pytest.param(DQN, True, marks=pytest.mark.slow),
        pytest.param(MaskablePPO, True, marks=pytest.mark.slow),
    ],
)
def test_other_algorithms_and_dict_observations(algorithm, keyed, tmp_path, positions):
    rows, masks = positions()
    if keyed:
        venv = VecNormalize(DummyVecEnv([dict_env]))
        venv.reset()
        seen = venv.normalize_obs({"observation": rows, "action_mask": masks})
    else:
        venv, seen = cardenvs.sb3_vec_env("zoomout", 1), rows
    settings = {"buffer_size": 10} if algorithm is DQN else {}
    model = algorithm("MultiInputPolicy" if keyed else "MlpPolicy", venv, seed=0, **settings)
    tensor, _ = model.policy.obs_to_tensor(seen)
    if algorithm is DQN:
        logits = model.q_net(tensor)
    else:
        sharpen(model.policy)
        logits = model.policy.get_distribution(tensor).distribution.logits
    cardenvs.export(model, tmp_path / "bot.onnx", "zoomout")
    chances = cardenvs.load_bot(tmp_path / "bot.onnx", "zoomout").probabilities(rows, masks)
    np.testing.assert_allclose(chances, masked_softmax(logits, masks), atol=1e-5)


class Module(nn.Module):
    def __init__(self, finish):
        super().__init__()
        self.layers = nn.Sequential(nn.Dropout(), nn.Linear(INPUTS, ACTIONS))
        self.finish = finish

    def forward(self, observation, action_mask):
        return self.finish(self.layers(observation), action_mask)


def test_a_module_that_takes_the_mask_and_trained_at_several_tables(tmp_path, positions):
    module = Module(lambda logits, mask: logits.masked_fill(~mask, -torch.inf))
    tables = [GAME.checked_options({"players": n, "rules": "beginner"}) for n in (2, 5)]
    export_model(module, tmp_path / "bot.onnx", GAME, tables, provenance={"by": "me"})
    bot = cardenvs.load_bot(tmp_path / "bot.onnx", "zoomout", players=5, rules="beginner")
    assert bot.metadata.provenance == {"by": "me"}
    assert [options["players"] for options in bot.metadata.trained_under] == [2, 5]
    rows, masks = positions(players=5)
    expected = masked_softmax(module.eval().layers(torch.tensor(rows).float()), masks)
    np.testing.assert_allclose(bot.probabilities(rows, masks), expected, atol=1e-5)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ("model.zip", "an SB3 model or a torch module, not str"),
        (nn.Linear(3, ACTIONS), "failed on float32 observations"),
        (nn.Linear(INPUTS, 3), "must return logits of"),
        (Module(lambda logits, mask: (logits, mask)), "only a value"),
        (Module(lambda logits, mask: logits * torch.nan), "NaN"),
        (Module(lambda logits, mask: logits - logits.mean(0)), "differ from the model's"),
        (Module(lambda logits, mask: logits.digamma()), "cannot be converted"),
    ],
)
def test_a_failed_export_says_why_and_keeps_the_old_file(model, message, tmp_path, capfd):
    (path := tmp_path / "bot.onnx").write_text("old")
    with pytest.raises(CardEnvsError, match=message):
        cardenvs.export(model, path, "zoomout")
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_text() == "old"
    assert capfd.readouterr() == ("", "")


def test_a_model_of_the_other_game_is_refused(tmp_path):
    model = PPO("MlpPolicy", cardenvs.sb3_vec_env("zoomout", 1))
    with pytest.raises(CardEnvsError, match=rf"shape \({INPUTS},\), and that of animal_rummy-v0"):
        cardenvs.export(model, tmp_path / "bot.onnx", "animal_rummy")
