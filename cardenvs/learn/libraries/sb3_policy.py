"""An ActorCritic as the policy of MaskablePPO."""

import warnings
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import torch
from gymnasium import spaces
from sb3_contrib.common.maskable.distributions import MaskableDistribution
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from torch import Tensor

from cardenvs.bots.files.champion import champion_file
from cardenvs.bots.loading import versioned_name
from cardenvs.core.errors import CardEnvsError
from cardenvs.core.game import Game, Options
from cardenvs.core.state import MAX_PLAYERS
from cardenvs.engine.match import Match
from cardenvs.engine.saves import Deal
from cardenvs.games import GAMES, find_game
from cardenvs.learn.networks.actor_critic import ActorCritic, log_prob_and_entropy, masked, sample
from cardenvs.learn.networks.config import NetworkConfig
from cardenvs.learn.networks.trained import chosen_network

_EXTRA_STATE = "_extra_state"  # torch's key for what `get_extra_state` gives


def _adam(policy: torch.nn.Module, learning_rate: float) -> torch.optim.Adam:
    return torch.optim.Adam(policy.parameters(), learning_rate, eps=1e-5, fused=True)


class NetworkPolicy(MaskableActorCriticPolicy):
    """Learning bypasses SB3's distribution objects, which cost more than so small a network."""

    def __init__(self, *args: Any, build_network: Callable[[], ActorCritic], **kwargs: Any) -> None:
        self._build_network = build_network
        super().__init__(*args, **kwargs)

    def _build(self, lr_schedule: Callable[[float], float]) -> None:
        self.network = self._build_network()
        self.optimizer = _adam(self, lr_schedule(1))

    def _logits_and_value(self, observation: Tensor, action_masks: Any) -> tuple[Tensor, Tensor]:
        if action_masks is None:
            return self.network.logits_and_value(observation)
        legal = torch.as_tensor(action_masks, device=observation.device).bool()
        logits, values = self.network.evaluate(self.network.legal_features(observation, legal))
        return masked(logits, legal), values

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
        depth: int | None = None,
        **options: Any,
    ) -> None:
        self._game = found = _game_of(observation_space, action_space, game)
        self._options = found.checked_options({"players": MAX_PLAYERS} | options)
        is_champion = str(weights).lower() == "champion"
        # What `weights` and no `kind` meant in release 2, whose saved models say no more.
        self._given = kind, width, "champion-v1" if is_champion else weights
        if is_champion and (kind or width):
            weights = _champion_of_shape(found, self._options, kind, width, depth)
        self._config, network = chosen_network(found, self._options, kind, width, weights, depth)
        super().__init__(
            observation_space, action_space, lr_schedule, build_network=lambda: network
        )
        del self._build_network  # a lambda cannot be pickled
        name = versioned_name(weights, found) if isinstance(weights, str) else weights
        self._arguments = {"game": found.id, "kind": kind, "width": width, "weights": name}
        self._arguments |= {"depth": depth} | options
        start = found.observation.decode(Match(found, self._options, Deal(seed=0)).observe(0)[0])
        self._deck = {name: start[name] for name in found.deck_options if name in start}

    def get_extra_state(self) -> Tensor:
        """SB3 saves only the caller's `policy_kwargs`, so the weights must name their network."""
        return _as_tensor(self._config)

    def set_extra_state(self, state: Tensor) -> None:
        """Torch calls it before it loads the network's weights."""
        config = NetworkConfig.model_validate_json(bytes(state.tolist()))
        if config != self._config:
            self._config = config
            self.network = config.build(self._game, self._options).to(self.device)
            self.optimizer = _adam(self, self.optimizer.defaults["lr"])

    def load_state_dict(self, state_dict: Mapping[str, Any], *args: Any, **kwargs: Any) -> Any:
        if _EXTRA_STATE not in state_dict:
            config, _ = chosen_network(self._game, self._options, *self._given)
            state_dict = {**state_dict, _EXTRA_STATE: _as_tensor(config)}
        return super().load_state_dict(state_dict, *args, **kwargs)

    def forward(self, obs: Tensor, *args: Any, **kwargs: Any) -> tuple[Tensor, Tensor, Tensor]:
        self._check_table(obs[0])
        return super().forward(obs, *args, **kwargs)

    def get_distribution(self, obs: Any, action_masks: Any = None) -> MaskableDistribution:
        self._check_table(obs[0])
        return super().get_distribution(obs, action_masks)

    def _check_table(self, observation: Tensor) -> None:
        """Only an observation tells the env's options, in fields that have their names."""
        fields, config = self._game.observation.decode(observation.long()), self._config
        if config.kind == "sparse":  # it fits every table
            return
        for name, own in self._deck.items():
            if fields[name].any() and (fields[name] != own).any():
                fault = (
                    f"this CardPolicy is for {name}={getattr(self._options, name)}, and the games "
                    f"have another {name}; give theirs in policy_kwargs"
                )
                if config.is_wired_for_a_deck:
                    raise CardEnvsError(fault)
                warnings.warn(fault, stacklevel=2)
        seats = fields["seated"].sum() if "seated" in fields else 0
        if seats > config.seats and config.kind == "groups":
            fault = f"this CardPolicy reads {config.seats} seats, and plays at {seats}"
            warnings.warn(fault, stacklevel=2)

    def _get_constructor_parameters(self) -> dict[str, Any]:
        return self._arguments | {
            "observation_space": self.observation_space,
            "action_space": self.action_space,
            "lr_schedule": self._dummy_schedule,
        }


def _champion_of_shape(game: Game, options: Options, kind: Any, width: Any, depth: Any) -> str:
    """The newest that has it, since a saved model repeats its arguments under a later champion."""
    for version in range(champion_file(game, None)[0], 0, -1):
        with suppress(CardEnvsError):
            chosen_network(game, options, kind, width, name := f"champion-v{version}", depth)
            return name
    return "champion"


def _as_tensor(config: NetworkConfig) -> Tensor:
    """People take every entry of a state dict for a tensor."""
    return torch.tensor(list(config.model_dump_json().encode()), dtype=torch.uint8)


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
