"""PPO in which one network plays every seat of every game, and learns from all its decisions.

The games, the rollout and the update stay on one device, and the host waits for it only between
them. Each worker plays games of its own, and all apply the same averaged gradient.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from torch import Tensor

from cardenvs.learn.config import SELFPLAY, TrainConfig, linear_schedule
from cardenvs.learn.learners.rollout import Columns, RolloutBuffer, mean
from cardenvs.learn.learners.torch_learner import TorchLearner
from cardenvs.learn.learners.training_games import TrainingGames
from cardenvs.learn.learners.workers import Workers, leading, worker_count
from cardenvs.learn.networks.actor_critic import ByGroup, log_prob_and_entropy, masked, sample
from cardenvs.learn.networks.belief import BeliefHead, suits_belief
from cardenvs.learn.networks.modules import as_tensors, games_device, tuned_torch

_BELIEF_COEF = 0.5


class SelfPlayLearner(TorchLearner):
    name = SELFPLAY

    def __init__(self, config: TrainConfig, group: Workers | None = None) -> None:
        """Without a `group`, it is the first of as many workers as suit the config."""
        self._group = group or Workers(size=worker_count(config))
        self._games_device = games_device(config.device)
        self.workers = self._group.size
        super().__init__(config.completed(self.workers, self._games_device.type == "cuda"))
        self._entropy_coef = self._imitation_coef = 0.0  # where their schedules stand
        by_default = _BELIEF_COEF * suits_belief(self.network, config.game, config.options)
        self._belief_coef = by_default if config.belief_coef is None else config.belief_coef
        self._belief = None
        if self._belief_coef:
            with tuned_torch(config.threads):
                self._belief = BeliefHead(self.network, config.game).to(self.device)
        self._parameters = self._trained_parameters()
        self._optimizer = torch.optim.Adam(self._parameters, eps=1e-5, fused=True)
        # All gradients are views of one vector, which is averaged and clipped in one go.
        self._gradient = torch.nn.utils.parameters_to_vector(self._parameters).detach()
        parts = torch.split(self._gradient, [each.numel() for each in self._parameters])
        for parameter, part in zip(self._parameters, parts, strict=True):
            parameter.grad = part.view_as(parameter)
        self._deal()

    def _trained_parameters(self) -> list[torch.nn.Parameter]:
        return [*self.network.parameters(), *(self._belief.parameters() if self._belief else ())]

    def _deal(self) -> None:
        config, device = self.config, self.device
        rng = np.random.default_rng([config.seed, self.steps, self._group.rank])
        self._rng = torch.Generator(device).manual_seed(int(rng.integers(2**62)))
        self._games = games = TrainingGames(config, self.workers, device, self._games_device, rng)
        self._buffer = RolloutBuffer(config.rollout_steps, games.count, games.seats, device)

    @contextmanager
    def running(self) -> Iterator[None]:
        with super().running(), leading(self, self._group, self.device.type):
            yield

    def improve(self, progress: float) -> dict[str, float]:
        if self._group.rank == 0:
            self._group.shared(progress)  # the others wait for it
        config = self.config
        until = config.imitation_fraction
        self._imitation_coef = 1 - progress / until if progress < until else 0.0
        self._entropy_coef = linear_schedule(config.entropy_coef, progress)
        decisions = config.rollout_steps * self._games.count * self.workers
        warmup = min((self.steps / decisions + 1) / config.warmup_updates, 1)
        learning_rate = warmup * linear_schedule(config.learning_rate, progress)
        self._optimizer.param_groups[0]["lr"] = learning_rate
        self._collect_rollout()
        metrics = self._update(minibatches=max(round(decisions / config.minibatch_size), 1))
        self.steps += decisions
        if config.stall_factor:
            self._buffer.forget(self._games.redeal_stalled(config.stall_factor))
        metrics["learning_rate"] = learning_rate
        return {f"train/{name}": value for name, value in metrics.items()}

    @torch.no_grad()
    def _collect_rollout(self) -> None:
        games, buffer = self._games, self._buffer
        for _ in range(self.config.rollout_steps):
            decisions = self._decide(games.field("observation"), games.field("action_mask"))
            buffer.record_decisions(games.field("seat"), decisions)
            games.step(decisions["action"])
            buffer.record_outcome(games.field("rewards"), games.field("done"))

    def _decide(self, observation: Tensor, action_mask: Tensor) -> Columns:
        features, mask = self.network.features(observation), action_mask.view(torch.bool)
        logits, value = self.network.evaluate(features)
        action, log_prob = sample(masked(logits, mask), self._rng)
        return {
            "features": features,
            "mask": mask,
            "action": action,
            "teacher_action": self._games.teacher_actions() if self._imitation_coef else action,
            "log_prob": log_prob,
            "value": value,
            **({"hidden": self._belief.targets(self._games.state())} if self._belief else {}),
        }

    def _update(self, minibatches: int) -> dict[str, float]:
        buffer, config = self._buffer, self.config
        rows = buffer.finish(config.gae_lambda)
        share = config.learned_share
        learned = rows if share == 1 else buffer.subsample(rows, share, self._rng)
        measured = [
            self._learn(minibatch)
            for minibatch in buffer.minibatches(learned, minibatches, self._rng)
        ]
        means = {name: torch.stack([m[name] for m in measured]).nanmean() for name in measured[0]}
        errors, returns = buffer.column("advantage", rows), buffer.column("return", rows)
        means["explained_variance"] = 1 - _variance(errors) / _variance(returns)
        buffer.restart()
        values = torch.stack(list(means.values())).detach()
        self._group.average(values)
        return dict(zip(means, values.tolist(), strict=True))

    def _learn(self, minibatch: Columns) -> Columns:
        """Every worker takes every gradient step, even one whose minibatch is empty."""
        features = minibatch["features"]
        if self._belief and isinstance(self.network, ByGroup):
            encoded = self.network.encode(features)
            loss, metrics = self._loss(minibatch, *self.network.heads(features, encoded))
            belief_loss = mean(self._belief.errors(encoded[0], minibatch["hidden"]), minibatch)
            loss, metrics["belief_loss"] = (
                loss + self._belief_coef * belief_loss,
                belief_loss.detach(),
            )
        else:
            loss, metrics = self._loss(minibatch, *self.network.evaluate(features))
        gradients = torch.autograd.grad(loss, self._parameters, materialize_grads=True)
        torch.cat([gradient.flatten() for gradient in gradients], out=self._gradient)
        self._group.average(self._gradient)
        self._gradient *= (self.config.max_grad_norm / self._gradient.norm()).clamp(max=1)
        self._optimizer.step()
        return metrics

    def _loss(self, minibatch: Columns, logits: Tensor, value: Tensor) -> tuple[Tensor, Columns]:
        clip_range = self.config.clip_range
        actions = torch.stack([minibatch["action"], minibatch["teacher_action"]], dim=1)
        log_probs, entropies = log_prob_and_entropy(masked(logits, minibatch["mask"]), actions)
        log_prob, teacher_log_prob = log_probs.unbind(dim=1)
        log_ratio = log_prob - minibatch["log_prob"]
        ratio, advantage = log_ratio.exp(), minibatch["advantage"]
        advantage = advantage - mean(advantage, minibatch)
        advantage = advantage / (mean(advantage.square(), minibatch).sqrt() + 1e-8)
        clipped = ratio.clamp(1 - clip_range, 1 + clip_range)
        policy_loss = -mean(torch.minimum(ratio * advantage, clipped * advantage), minibatch)
        value_loss = mean((value - minibatch["return"]).square(), minibatch)
        entropy = mean(entropies, minibatch)

        loss = policy_loss + self.config.value_coef * value_loss - self._entropy_coef * entropy
        if self._imitation_coef:
            loss = loss - self._imitation_coef * mean(teacher_log_prob, minibatch)
        with torch.no_grad():
            return loss, {
                "policy_loss": policy_loss.detach(),
                "value_loss": value_loss.detach(),
                "entropy": entropy.detach(),
                "approx_kl": mean(ratio - 1 - log_ratio, minibatch),
                "clip_fraction": mean((ratio != clipped).float(), minibatch),
            }

    def state_dict(self) -> dict[str, Any]:
        return super().state_dict() | {
            "optimizer": self._optimizer.state_dict(),
            **({"belief": self._belief.state_dict()} if self._belief else {}),
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        state = as_tensors(state)
        super().load_state_dict(state)
        if self._belief and "belief" in state:
            self._belief.load_state_dict(state["belief"])
        # The belief head's parameters come last, and either side may be without them.
        numbers, saved = range(len(self._parameters)), state["optimizer"]
        self._optimizer.load_state_dict(
            {
                "state": {
                    number: each for number, each in saved["state"].items() if number in numbers
                },
                "param_groups": [saved["param_groups"][0] | {"params": list(numbers)}],
            }
        )
        self._deal()


def _variance(values: Tensor) -> Tensor:
    """Torch's own warns of an empty tensor."""
    return (values - values.mean()).square().mean()
