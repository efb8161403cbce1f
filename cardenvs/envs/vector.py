"""The Gymnasium task as a vector environment that steps all its games together."""

import warnings
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from cardenvs.core.actions import checked_actions
from cardenvs.core.chance import checked_seed
from cardenvs.core.errors import CardEnvsError
from cardenvs.envs import common
from cardenvs.envs.settings import FixedSettings, checked_reset_options, why_fixed
from cardenvs.envs.versus import Opponents, VersusBots
from cardenvs.games import game_with

_AUTORESET_MODES = {
    spelling: mode
    for mode in (AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP)
    for spelling in (mode.value, mode)
}


class CardVectorEnv(VectorEnv[Any, Any, Any], FixedSettings):
    """Infos follow Gymnasium's layout: each key has an array, and `_key` says where it is set."""

    def __init__(
        self,
        game: str,
        num_envs: int = 1,
        opponents: Opponents = "greedy",
        seat: int | None = None,
        skip_forced: bool = True,
        on_illegal: str = "forfeit",
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
        history: int = 0,
        max_episode_steps: int | None = None,
        **options: Any,
    ) -> None:
        found, checked = game_with(game, options, CardVectorEnv.__init__)
        mode = common.one_of("autoreset_mode", autoreset_mode, list(_AUTORESET_MODES))
        self.render_mode = common.checked_render_mode(found, render_mode, text_modes=())
        self.metadata = common.render_metadata(found, text_modes=())
        self.metadata["autoreset_mode"] = _AUTORESET_MODES[mode]
        self._games = VersusBots(
            found,
            checked,
            num_envs,
            opponents,
            seat,
            skip_forced,
            on_illegal,
            history,
            max_episode_steps,
        )
        self.num_envs = self._games.count
        self.single_observation_space = self._games.observation_space()
        self.single_action_space = spaces.Discrete(found.actions.size)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._ended = np.zeros(self.num_envs, np.bool_)  # and not yet dealt again
        self._show_settings(self._games.settings)
        super().reset(seed=self._games.reseed_for(self, checked_seed(None)))

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """One seed serves all the games."""
        if "reset_mask" in checked_reset_options(options, known=["reset_mask"]):
            raise CardEnvsError("reset_mask is not supported; finished games reset by themselves")
        if isinstance(seed, list | tuple):
            raise CardEnvsError("seed must be one whole number, which serves all the games")
        super().reset(seed=self._games.reseed_for(self, seed))
        self._games.deal()
        self._ended[:] = False
        return self._games.observations(), self._info()

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        games = self._games
        actions = checked_actions(actions, self.num_envs)
        # A game that has ended takes any legal move: a pass, unless it was truncated.
        limited = games.max_episode_steps
        unused = games.batch.output.action_mask.argmax(1) if limited else games.game.pass_action
        rewards, done = games.step(np.where(self._ended, unused, actions))
        rewards[self._ended] = 0
        done &= ~self._ended
        truncated = games.truncations() & ~self._ended
        over = done | truncated
        ending: dict[str, Any] = {}
        if done.any():
            shares = np.where(done, games.batch.results.share, 0.0)
            ending = {"win_share": shares, "_win_share": done.copy()}
        if self.metadata["autoreset_mode"] == AutoresetMode.NEXT_STEP:
            to_deal, self._ended = self._ended, over
        else:
            to_deal, ending = over, self._as_final(ending, over) if over.any() else {}
        if to_deal.any():
            games.deal(np.flatnonzero(to_deal))
        return games.observations(), rewards, done, truncated, self._info() | ending

    def _as_final(self, ending: dict[str, Any], done: NDArray[np.bool_]) -> dict[str, Any]:
        observations = np.full(self.num_envs, None)
        for row in np.flatnonzero(done):
            observations[row] = self._games.observations(row)
        return {
            "final_obs": observations,
            "_final_obs": done.copy(),
            "final_info": self._info(where=done) | ending,
            "_final_info": done.copy(),
        }

    def _info(self, where: Any = True) -> dict[str, Any]:
        return {
            "action_mask": self.action_masks(),
            "_action_mask": np.full(self.num_envs, where),
            "seat": self._games.batch.output.seat.copy(),
            "_seat": np.full(self.num_envs, where),
        }

    def render(self) -> Any:
        """A tuple with a frame for each game, from its learner's side."""
        if self.render_mode is None:
            warnings.warn(common.NO_RENDER_MODE, stacklevel=2)
            return None
        return tuple(self._games.pictures())

    def action_masks(self) -> NDArray[np.int8]:
        return self._games.action_masks()

    def call(self, name: str) -> tuple[Any, ...]:
        """As in Gymnasium's own vector envs: a method's result, or an attribute, for each game."""
        if name == "action_masks":
            return tuple(self.action_masks())
        if name == "render":
            return self.render() or (None,) * self.num_envs
        return (getattr(self, name),) * self.num_envs

    get_attr = call

    def set_attr(self, name: str, values: Any) -> None:
        raise CardEnvsError(why_fixed(name))
