"""What the combined network reads. Each row's own deck says which cards form a group."""

from collections.abc import Callable
from typing import Any

import numpy as np

from cardenvs.core.groups import Combined, Features, Rows
from cardenvs.core.layout import Field
from cardenvs.games.animal_rummy import actions
from cardenvs.games.animal_rummy import observation as fields
from cardenvs.games.animal_rummy.cards import (
    ANIMAL_OF,
    CARDS,
    CARDS_OF,
    COLOR_OF,
    DECKS,
    MAX_GROUPS,
)
from cardenvs.games.animal_rummy.rules import TURNS_EACH, hand_size
from cardenvs.games.animal_rummy.state import Phase

_MEMBERS = CARDS_OF[..., None] >> np.arange(CARDS) & 1  # [deck, group, card]
_IS_ANIMAL = np.arange(MAX_GROUPS) < np.array(DECKS)[:, :1]


def live_cards(xp: Any, of: Callable[[Field], Any]) -> Any:
    """The cards that could still be drawn."""
    recycled = of(fields.RECYCLED)
    live = recycled + (1 - xp.amax(recycled, 1)) - of(fields.SHOWN)[1:].sum(0)
    for field in (fields.HAND, fields.TOP, fields.BURIED, fields.LAID):
        live = live - of(field)
    return live.clip(0, 1)


def count(rows: Rows, cards: Any) -> Any:
    return _in_own_deck(rows, rows.constant("members") @ cards)


def _in_own_deck(rows: Rows, for_all: Any) -> Any:
    """From [set, deck and group, row] to [set, group, row]."""
    deck = (rows.constant("deck_numbers") @ rows.field(fields.DECK_SHAPE)[0]) * MAX_GROUPS
    return rows.pick(for_all, deck + rows.constant("group_numbers"))


def _claims(rows: Rows, cards: Any, counts: Any, strengths: Any) -> Any:
    """Each card is in two groups. This counts it mostly for the stronger one."""
    signed, deck = rows.constant("signed_members"), rows.field(fields.DECK_SHAPE)[0]
    leads = signed.T @ (strengths[:, None] * deck[:, None]).flatten(1, 2)
    return (counts + _in_own_deck(rows, signed @ (cards * rows.xp.tanh(leads)))) / 2


def features(rows: Rows) -> Features:
    """Before a pile is chosen, the top discard counts as an eighth card in hand."""
    xp, of = rows.xp, rows.field
    shown, unwanted, phase = of(fields.SHOWN), of(fields.UNWANTED), of(fields.PHASE)[0]
    deck, seated = of(fields.DECK_SHAPE)[0], of(fields.SEATED)[0]
    offered = of(fields.TOP) * phase[Phase.TAKE.value]
    holding, live = of(fields.HAND) + offered, live_cards(xp, of)

    # The next seat gets the discard, so it is kept apart from the rest.
    others = xp.stack([shown[2:].sum(0), unwanted[0], unwanted[1:].sum(0)])
    counts = count(rows, xp.concat([holding, live, shown[:2], others, offered]))
    owned, spare, _, taken, _, refused, *_ = counts.split(1)
    claims = _claims(
        rows,
        xp.concat([holding, shown[1:2]]),
        xp.concat([owned, taken]),
        xp.concat([owned + spare / 8, (taken - refused / 2 + spare / 8) * 0.7]),
    )
    at_least = [(owned - (number - 1)).clip(0, 1) for number in range(2, 6)]
    laid = xp.concat([of(fields.OPENING), of(fields.SETS)[:2]])
    outs = spare * (at_least[0] - at_least[2]) / 2
    size = (rows.constant("group_sizes") @ deck)[None]
    shared = xp.concat([*at_least, counts[:-1] / 2, claims / 2, outs, laid])
    by_group = xp.concat([shared, counts[-1:], size / 8, spare.clip(0, 1)])

    slots = rows.slots(holding[0])
    card, is_held = (slots - 1).clip(min=0), slots.clip(max=1)[None]
    groups_of = rows.pick(rows.constant("groups_of") @ deck, card)
    own = rows.pick(xp.concat([offered, shown[:1]]), card)
    company = [rows.pick(shared, group) for group in groups_of]
    by_slot = xp.concat([is_held, own, *company]) * is_held

    players = seated.sum(0).clip(min=1)
    turns_each = rows.constant("place_values") @ of(fields.TURNS)[0] / players
    table = [
        phase,
        deck,
        of(fields.OWED)[0],
        seated[2:],
        of(fields.HAND_SIZES)[:, 0] / 4,
        shown.sum(1) / 2,
        unwanted.sum(1).clip(max=16) / 8,
        live.mean(1) * 2,
        xp.amax(of(fields.RECYCLED), 1),
        xp.log1p(turns_each) / 2,
        (turns_each - (TURNS_EACH - 2)).clip(0, 1),
    ]
    return Features(by_group, slots, groups_of, by_slot, xp.concat(table))


COMBINED = Combined(
    features,
    count,
    constants={
        "members": _MEMBERS.reshape(-1, CARDS),
        "signed_members": (_MEMBERS * np.where(_IS_ANIMAL, 1, -1)[..., None]).reshape(-1, CARDS),
        "group_sizes": _MEMBERS.sum(axis=2).T,
        "groups_of": np.stack([ANIMAL_OF.T, COLOR_OF.T]),
        "deck_numbers": np.arange(len(DECKS))[None],
        "group_numbers": np.arange(MAX_GROUPS)[:, None],
        "place_values": 2 ** np.arange(fields.TURNS.width)[None],
    },
    tags=[[True]] * MAX_GROUPS,
    slots=hand_size(2) + 1,
    card_actions=(3, CARDS),
    verbs=[{actions.TAKE: list(range(MAX_GROUPS))}],
)
