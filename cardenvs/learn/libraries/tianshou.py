"""The Gymnasium environment with its mask where Tianshou looks for one."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from cardenvs.envs import common
from cardenvs.envs.single_agent import SingleAgentEnv


class MaskedCardEnv(gymnasium.ObservationWrapper[dict[str, Any], Any, Any]):
    """Observes `{"obs": ..., "mask": ...}`. It takes the keywords of `gymnasium.make`.

    `obs` is int8, which keeps a replay buffer at a quarter of the size.
    """

    def __init__(self, game: str, **keywords: Any) -> None:
        self._inner = SingleAgentEnv(game, **keywords)
        super().__init__(self._inner)
        self.observation_space = spaces.Dict(
            obs=common.observation_box(self._inner.game, np.int8),
            mask=spaces.Box(0, 1, (self._inner.game.actions.size,), np.bool_),
        )

    def observation(self, observation: Any) -> dict[str, Any]:
        mask = self._inner.action_masks().astype(np.bool_)
        return {"obs": observation.astype(np.int8), "mask": mask}
