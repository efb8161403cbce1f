"""Animal Rummy's large network, which weighs each card in hand in the light of the others.

Whether a hand can go out depends on which cards belong to two of its groups at once. The default
network sees only how many cards each group has, and so cannot tell.
"""

from typing import Any

import torch
from torch import Tensor

from cardenvs.core.layout import Field
from cardenvs.games.animal_rummy import actions, cards
from cardenvs.games.animal_rummy import observation as fields
from cardenvs.games.animal_rummy.rules import hand_size
from cardenvs.games.animal_rummy.state import Phase
from cardenvs.learn.actor_critic import ActorCritic, each_group, for_groups, layer, pooled

_SLOTS = hand_size(2) + 1
_CARD_VERBS = 3  # discard, lay by animal and lay by color: the first three blocks of actions
_SCALE = 0.5  # for a number of cards


class HandNetwork(ActorCritic):
    """Before a pile is chosen, the top discard counts as an eighth card in hand.

    As in `GroupNetwork`, the row is the last axis of most tensors, for speed.
    """

    members: Tensor
    groups_of: Tensor
    earlier: Tensor

    def __init__(self, options: Any, width: int = 32) -> None:
        super().__init__()
        deck = cards.DECKS.index(options.deck)
        groups_of = torch.stack(
            [torch.tensor(of[deck]) for of in (cards.ANIMAL_OF, cards.COLOR_OF)]
        )
        wiring = {
            "groups_of": groups_of,
            "members": torch.nn.functional.one_hot(groups_of).sum(dim=0).T.float(),
            "earlier": torch.ones(cards.CARDS, cards.CARDS).tril(),
        }
        for name, table in wiring.items():
            self.register_buffer(name, table, persistent=False)
        held, _, table = self._facts(torch.zeros(fields.OBSERVATION.size, 1))
        self.sizes = [held.numel(), _SLOTS, len(table)]
        self.read_card = layer(len(held), width)
        self.read_table = layer(len(table) + width, width)
        self.first_news = layer(width, width, gain=0.5)
        self.compare_card = layer(width, width, bias=False)
        self.compare_table = layer(2 * width, width)
        self.second_news = layer(width, width, gain=0.5)
        self.weigh_card = layer(width, width, bias=False)
        self.weigh_table = layer(2 * width, width)
        self.card_logits = layer(width, _CARD_VERBS, gain=0.01)
        self.table_logits = layer(width, actions.ACTIONS.size - actions.DRAW, gain=0.01)
        self.value = layer(width, 1, gain=0.1)

    def perceive(self, observation: Tensor) -> Tensor:
        held, slots, table = self._facts(observation.T.contiguous().float())
        return torch.cat([held.transpose(0, 1).flatten(0, 1), slots, table]).T

    def _facts(self, seen: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """What is known of each slot's card, which card that is, and the rest of the table."""
        shown, unwanted, sets = (_of(seen, f) for f in (fields.SHOWN, fields.UNWANTED, fields.SETS))
        phase = _of(seen, fields.PHASE)[0]
        offered = _of(seen, fields.TOP) * phase[Phase.TAKE.value]
        holding, live = _of(seen, fields.HAND) + offered, _live_cards(seen)

        # The next seat gets the discard, so it is kept apart from the rest.
        owned, spare, taken = (self.members @ pile for pile in (holding, live, shown))
        refused = self.members @ torch.stack([unwanted[0], unwanted[1:].sum(dim=0)])
        amounts = torch.cat([owned, spare, taken[:2], taken[2:].sum(dim=0, keepdim=True), refused])
        at_least = [(owned - (count - 1)).clamp(0, 1) for count in range(2, 6)]
        laid = torch.cat([_of(seen, fields.OPENING), sets[:2]])[:, : len(self.members)]
        by_group = torch.cat([*at_least, amounts * _SCALE, laid])

        slots = self._slots(holding[0])
        card = (slots.long() - 1).clamp(min=0)
        company = [_pick(by_group, of[card]) for of in self.groups_of]
        held = torch.cat([*company, _pick(offered, card), _pick(shown[:1], card)])

        table = [
            phase,
            _of(seen, fields.OWED)[0],
            _of(seen, fields.SEATED)[0, 2:],
            _of(seen, fields.HAND_SIZES)[:, 0] * _SCALE**2,
            taken[1:].square().sum(dim=1).sqrt() * _SCALE,  # how near to sets the others look
            live.mean(dim=1) * 2,
        ]
        return held * slots.clamp(max=1), slots, torch.cat(table)

    def _slots(self, holding: Tensor) -> Tensor:
        """The cards held, in order and counted from 1. An empty slot has 0."""
        place = (self.earlier @ holding * holding).long().clamp(0, _SLOTS)
        numbered = holding * self.earlier.sum(dim=1, keepdim=True)
        return torch.zeros_like(holding[: _SLOTS + 1]).scatter_add(0, place, numbered)[1:]

    def evaluate(self, facts: Tensor) -> tuple[Tensor, Tensor]:
        held, slots, table = torch.split(facts, self.sizes, dim=1)
        hand = each_group(self.read_card, torch.unflatten(held, 1, (_SLOTS, -1)).permute(1, 2, 0))
        hand = hand.add_(self.read_card.bias[:, None]).relu_()
        table = self.read_table(torch.cat([table, pooled(hand)], dim=1)).relu_()
        for news, of_card, of_table in (
            (self.first_news, self.compare_card, self.compare_table),
            (self.second_news, self.weigh_card, self.weigh_table),
        ):
            hand = each_group(of_card, hand).add_(for_groups(news, table)).relu_()
            table = of_table(torch.cat([table, pooled(hand)], dim=1)).relu_()

        opinions = (
            each_group(self.card_logits, hand).permute(2, 1, 0) + self.card_logits.bias[:, None]
        )
        card = slots.long().clamp(0, cards.CARDS)[:, None].expand(-1, _CARD_VERBS, -1)
        by_card = facts.new_zeros(facts.shape[0], _CARD_VERBS, cards.CARDS + 1)
        by_card = by_card.scatter_add(2, card, opinions)[..., 1:].flatten(1)
        return torch.cat([by_card, self.table_logits(table)], dim=1), self.value(table).squeeze(1)


def _of(seen: Tensor, field: Field) -> Tensor:
    """A field as [slot, flag, row]."""
    return torch.unflatten(seen[field.start : field.stop], 0, (field.slots, field.width))


def _live_cards(seen: Tensor) -> Tensor:
    """The cards that could still be drawn."""
    recycled = _of(seen, fields.RECYCLED)
    live = recycled + (1 - recycled.amax(dim=1)) - _of(seen, fields.SHOWN)[1:].sum(dim=0)
    for field in (fields.HAND, fields.TOP, fields.BURIED, fields.LAID):
        live = live - _of(seen, field)
    return live.relu()


def _pick(facts: Tensor, index: Tensor) -> Tensor:
    """From [fact, card or group, row] to [fact, slot, row]."""
    return facts.gather(1, index.expand(facts.shape[0], -1, -1))
