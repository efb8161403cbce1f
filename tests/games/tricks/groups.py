"""Optional: neighboring cards play alike, so a network may share its weights among their bands."""

from cardenvs.core.bits import first
from cardenvs.core.groups import CardGroups, Hand, HandFeatures
from tests.games.tricks.observation import DISCARDS, HAND, TAKEN, TRICK
from tests.games.tricks.rules import CARDS, HAND_SIZE, PLAY

BAND = 4
BANDS = range(CARDS // BAND)


def card_groups(options):
    return CardGroups(
        cards=CARDS,
        members=[first(BAND) << BAND * band for band in BANDS],
        tags=[[band > lower for lower in BANDS] for band in BANDS],
        group_fields=(),
        verbs=[{PLAY + card: [card // BAND] for card in range(CARDS)}],
        hand=Hand(most_cards=HAND_SIZE, card_verbs=1, features=hand_features),
    )


def hand_features(xp, of, members):
    piles = xp.concat([of(HAND), of(TRICK), of(DISCARDS)])
    lower_cards = (1 - piles).cumsum(1) / CARDS
    return HandFeatures(of(HAND)[0], members @ piles, lower_cards, of(TAKEN)[:, 0])
