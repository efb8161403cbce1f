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
from cardenvs.learn.actor_critic import log_chance_and_entropy, masked, sample
from cardenvs.learn.learner import Task, between, with_shaping
from cardenvs.learn.tables import OneSeat, Tables, every_seat

_WAITING, _GAME_OVER = -1, -2  # in place of a next decision
_NONE = -1


@dataclass(frozen=True)
class Settings:
    """A pair is a value's start and end. It moves in a line between them as the budget is spent."""

    games: int = 1024  # split evenly among the kinds of table
    steps_per_game: int = 8  # between two updates
    minibatch: int = 1024
    learning_rate: tuple[float, float] = (1e-2, 0.0)
    entropy_bonus: tuple[float, float] = (0.03, 0.003)
    gae_lambda: float = 0.5
    shaping: float = 0.15  # unless the options give one
    clip: float = 0.2
    value_weight: float = 0.5
    max_gradient_norm: float = 0.5
    opponent: BotSource = "expert"
    opponent_share: float = 0.0  # of the games. In those the learner has only one seat
    teacher: BotSource = "expert"
    teaching: float = 0.0  # the first part of the run, in which it also imitates the teacher


class Decisions:
    """The decisions not yet learned from, in the order in which they were made."""

    def __init__(self, capacity: int, facts: int, actions: int) -> None:
        self.count = 0
        self.facts = np.zeros((capacity, facts), np.float32)  # what the network perceived
        self.mask = np.zeros((capacity, actions), np.bool_)
        self.action = np.zeros(capacity, np.int64)
        self.lesson = np.zeros(capacity, np.int64)  # the teacher's action
        self.log_chance = np.zeros(capacity, np.float32)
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
def credit(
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
        self._tables: list[Tables] = []
        kinds = Counter(self._task.tables)
        for given, weight in kinds.items():
            count = settings.games // kinds.total() * weight
            shared = round(count * settings.opponent_share)
            options, seed = with_shaping(given, settings.shaping), int(self._rng.integers(2**62))
            if count > shared:
                self._tables.append(every_seat(game, options, count - shared, seed))
            if shared:
                self._tables.append(OneSeat(game, options, shared, seed + 1, settings.opponent))
        self._positions = [tables.reset() for tables in self._tables]
        self._latest = [np.full(now.rewards.shape, _NONE) for now in self._positions]
        waiting = sum(latest.size for latest in self._latest)
        facts = self._network.perceive(*self._tensors(slice(1), self._positions[0].observation))
        capacity = settings.games * settings.steps_per_game + waiting
        self._decisions = Decisions(capacity, facts.shape[1], game.actions.size)

    def network(self) -> torch.nn.Module:
        return self._network

    def improve(self, progress: float) -> dict[str, float]:
        teaching = self._settings.teaching
        imitation = 1 - progress / teaching if progress < teaching else 0.0
        for _ in range(self._settings.steps_per_game):
            self._play_one_step(taught=imitation > 0)
        return self._update(progress, imitation)

    @torch.inference_mode()
    def _play_one_step(self, taught: bool) -> None:
        made, first = self._decisions, self._decisions.count
        observations = np.concatenate([now.observation for now in self._positions])
        rows = slice(first, first + len(observations))
        made.mask[rows] = np.concatenate([now.action_mask for now in self._positions])
        facts = self._network.perceive(*self._tensors(slice(None), observations))
        logits, values = self._network.evaluate(facts)
        actions, log_chances = sample(masked(logits, *self._tensors(rows, made.mask)))
        made.facts[rows] = facts.cpu()
        made.action[rows] = actions.cpu()
        made.log_chance[rows] = log_chances.cpu()
        made.value[rows] = values.cpu()
        made.lesson[rows] = made.action[rows]
        if taught:
            made.lesson[rows] = self._teacher.act(observations, made.mask[rows])
        for tables, now, latest in zip(self._tables, self._positions, self._latest, strict=True):
            seats = now.seat.copy()
            tables.step(made.action[made.count : made.count + tables.num_envs])  # rewrites `now`
            credit(made.count, seats, now.rewards, now.done, latest, made.reward, made.next)
            made.count += tables.num_envs
        self.steps += made.count - first

    def _update(self, progress: float, imitation: float) -> dict[str, float]:
        made, settings = self._decisions, self._settings
        following, value = made.next[: made.count], made.value[: made.count]
        advantage = estimate_advantages(made.reward, value, following, settings.gae_lambda)
        columns = made.facts, made.mask, made.action, made.lesson, made.log_chance
        self._optimizer.param_groups[0]["lr"] = between(settings.learning_rate, progress)
        bonuses = between(settings.entropy_bonus, progress), imitation

        ready = self._rng.permutation(np.flatnonzero(following != _WAITING))
        minibatches = np.array_split(ready, max(round(len(ready) / settings.minibatch), 1))
        figures = [
            self._learn(*bonuses, *self._tensors(rows, *columns, advantage, advantage + value))
            for rows in minibatches
        ]

        # A seat's latest decision has no outcome yet, so it waits for the next update.
        waiting = np.flatnonzero(following == _WAITING)
        made.keep(waiting)
        for latest in self._latest:
            latest[:] = np.where(latest == _NONE, _NONE, np.searchsorted(waiting, latest))
        value_loss, entropy = torch.stack(figures).mean(dim=0).tolist()
        return {"train/value_loss": value_loss, "train/entropy": entropy}

    def _learn(self, entropy_bonus: float, imitation: float, *minibatch: Tensor) -> Tensor:
        facts, mask, action, lesson, old_log_chance, advantage, target = minibatch
        settings = self._settings
        logits, value = self._network.evaluate(facts)
        both = torch.stack([action, lesson], dim=1)
        log_chances, entropies = log_chance_and_entropy(masked(logits, mask), both)
        log_chance, log_chance_of_lesson = log_chances.unbind(dim=1)
        ratio, entropy = (log_chance - old_log_chance).exp(), entropies.mean()
        advantage = (advantage - advantage.mean()) / (advantage.std(correction=0) + 1e-8)
        clipped = ratio.clamp(1 - settings.clip, 1 + settings.clip)
        gain = torch.minimum(ratio * advantage, clipped * advantage).mean()
        gain = gain + entropy_bonus * entropy + imitation * log_chance_of_lesson.mean()
        value_loss = (value - target).square().mean()

        self._optimizer.zero_grad()
        torch.autograd.backward(settings.value_weight * value_loss - gain)
        torch.nn.utils.clip_grad_norm_(self._network.parameters(), settings.max_gradient_norm)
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
