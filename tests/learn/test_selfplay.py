import warnings
from types import SimpleNamespace

import numpy as np
import pytest
import torch

import cardenvs
from cardenvs.learn.learners import selfplay
from cardenvs.learn.networks.modules import NetworkBot, chosen_device
from cardenvs.learn.runs.learner import Task


def learner(game, sizes=(), **settings):
    variants = tuple({"players": size} for size in sizes)
    task = Task(game, game.options(), 0, torch.device("cpu"), variants)
    return selfplay.SelfPlayLearner(task, selfplay.Settings(**settings))


def test_each_reward_goes_to_the_latest_decision_of_the_seat_that_earned_it():
    # Seat 0 moves twice running, seat 2 never moves, and seat 1 ends the game by losing it.
    moves = [(0, [0, 0, 0]), (0, [0, 0, 0]), (1, [0.25, -0.25, 0]), (0, [0, 0, 0])]
    moves += [(1, [1, -0.5, -0.5]), (1, [0, 0, 0])]
    latest, reward, following = np.full((1, 3), -1), np.zeros(6, np.float32), np.zeros(6, int)
    for row, (seat, rewards) in enumerate(moves):
        paid, done = np.array([rewards], np.float32), np.array([row == 4])
        selfplay.assign_rewards(row, np.array([seat]), paid, done, latest, reward, following)
    assert reward.tolist() == [0, 0.25, -0.25, 1, -0.5, 0]
    returns = selfplay.estimate_advantages(reward, np.zeros(6, np.float32), following, 1.0)
    assert returns.tolist() == [1.25, 1.25, -0.75, 1, -0.5, 0]


def test_a_waiting_decision_lends_its_value_to_the_one_before():
    reward, value = np.zeros(2, np.float32), np.array([0.25, 1], np.float32)
    advantages = selfplay.estimate_advantages(reward, value, np.array([1, selfplay._WAITING]), 0.5)
    assert advantages.tolist() == [0.75, 0]


@pytest.mark.parametrize("share", [0, 0.5, 1])
def test_every_decision_is_learned_from_exactly_once(game, share, monkeypatch):
    trainer, learned = (
        learner(game, (2, 3, 6), num_envs=30, minibatch_size=64, opponent_share=share),
        [],
    )

    def count(entropy_coef, imitation, features, *rest):
        learned.append(len(features))
        return torch.zeros(2)

    monkeypatch.setattr(trainer, "_learn", count)
    for _ in range(40):
        trainer.improve(0.0)
    waiting = sum((latest >= 0).sum() for latest in trainer._latest)
    assert sum(learned) + waiting == trainer.steps == 40 * 8 * 30


def test_one_file_plays_2_to_6_and_the_run_resumes(tmp_path, command):
    out = tmp_path / "bot.onnx"
    words = "train", "animal_rummy", "--learner", "selfplay", "--out", out
    assert "2 to 6 players" in command(*words, "--steps", 8000).stderr
    refused = command(*words, "--steps", 16_000, "--resume", "--players", 2)
    assert "another --learner or --players" in refused.stderr
    assert command(*words, "--steps", 16_000, "--resume").exit_code == 0
    with warnings.catch_warnings(action="error"):
        for players in range(2, 7):
            bot = cardenvs.load_bot(out, "animal_rummy", players=players)
    assert bot.metadata.provenance.items() >= {"learner": "selfplay", "steps": 16_320}.items()


def test_options_for_one_table_size_ask_for_that_size(tmp_path, command):
    words = "train", "zoomout", "--learner", "selfplay", "--speeds", "1,2"
    assert "so choose one: speeds" in command(*words, "--out", tmp_path / "bot.onnx").stderr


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
        bots = [NetworkBot(trainer.network(), np.random.default_rng(0)), "random"]
        result = cardenvs.compare(game.id, bots, players=players, games=4000, seed=0).results[0]
        assert result.interval[0] > 1.25 / players
