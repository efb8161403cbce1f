"""The ranks, suits and special cards, as groups that a network can treat alike."""

from cardenvs.core.game import Options
from cardenvs.core.groups import CardGroups, Combined
from cardenvs.games.zoomout import actions, cards, dense_features
from cardenvs.games.zoomout.vocabulary import INVENTIONS, invented_rule


def card_groups(options: Options) -> CardGroups:
    names = dense_features.GROUP_NAMES
    kinds = [cards.SUIT_NAMES, ("3", "5", "7", "9"), ("Z",), ("OO",), ("M",), ("Wild",), ("ZOOM",)]
    tags = [[name in kind for kind in kinds] for name in names]
    announcements: dict[int, dict[int, list[int]]] = {}
    for invention in range(INVENTIONS):
        effect, trigger = invented_rule(invention)
        announcements.setdefault(effect, {})[actions.ANNOUNCE + invention] = [trigger]
    verbs = [
        {
            actions.PLAY + face: [names.index(word) for word in name.split()]
            for face, name in enumerate(cards.FACE_NAMES)
        },
        {actions.DECLARE + trait: [trait] for trait in range(cards.RANKS + cards.SUITS)},
        *announcements.values(),
    ]
    return CardGroups(
        cards=cards.CARDS,
        members=dense_features.MEMBERS,
        tags=tags,
        group_fields=("to_match", "race_stops", "rules", "lacks", "at_most_one"),
        verbs=verbs,
        combined=Combined(
            dense_features.features,
            dense_features.count,
            dense_features.CONSTANTS,
            tags,
            slots=6,
            card_actions=(1, cards.FACES),
            verbs=verbs,
        ),
    )
