"""The default network, which shares its weights across a game's groups of cards."""

from collections.abc import Iterator

import torch
from torch import Tensor, nn

from cardenvs.core.game import Game
from cardenvs.core.groups import CardGroups
from cardenvs.core.layout import Field
from cardenvs.core.state import MAX_PLAYERS
from cardenvs.learn.networks.actor_critic import ByGroup, input_scale, layer

_COUNT_SCALE = 0.5  # for the number of a group's cards in a hand or a pile


class GroupNetwork(ByGroup):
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
        self, game: Game, declared: CardGroups, players: int, width: int, table_width: int
    ) -> None:
        super().__init__()
        wiring = _input_wiring(game, declared, players)
        wiring |= output_wiring(game, len(declared.members), declared.verbs)
        self.cards = declared.cards
        for name, table in wiring.items():
            self.register_buffer(name, table, persistent=False)
        about = game.observation.fields.get(declared.last_verb_is_about or "")
        self.subject = self.card_columns[:, 0].tolist().index(about.start) if about else None
        features = len(self.card_columns) + self.flag_columns.shape[1]
        self.group_encoder = layer(features, width, bias=False)
        self.tag_encoder = layer(self.tags.shape[1], width, gain=0.5)
        self.table_encoder = layer(len(self.table_columns) + width, table_width)
        self.broadcast = layer(table_width, width, gain=0.5)
        self.group_layer = layer(width, width, bias=False)
        self.table_layer = layer(table_width + width, table_width)
        self.group_logits = layer(width, len(declared.verbs), gain=0.01, bias=False)
        self.table_logits = layer(table_width, len(self.table_votes), gain=0.01)
        self.value = layer(table_width, 1, gain=0.1)

    def features(self, observation: Tensor) -> Tensor:
        """For each group, its cards in each pile and its own flags; then the rest of the table."""
        counts = (_columns(observation, self.card_columns) @ self.members).transpose(1, 2)
        flags = _columns(observation, self.flag_columns) * self.flag_used
        groups = torch.cat([counts, flags], dim=2).flatten(1)
        return torch.cat([groups, _columns(observation, self.table_columns) * self.table_scale], 1)

    def _by_group(self, features: Tensor) -> Tensor:
        # Groups are held as [group, feature, row]. With the long axis last, every operation runs
        # over contiguous memory, which matters more than arithmetic in so narrow a network.
        own = features[:, : -len(self.table_columns)]
        return torch.unflatten(own, 1, (len(self.tags), -1)).permute(1, 2, 0)

    def encode(self, features: Tensor) -> tuple[Tensor, ...]:
        by_group, rest = self._by_group(features), len(self.table_columns)
        groups = each_group(self.group_encoder, by_group).add_(
            self.tag_encoder(self.tags)[..., None]
        )
        groups = groups.relu_()
        table = self.table_encoder(torch.cat([features[:, -rest:], pooled(groups)], dim=1)).relu_()

        message = for_groups(self.broadcast, table)
        groups = each_group(self.group_layer, groups).add_(message).relu_()
        return groups, self.table_layer(torch.cat([table, pooled(groups)], dim=1)).relu_()

    def count(self, observation: Tensor, cards: Tensor) -> Tensor:
        return cards @ self.members

    def heads(self, features: Tensor, encoded: tuple[Tensor, ...]) -> tuple[Tensor, Tensor]:
        groups, table = encoded
        scores = each_group(self.group_logits, groups)
        if self.subject is not None:
            applies = self._by_group(features)[:, self.subject, None] / _COUNT_SCALE
            scores = torch.cat([scores[:, :-1], scores[:, -1:] * applies], dim=1)
        kinds = self.table_logits.weight.T @ self.table_votes  # the small product first
        logits = torch.addmm(self.table_logits.bias @ self.table_votes, table, kinds)
        logits = logits.addmm(scores.flatten(0, 1).T, self.group_votes)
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


def _slots_in_use(game: Game, players: int) -> Iterator[tuple[Field, range]]:
    """Each field's columns, a slot at a time, less the padding for absent seats."""
    is_padded = MAX_PLAYERS in game.player_counts  # or six slots may be six faces of a die
    for field in game.observation.fields.values():
        by_seat = is_padded and field.slots in (MAX_PLAYERS, MAX_PLAYERS - 1)
        for slot in range(field.slots - by_seat * (MAX_PLAYERS - players)):
            start = field.start + slot * field.width
            yield field, range(start, start + field.width)


def _input_wiring(game: Game, declared: CardGroups, players: int) -> dict[str, Tensor]:
    card_sets, flag_sets, rest = [], [], list[int]()
    for field, columns in _slots_in_use(game, players):
        if field.width == declared.cards:
            card_sets.append(columns)
        elif field.name in declared.group_fields:
            flag_sets.append(columns)
        else:
            rest.extend(columns)
    groups = range(len(declared.members))
    flags = torch.tensor([[s[g] if g < len(s) else -1 for s in flag_sets] for g in groups]).long()
    members = [[cards >> card & 1 for cards in declared.members] for card in range(declared.cards)]
    return {
        "card_columns": torch.tensor(card_sets),
        "flag_columns": flags.clamp(min=0),
        "flag_used": (flags >= 0).float(),
        "table_columns": torch.tensor(rest),
        "table_scale": input_scale(game)[rest],
        "members": torch.tensor(members) * _COUNT_SCALE,
        "tags": torch.tensor(declared.tags).float(),
    }


def output_wiring(
    game: Game, group_count: int, verbs: list[dict[int, list[int]]], first_own: int = 0
) -> dict[str, Tensor]:
    """Tables of zeros and ones that add the network's outputs up to a logit for each action.

    From `first_own` on, an action that no verb covers is a kind by itself.
    """
    actions = game.actions.size
    votes = torch.zeros(group_count, len(verbs), actions)
    for verb, about in enumerate(verbs):
        for action, groups in about.items():
            votes[groups, verb, action] = 1
    kinds = votes.amax(dim=0)
    ungrouped = torch.eye(actions)[first_own:][kinds.sum(dim=0)[first_own:] == 0]
    return {"group_votes": votes.flatten(0, 1), "table_votes": torch.cat([kinds, ungrouped])}
