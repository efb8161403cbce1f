"""The champions' network. It weighs groups and single cards, from features that the game gives."""

from typing import Any

import torch
from torch import Tensor, nn

from cardenvs.core.game import Game
from cardenvs.core.groups import Combined, Features
from cardenvs.core.layout import Field
from cardenvs.learn.networks.actor_critic import ByGroup, layer
from cardenvs.learn.networks.groups import each_group, for_groups, output_wiring, pooled
from cardenvs.learn.networks.hand import by_action, first_cards, pick


class _Rows:
    """Observations as a game's feature code reads them."""

    xp: Any = torch

    def __init__(self, observation: Tensor, network: "CombinedNetwork") -> None:
        self._columns, self._network = observation.T, network

    def field(self, field: Field) -> Tensor:
        flags = self._columns[field.start : field.stop].contiguous().float()
        return torch.unflatten(flags, 0, (field.slots, field.width))

    def constant(self, name: str) -> Tensor:
        return self._network.constants.get_buffer(name)

    def slots(self, cards: Tensor) -> Tensor:
        return first_cards(cards, self._network.earlier, self._network.declared.slots)

    def pick(self, features: Tensor, index: Tensor) -> Tensor:
        return pick(features, index.long())


class CombinedNetwork(ByGroup):
    """Each group and each card has a small network, and they talk through one for the table.

    A card's logit is what it says of itself, plus what its two groups say.
    """

    tags: Tensor
    earlier: Tensor
    group_votes: Tensor
    table_votes: Tensor

    def __init__(self, game: Game, cards: int, declared: Combined, width: int) -> None:
        super().__init__()
        self.cards, self.declared, self.constants = cards, declared, nn.Module()
        for name, values in declared.constants.items():
            self.constants.register_buffer(name, torch.tensor(values).float(), persistent=False)
        verbs, faces = declared.card_actions
        wiring = output_wiring(game, len(declared.tags), declared.verbs, verbs * faces) | {
            "tags": torch.tensor(declared.tags).float(),
            "earlier": torch.ones(faces, faces).tril(),
        }
        for name, table in wiring.items():
            self.register_buffer(name, table, persistent=False)
        blank = declared.features(_Rows(torch.zeros(1, game.observation.size), self))
        self._shapes = [part.shape[:-1] for part in blank]

        wide, both = 3 * width, 2 * width
        self.group_encoder = layer(len(blank.by_group), width, bias=False)
        self.tag_encoder = layer(self.tags.shape[1], width, gain=0.5)
        self.card_encoder = layer(len(blank.by_slot), width, bias=False)
        self.table_encoder = layer(len(blank.table) + both, wide, gain=1)
        self.first_broadcast = layer(wide, both, gain=0.5)
        self.group_layer = layer(width, width, bias=False)
        self.first_card_layer = layer(width, width, bias=False)
        self.first_table_layer = layer(wide + both, wide, gain=1)
        self.broadcast = layer(wide, width, gain=0.5)
        self.card_layer = layer(width, width, bias=False)
        self.table_layer = layer(wide + width, wide, gain=1)
        self.group_logits = layer(width, len(declared.verbs) + 2 * verbs, gain=0.01, bias=False)
        self.card_logits = layer(width, verbs, gain=0.01, bias=False)
        self.table_logits = layer(wide, len(self.table_votes), gain=0.01)
        self.value = layer(wide, 1, gain=0.1)

    def features(self, observation: Tensor) -> Tensor:
        parts = self.declared.features(_Rows(observation, self))
        return torch.cat([part.flatten(0, -2) for part in parts]).T

    def _parts(self, features: Tensor) -> Features:
        flat = torch.split(features.T, [shape.numel() for shape in self._shapes])
        return Features(*map(torch.unflatten, flat, [0] * len(flat), self._shapes))

    def count(self, observation: Tensor, cards: Tensor) -> Tensor:
        counts: Tensor = self.declared.per_group(_Rows(observation, self), cards.T[None])
        return counts[0].T / 2

    def encode(self, features: Tensor) -> tuple[Tensor, ...]:
        # One transposing copy is cheaper than the strided reads of every layer.
        parts = self._parts(features.T.contiguous().T)
        groups = each_group(self.group_encoder, parts.by_group.transpose(0, 1))
        groups = groups.add_(self.tag_encoder(self.tags)[..., None]).relu_()
        cards = each_group(self.card_encoder, parts.by_slot.transpose(0, 1)).relu_()
        table = torch.cat([parts.table.T, pooled(groups), pooled(cards)], dim=1)
        table = self.table_encoder(table).relu_()

        to_groups, to_cards = for_groups(self.first_broadcast, table).chunk(2)
        groups = each_group(self.group_layer, groups).add_(to_groups).relu_()
        cards = each_group(self.first_card_layer, cards).add_(to_cards).relu_()
        table = torch.cat([table, pooled(groups), pooled(cards)], dim=1)
        table = self.first_table_layer(table).relu_()

        cards = each_group(self.card_layer, cards).add_(for_groups(self.broadcast, table)).relu_()
        return groups, cards, self.table_layer(torch.cat([table, pooled(cards)], dim=1)).relu_()

    def heads(self, features: Tensor, encoded: tuple[Tensor, ...]) -> tuple[Tensor, Tensor]:
        groups, cards, table = encoded
        parts, (verbs, faces) = self._parts(features), self.declared.card_actions
        votes = each_group(self.group_logits, groups)
        own, *of_cards = torch.split(votes, [len(self.declared.verbs), verbs, verbs], dim=1)
        scores = each_group(self.card_logits, cards)
        for vote, group in zip(of_cards, parts.groups_of.long(), strict=True):
            scores = scores + vote.gather(0, group[:, None].expand(-1, verbs, -1))
        by_card = by_action(scores.permute(2, 1, 0), parts.slots.T, faces)
        logits = self.table_logits(table) @ self.table_votes
        logits = logits.addmm(own.flatten(0, 1).T, self.group_votes)
        padded = nn.functional.pad(by_card, (0, logits.shape[1] - verbs * faces))
        return logits + padded, self.value(table).squeeze(1)
