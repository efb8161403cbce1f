"""An extra head for training, which predicts the next seat's cards. Bot files leave it out."""

from torch import Tensor, nn

from cardenvs.core.errors import CardEnvsError
from cardenvs.core.game import Game, Options
from cardenvs.learn.networks.actor_critic import ActorCritic, layer
from cardenvs.learn.networks.groups import GroupNetwork


def suits_belief(network: ActorCritic, game: Game, options: Options) -> bool:
    """Whether the head is on unless a setting says otherwise."""
    declared = game.card_groups and game.card_groups(options)
    return bool(isinstance(network, GroupNetwork) and declared and declared.rewards_belief)


class BeliefHead(nn.Module):
    """From each group's unit to the number of that group's cards in the first hidden set."""

    members: Tensor

    def __init__(self, network: ActorCritic, game: Game) -> None:
        super().__init__()
        cards = len(network.members) if isinstance(network, GroupNetwork) else None
        hand = next((field for field in game.hidden.fields.values() if field.width == cards), None)
        if not isinstance(network, GroupNetwork) or hand is None:
            raise CardEnvsError(
                "belief_coef needs the groups network, and a game with hidden cards"
            )
        start = game.observation.size + hand.start
        self._columns = slice(start, start + hand.width)
        self.register_buffer("members", network.members, persistent=False)
        self.counts = layer(network.group_layer.out_features, 1, gain=0.1)

    def targets(self, state: Tensor) -> Tensor:
        return state[:, self._columns].float() @ self.members

    def errors(self, groups: Tensor, targets: Tensor) -> Tensor:
        predicted = (self.counts.weight @ groups)[:, 0].T + self.counts.bias
        return (predicted - targets).square().mean(dim=1)
