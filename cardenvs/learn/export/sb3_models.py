"""The policy and the normalizer of a Stable-Baselines3 model, as plain torch modules."""

from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from numpy.typing import NDArray
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from sb3_contrib.common.recurrent.policies import RecurrentActorCriticPolicy
from stable_baselines3.common.policies import ActorCriticPolicy, BaseModel
from stable_baselines3.common.vec_env import VecNormalize
from stable_baselines3.dqn.policies import DQNPolicy
from torch import Tensor, nn

from cardenvs.core.errors import CardEnvsError
from cardenvs.core.game import Game
from cardenvs.core.history import FIELDS
from cardenvs.learn.networks.actor_critic import ActorCritic

# The keys that a Dict observation may have, and the input that each stands for.
_DICT_KEYS = {
    "observation": "observation",
    "observations": "observation",
    "action_mask": "mask",
    "history": "history",
}


class PolicyLogits(nn.Module):
    """An SB3 policy without its sampling, which ONNX cannot hold."""

    def __init__(self, policy: Any, game: Game, with_value: bool) -> None:
        super().__init__()
        self._with_value = with_value
        known = ActorCriticPolicy | MaskableActorCriticPolicy | DQNPolicy
        if not isinstance(policy, known):
            raise CardEnvsError(
                f"cannot export a {type(policy).__name__}; the SB3 models that can be are "
                "MaskablePPO, RecurrentPPO, PPO, A2C and DQN"
            )
        _check_spaces(policy.observation_space, policy.action_space, game)
        self.policy: Any = policy
        parts = getattr(policy.observation_space, "spaces", {})
        self.history = parts["history"].shape[0] if "history" in parts else 0

    def initial_memory(self) -> tuple[Tensor, Tensor] | None:
        """The hidden and the cell state of a recurrent policy's actor, as [layer, unit]."""
        if not isinstance(self.policy, RecurrentActorCriticPolicy):
            return None
        zeros = torch.zeros(self.policy.lstm_actor.num_layers, self.policy.lstm_actor.hidden_size)
        return zeros, zeros

    def forward(self, observation: Any, memory: Any = None) -> Any:
        policy = self.policy
        if isinstance(policy, DQNPolicy):
            return policy.q_net(observation)
        if isinstance(network := getattr(policy, "network", None), ActorCritic):
            return (network.logits_and_value if self._with_value else network)(observation)
        features = BaseModel.extract_features(policy, observation, policy.pi_features_extractor)
        if memory is None:
            return policy.action_net(policy.mlp_extractor.forward_actor(features))
        outputs, states = policy.lstm_actor(features[None], _swapped(memory))
        return policy.action_net(policy.mlp_extractor.forward_actor(outputs[0])), _swapped(states)

    def arranged(self, observation: Any, mask: Any, history: Any = None) -> Any:
        """The inputs as the observation that the policy was trained on."""
        space = self.policy.observation_space
        if not isinstance(space, spaces.Dict):
            return observation
        inputs = {"observation": observation, "mask": mask, "history": history}
        return {key: inputs[_DICT_KEYS[key]] for key in space.spaces}

    def own_logits(self, observation: Any, memory: Any = None) -> Any:
        """By SB3's own route, to check the file against."""
        tensors, _ = self.policy.obs_to_tensor(observation)
        if isinstance(self.policy, DQNPolicy):
            return torch.as_tensor(self.policy.q_net(tensors))
        if memory is None:
            return torch.as_tensor(self.policy.get_distribution(tensors).distribution.logits)
        starts = torch.zeros(len(memory[0]))  # a new game comes with a blank memory instead
        distribution, states = self.policy.get_distribution(tensors, _swapped(memory), starts)
        return distribution.distribution.logits, _swapped(states)


def _swapped(states: Any) -> tuple[Tensor, ...]:
    """Between [row, layer, unit] and the LSTM's own [layer, row, unit]."""
    return tuple(state.transpose(0, 1).contiguous() for state in states)


def _check_spaces(observations: Any, actions: Any, game: Game) -> None:
    shapes: Any = {"observation": (game.observation.size,), "mask": (game.actions.size,)}
    parts = observations if isinstance(observations, spaces.Dict) else {"observation": observations}
    for key, part in parts.items():
        if key not in _DICT_KEYS:
            raise CardEnvsError(
                "a bot sees only 'observation', 'action_mask' and 'history'; "
                f"the model wants {key!r:.40}"
            )
        shapes["history"] = *(part.shape or ())[:1], len(FIELDS)
        if part.shape != (shape := shapes[_DICT_KEYS[key]]):
            raise CardEnvsError(
                f"the model's {key} has shape {part.shape}, and that of {game.id} has {shape}"
            )
    if not isinstance(actions, spaces.Discrete) or actions.n != game.actions.size:
        raise CardEnvsError(
            f"the model's actions are {actions!s:.60}, and {game.id} has {game.actions.size}"
        )


class Normalization(nn.Module):
    """What a VecNormalize does to one array, with its statistics as they stand."""

    mean: Tensor
    deviation: Tensor

    def __init__(self, normalizer: VecNormalize, statistics: Any, size: int) -> None:
        super().__init__()
        if statistics.mean.shape != (size,):
            raise CardEnvsError(
                f"the normalizer is for observations of shape {statistics.mean.shape}, not {size}"
            )
        deviation: NDArray[Any] = np.sqrt(statistics.var + normalizer.epsilon)
        # Doubles, as in VecNormalize: a nearly constant entry has a tiny deviation.
        self.register_buffer("mean", torch.tensor(statistics.mean, dtype=torch.float64))
        self.register_buffer("deviation", torch.tensor(deviation, dtype=torch.float64))
        self.limit = float(normalizer.clip_obs)

    def forward(self, values: Tensor) -> Tensor:
        scaled = (values.double() - self.mean) / self.deviation
        return scaled.float().clamp(-self.limit, self.limit)


def normalizations(normalizer: Any, game: Game) -> tuple[nn.Module, nn.Module]:
    """The modules that the observation and the mask pass through."""
    found: dict[str, nn.Module] = {"observation": nn.Identity(), "mask": nn.Identity()}
    if normalizer is not None and not isinstance(normalizer, VecNormalize):
        raise CardEnvsError(f"normalizer must be a VecNormalize, not {type(normalizer).__name__}")
    if normalizer is not None and normalizer.norm_obs:
        sizes = {"observation": game.observation.size, "mask": game.actions.size}
        kept = normalizer.obs_rms
        for key, statistics in (kept if isinstance(kept, dict) else {"observation": kept}).items():
            if (part := _DICT_KEYS.get(key)) is None:
                raise CardEnvsError(f"the normalizer is for {key!r:.40}, which no bot sees")
            if part == "history":
                raise CardEnvsError(
                    "the normalizer scales the history, whose numbers are labels; "
                    'train with norm_obs_keys=["observation"]'
                )
            found[part] = Normalization(normalizer, statistics, sizes[part])
    return found["observation"], found["mask"]
