"""Self-play with its games on the GPU."""

import sys

import pytest
import torch

import cardenvs
from cardenvs.learn.config import TrainConfig
from cardenvs.learn.learners import autograd_ppo, selfplay
from cardenvs.learn.networks import modules
from tests.gpu.test_queueing import never_waiting


def learner(device, games_device):
    sizes = {"num_envs": 64, "minibatch_size": 128, "opponent_share": 0.5, "players": "2-3"}
    config = TrainConfig.of(
        "animal_rummy", network="groups", seed=0, device=device, workers=1, **sizes
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(autograd_ppo, "games_device", lambda _: torch.device(games_device))
        return selfplay.SelfPlayLearner(config)


def test_it_learns_the_same_weights_as_with_its_games_on_the_cpu(gpu):
    ours, expected = learner("cpu", "cuda"), learner("cpu", "cpu")
    for _ in range(4):
        assert ours.improve(0.0) == expected.improve(0.0)
    torch.testing.assert_close(*(each.state_dict()["network"] for each in (ours, expected)))


def test_a_rollout_never_waits(gpu):
    trainer = learner("cpu" if gpu else "cuda", "cuda")
    trainer.improve(0.0)
    with never_waiting(gpu):
        trainer._ppo._collect_rollout()
    assert trainer._ppo._update(minibatches=1)["entropy"] > 0


@pytest.mark.gpu
@pytest.mark.parametrize("network", ["sparse", "groups"])
def test_a_run_on_a_card_beats_random(network, tmp_path):
    sizes = {"num_envs": 4096, "minibatch_size": 2048, "steps": 3_000_000, "seed": 0}
    rating = cardenvs.train(
        "animal_rummy", tmp_path / "bot.onnx", device="cuda", network=network, **sizes
    )
    assert rating.win_shares["random"] > 0.85


def test_without_the_extra_the_games_stay_on_the_cpu(monkeypatch):
    monkeypatch.setattr(modules, "chosen_device", torch.device)
    assert [modules.games_device(name).type for name in ("auto", "cuda")] == ["cpu", "cuda"]
    monkeypatch.setitem(sys.modules, "cuda.bindings.driver", None)
    with pytest.warns(UserWarning, match=r"\[cuda\]"):
        assert modules.games_device("cuda").type == "cpu"
