"""The animals and colors, as groups that a network can treat alike."""

from collections.abc import Callable
from typing import Any

from cardenvs.core.groups import CardGroups, Hand, HandFeatures
from cardenvs.core.layout import Field
from cardenvs.games.animal_rummy import actions
from cardenvs.games.animal_rummy import observation as fields
from cardenvs.games.animal_rummy.cards import ANIMAL_OF, CARDS, CARDS_OF, COLOR_OF, DECKS
from cardenvs.games.animal_rummy.dense_features import COMBINED, live_cards
from cardenvs.games.animal_rummy.options import Options
from cardenvs.games.animal_rummy.rules import hand_size
from cardenvs.games.animal_rummy.state import Phase

_SCALE = 0.5  # for a number of cards


def card_groups(options: Options) -> CardGroups:
    deck = DECKS.index(options.deck)
    groups = range(sum(options.deck))
    animal, color = ANIMAL_OF[deck].tolist(), COLOR_OF[deck].tolist()
    cards = range(CARDS)
    return CardGroups(
        cards=CARDS,
        members=[int(CARDS_OF[deck, group]) for group in groups],
        tags=[[group in animal, group in color] for group in groups],
        group_fields=("opening", "sets"),
        verbs=[
            {actions.DISCARD + card: [animal[card], color[card]] for card in cards},
            # A lay goes into one group, and takes the card away from its other one.
            {actions.LAY_BY_ANIMAL + card: [animal[card]] for card in cards}
            | {actions.LAY_BY_COLOR + card: [color[card]] for card in cards},
            {actions.LAY_BY_ANIMAL + card: [color[card]] for card in cards}
            | {actions.LAY_BY_COLOR + card: [animal[card]] for card in cards},
            {actions.TAKE: list(groups)},
        ],
        last_verb_is_about="top",
        hand=Hand(most_cards=hand_size(2) + 1, card_verbs=3, features=hand_features),
        rewards_belief=True,
        combined=COMBINED,
    )


def hand_features(xp: Any, of: Callable[[Field], Any], members: Any) -> HandFeatures:
    """Before a pile is chosen, the top discard counts as an eighth card in hand."""
    shown, unwanted, phase = of(fields.SHOWN), of(fields.UNWANTED), of(fields.PHASE)[0]
    offered = of(fields.TOP) * phase[Phase.TAKE.value]
    holding, live = of(fields.HAND) + offered, live_cards(xp, of)

    # The next seat gets the discard, so it is kept apart from the rest.
    owned, spare, taken = (members @ pile for pile in (holding, live, shown))
    refused = members @ xp.stack([unwanted[0], unwanted[1:].sum(0)])
    amounts = xp.concat([owned, spare, taken[:2], taken[2:].sum(0)[None], refused])
    at_least = [(owned - (count - 1)).clip(0, 1) for count in range(2, 6)]
    laid = xp.concat([of(fields.OPENING), of(fields.SETS)[:2]])[:, : len(members)]
    table = [
        phase,
        of(fields.OWED)[0],
        of(fields.SEATED)[0, 2:],
        of(fields.HAND_SIZES)[:, 0] * _SCALE**2,
        xp.sqrt(xp.square(taken[1:]).sum(1)) * _SCALE,  # how near to sets the others look
        live.mean(1) * 2,
    ]
    by_group = xp.concat([*at_least, amounts * _SCALE, laid])
    return HandFeatures(holding[0], by_group, xp.concat([offered, shown[:1]]), xp.concat(table))
