"""Self-play with a torch network."""

import warnings
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode

import cardenvs
from cardenvs.games import find_game
from cardenvs.learn.config import TrainConfig
from cardenvs.learn.learners import selfplay
from cardenvs.learn.networks.modules import NetworkBot, chosen_device
from tests.bots.test_memory import Diarist


def learner(game, sizes=(), **settings):
    variants = tuple({"players": size} for size in sizes)
    fixed = {"network": "groups", "seed": 0, "device": "cpu", "workers": 1}
    config = TrainConfig.of(game, variants=variants, **fixed, **settings)
    return selfplay.SelfPlayLearner(config)


@pytest.mark.parametrize("share", [0, 0.5, 1])
def test_every_decision_is_learned_from_exactly_once(game, share, monkeypatch):
    trainer = learner(
        game, (2, 3, 6), num_envs=30, minibatch_size=64, opponent_share=share, stall_factor=0
    )
    learned = []

    def count(minibatch):
        learned.append(len(minibatch["features"]))
        return {}

    monkeypatch.setattr(trainer._ppo, "_learn", count)
    for _ in range(40):
        trainer.improve(0.0)
    waiting = trainer._ppo._buffer.unlearned[:6].sum()
    assert sum(learned) + waiting == trainer.steps == 40 * 8 * 30


def test_a_bot_with_memory_and_history_can_be_the_opponent_and_the_teacher():
    class Watchful(Diarist):
        history = 4

        def act(self, observation, action_mask, memory, history):
            assert history.shape == (4, 3) and history[-1].any()
            return super().act(observation, action_mask, memory)

    roles = {"opponents": Watchful(), "teacher": Watchful()}
    shares = {"opponent_share": 1, "imitation_fraction": 1}
    learner(find_game("animal_rummy"), num_envs=4, **roles, **shares).improve(0.0)
    assert len(roles["teacher"].asked) == 4 * 8
    assert all(max(map(len, bot.asked)) > 2 for bot in roles.values())


def test_the_belief_head_learns_and_a_state_loads_with_or_without_it():
    game = find_game("animal_rummy")
    trainer = learner(game, num_envs=128, minibatch_size=128, warmup_updates=1)
    losses = [trainer.improve(0.0)["train/belief_loss"] for _ in range(4)]
    assert losses[-1] < 0.8 * losses[0]
    (bare := learner(game, num_envs=8, belief_coef=0)).load_state_dict(trainer.state_dict())
    assert "train/belief_loss" not in bare.improve(0.0)
    trainer.load_state_dict(bare.state_dict())
    assert "train/belief_loss" in trainer.improve(0.0)


def test_a_game_far_older_than_the_rest_is_dealt_anew_without_its_waiting_decisions():
    trainer = learner(find_game("animal_rummy"), num_envs=9)
    (batch,) = trainer._ppo._games._batches
    batch.results.moves[4] = 500
    trainer.improve(0.0)
    assert (batch.results.moves == 0).tolist() == [row == 4 for row in range(9)]
    assert trainer._ppo._buffer.unlearned[:2].any(dim=0).tolist() == [row != 4 for row in range(9)]


def test_a_minibatch_without_a_complete_decision_does_no_harm(game):
    trainer = learner(game, num_envs=1, rollout_steps=1)
    trainer.improve(0.0)
    assert trainer.is_finite()


def test_a_step_never_reads_a_tensor_back(game):
    """On a GPU each of these operations would make the host wait."""
    ppo = learner(game, (2, 3), num_envs=8, opponents="self:1,expert:1", opponent_share=1)._ppo
    ppo._games.step = lambda actions: None  # the engine has its own test
    with Operations() as rollout:
        ppo._collect_rollout()
    rows = ppo._buffer.finish(0.5)
    with Operations() as update:
        ppo._learn(next(ppo._buffer.minibatches(rows, 1, ppo._rng)))
    assert "searchsorted" in rollout.names and "_fused_adamw_" in update.names
    assert not (rollout.names | update.names) & {"_local_scalar_dense", "nonzero", "masked_select"}


class Operations(TorchDispatchMode):
    names = frozenset()

    def __torch_dispatch__(self, func, types, args=(), kwargs=None):
        self.names |= {func.overloadpacket.__name__}
        return func(*args, **kwargs or {})


def test_one_file_plays_2_to_6_and_the_run_resumes(tmp_path, command):
    out = tmp_path / "bot.onnx"
    words = "train", "animal_rummy", "--players", "2-6", "--out", out, "--set", "network=groups"
    assert "2 to 6 players" in command(*words, "--steps", 8000).stderr
    refused = command(*words, "--steps", 16_000, "--resume", "--players", 2)
    assert "trained with variants=" in refused.stderr
    assert command(*words, "--steps", 16_000, "--resume").exit_code == 0
    with warnings.catch_warnings(action="error"):
        for players in range(2, 7):
            bot = cardenvs.load_bot(out, "animal_rummy", players=players)
    assert bot.metadata.provenance.items() >= {"learner": "selfplay", "steps": 16_320}.items()


def test_options_for_one_table_size_ask_for_that_size(tmp_path, command):
    words = "train", "zoomout", "--players", "2-6", "--speeds", "1,2"
    assert (
        "{'players': 3}: zoomout options: speeds"
        in command(*words, "--out", tmp_path / "bot.onnx").stderr
    )


@pytest.mark.parametrize(("has_gpu", "asked_for"), [(True, "cuda"), (False, "cpu")])
def test_auto_asks_for_a_gpu_where_there_is_one(monkeypatch, has_gpu, asked_for):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: has_gpu)
    monkeypatch.setattr(torch, "ones", lambda *_, **__: SimpleNamespace(item=float))
    assert chosen_device("auto").type == asked_for


@pytest.mark.slow
def test_self_play_beats_random_at_small_and_large_tables(game):
    torch.set_num_threads(1)
    trainer, steps = learner(game, (2, 3, 4, 5, 6)), 1_000_000
    while trainer.steps < steps:
        trainer.improve(trainer.steps / steps)
    for players in (2, 6):
        # Sampled, since an untrained network's best move can pass by the luck of its weights.
        bots = [NetworkBot(trainer._ppo.network, np.random.default_rng(0)), "random"]
        result = cardenvs.compare(game.id, bots, players=players, games=4000, seed=0).results[0]
        assert result.interval[0] > 1.25 / players
