import gymnasium
import pytest
import torch
from sb3_contrib import MaskablePPO

import cardenvs
from cardenvs.learn.libraries.sb3_policy import CardPolicy


def test_it_trains_and_is_saved_with_its_network(game, tmp_path):
    venv = cardenvs.sb3_vec_env(game.name, 8, on_illegal="raise")
    model = MaskablePPO(CardPolicy, venv, policy_kwargs={"width": 4}, n_steps=8, n_epochs=1, seed=0)
    seen = torch.tensor(venv.reset())
    before = model.policy.network(seen)
    after = model.learn(64).policy.network(seen)
    assert not after.equal(before)
    model.save(tmp_path / "model")
    model.policy.save(tmp_path / "policy")
    assert MaskablePPO.load(tmp_path / "model").policy.network(seen).equal(after)
    assert CardPolicy.load(tmp_path / "policy").network(seen).equal(after)


def test_it_refuses_another_env():
    for env in (gymnasium.make("CartPole-v1"), cardenvs.sb3_vec_env("zoomout", 1, history=4)):
        with pytest.raises(cardenvs.CardEnvsError, match="reads the flat observation"):
            MaskablePPO(CardPolicy, env)
