"""PPO in which one network plays every seat of every game, and learns from all its decisions.

Each decision points to the same seat's next one, so a reward and a value pass back along the
seat that earned them, however many other seats moved in between.
"""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numba
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from cardenvs.bots.loading import BotSource, resolve_bot
from cardenvs.bots.seating import seated
from cardenvs.engine.batch import Batch
from cardenvs.learn.networks.actor_critic import log_prob_and_entropy, masked, sample
from cardenvs.learn.runs.learner import Task, linear_schedule, with_shaping

_WAITING, _GAME_OVER = -1, -2  # in place of a next decision
_NONE = -1


@dataclass(frozen=True)
class Settings:
    """A pair is a value's start and end. It moves in a line between them as the budget is spent."""

    num_envs: int = 1024  # split evenly among the kinds of table
    rollout_steps: int = 8  # between two updates
    minibatch_size: int = 1024
    learning_rate: tuple[float, float] = (1e-2, 0.0)
    entropy_coef: tuple[float, float] = (0.03, 0.003)
    gae_lambda: float = 0.5
    shaping: float = 0.15  # unless the options give one
    clip_range: float = 0.2
    value_coef: float = 0.5
    max_grad_norm: float = 0.5
    opponent: BotSource = "expert"
    opponent_share: float = 0.0  # of the games. In those the learner has only one seat
    teacher: BotSource = "expert"
    imitation_fraction: float = (
        0.0  # the first part of the run, in which it also imitates the teacher
    )


class RolloutBuffer:
    """The decisions not yet learned from, in the order in which they were made."""

    def __init__(self, capacity: int, features: int, actions: int) -> None:
        self.count = 0
        self.features = np.zeros((capacity, features), np.float32)  # what the network perceived
        self.mask = np.zeros((capacity, actions), np.bool_)
        self.action = np.zeros(capacity, np.int64)
        self.teacher_action = np.zeros(capacity, np.int64)  # the teacher's action
        self.log_prob = np.zeros(capacity, np.float32)
        self.value = np.zeros(capacity, np.float32)
        self.reward = np.zeros(capacity, np.float32)  # earned until the seat's next decision
        self.next = np.zeros(capacity, np.int64)

    def keep(self, rows: NDArray[np.intp]) -> None:
        """Move these rows to the front, and drop the rest."""
        for column in vars(self).values():
            if isinstance(column, np.ndarray):
                column[: len(rows)] = column[rows]
        self.count = len(rows)


@numba.njit  # type: ignore[untyped-decorator]
def assign_rewards(
    first: int, seats: Any, paid: Any, done: Any, latest: Any, reward: Any, following: Any
) -> None:
    """Link one step's decisions, from row `first` on, and pay each seat's latest decision."""
    for game in range(len(seats)):
        row, previous = first + game, latest[game, seats[game]]
        if previous != _NONE:
            following[previous] = row
        latest[game, seats[game]], following[row], reward[row] = row, _WAITING, 0
        for seat, decision in enumerate(latest[game]):
            if decision != _NONE:
                reward[decision] += paid[game, seat]
                if done[game]:
                    following[decision], latest[game, seat] = _GAME_OVER, _NONE


@numba.njit  # type: ignore[untyped-decorator]
def estimate_advantages(reward: Any, value: Any, following: Any, gae_lambda: float) -> Any:
    """Undiscounted GAE along each seat's own decisions. One that is still waiting gets zero."""
    advantage = np.zeros_like(value)
    for row in range(len(value) - 1, -1, -1):
        after = following[row]
        if after == _GAME_OVER:
            advantage[row] = reward[row] - value[row]
        elif after != _WAITING:
            advantage[row] = reward[row] + value[after] - value[row] + gae_lambda * advantage[after]
    return advantage


class SelfPlayLearner:
    name = "selfplay"

    def __init__(self, task: Task, settings: Settings | None = None) -> None:
        self._task = task
        self._settings = settings or Settings()
        self.steps = 0
        torch.manual_seed(task.seed)
        self._network = task.new_network().to(task.device)
        self._optimizer = torch.optim.Adam(self._network.parameters(), eps=1e-5, fused=True)
        self._teacher = resolve_bot(self._settings.teacher, task.game, task.options, task.seed)
        self._deal()

    def _deal(self) -> None:
        game, settings = self._task.game, self._settings
        self._rng = np.random.default_rng([self._task.seed, self.steps])
        self._batches: list[Batch] = []
        kinds = Counter(self._task.option_sets)
        for given, weight in kinds.items():
            count = settings.num_envs // kinds.total() * weight
            options, seed = with_shaping(given, settings.shaping), int(self._rng.integers(2**62))
            shared = round(count * settings.opponent_share)
            bots = [seated(resolve_bot(settings.opponent, game, options, seed))] if shared else []
            batch = Batch(game, options, count, seed, skip_forced=True, holders=[None, *bots])
            batch.set_lineups([0] + [len(bots)] * (options.players - 1), slice(shared))
            self._batches.append(batch)
        self._positions = [batch.reset() for batch in self._batches]
        self._latest = [np.full(now.rewards.shape, _NONE) for now in self._positions]
        waiting = sum(latest.size for latest in self._latest)
        features = self._network.features(*self._tensors(slice(1), self._positions[0].observation))
        capacity = settings.num_envs * settings.rollout_steps + waiting
        self._buffer = RolloutBuffer(capacity, features.shape[1], game.actions.size)

    def network(self) -> torch.nn.Module:
        return self._network

    def improve(self, progress: float) -> dict[str, float]:
        until = self._settings.imitation_fraction
        imitation = 1 - progress / until if progress < until else 0.0
        for _ in range(self._settings.rollout_steps):
            self._play_one_step(taught=imitation > 0)
        return self._update(progress, imitation)

    @torch.inference_mode()
    def _play_one_step(self, taught: bool) -> None:
        buffer, first = self._buffer, self._buffer.count
        observations = np.concatenate([now.observation for now in self._positions])
        rows = slice(first, first + len(observations))
        buffer.mask[rows] = np.concatenate([now.action_mask for now in self._positions])
        features = self._network.features(*self._tensors(slice(None), observations))
        logits, values = self._network.evaluate(features)
        actions, log_probs = sample(masked(logits, *self._tensors(rows, buffer.mask)))
        buffer.features[rows] = features.cpu()
        buffer.action[rows] = actions.cpu()
        buffer.log_prob[rows] = log_probs.cpu()
        buffer.value[rows] = values.cpu()
        buffer.teacher_action[rows] = buffer.action[rows]
        if taught:
            buffer.teacher_action[rows] = self._teacher.act(observations, buffer.mask[rows])
        for batch, now, latest in zip(self._batches, self._positions, self._latest, strict=True):
            seats = now.seat.copy()
            batch.step(
                buffer.action[buffer.count : buffer.count + batch.num_envs]
            )  # rewrites `now`
            assign_rewards(
                buffer.count, seats, now.rewards, now.done, latest, buffer.reward, buffer.next
            )
            buffer.count += batch.num_envs
        self.steps += buffer.count - first

    def _update(self, progress: float, imitation: float) -> dict[str, float]:
        buffer, settings = self._buffer, self._settings
        following, value = buffer.next[: buffer.count], buffer.value[: buffer.count]
        advantage = estimate_advantages(buffer.reward, value, following, settings.gae_lambda)
        columns = (
            buffer.features,
            buffer.mask,
            buffer.action,
            buffer.teacher_action,
            buffer.log_prob,
        )
        self._optimizer.param_groups[0]["lr"] = linear_schedule(settings.learning_rate, progress)
        bonuses = linear_schedule(settings.entropy_coef, progress), imitation

        ready = self._rng.permutation(np.flatnonzero(following != _WAITING))
        minibatches = np.array_split(ready, max(round(len(ready) / settings.minibatch_size), 1))
        metrics = [
            self._learn(*bonuses, *self._tensors(rows, *columns, advantage, advantage + value))
            for rows in minibatches
        ]

        # A seat's latest decision has no outcome yet, so it waits for the next update.
        waiting = np.flatnonzero(following == _WAITING)
        buffer.keep(waiting)
        for latest in self._latest:
            latest[:] = np.where(latest == _NONE, _NONE, np.searchsorted(waiting, latest))
        value_loss, entropy = torch.stack(metrics).mean(dim=0).tolist()
        return {"train/value_loss": value_loss, "train/entropy": entropy}

    def _learn(self, entropy_coef: float, imitation: float, *minibatch: Tensor) -> Tensor:
        features, mask, action, teacher_action, old_log_prob, advantage, target = minibatch
        settings = self._settings
        logits, value = self._network.evaluate(features)
        both = torch.stack([action, teacher_action], dim=1)
        log_probs, entropies = log_prob_and_entropy(masked(logits, mask), both)
        log_prob, teacher_log_prob = log_probs.unbind(dim=1)
        ratio, entropy = (log_prob - old_log_prob).exp(), entropies.mean()
        advantage = (advantage - advantage.mean()) / (advantage.std(correction=0) + 1e-8)
        clipped = ratio.clamp(1 - settings.clip_range, 1 + settings.clip_range)
        gain = torch.minimum(ratio * advantage, clipped * advantage).mean()
        gain = gain + entropy_coef * entropy + imitation * teacher_log_prob.mean()
        value_loss = (value - target).square().mean()

        self._optimizer.zero_grad()
        torch.autograd.backward(settings.value_coef * value_loss - gain)
        torch.nn.utils.clip_grad_norm_(self._network.parameters(), settings.max_grad_norm)
        self._optimizer.step()
        return torch.stack([value_loss, entropy]).detach()

    def _tensors(self, rows: Any, *columns: NDArray[Any]) -> list[Tensor]:
        return [torch.from_numpy(column[rows]).to(self._task.device) for column in columns]

    def state_dict(self) -> dict[str, Any]:
        return {
            "steps": self.steps,
            "network": self._network.state_dict(),
            "optimizer": self._optimizer.state_dict(),
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._network.load_state_dict(state["network"])
        self._optimizer.load_state_dict(state["optimizer"])
        self.steps = int(state["steps"])
        self._deal()
