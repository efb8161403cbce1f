"""An ActorCritic as the policy of MaskablePPO."""

from collections.abc import Callable
from typing import Any

import torch
from gymnasium import spaces
from sb3_contrib.common.maskable.distributions import MaskableDistribution
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from torch import Tensor

from cardenvs.core.errors import CardEnvsError
from cardenvs.core.game import Game
from cardenvs.core.state import MAX_PLAYERS
from cardenvs.games import GAMES, find_game
from cardenvs.learn.networks.actor_critic import ActorCritic, log_prob_and_entropy, masked, sample
from cardenvs.learn.networks.config import chosen_network


class NetworkPolicy(MaskableActorCriticPolicy):
    """Learning bypasses SB3's distribution objects, which cost more than so small a network."""

    def __init__(self, *args: Any, build_network: Callable[[], ActorCritic], **kwargs: Any) -> None:
        self._build_network = build_network
        super().__init__(*args, **kwargs)

    def _build(self, lr_schedule: Callable[[float], float]) -> None:
        self.network = self._build_network()
        self.optimizer = torch.optim.Adam(self.parameters(), lr_schedule(1), eps=1e-5, fused=True)

    def _logits_and_value(self, observation: Tensor, action_masks: Any) -> tuple[Tensor, Tensor]:
        logits, values = self.network.logits_and_value(observation)
        if action_masks is not None:
            logits = masked(logits, torch.as_tensor(action_masks, device=logits.device).bool())
        return logits, values

    def forward(
        self, obs: Tensor, deterministic: bool = False, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        logits, values = self._logits_and_value(obs, action_masks)
        if deterministic:
            log_probs, actions = logits.log_softmax(dim=1).max(dim=1)
        else:
            actions, log_probs = sample(logits)
        return actions, values, log_probs

    def evaluate_actions(
        self, obs: Tensor, actions: Tensor, action_masks: Tensor | None = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        logits, values = self._logits_and_value(obs, action_masks)
        log_probs, entropies = log_prob_and_entropy(logits, actions[:, None])
        return values, log_probs[:, 0], entropies

    def predict_values(self, obs: Any) -> Tensor:
        return self.network.logits_and_value(obs)[1]

    def get_distribution(self, obs: Any, action_masks: Any = None) -> MaskableDistribution:
        return self.action_dist.proba_distribution(self._logits_and_value(obs, action_masks)[0])


class CardPolicy(NetworkPolicy):
    """`cardenvs.network` in the place of "MlpPolicy". Its arguments go in `policy_kwargs`.

    SB3 shows a policy only the spaces. They tell the game, but not the number of players, so by
    default the network reads every seat.
    """

    def __init__(
        self,
        observation_space: spaces.Space[Any],
        action_space: spaces.Space[Any],
        lr_schedule: Callable[[float], float],
        game: str | None = None,
        kind: str | None = None,
        width: int | None = None,
        weights: Any = None,
        **options: Any,
    ) -> None:
        found = _game_of(observation_space, action_space, game)
        checked = found.checked_options({"players": MAX_PLAYERS} | options)
        super().__init__(
            observation_space,
            action_space,
            lr_schedule,
            build_network=lambda: chosen_network(found, checked, kind, width, weights),
        )
        del self._build_network  # a lambda cannot be pickled
        self._arguments = {"game": found.id, "kind": kind, "width": width, "weights": weights}
        self._arguments |= options

    def _get_constructor_parameters(self) -> dict[str, Any]:
        return self._arguments | {
            "observation_space": self.observation_space,
            "action_space": self.action_space,
            "lr_schedule": self._dummy_schedule,
        }


def _game_of(observations: spaces.Space[Any], actions: spaces.Space[Any], name: str | None) -> Game:
    for game in GAMES if name is None else [find_game(name)]:
        fits = observations.shape == (game.observation.size,)
        if fits and actions == spaces.Discrete(game.actions.size):
            return game
    seen = f"shape {observations.shape}" if observations.shape else type(observations).__name__
    raise CardEnvsError(
        f"CardPolicy reads the flat observation of {name or 'a game'}, with no history or stacked "
        f"frames, and this env has observations of {seen} and actions of {actions!s:.60}"
    )
