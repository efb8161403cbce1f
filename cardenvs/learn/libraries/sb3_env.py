"""The learner's games as a Stable-Baselines3 VecEnv."""

import time
from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices, VecEnvStepReturn

from cardenvs.core.chance import checked_seed
from cardenvs.core.errors import CardEnvsError
from cardenvs.envs import common, single_agent
from cardenvs.envs.settings import FixedSettings, checked_reset_options, why_fixed
from cardenvs.envs.versus import VersusBots

_ALSO_FIXED = ("history", "max_episode_steps", "np_random", "seat")


class CardVecEnv(VecEnv, FixedSettings):
    """There are no separate envs inside, so every index has this object's attributes."""

    def __init__(
        self,
        games: VersusBots,
        seed: int | None = None,
        dtype: type[Any] = common.LEARNER_DTYPE,
        render_mode: str | None = None,
    ) -> None:
        self.games, self.options = games, games.batch.options
        self.render_mode = common.checked_render_mode(games.game, render_mode, text_modes=())
        actions = gymnasium.spaces.Discrete(games.game.actions.size)
        observations = games.observation_space(dtype)
        super().__init__(games.count, observations, actions)
        self.metadata = common.render_metadata(games.game, text_modes=())
        self._dtype = dtype
        self._actions: Any = None
        self._returns = np.zeros(games.count)
        self._lengths = np.zeros(games.count, np.int64)
        self._created = time.time()
        self._show_settings(games.settings)
        self.seed(seed)

    def trial_env(self) -> single_agent.SingleAgentEnv:
        return single_agent.trial_env(self.games.batch)

    def seed(self, seed: int | None = None) -> Sequence[int | None]:
        """One seed serves all the games. As in any VecEnv, it applies from the next reset."""
        self._seeds = [checked_seed(seed)] * self.num_envs
        return self._seeds

    def reset(self) -> Any:
        checked_reset_options(next(filter(None, self._options), None))
        if self._seeds[0] is not None:
            self.games.reseed(self._seeds[0])
        self._reset_seeds()
        self._reset_options()
        self.games.deal()
        self._returns[:] = self._lengths[:] = 0
        return self.games.observations(dtype=self._dtype)

    def step_async(self, actions: NDArray[Any]) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        rewards, dones = self.games.step(self._actions)
        truncated = self.games.truncations() & ~dones
        dones |= truncated
        self._returns += rewards
        self._lengths += 1
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        if len(finished := np.flatnonzero(dones)):
            self._describe_endings(finished, infos)
            for row in np.flatnonzero(truncated):
                infos[row]["TimeLimit.truncated"] = True
                del infos[row]["win_share"]
            self._returns[finished] = self._lengths[finished] = 0
            self.games.deal(finished)
        observations = self.games.observations(dtype=self._dtype)
        return observations, rewards.astype(np.float32), dones, infos

    def _describe_endings(self, rows: NDArray[np.intp], infos: list[dict[str, Any]]) -> None:
        elapsed = round(time.time() - self._created, 6)
        seen = self.games.observations(rows, self._dtype)
        if isinstance(seen, dict):
            seen = [dict(zip(seen, each, strict=True)) for each in zip(*seen.values(), strict=True)]
        for row, observation, reward, length, share in zip(
            rows.tolist(),
            seen,
            self._returns[rows].tolist(),
            self._lengths[rows].tolist(),
            self.games.batch.results.share[rows].tolist(),
            strict=True,
        ):
            infos[row] = {
                "terminal_observation": observation,
                "TimeLimit.truncated": False,
                "episode": {"r": reward, "l": length, "t": elapsed},
                "win_share": share,
            }

    def action_masks(self) -> NDArray[np.int8]:
        """A row for each game."""
        self.games.batch.require_games()
        return self.games.action_masks()

    def get_images(self) -> list[NDArray[np.uint8]]:
        """A frame for each game, from its learner's side. SB3's `render` tiles them."""
        return self.games.pictures()

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        if method_name != "action_masks":
            raise AttributeError(f"these games have the method action_masks, not {method_name!r}")
        masks = self.action_masks()
        return list(masks if indices is None else masks[list(self._get_indices(indices))])

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        rows = self._get_indices(indices)
        if attr_name == "action_masks":
            return [lambda row=row: self.action_masks()[row] for row in rows]
        value = getattr(self, attr_name)
        return [value for _ in rows]

    def has_attr(self, attr_name: str) -> bool:
        return hasattr(self, attr_name)

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        fixed = *self.games.game.options.model_fields, *self.games.settings, *_ALSO_FIXED
        if attr_name in fixed:
            raise CardEnvsError(why_fixed(attr_name))
        if set(self._get_indices(indices)) != set(range(self.num_envs)):
            raise CardEnvsError("these games share their attributes; set one for all of them")
        setattr(self, attr_name, value)

    def env_is_wrapped(
        self, wrapper_class: type[gymnasium.Wrapper[Any, Any, Any, Any]], indices: Any = None
    ) -> list[bool]:
        # SB3 asks this to learn whether the infos hold `episode`, and they do.
        return [wrapper_class is Monitor for _ in self._get_indices(indices)]

    def close(self) -> None:
        """The games hold nothing but memory."""
