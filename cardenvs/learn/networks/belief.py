"""An extra head for training, which predicts the next seat's cards. Bot files leave it out."""

from torch import Tensor, nn

from cardenvs.core.errors import CardEnvsError
from cardenvs.core.game import Game, Options
from cardenvs.learn.networks.actor_critic import ActorCritic, ByGroup, layer


def suits_belief(network: ActorCritic, game: Game, options: Options) -> bool:
    """Whether the head is on unless a setting says otherwise."""
    declared = game.card_groups and game.card_groups(options)
    return bool(isinstance(network, ByGroup) and declared and declared.rewards_belief)


class BeliefHead(nn.Module):
    """From each group's unit to the number of that group's cards in the first hidden set."""

    def __init__(self, network: ActorCritic, game: Game) -> None:
        super().__init__()
        cards = network.cards if isinstance(network, ByGroup) else None
        hand = next((field for field in game.hidden.fields.values() if field.width == cards), None)
        if not isinstance(network, ByGroup) or hand is None:
            raise CardEnvsError(
                "belief_coef needs the groups or combined network, and a game with hidden cards"
            )
        start = game.observation.size + hand.start
        self._columns = slice(start, start + hand.width)
        self._count = network.count
        self.counts = layer(network.group_layer.out_features, 1, gain=0.1)

    def targets(self, state: Tensor) -> Tensor:
        return self._count(state, state[:, self._columns].float())

    def errors(self, groups: Tensor, targets: Tensor) -> Tensor:
        predicted = (self.counts.weight @ groups)[:, 0].T + self.counts.bias
        return (predicted - targets).square().mean(dim=1)
