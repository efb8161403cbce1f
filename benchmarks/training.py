"""Trainers on our games and on RLCard's. A step is one decision that the learner learns from."""

import random
from typing import Any

import gymnasium
import numpy as np
import rlcard
from sb3_contrib import MaskablePPO
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.vec_env import DummyVecEnv, VecEnv
from timing import Run

import cardenvs
from cardenvs.learn.config import TrainConfig
from cardenvs.learn.runs.learner import Learner
from cardenvs.learn.training import learner_class

GAMES_AT_ONCE, STEPS_PER_GAME, MINIBATCH = 256, 16, 1024


class Uno(gymnasium.Env[Any, Any]):
    """RLCard's game for one learner. The opponent is random, which costs the peer least."""

    def __init__(self) -> None:
        self._env = rlcard.make("uno")
        self.observation_space = gymnasium.spaces.Box(0, 1, (np.prod(self._env.state_shape[0]),))
        self.action_space = gymnasium.spaces.Discrete(self._env.num_actions)

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        observation = self._until_learner(*self._env.reset())
        return self.reset() if self._env.is_over() else (observation, {})

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        observation = self._until_learner(*self._env.step(int(action)))
        over = self._env.is_over()
        return observation, float(self._env.get_payoffs()[0]) if over else 0.0, over, False, {}

    def _until_learner(self, state: Any, seat: int) -> Any:
        while seat != 0 and not self._env.is_over():
            state, seat = self._env.step(random.choice(list(state["legal_actions"])))
        self._legal = list(state["legal_actions"])
        return state["obs"].ravel()

    def action_masks(self) -> Any:
        mask = np.zeros(self._env.num_actions, bool)
        mask[self._legal] = True
        return mask


def _stock_ppo(venv: VecEnv) -> Run:
    settings = {"n_steps": STEPS_PER_GAME, "batch_size": MINIBATCH, "n_epochs": 1, "gamma": 1.0}
    model = MaskablePPO("MlpPolicy", venv, seed=0, device="cpu", **settings)
    model.set_logger(Logger(folder=None, output_formats=[]))

    def run() -> int:
        model.learn(GAMES_AT_ONCE * STEPS_PER_GAME, reset_num_timesteps=False)
        return GAMES_AT_ONCE * STEPS_PER_GAME

    return run


def ppo_on_uno() -> Run:
    return _stock_ppo(DummyVecEnv([Uno] * GAMES_AT_ONCE))


def ppo(game: str, players: int) -> Run:
    return _stock_ppo(cardenvs.sb3_vec_env(game, GAMES_AT_ONCE, players=players, seed=0))


def _new_learner(name: str, game: str, players: int) -> Learner:
    config = TrainConfig.of(game, learner=name, players=players, seed=0, device="cpu", workers=1)
    return learner_class(config)(config)


def trained_briefly(game: str, players: int) -> Learner:
    """Long enough to finish games as a real bot does. An untrained one plays to the turn cap."""
    trainer, steps = _new_learner("selfplay", game, players), 200_000
    while trainer.steps < steps:
        trainer.improve(trainer.steps / steps)
    return trainer


def learner(name: str, game: str, players: int) -> Run:
    """A learner of `cardenvs train`, with its own settings and network."""
    trainer = _new_learner(name, game, players)

    def run() -> int:
        before = trainer.steps
        trainer.improve(progress=0.0)
        return trainer.steps - before

    return run
