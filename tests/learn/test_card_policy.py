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


def test_it_refuses_weights_and_games_of_another_deck(tmp_path):
    venv = cardenvs.sb3_vec_env("animal_rummy", 8, deck=(12, 4))
    with pytest.raises(cardenvs.CardEnvsError, match="for another deck"):
        MaskablePPO(CardPolicy, venv, policy_kwargs={"weights": "champion-v0", "deck": (12, 4)})
    MaskablePPO(CardPolicy, cardenvs.sb3_vec_env("animal_rummy", 8)).save(tmp_path / "model")
    model = MaskablePPO.load(tmp_path / "model", venv)
    for use in (lambda: model.learn(1), lambda: model.predict(venv.reset())):
        with pytest.raises(cardenvs.CardEnvsError, match=r"is for deck=\(8, 6\)"):
            use()
    MaskablePPO(CardPolicy, venv, policy_kwargs={"deck": (12, 4)}).predict(venv.reset())


@pytest.mark.parametrize(
    ("own", "table", "message"),
    [
        ({"kind": "plain"}, {"deck": (12, 4)}, "another deck"),
        ({"players": 2}, {"players": 4}, "reads 2 seats, and plays at 4"),
    ],
)
def test_it_warns_of_games_that_it_can_play_but_was_not_made_for(own, table, message):
    venv = cardenvs.sb3_vec_env("animal_rummy", 8, **table)
    with pytest.warns(UserWarning, match=message):
        MaskablePPO(CardPolicy, venv, policy_kwargs=own).predict(venv.reset())
