"""What all the networks offer, and the plain one. `forward` gives the logits."""

from typing import Any

import torch
from torch import Tensor, nn

from cardenvs.core.game import Game, Options

_ILLEGAL_LOGIT = -1e8


class ActorCritic(nn.Module):
    made_for: Options | None = None  # if its wiring or its weights suit only that deck
    config: Any = None  # the NetworkConfig that builds it again, unless it is sparse or a user's

    def features(self, observation: Tensor) -> Tensor:
        """The features of int8 or float rows. Nothing here is learned, so they can be kept."""
        raise NotImplementedError

    def legal_features(self, observation: Tensor, legal: Tensor | None) -> Tensor:
        """The same for a caller that masks the logits, so those of illegal actions may be wrong."""
        return self.features(observation)

    def evaluate(self, features: Tensor) -> tuple[Tensor, Tensor]:
        raise NotImplementedError

    def logits_and_value(self, observation: Tensor) -> tuple[Tensor, Tensor]:
        """Unmasked logits of [batch, actions], and values of [batch]."""
        return self.evaluate(self.features(observation))

    def forward(self, observation: Tensor) -> Tensor:
        return self.logits_and_value(observation)[0]


class ByGroup(ActorCritic):
    """A network with a unit for each group of cards, from which an extra head can learn."""

    cards: int
    group_layer: nn.Linear

    def encode(self, features: Tensor) -> tuple[Tensor, ...]:
        """What the heads read. The groups' units come first, as [group, unit, row]."""
        raise NotImplementedError

    def heads(self, features: Tensor, encoded: tuple[Tensor, ...]) -> tuple[Tensor, Tensor]:
        raise NotImplementedError

    def count(self, observation: Tensor, cards: Tensor) -> Tensor:
        """For a set of cards in each row, its scaled number in each group, as [row, group]."""
        raise NotImplementedError

    def evaluate(self, features: Tensor) -> tuple[Tensor, Tensor]:
        return self.heads(features, self.encode(features))


def masked(logits: Tensor, legal: Tensor) -> Tensor:
    return torch.where(legal, logits, _ILLEGAL_LOGIT)


def sample(logits: Tensor, rng: torch.Generator | None = None) -> tuple[Tensor, Tensor]:
    """An action for each row, and its log-probability. Far cheaper than torch's Categorical."""
    probabilities = logits.softmax(dim=1)
    running = probabilities.cumsum(dim=1)
    # A draw above 0 and at most the total can only land on an action that has some probability.
    draws = (1 - torch.rand(len(logits), 1, generator=rng, device=logits.device)) * running[:, -1:]
    actions = torch.searchsorted(running, draws)
    return actions.squeeze(1), probabilities.gather(1, actions).log().squeeze(1)


def log_prob_and_entropy(logits: Tensor, actions: Tensor) -> tuple[Tensor, Tensor]:
    """`actions` has a column, or several, of actions for each row."""
    log_probs = logits.log_softmax(dim=1)
    entropy = -(logits.softmax(dim=1) * log_probs).sum(dim=1)
    return log_probs.gather(1, actions), entropy


class PlainNetwork(ActorCritic):
    scale: Tensor

    def __init__(self, game: Game, width: int) -> None:
        super().__init__()
        self.register_buffer("scale", input_scale(game))
        self.body = nn.Sequential(
            layer(game.observation.size, width), nn.ReLU(), layer(width, width), nn.ReLU()
        )
        self.logits = layer(width, game.actions.size, gain=0.01)
        self.value = layer(width, 1, gain=0.1)

    def features(self, observation: Tensor) -> Tensor:
        return observation * self.scale

    def evaluate(self, features: Tensor) -> tuple[Tensor, Tensor]:
        hidden = self.body(features)
        return self.logits(hidden), self.value(hidden).squeeze(1)


def layer(inputs: int, outputs: int, gain: float = 2**0.5, bias: bool = True) -> nn.Linear:
    layer = nn.Linear(inputs, outputs, bias)
    nn.init.orthogonal_(layer.weight, gain)
    if bias:
        nn.init.zeros_(layer.bias)
    return layer


def input_scale(game: Game) -> Tensor:
    """A count rarely nears its bound, so dividing by the bound itself would drown it."""
    return torch.tensor(game.observation.high).float().rsqrt()
