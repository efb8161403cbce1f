"""The default networks. `forward` gives logits, and `judge` the position's value too."""

from collections.abc import Iterator

import torch
from torch import Tensor, nn

from cardenvs.core.game import Game, Options
from cardenvs.core.layout import Field
from cardenvs.core.state import MAX_PLAYERS
from cardenvs.learn.groupings import Grouping, grouping_of

_ILLEGAL_LOGIT = -1e8
_COUNT_SCALE = 0.5  # for the number of a group's cards in a hand or a pile


class ActorCritic(nn.Module):
    def perceive(self, observation: Tensor) -> Tensor:
        """Float facts from int8 or float rows. Nothing here is learned, so they can be kept."""
        raise NotImplementedError

    def evaluate(self, facts: Tensor) -> tuple[Tensor, Tensor]:
        raise NotImplementedError

    def judge(self, observation: Tensor) -> tuple[Tensor, Tensor]:
        """Unmasked logits of [batch, actions], and values of [batch]."""
        return self.evaluate(self.perceive(observation))

    def forward(self, observation: Tensor) -> Tensor:
        return self.judge(observation)[0]


def masked(logits: Tensor, legal: Tensor) -> Tensor:
    return torch.where(legal, logits, _ILLEGAL_LOGIT)


def sample(logits: Tensor) -> tuple[Tensor, Tensor]:
    """An action for each row, and the log of its chance. Far cheaper than torch's Categorical."""
    chances = logits.softmax(dim=1)
    running = chances.cumsum(dim=1)
    # A draw above 0 and at most the total can only land on an action with some chance.
    draws = (1 - torch.rand_like(running[:, -1:])) * running[:, -1:]
    actions = torch.searchsorted(running, draws)
    return actions.squeeze(1), chances.gather(1, actions).log().squeeze(1)


def log_chance_and_entropy(logits: Tensor, actions: Tensor) -> tuple[Tensor, Tensor]:
    """`actions` has a column, or several, of actions for each row."""
    log_chances = logits.log_softmax(dim=1)
    entropy = -(logits.softmax(dim=1) * log_chances).sum(dim=1)
    return log_chances.gather(1, actions), entropy


def default_network(game: Game, options: Options, width: int = 16) -> ActorCritic:
    if grouping := grouping_of(game, options):
        return GroupNetwork(game, grouping, options.players, width, 2 * width)
    return PlainNetwork(game, 8 * width)


class PlainNetwork(ActorCritic):
    scale: Tensor

    def __init__(self, game: Game, width: int) -> None:
        super().__init__()
        self.register_buffer("scale", _input_scale(game))
        self.body = nn.Sequential(
            layer(game.observation.size, width), nn.ReLU(), layer(width, width), nn.ReLU()
        )
        self.logits = layer(width, game.actions.size, gain=0.01)
        self.value = layer(width, 1, gain=0.1)

    def perceive(self, observation: Tensor) -> Tensor:
        return observation * self.scale

    def evaluate(self, facts: Tensor) -> tuple[Tensor, Tensor]:
        hidden = self.body(facts)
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
        self, game: Game, grouping: Grouping, players: int, width: int, table_width: int
    ) -> None:
        super().__init__()
        wiring = _input_wiring(game, grouping, players) | _output_wiring(game, grouping)
        for name, table in wiring.items():
            self.register_buffer(name, table, persistent=False)
        about = game.observation.fields.get(grouping.last_verb_is_about or "")
        self.subject = self.card_columns[:, 0].tolist().index(about.start) if about else None
        facts = len(self.card_columns) + self.flag_columns.shape[1]
        self.read_group = layer(facts, width, bias=False)
        self.read_tags = layer(self.tags.shape[1], width, gain=0.5)
        self.read_table = layer(len(self.table_columns) + width, table_width)
        self.inform_groups = layer(table_width, width, gain=0.5)
        self.weigh_group = layer(width, width, bias=False)
        self.weigh_table = layer(table_width + width, table_width)
        self.group_logits = layer(width, len(grouping.verbs), gain=0.01, bias=False)
        self.table_logits = layer(table_width, len(self.table_votes), gain=0.01)
        self.value = layer(table_width, 1, gain=0.1)

    def perceive(self, observation: Tensor) -> Tensor:
        """For each group, its cards in each pile and its own flags; then the rest of the table."""
        counts = (_columns(observation, self.card_columns) @ self.members).transpose(1, 2)
        flags = _columns(observation, self.flag_columns) * self.flag_used
        groups = torch.cat([counts, flags], dim=2).flatten(1)
        return torch.cat([groups, _columns(observation, self.table_columns) * self.table_scale], 1)

    def evaluate(self, facts: Tensor) -> tuple[Tensor, Tensor]:
        # Groups are held as [group, feature, row]. With the long axis last, every operation runs
        # over contiguous memory, which matters more than arithmetic in so narrow a network.
        rest = len(self.table_columns)
        by_group = torch.unflatten(facts[:, :-rest], 1, (len(self.tags), -1)).permute(1, 2, 0)
        groups = each_group(self.read_group, by_group).add_(self.read_tags(self.tags)[..., None])
        groups = groups.relu_()
        table = self.read_table(torch.cat([facts[:, -rest:], pooled(groups)], dim=1)).relu_()

        news = for_groups(self.inform_groups, table)
        groups = each_group(self.weigh_group, groups).add_(news).relu_()
        table = self.weigh_table(torch.cat([table, pooled(groups)], dim=1)).relu_()

        opinions = each_group(self.group_logits, groups)
        if self.subject is not None:
            concerned = by_group[:, self.subject, None] / _COUNT_SCALE
            opinions = torch.cat([opinions[:, :-1], opinions[:, -1:] * concerned], dim=1)
        kinds = self.table_logits.weight.T @ self.table_votes  # the small product first
        logits = torch.addmm(self.table_logits.bias @ self.table_votes, table, kinds)
        logits = logits.addmm(opinions.flatten(0, 1).T, self.group_votes)
        return logits, self.value(table).squeeze(1)


def _columns(observation: Tensor, columns: Tensor) -> Tensor:
    picked = observation.gather(1, columns.flatten().expand(observation.shape[0], -1))
    return torch.unflatten(picked.float(), 1, columns.shape)


def each_group(layer: nn.Linear, groups: Tensor) -> Tensor:
    return torch.bmm(layer.weight.expand(len(groups), -1, -1), groups)


def for_groups(layer: nn.Linear, table: Tensor) -> Tensor:
    return torch.addmm(layer.bias[:, None], layer.weight, table.T)


def pooled(groups: Tensor) -> Tensor:
    """Not the mean, which would drown what only one or two groups have to say."""
    return groups.sum(dim=0).T * float(len(groups) ** -0.5)


def layer(inputs: int, outputs: int, gain: float = 2**0.5, bias: bool = True) -> nn.Linear:
    layer = nn.Linear(inputs, outputs, bias)
    nn.init.orthogonal_(layer.weight, gain)
    if bias:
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
