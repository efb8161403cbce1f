"""RLlib's PPO, with a rollout kept as arrays.

RLlib's own env runner files each step of each game in an episode object, and its learner takes
those apart again. That costs many times more than the games and the network together.
"""

from typing import Any

import numpy as np
import torch
import tree
from numpy.typing import NDArray
from ray.rllib.algorithms.ppo import PPO
from ray.rllib.core import DEFAULT_MODULE_ID
from ray.rllib.core.columns import Columns
from ray.rllib.env.single_agent_env_runner import SingleAgentEnvRunner
from ray.rllib.policy.sample_batch import SampleBatch, concat_samples
from ray.rllib.utils.metrics import (
    ENV_RUNNER_RESULTS,
    EPISODE_RETURN_MEAN,
    LEARNER_RESULTS,
    NUM_ENV_STEPS_SAMPLED_LIFETIME,
)
from ray.rllib.utils.torch_utils import convert_to_torch_tensor
from torch import Tensor

from cardenvs.learn.networks.actor_critic import sample


class RolloutRunner(SingleAgentEnvRunner):  # type: ignore[misc]
    """Plays a MaskedVectorEnv with a MaskedModule. `sample` is still RLlib's, for evaluation."""

    _seen: Any = None

    def rollout(self) -> SampleBatch:
        """The next steps of every game, with their advantages."""
        games = self.env.env  # below the wrapper that makes an info for each game
        if self._seen is None:
            self._seen, _ = games.reset(seed=self._seed)
            self._ended = np.zeros(self.num_envs, np.bool_)
            self._returns = np.zeros(self.num_envs)
        steps, values, rewards, ends, playing, returns = [], [], [], [], [], []
        for _ in range(self.config.get_rollout_fragment_length(self.worker_index)):
            logits, value = self._logits_and_value()
            actions, log_probs = (each.cpu().numpy() for each in sample(logits))
            step = {
                Columns.OBS: self._seen,
                Columns.ACTIONS: actions,
                Columns.ACTION_LOGP: log_probs,
                Columns.ACTION_DIST_INPUTS: logits.cpu().numpy(),
            }
            playing.append(~self._ended)  # the step after a game's end only deals the next
            self._seen, reward, self._ended, _, _ = games.step(actions)
            self._returns += reward
            returns += self._returns[self._ended].tolist()
            self._returns[self._ended] = 0
            steps.append(SampleBatch(step))
            values.append(value)
            rewards.append(reward)
            ends.append(self._ended)
        values.append(self._logits_and_value()[1])

        batch = concat_samples(steps)
        advantages = _gae(rewards, values, ends, self.config.gamma, self.config.lambda_)
        batch[Columns.ADVANTAGES] = advantages.ravel()
        batch[Columns.VALUE_TARGETS] = (advantages + values[:-1]).ravel()
        batch = _rows(batch, np.flatnonzero(playing))
        self._increase_sampled_metrics(len(batch), len(returns))
        if returns:
            self.metrics.log_value(EPISODE_RETURN_MEAN, float(np.mean(returns)), window=10)
        return batch

    @torch.no_grad()
    def _logits_and_value(self) -> tuple[Tensor, NDArray[np.float32]]:
        seen = convert_to_torch_tensor({Columns.OBS: self._seen}, self._device)
        logits, values = self.module.logits_and_value(seen)
        return logits, values.cpu().numpy()


class RolloutPPO(PPO):  # type: ignore[misc]
    """Give it as `PPOConfig(RolloutPPO)`, with `env_runner_cls=RolloutRunner`."""

    def training_step(self) -> None:
        runners, config = self.env_runner_group, self.config
        played = runners.foreach_env_runner(
            lambda runner: (runner.rollout(), runner.get_metrics()),
            local_env_runner=config.num_env_runners == 0,
        )
        if not played:  # every runner has failed, and RLlib starts them again
            return
        rollouts, metrics = map(list, zip(*played, strict=True))
        self.metrics.aggregate(metrics, key=ENV_RUNNER_RESULTS)

        batch = concat_samples(rollouts)
        batch = _rows(batch, np.random.permutation(len(batch)))
        advantages = batch[Columns.ADVANTAGES]
        batch[Columns.ADVANTAGES] = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
        sampled = self.metrics.peek((ENV_RUNNER_RESULTS, NUM_ENV_STEPS_SAMPLED_LIFETIME))
        results = self.learner_group.update(
            batch=batch.as_multi_agent(DEFAULT_MODULE_ID),
            timesteps={NUM_ENV_STEPS_SAMPLED_LIFETIME: sampled},
            num_epochs=config.num_epochs,
            minibatch_size=config.minibatch_size,
            shuffle_batch_per_epoch=config.shuffle_batch_per_epoch,
        )
        self.metrics.aggregate(results, key=LEARNER_RESULTS)
        runners.sync_weights(from_worker_or_learner_group=self.learner_group, inference_only=True)


def _gae(
    rewards: list[Any], values: list[Any], ends: list[Any], gamma: float, gae_lambda: float
) -> NDArray[np.float32]:
    """As [steps, games]. `values` has one more step, for the position after the last."""
    advantages, later = np.zeros(np.shape(rewards), np.float32), 0.0
    for step in reversed(range(len(rewards))):
        ahead = gamma * ~ends[step] * (values[step + 1] + gae_lambda * later)
        later = advantages[step] = rewards[step] + ahead - values[step]
    return advantages


def _rows(batch: SampleBatch, rows: NDArray[np.intp]) -> SampleBatch:
    return SampleBatch(tree.map_structure(lambda column: column[rows], dict(batch)))
