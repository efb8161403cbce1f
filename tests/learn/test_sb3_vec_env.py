import numpy as np
import pytest
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.callbacks import MaskableEvalCallback
from sb3_contrib.common.maskable.utils import get_action_masks
from stable_baselines3.common.vec_env import VecMonitor, VecNormalize

import cardenvs


def first_legal(venv):
    return get_action_masks(venv).argmax(axis=1)


@pytest.mark.parametrize(("game", "players"), [("zoomout", 2), ("animal_rummy", 6)])
def test_a_finished_game_is_reported_and_the_next_is_dealt(game, players):
    venv = cardenvs.sb3_vec_env(game, 32, players=players, seed=0, shaping=0.1, on_illegal="raise")
    last = venv.reset()
    returns, lengths, finished = np.zeros(32), np.zeros(32), 0
    for _ in range(150):
        kept = last.copy()
        observations, rewards, dones, infos = venv.step(first_legal(venv))
        assert (last == kept).all()
        assert venv.observation_space.contains(observations[0])
        last, returns, lengths = observations, returns + rewards, lengths + 1
        assert [bool(info) for info in infos] == dones.tolist()
        for row in np.flatnonzero(dones):
            info = infos[row]
            assert cardenvs.decode(game, info["terminal_observation"])["winners"].any()
            assert info["episode"]["l"] == lengths[row]
            assert info["episode"]["r"] == pytest.approx(returns[row], abs=1e-5)
            result = (players * info["win_share"] - 1) / (players - 1)
            assert info["episode"]["r"] == pytest.approx(result)
            returns[row] = lengths[row] = 0
            finished += 1
    assert finished > 32


def test_a_seed_applies_at_the_next_reset():
    venv = cardenvs.sb3_vec_env("zoomout", 4, seed=7)
    first = venv.reset()
    assert (venv.reset() != first).any()
    venv.seed(7)
    assert (venv.reset() == first).all()


def test_masks_and_attributes_are_given_by_index():
    venv = cardenvs.sb3_vec_env("zoomout", 4, seed=0)
    with pytest.raises(cardenvs.CardEnvsError, match="reset"):
        venv.action_masks()
    venv.reset()
    masks = venv.action_masks()
    assert (np.stack(venv.env_method("action_masks", indices=[3, 1])) == masks[[3, 1]]).all()
    assert (venv.get_attr("action_masks", 2)[0]() == masks[2]).all()
    assert not venv.has_attr("label")
    venv.set_attr("label", "mine")
    assert venv.get_attr("label") == ["mine"] * 4
    with pytest.raises(cardenvs.CardEnvsError, match="share their attributes"):
        venv.set_attr("label", "other", indices=0)


@pytest.mark.filterwarnings("ignore:The environment is already wrapped")
def test_maskable_ppo_runs_and_evaluates_under_the_usual_wrappers():
    def wrapped():
        venv = cardenvs.sb3_vec_env("zoomout", 8, seed=0, on_illegal="raise")
        return VecNormalize(VecMonitor(venv, info_keywords=("win_share",)))

    model = MaskablePPO("MlpPolicy", wrapped(), n_steps=64, batch_size=256, n_epochs=1, seed=0)
    evaluation = MaskableEvalCallback(wrapped(), eval_freq=64, n_eval_episodes=8, verbose=0)
    model.learn(512, callback=evaluation)
    assert -1 <= evaluation.last_mean_reward <= 1
    assert model.ep_info_buffer
    assert (model.rollout_buffer.observations % 1).any(), "the buffer cut off the fractions"


@pytest.mark.filterwarnings("ignore:the game is forfeited")
def test_a_history_makes_the_observations_a_dictionary(game):
    envs = cardenvs.sb3_vec_env(game.id, 3, seed=0, history=6)
    assert envs.reset()["history"].shape == (3, 6, 3)
    seen, _, _, infos = envs.step(np.full(3, game.pass_action))
    assert {key: rows[0] for key, rows in seen.items()} in envs.observation_space
    assert infos[2]["terminal_observation"] in envs.observation_space
    assert infos[2]["terminal_observation"]["history"][-1, 0] == game.history_kinds.FORFEIT
