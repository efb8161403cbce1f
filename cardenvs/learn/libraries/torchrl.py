"""The Gymnasium task as a TorchRL environment that steps all its games together."""

from typing import Any

import numpy as np

from cardenvs.core.extras import needs_extra
from cardenvs.core.history import FIELDS, UNSEEN
from cardenvs.engine.batch import ALL_ROWS
from cardenvs.envs.versus import Opponents, VersusBots
from cardenvs.games import game_with

with needs_extra("torchrl"):
    import torch
    from tensordict import TensorDict
    from torchrl.data import Binary, Bounded, Categorical, Composite, Unbounded
    from torchrl.envs import EnvBase


class _Actions(Categorical):  # type: ignore[misc]
    """Equal under any mask. TorchRL would take an `ActionMask` for a change of the actions, and
    then refuse to call `rand_action`."""

    def __eq__(self, other: object) -> bool:
        mine = self.n, self.shape, self.dtype, self.device
        return isinstance(other, _Actions) and mine == (
            other.n,
            other.shape,
            other.dtype,
            other.device,
        )


class BatchedCardEnv(EnvBase):  # type: ignore[misc]
    """One learner against bots, with a batch size of `[num_envs]` and an `action_mask` entry.

    `device` is where its tensors go. The games are played on the CPU.
    """

    def __init__(
        self,
        game: str,
        num_envs: int = 256,
        *,
        opponents: Opponents = "greedy",
        seat: int | None = None,
        seed: int | None = None,
        skip_forced: bool = True,
        on_illegal: str = "forfeit",
        history: int = 0,
        device: Any = None,
        **options: Any,
    ) -> None:
        found, checked = game_with(game, options, BatchedCardEnv.__init__)
        games = VersusBots(
            found, checked, num_envs, opponents, seat, skip_forced, on_illegal, history
        )
        count, actions = games.count, found.actions.size
        super().__init__(batch_size=[count], device=device)
        self._games = games
        self._set_seed(seed)
        high = torch.tensor(found.observation.high).float().repeat(count, 1)
        self.observation_spec = Composite(
            observation=Bounded(torch.zeros_like(high), high, dtype=torch.float32),
            action_mask=Binary(actions, (count, actions), dtype=torch.bool),
            shape=(count,),
        )
        if length := games.batch.history_length:
            shape = (count, length, len(FIELDS))
            self.observation_spec["history"] = Bounded(0, UNSEEN, shape, dtype=torch.int64)
        self.action_spec = _Actions(actions, (count,))
        self.reward_spec = Unbounded((count, 1))

    def rand_action(self, tensordict: Any = None) -> Any:
        """Legal ones, for rollouts without a policy and `check_env_specs`."""
        tensordict = TensorDict({}, self.batch_size) if tensordict is None else tensordict
        mask = torch.as_tensor(self._games.action_masks(), device=self.device)
        return tensordict.set("action", torch.multinomial(mask.float(), 1).squeeze(1))

    def _set_seed(self, seed: int | None) -> None:
        self._games.reseed(seed)

    def _reset(self, tensordict: Any = None, **_: Any) -> Any:
        wanted = None if tensordict is None else tensordict.get("_reset", None)
        self._games.deal(ALL_ROWS if wanted is None else np.flatnonzero(wanted.cpu().numpy()))
        return self._position()

    def _step(self, tensordict: Any) -> Any:
        rewards, ended = self._games.step(tensordict["action"].cpu().numpy())
        done = torch.from_numpy(ended).unsqueeze(1)
        reward = torch.from_numpy(rewards).float().unsqueeze(1)
        return self._position(reward=reward, done=done, terminated=done.clone())

    def _position(self, **outcome: torch.Tensor) -> Any:
        output = self._games.batch.output
        seen = {
            "observation": torch.from_numpy(output.observation).float(),
            "action_mask": torch.from_numpy(output.action_mask).bool(),
        }
        if self._games.batch.history_length:
            seen["history"] = torch.from_numpy(self._games.batch.history()).long()
        return TensorDict(seen | outcome, self.batch_size, device=self.device)
