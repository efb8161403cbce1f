"""The Gymnasium task and the default network, with action masks, in the forms RLlib takes."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import VectorObservationWrapper
from gymnasium.vector.utils import batch_space
from ray.rllib.core.columns import Columns
from ray.rllib.core.rl_module.apis import ValueFunctionAPI
from ray.rllib.core.rl_module.torch import TorchRLModule
from torch import Tensor

from cardenvs.envs.common import observation_box
from cardenvs.envs.vector import CardVectorEnv
from cardenvs.games import find_game, game_with
from cardenvs.learn.networks.config import NetworkConfig

# Finite, so that entropy and KL stay numbers, even under a finished game's empty mask.
_ILLEGAL_LOGIT = -1e9


class MaskedVectorEnv(VectorObservationWrapper):
    """All of an env runner's games. The mask is in the observation, where modules look for it.

    `config` holds `game` and any keywords of `gymnasium.make_vec`; RLlib adds `num_envs`.
    """

    def __init__(self, config: Mapping[str, Any]) -> None:
        self._games = CardVectorEnv(**config)
        super().__init__(self._games)
        game = find_game(config["game"])
        self.single_observation_space = spaces.Dict(
            observations=observation_box(game, np.int8),
            action_mask=spaces.Box(0, 1, (game.actions.size,), np.int8),
        )
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)

    def observations(self, observations: Any) -> Any:
        masks = self._games.action_masks()
        return {"observations": observations.astype(np.int8), "action_mask": masks}


class MaskedModule(TorchRLModule, ValueFunctionAPI):  # type: ignore[misc]
    """`model_config["network"]` holds the arguments of `cardenvs.network`. Export `network`."""

    def setup(self) -> None:
        options = dict(self.model_config["network"])
        game, checked = game_with(options.pop("game"), options)
        self.network = NetworkConfig(seats=checked.players).build(game, checked)

    def _forward(self, batch: dict[str, Any], **kwargs: Any) -> dict[str, Tensor]:
        return {Columns.ACTION_DIST_INPUTS: self.logits_and_value(batch)[0]}

    def _forward_train(self, batch: dict[str, Any], **kwargs: Any) -> dict[str, Tensor]:
        # PPO hands the embeddings back to compute_values, which saves a second pass.
        logits, values = self.logits_and_value(batch)
        return {Columns.ACTION_DIST_INPUTS: logits, Columns.EMBEDDINGS: values}

    def compute_values(self, batch: dict[str, Any], embeddings: Tensor | None = None) -> Tensor:
        return self.logits_and_value(batch)[1] if embeddings is None else embeddings

    def logits_and_value(self, batch: dict[str, Any]) -> tuple[Tensor, Tensor]:
        seen = batch[Columns.OBS]
        logits, values = self.network.logits_and_value(seen["observations"])
        return logits.masked_fill(seen["action_mask"] == 0, _ILLEGAL_LOGIT), values
