"""The default learner: sb3-contrib's MaskablePPO against scripted bots and its past versions."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from sb3_contrib import MaskablePPO
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.common.utils import ConstantSchedule
from torch import Tensor, nn

from cardenvs.envs.learner_games import LearnerGames, Pool
from cardenvs.learn.learner import Task
from cardenvs.learn.networks import NetworkBot
from cardenvs.learn.vec_env import CardVecEnv


@dataclass(frozen=True)
class Settings:
    """A pair is a value's start and end. It moves in a line between them as the budget is spent."""

    games: int = 512
    steps_per_game: int = 16  # between two updates
    minibatch: int = 1024
    epochs: int = 1
    learning_rate: tuple[float, float] = (2e-3, 0.0)
    entropy_bonus: tuple[float, float] = (0.02, 0.002)
    gae_lambda: float = 0.9
    width: int = 128
    scripted: tuple[str, ...] = ("greedy", "expert")
    past_versions: int = 2
    past_share: float = 0.2  # of the opponents' seats
    updates_per_version: int = 25


class _Trunk(BaseFeaturesExtractor):
    """The first layer does most of the arithmetic, so the policy and the critic share it."""

    scale: Tensor

    def __init__(self, space: spaces.Box, width: int) -> None:
        super().__init__(space, width)
        # A count rarely nears its bound, so dividing by the bound itself would drown it.
        self.register_buffer("scale", torch.tensor(space.high).float().rsqrt())
        self.layer = nn.Linear(len(space.high), width)

    def forward(self, observation: Tensor) -> Tensor:
        return nn.functional.linear(
            observation, self.layer.weight * self.scale, self.layer.bias
        ).relu()


class MaskablePPOLearner:
    name = "maskable-ppo"

    def __init__(self, task: Task, settings: Settings | None = None) -> None:
        self._task = task
        self._settings = settings = settings or Settings()
        self._rng = np.random.default_rng(task.seed)
        # The pool's members are fixed, so past versions are seats whose weights get replaced.
        self._past = [NetworkBot(nn.Linear(1, 1), self._rng) for _ in range(settings.past_versions)]
        self._versions = 0
        self._pool = Pool([*settings.scripted, *self._past], self._pool_weights())
        games = LearnerGames(
            task.game, task.options, settings.games, self._pool, None, True, "raise"
        )
        self.model = MaskablePPO(
            "MlpPolicy",
            CardVecEnv(games, dtype=np.int8),
            n_steps=settings.steps_per_game,
            batch_size=settings.minibatch,
            n_epochs=settings.epochs,
            gamma=1.0,
            gae_lambda=settings.gae_lambda,
            stats_window_size=1000,
            policy_kwargs={
                "features_extractor_class": _Trunk,
                "features_extractor_kwargs": {"width": settings.width},
                "net_arch": [settings.width],
                "activation_fn": nn.ReLU,
                "optimizer_kwargs": {"eps": 1e-5, "fused": True},
            },
            seed=int(self._rng.integers(2**32)),
            device=task.device,
        )
        self.model.set_logger(Logger(folder=None, output_formats=[]))
        for bot in self._past:
            bot.adopt(self.network())

    @property
    def steps(self) -> int:
        return self.model.num_timesteps

    def network(self) -> nn.Module:
        policy = self.model.policy
        layers = policy.features_extractor, policy.mlp_extractor.policy_net, policy.action_net
        return nn.Sequential(*layers)

    def improve(self, progress: float) -> dict[str, float]:
        model, settings = self.model, self._settings
        model.lr_schedule = ConstantSchedule(_between(settings.learning_rate, progress))
        model.ent_coef = _between(settings.entropy_bonus, progress)
        rollout = settings.games * settings.steps_per_game
        model.learn(rollout, log_interval=None, reset_num_timesteps=False)  # type: ignore[arg-type]
        if self._past and self.steps // rollout % settings.updates_per_version == 0:
            self._past[self._versions % len(self._past)].adopt(self.network())
            self._versions += 1
            self._pool.weights = self._pool_weights()
        figures = {name: float(value) for name, value in model.logger.name_to_value.items()}
        if games := model.ep_info_buffer:
            figures["rollout/ep_rew_mean"] = float(np.mean([game["r"] for game in games]))
            figures["rollout/ep_len_mean"] = float(np.mean([game["l"] for game in games]))
        return figures

    def _pool_weights(self) -> list[float]:
        scripted, share = self._settings.scripted, self._settings.past_share
        filled = min(self._versions, len(self._past))
        past = [share / filled if place < filled else 0.0 for place in range(len(self._past))]
        return [(1 - share) / len(scripted)] * len(scripted) + past

    def state_dict(self) -> dict[str, Any]:
        return {
            "steps": self.steps,
            "parameters": self.model.get_parameters(),
            "versions": self._versions,
            "past": [bot.network.state_dict() for bot in self._past],
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.model.set_parameters(state["parameters"], device=self._task.device)
        self.model.num_timesteps = int(state["steps"])
        self._versions = int(state["versions"])
        self._pool.weights = self._pool_weights()
        for bot, weights in zip(self._past, state["past"], strict=True):
            bot.network.load_state_dict(weights)
        # New deals, rather than the run's first ones again.
        seeds = np.random.SeedSequence([self._task.seed, self.steps])
        self.model.set_random_seed(int(seeds.generate_state(1)[0]))


def _between(ends: tuple[float, float], progress: float) -> float:
    start, end = ends
    return start + (end - start) * progress
