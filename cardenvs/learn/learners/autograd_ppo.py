"""The self-play learner's PPO for a torch network.

The games, the rollout and the update stay on one device, and the host waits for it only between
them.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from cardenvs.engine.batch import Step
from cardenvs.learn.config import SELFPLAY, Schedule, TrainConfig
from cardenvs.learn.learners.rollout import Columns, RolloutBuffer, mean
from cardenvs.learn.learners.torch_learner import TorchLearner
from cardenvs.learn.learners.training_games import TrainingGames
from cardenvs.learn.learners.workers import Workers
from cardenvs.learn.networks.actor_critic import ByGroup, log_prob_and_entropy, masked, sample
from cardenvs.learn.networks.belief import BeliefHead, suits_belief
from cardenvs.learn.networks.modules import as_tensors, games_device, tuned_torch

_BELIEF_COEF = 0.5


class AutogradPPO(TorchLearner):
    name = SELFPLAY

    def __init__(self, config: TrainConfig, group: Workers) -> None:
        self._group, self.workers = group, group.size
        self._games_device = games_device(config.device)
        super().__init__(config.completed(self.workers, self._games_device.type == "cuda"))
        self._entropy_coef = self._imitation_coef = 0.0  # where their schedules stand
        by_default = _BELIEF_COEF * suits_belief(self.network, config.game, config.options)
        self._belief_coef = by_default if config.belief_coef is None else config.belief_coef
        self._belief = None
        if self._belief_coef:
            with tuned_torch(config.threads):
                self._belief = BeliefHead(self.network, config.game).to(self.device)
        self._parameters = self._trained_parameters()
        self._optimizer = torch.optim.AdamW(
            self._parameters, eps=1e-5, weight_decay=self.config.weight_decay, fused=True
        )
        # All gradients are views of one vector, which is averaged and clipped in one go.
        self._gradient = torch.nn.utils.parameters_to_vector(self._parameters).detach()
        parts = torch.split(self._gradient, [each.numel() for each in self._parameters])
        for parameter, part in zip(self._parameters, parts, strict=True):
            parameter.grad = part.view_as(parameter)

    def _trained_parameters(self) -> list[torch.nn.Parameter]:
        return [*self.network.parameters(), *(self._belief.parameters() if self._belief else ())]

    def deal(self, steps: int) -> None:
        """New games, which follow from the seed and the steps so far."""
        config, device = self.config, self.device
        rng = np.random.default_rng([config.seed, steps, self._group.rank])
        self._rng = torch.Generator(device).manual_seed(int(rng.integers(2**62)))
        games = TrainingGames(config, self.workers, self._games_device, rng)
        self._games, self.games = _TensorGames(games, device), games.count
        self._buffer = RolloutBuffer(config.rollout_steps, games.count, games.seats, device)

    def update(self, schedule: Schedule) -> dict[str, float]:
        self._imitation_coef, self._entropy_coef = schedule.imitation_coef, schedule.entropy_coef
        self._optimizer.param_groups[0]["lr"] = schedule.learning_rate
        self._collect_rollout()
        metrics = self._update(schedule.minibatches)
        self._buffer.forget(self._games.redeal_stalled())
        return metrics

    @torch.no_grad()
    def _collect_rollout(self) -> None:
        games, buffer = self._games, self._buffer
        for _ in range(self.config.rollout_steps):
            decisions = self._decide(games.field("observation"), games.field("action_mask"))
            buffer.record_decisions(games.field("seat"), decisions)
            games.step(decisions["action"])
            buffer.record_outcome(games.field("rewards"), games.field("done"))

    def _decide(self, observation: Tensor, action_mask: Tensor) -> Columns:
        mask = action_mask.view(torch.bool)
        features = self.network.legal_features(observation, mask)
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
                "param_groups": self._optimizer.state_dict()["param_groups"],
            }
        )


class _TensorGames:
    """The batches of the training games, as one batch of tensors on the learner's device."""

    def __init__(self, games: TrainingGames, device: torch.device) -> None:
        self._games, self._batches, self._device = games, games.batches, device
        self._outputs = [list(map(self._shared, batch.output)) for batch in games.batches]

    def _shared(self, output: Any) -> Tensor:
        return torch.as_tensor(output, device=self._batches[0].device)

    def _joined(self, parts: list[Tensor]) -> Tensor:
        return (torch.cat(parts) if len(parts) > 1 else parts[0]).to(self._device)

    def field(self, name: str) -> Tensor:
        """One of a `Step`'s, which the next step may overwrite. Absent seats earn nothing."""
        parts = [output[Step._fields.index(name)] for output in self._outputs]
        if name == "rewards":
            seats = self._games.seats
            parts = [torch.nn.functional.pad(part, (0, seats - part.shape[1])) for part in parts]
        return self._joined(parts)

    def state(self) -> Tensor:
        """Each observation, followed by all that its seat cannot see."""
        return self._joined([self._shared(batch.state()) for batch in self._batches])

    def teacher_actions(self) -> Tensor:
        parts = map(self._games.teacher_actions, range(len(self._batches)))
        return self._joined(list(map(torch.tensor, parts)))

    def redeal_stalled(self) -> Tensor:
        return torch.as_tensor(self._games.redeal_stalled(), device=self._device)

    def step(self, actions: Tensor) -> None:
        sizes = [batch.num_envs for batch in self._batches]
        parts = torch.split(actions.to(self._batches[0].device), sizes)
        for batch, part in zip(self._batches, parts, strict=True):
            batch.step_unchecked(part)


def _variance(values: Tensor) -> Tensor:
    """Torch's own warns of an empty tensor."""
    return (values - values.mean()).square().mean()
