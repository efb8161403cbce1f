"""A learner on sb3-contrib's MaskablePPO against scripted bots and its past versions."""

import copy
from typing import Any

import numpy as np
from sb3_contrib import MaskablePPO
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.utils import ConstantSchedule

from cardenvs.bots.pool import SELF, Pool, as_pool
from cardenvs.core.errors import CardEnvsError
from cardenvs.envs.versus import VersusBots
from cardenvs.learn.config import MASKABLE_PPO, TrainConfig, linear_schedule
from cardenvs.learn.learners.torch_learner import TorchLearner
from cardenvs.learn.libraries.sb3_env import CardVecEnv
from cardenvs.learn.libraries.sb3_policy import NetworkPolicy
from cardenvs.learn.networks.modules import NetworkBot, as_tensors


class MaskablePPOLearner(TorchLearner):
    name = MASKABLE_PPO

    def __init__(self, config: TrainConfig) -> None:
        super().__init__(config)
        config = self.config
        if config.variants:
            raise CardEnvsError(
                "maskable-ppo plays under one set of options; "
                "selfplay takes variants, and a range of players"
            )
        if config.num_envs * config.rollout_steps % config.minibatch_size == 1:
            raise CardEnvsError("these sizes leave a minibatch of one, which SB3 cannot normalize")
        self._rng = np.random.default_rng(config.seed)
        self._past_opponent = NetworkBot(self.network, self._rng)
        self._past: list[dict[str, Any]] = []
        self._given = as_pool(config.opponents)
        if SELF in self._given.bots:
            raise CardEnvsError("maskable-ppo holds one seat, so its opponents cannot include self")
        self._pool = Pool([*self._given.bots, self._past_opponent], self._pool_weights(0.0))
        (options,) = config.option_sets
        games = VersusBots(config.game, options, config.num_envs, self._pool, None, True, "raise")
        self.model = MaskablePPO(
            NetworkPolicy,
            CardVecEnv(games, dtype=np.int8),
            n_steps=config.rollout_steps,
            batch_size=config.minibatch_size,
            n_epochs=config.epochs,
            gamma=1.0,
            gae_lambda=config.gae_lambda,
            clip_range=config.clip_range,
            vf_coef=config.value_coef,
            max_grad_norm=config.max_grad_norm,
            stats_window_size=1000,
            policy_kwargs={"build_network": lambda: self.network},
            seed=int(self._rng.integers(2**32)),
            device=self.device,
        )
        self.model.set_logger(Logger(folder=None, output_formats=[]))

    def improve(self, progress: float) -> dict[str, float]:
        model, config = self.model, self.config
        model.lr_schedule = ConstantSchedule(linear_schedule(config.learning_rate, progress))
        model.ent_coef = linear_schedule(config.entropy_coef, progress)
        rollout = config.num_envs * config.rollout_steps
        model.learn(rollout, log_interval=None, reset_num_timesteps=False)  # type: ignore[arg-type]
        self.steps = model.num_timesteps
        self._change_opponents(updates=self.steps // rollout)
        metrics = {name: float(value) for name, value in model.logger.name_to_value.items()}
        if games := model.ep_info_buffer:
            metrics["rollout/ep_rew_mean"] = float(np.mean([game["r"] for game in games]))
            metrics["rollout/ep_len_mean"] = float(np.mean([game["l"] for game in games]))
        return metrics

    def _change_opponents(self, updates: int) -> None:
        config = self.config
        since_version = updates % config.updates_per_version
        if since_version == 0:
            version = copy.deepcopy(self.network.state_dict())
            self._past = [*self._past, version][-config.past_versions :]
            self._past_opponent.network.load_state_dict(
                self._past[self._rng.integers(len(self._past))]
            )
            self._pool.weights = self._pool_weights(config.past_share)
        elif since_version == config.updates_per_visit:
            self._pool.weights = self._pool_weights(0.0)

    def _pool_weights(self, past_share: float) -> list[float]:
        return [*(1 - past_share) * self._given.probabilities(), past_share]

    def state_dict(self) -> dict[str, Any]:
        own = {"parameters": self.model.get_parameters(), "past": self._past}
        return super().state_dict() | own

    def load_state_dict(self, state: dict[str, Any]) -> None:
        state = as_tensors(state)
        super().load_state_dict(state)
        self.model.set_parameters(state["parameters"], device=self.device)
        self.model.num_timesteps = self.steps
        self._past = list(state["past"])
        # New deals, rather than the run's first ones again.
        seeds = np.random.SeedSequence([self.config.seed, self.steps])
        self.model.set_random_seed(int(seeds.generate_state(1)[0]))
