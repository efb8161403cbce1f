"""The default networks. `forward` gives logits, and `judge` the position's value too."""

from collections.abc import Iterator

import torch
from torch import Tensor, nn

from cardenvs.core.game import Game, Options
from cardenvs.core.layout import Field
from cardenvs.core.state import MAX_PLAYERS
from cardenvs.learn.groupings import Grouping, grouping_of

_COUNT_SCALE = 0.5  # for the number of a group's cards in a hand or a pile


class ActorCritic(nn.Module):
    def judge(self, observation: Tensor) -> tuple[Tensor, Tensor]:
        """Unmasked logits of [batch, actions] and values of [batch], from int8 or float rows."""
        raise NotImplementedError

    def forward(self, observation: Tensor) -> Tensor:
        return self.judge(observation)[0]


def default_network(game: Game, options: Options) -> ActorCritic:
    grouping = grouping_of(game, options)
    return GroupNetwork(game, grouping, options.players) if grouping else PlainNetwork(game)


class PlainNetwork(ActorCritic):
    scale: Tensor

    def __init__(self, game: Game, width: int = 128) -> None:
        super().__init__()
        self.register_buffer("scale", _input_scale(game))
        self.body = nn.Sequential(
            _layer(game.observation.size, width), nn.ReLU(), _layer(width, width), nn.ReLU()
        )
        self.logits = _layer(width, game.actions.size, gain=0.01)
        self.value = _layer(width, 1, gain=0.1)

    def judge(self, observation: Tensor) -> tuple[Tensor, Tensor]:
        hidden = self.body(observation * self.scale)
        return self.logits(hidden), self.value(hidden).squeeze(1)


class GroupNetwork(ActorCritic):
    """One small network looks at each group of cards, and another at the table as a whole.

    An action's logit is the sum of what its groups say of it, and what the table says of its
    kind. Only the first `players` seats are read.
    """

    card_columns: Tensor
    flag_columns: Tensor
    flag_used: Tensor
    table_columns: Tensor
    table_scale: Tensor
    members: Tensor
    tags: Tensor
    group_votes: Tensor
    table_votes: Tensor

    def __init__(
        self, game: Game, grouping: Grouping, players: int, width: int = 32, table_width: int = 64
    ) -> None:
        super().__init__()
        wiring = _input_wiring(game, grouping, players) | _output_wiring(game, grouping)
        for name, table in wiring.items():
            self.register_buffer(name, table, persistent=False)
        facts = len(self.card_columns) + self.flag_columns.shape[1] + self.tags.shape[1]
        self.read_group = _layer(facts, width)
        self.read_table = _layer(len(self.table_columns) + width, table_width)
        self.inform_groups = _layer(table_width, width, gain=0.5)
        self.weigh_group = _layer(width, width)
        self.weigh_table = _layer(table_width + 2 * width, table_width)
        self.group_logits = _layer(width, len(grouping.verbs), gain=0.01)
        self.table_logits = _layer(table_width, len(self.table_votes), gain=0.01)
        self.value = _layer(table_width, 1, gain=0.1)

    def judge(self, observation: Tensor) -> tuple[Tensor, Tensor]:
        counts = (_columns(observation, self.card_columns) @ self.members).transpose(1, 2)
        flags = _columns(observation, self.flag_columns) * self.flag_used
        tags = self.tags.expand(observation.shape[0], -1, -1)
        groups = self.read_group(torch.cat([counts, flags, tags], dim=2)).relu_()

        rest = _columns(observation, self.table_columns) * self.table_scale
        table = self.read_table(torch.cat([rest, groups.mean(dim=1)], dim=1)).relu_()

        groups = (self.weigh_group(groups) + self.inform_groups(table).unsqueeze(1)).relu_()
        pooled = [groups.mean(dim=1), groups.amax(dim=1)]
        table = self.weigh_table(torch.cat([table, *pooled], dim=1)).relu_()

        logits = self.group_logits(groups).flatten(1) @ self.group_votes
        logits = logits + self.table_logits(table) @ self.table_votes
        return logits, self.value(table).squeeze(1)


def _columns(observation: Tensor, columns: Tensor) -> Tensor:
    picked = observation.gather(1, columns.flatten().expand(observation.shape[0], -1))
    return torch.unflatten(picked.float(), 1, columns.shape)


def _layer(inputs: int, outputs: int, gain: float = 2**0.5) -> nn.Linear:
    layer = nn.Linear(inputs, outputs)
    nn.init.orthogonal_(layer.weight, gain)
    nn.init.zeros_(layer.bias)
    return layer


def _input_scale(game: Game) -> Tensor:
    """A count rarely nears its bound, so dividing by the bound itself would drown it."""
    return torch.tensor(game.observation.high).float().rsqrt()


def _slots_in_use(game: Game, players: int) -> Iterator[tuple[Field, range]]:
    """Each field's columns, a slot at a time, less the padding for absent seats."""
    for field in game.observation.fields.values():
        by_seat = field.slots in (MAX_PLAYERS, MAX_PLAYERS - 1)
        for slot in range(field.slots - by_seat * (MAX_PLAYERS - players)):
            start = field.start + slot * field.width
            yield field, range(start, start + field.width)


def _input_wiring(game: Game, grouping: Grouping, players: int) -> dict[str, Tensor]:
    card_sets, flag_sets, rest = [], [], list[int]()
    for field, columns in _slots_in_use(game, players):
        if field.width == grouping.cards:
            card_sets.append(columns)
        elif field.name in grouping.group_fields:
            flag_sets.append(columns)
        else:
            rest.extend(columns)
    groups = range(len(grouping.members))
    flags = torch.tensor([[s[g] if g < len(s) else -1 for s in flag_sets] for g in groups])
    members = [[cards >> card & 1 for cards in grouping.members] for card in range(grouping.cards)]
    return {
        "card_columns": torch.tensor(card_sets),
        "flag_columns": flags.clamp(min=0),
        "flag_used": (flags >= 0).float(),
        "table_columns": torch.tensor(rest),
        "table_scale": _input_scale(game)[rest],
        "members": torch.tensor(members) * _COUNT_SCALE,
        "tags": torch.tensor(grouping.tags).float(),
    }


def _output_wiring(game: Game, grouping: Grouping) -> dict[str, Tensor]:
    """Tables of zeros and ones that add the network's outputs up to a logit for each action."""
    actions = game.actions.size
    votes = torch.zeros(len(grouping.members), len(grouping.verbs), actions)
    for verb, about in enumerate(grouping.verbs):
        for action, groups in about.items():
            votes[groups, verb, action] = 1
    kinds = votes.amax(dim=0)
    ungrouped = torch.eye(actions)[kinds.sum(dim=0) == 0]
    return {"group_votes": votes.flatten(0, 1), "table_votes": torch.cat([kinds, ungrouped])}
