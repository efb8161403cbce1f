"""A network that weighs each card in hand in the light of the others.

Whether a Rummy hand can go out depends on which cards belong to two of its groups at once. The
default network sees only how many cards each group has, and so cannot tell.
"""

import torch
from torch import Tensor

from cardenvs.core.game import Game
from cardenvs.core.groups import CardGroups, Hand
from cardenvs.core.layout import Field
from cardenvs.learn.networks.actor_critic import ActorCritic, layer
from cardenvs.learn.networks.groups import each_group, for_groups, pooled


class HandNetwork(ActorCritic):
    """As in `GroupNetwork`, the row is the last axis of most tensors, for speed."""

    members: Tensor
    groups_of: Tensor
    earlier: Tensor

    def __init__(self, game: Game, declared: CardGroups, hand: Hand, width: int) -> None:
        super().__init__()
        self.hand, self.cards = hand, declared.cards
        members = torch.tensor(declared.members)[:, None] >> torch.arange(self.cards) & 1
        wiring = {
            "groups_of": members.T.nonzero()[:, 1].reshape(self.cards, -1).T,
            "members": members.float(),
            "earlier": torch.ones(self.cards, self.cards).tril(),
        }
        for name, table in wiring.items():
            self.register_buffer(name, table, persistent=False)
        held, slots, table = self._parts(torch.zeros(game.observation.size, 1))
        self.sizes = [held.numel(), len(slots), len(table)]
        self.card_encoder = layer(len(held), width)
        self.table_encoder = layer(len(table) + width, width)
        self.first_broadcast = layer(width, width, gain=0.5)
        self.first_card_layer = layer(width, width, bias=False)
        self.first_table_layer = layer(2 * width, width)
        self.broadcast = layer(width, width, gain=0.5)
        self.card_layer = layer(width, width, bias=False)
        self.table_layer = layer(2 * width, width)
        self.card_logits = layer(width, hand.card_verbs, gain=0.01)
        self.table_logits = layer(
            width, game.actions.size - hand.card_verbs * self.cards, gain=0.01
        )
        self.value = layer(width, 1, gain=0.1)

    def features(self, observation: Tensor) -> Tensor:
        held, slots, table = self._parts(observation.T.contiguous().float())
        return torch.cat([held.transpose(0, 1).flatten(0, 1), slots, table]).T

    def _parts(self, seen: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The features of each slot's card, which card that is, and the rest of the table."""

        def of(field: Field) -> Tensor:
            return torch.unflatten(seen[field.start : field.stop], 0, (field.slots, field.width))

        hand, by_group, by_card, table = self.hand.features(torch, of, self.members)
        slots = first_cards(hand, self.earlier, self.hand.most_cards)
        card = (slots.long() - 1).clamp(min=0)
        company = [pick(by_group, groups[card]) for groups in self.groups_of]
        return torch.cat([*company, pick(by_card, card)]) * slots.clamp(max=1), slots, table

    def evaluate(self, features: Tensor) -> tuple[Tensor, Tensor]:
        held, slots, table = torch.split(features, self.sizes, dim=1)
        hand = each_group(
            self.card_encoder, torch.unflatten(held, 1, (self.hand.most_cards, -1)).permute(1, 2, 0)
        )
        hand = hand.add_(self.card_encoder.bias[:, None]).relu_()
        table = self.table_encoder(torch.cat([table, pooled(hand)], dim=1)).relu_()
        for broadcast, of_card, of_table in (
            (self.first_broadcast, self.first_card_layer, self.first_table_layer),
            (self.broadcast, self.card_layer, self.table_layer),
        ):
            hand = each_group(of_card, hand).add_(for_groups(broadcast, table)).relu_()
            table = of_table(torch.cat([table, pooled(hand)], dim=1)).relu_()

        scores = (
            each_group(self.card_logits, hand).permute(2, 1, 0) + self.card_logits.bias[:, None]
        )
        by_card = by_action(scores, slots, self.cards)
        return torch.cat([by_card, self.table_logits(table)], dim=1), self.value(table).squeeze(1)


def first_cards(holding: Tensor, earlier: Tensor, most: int) -> Tensor:
    """The cards held, in order and counted from 1. An empty slot has 0."""
    place = (earlier @ holding * holding).long().clamp(0, most + 1)
    numbered = holding * earlier.sum(dim=1, keepdim=True)
    return torch.zeros_like(holding[: most + 2]).scatter_add(0, place, numbered)[1:-1]


def by_action(scores: Tensor, slots: Tensor, cards: int) -> Tensor:
    """From [row, verb, slot] to a block of `cards` actions for each verb."""
    card = slots.long().clamp(0, cards)[:, None].expand(-1, scores.shape[1], -1)
    by_card = scores.new_zeros(scores.shape[0], scores.shape[1], cards + 1)
    return by_card.scatter_add(2, card, scores)[..., 1:].flatten(1)


def pick(features: Tensor, index: Tensor) -> Tensor:
    """From [feature, card or group, row] to [feature, slot, row]."""
    return features.gather(1, index.expand(features.shape[0], -1, -1))
