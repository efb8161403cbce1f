"""A learner on sb3-contrib's MaskablePPO against scripted bots and its past versions."""

import copy
from typing import Any

import numpy as np
from sb3_contrib import MaskablePPO
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.utils import ConstantSchedule
from torch import nn

from cardenvs.bots.pool import SELF, Pool, as_pool
from cardenvs.core.errors import CardEnvsError
from cardenvs.envs.versus import VersusBots
from cardenvs.learn.libraries.sb3_env import CardVecEnv
from cardenvs.learn.libraries.sb3_policy import NetworkPolicy
from cardenvs.learn.networks.modules import NetworkBot
from cardenvs.learn.runs.learner import Task, linear_schedule, with_shaping
from cardenvs.learn.settings import MaskablePPOSettings as Settings

__all__ = ["MaskablePPOLearner", "Settings"]


class MaskablePPOLearner:
    name = "maskable-ppo"

    def __init__(self, task: Task, settings: Settings | None = None) -> None:
        self._task = task
        self.settings = settings = settings or Settings()
        if settings.num_envs * settings.rollout_steps % settings.minibatch_size == 1:
            raise CardEnvsError("these sizes leave a minibatch of one, which SB3 cannot normalize")
        self._rng = np.random.default_rng(task.seed)
        build_network = task.new_network
        self._past_opponent = NetworkBot(build_network().to(task.device), self._rng)
        self._past: list[dict[str, Any]] = []
        self._given = as_pool(settings.opponents)
        if SELF in self._given.bots:
            raise CardEnvsError("maskable-ppo holds one seat, so its opponents cannot include self")
        self._pool = Pool([*self._given.bots, self._past_opponent], self._pool_weights(0.0))
        options = with_shaping(task.options, settings.shaping)
        games = VersusBots(task.game, options, settings.num_envs, self._pool, None, True, "raise")
        self.model = MaskablePPO(
            NetworkPolicy,
            CardVecEnv(games, dtype=np.int8),
            n_steps=settings.rollout_steps,
            batch_size=settings.minibatch_size,
            n_epochs=settings.epochs,
            gamma=1.0,
            gae_lambda=settings.gae_lambda,
            clip_range=settings.clip_range,
            vf_coef=settings.value_coef,
            max_grad_norm=settings.max_grad_norm,
            stats_window_size=1000,
            policy_kwargs={"build_network": build_network},
            seed=int(self._rng.integers(2**32)),
            device=task.device,
        )
        self.model.set_logger(Logger(folder=None, output_formats=[]))

    @property
    def steps(self) -> int:
        return self.model.num_timesteps

    def network(self) -> nn.Module:
        return self.model.policy.get_submodule("network")

    def improve(self, progress: float) -> dict[str, float]:
        model, settings = self.model, self.settings
        model.lr_schedule = ConstantSchedule(linear_schedule(settings.learning_rate, progress))
        model.ent_coef = linear_schedule(settings.entropy_coef, progress)
        rollout = settings.num_envs * settings.rollout_steps
        model.learn(rollout, log_interval=None, reset_num_timesteps=False)  # type: ignore[arg-type]
        self._change_opponents(updates=self.steps // rollout)
        metrics = {name: float(value) for name, value in model.logger.name_to_value.items()}
        if games := model.ep_info_buffer:
            metrics["rollout/ep_rew_mean"] = float(np.mean([game["r"] for game in games]))
            metrics["rollout/ep_len_mean"] = float(np.mean([game["l"] for game in games]))
        return metrics

    def _change_opponents(self, updates: int) -> None:
        settings = self.settings
        since_version = updates % settings.updates_per_version
        if since_version == 0:
            version = copy.deepcopy(self.network().state_dict())
            self._past = [*self._past, version][-settings.past_versions :]
            self._past_opponent.network.load_state_dict(
                self._past[self._rng.integers(len(self._past))]
            )
            self._pool.weights = self._pool_weights(settings.past_share)
        elif since_version == settings.updates_per_visit:
            self._pool.weights = self._pool_weights(0.0)

    def _pool_weights(self, past_share: float) -> list[float]:
        return [*(1 - past_share) * self._given.probabilities(), past_share]

    def state_dict(self) -> dict[str, Any]:
        return {
            "steps": self.steps,
            "parameters": self.model.get_parameters(),
            "past": self._past,
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.model.set_parameters(state["parameters"], device=self._task.device)
        self.model.num_timesteps = int(state["steps"])
        self._past = list(state["past"])
        # New deals, rather than the run's first ones again.
        seeds = np.random.SeedSequence([self._task.seed, self.steps])
        self.model.set_random_seed(int(seeds.generate_state(1)[0]))
