"""What the combined network reads: the odds that a player would work out, by group and card."""

from typing import Any, NamedTuple

import numpy as np

from cardenvs.core.groups import Features, Rows
from cardenvs.games.zoomout import cards
from cardenvs.games.zoomout import observation as fields
from cardenvs.games.zoomout.state import Phase
from cardenvs.games.zoomout.vocabulary import Effect

GROUP_NAMES = (*cards.TRAIT_NAMES, "ZOOM")
MEMBERS = [*cards.CARDS_OF.tolist(), int(cards.COPIES_OF[cards.ZOOM])]

_MATCHABLE = cards.RANKS + cards.SUITS  # these groups come first, and then the two special ones
_GROUPS = len(GROUP_NAMES)
_MEMBERS = np.array(MEMBERS)[:, None] >> np.arange(cards.CARDS) & 1
_RACED_AT = np.eye(_GROUPS)[:, cards.RACE_ORDER]  # [group, step of the race]


def _groups_of(face: str) -> tuple[int, int]:
    """A rank and a suit. A special card has its own group, and ZOOM's, which has no rules."""
    *suit, rank = (GROUP_NAMES.index(word) for word in face.split())
    return rank, suit[0] if suit else _GROUPS - 1


CONSTANTS = {
    "members": _MEMBERS,
    "raced_at": _RACED_AT,
    "raced_before": _RACED_AT @ np.tri(cards.RANKS, k=-1) @ _RACED_AT.T,
    "padding": np.eye(_GROUPS),
    "groups_of": np.array([_groups_of(face) for face in cards.FACE_NAMES]).T[..., None],
    "kinds": np.array(
        [
            [bool(set(words) & set(face.split())) for face in cards.FACE_NAMES]
            for words in (("3", "5", "7", "9"), ("Z",), ("OO",), ("M",), ("Wild",), ("ZOOM",))
        ]
    )[..., None],
    "is_special": np.arange(_GROUPS)[:, None] >= _MATCHABLE,
    "is_odd": np.array([[name in ("3", "5", "7", "9") for name in GROUP_NAMES]]),
    "steps": np.arange(1, 7)[:, None],
    "place_values": 2 ** np.arange(fields.TURNS.width)[None],
}


class _Rival(NamedTuple):
    """What is known of one other hand. Each is [group, row]."""

    known: Any
    expected: Any  # cards
    none: Any  # the chance that it has no card of the group


def count(rows: Rows, sets: Any) -> Any:
    return rows.constant("members") @ sets


def _for_all_groups(rows: Rows, flags: Any) -> Any:
    return rows.constant("padding")[:, : flags.shape[-2]] @ flags


def _rival(rows: Rows, known: Any, lacks: Any, scarce: Any, size: Any, unseen: Any) -> _Rival:
    members = rows.constant("members")
    certain = members @ known
    hidden = (size - known.sum(0)).clip(min=0)
    spread = members[:_MATCHABLE].T
    weights = unseen * (1 - spread @ lacks).clip(min=0)
    weights = weights * (1 - (spread @ scarce).clip(max=1) * (1 - 1 / hidden.clip(min=1)))
    share = members @ weights / weights.sum(0).clip(min=0.01)
    none = rows.xp.exp(hidden * rows.xp.log(1.0001 - share.clip(max=1)))
    return _Rival(certain, certain + hidden * share, none * (1 - certain).clip(min=0))


def features(rows: Rows) -> Features:
    xp, of, members = rows.xp, rows.field, rows.constant("members")
    hand, phase, seated = of(fields.HAND)[0], of(fields.PHASE)[0], of(fields.SEATED)[0]
    sizes, wins, known = of(fields.HAND_SIZES)[:, 0], of(fields.WINS)[:, 0], of(fields.KNOWN)
    is_reversed, is_duel = of(fields.REVERSED)[0], 1 - seated[2:3]

    # One flag for each other seat: who is on the right, and who plays next.
    right = seated[1:] - xp.concat([seated[2:], seated[:1] * 0])
    left = xp.concat([seated[1:2], seated[2:] * 0])
    following = left + (right - left) * is_reversed
    of_right, of_next = (xp.sum(seat * sizes[1:], 0)[None] for seat in (right, following))
    lacks, scarce, its_known = (
        xp.sum(each * following[:, None], 0)
        for each in (of(fields.LACKS), of(fields.AT_MOST_ONE), known)
    )
    all_known = known.sum(0)
    unseen = (1 - hand - of(fields.DISCARDS)[0] - all_known).clip(min=0)
    rival = _rival(rows, its_known, lacks, scarce, of_next, unseen)

    rules = _for_all_groups(rows, of(fields.RULES))
    again = rules[Effect.PLAY_AGAIN.value] + rules[Effect.SKIP.value] * is_duel
    swaps = rules[Effect.SWAP.value] + rules[Effect.SWAP_RIGHT.value]
    triggers = hand * (members.T @ xp.stack([again, swaps])).clip(max=1)
    held, spare, held_by_others, *triggering = count(
        rows, xp.concat([xp.stack([hand, unseen, all_known]), triggers])
    )
    # Cards that give another turn, and leave a card to play in it.
    linked = members @ (triggers[0] * (members.T @ held - 2).clip(0, 1))

    # A race goes on while somebody has the rank that is due.
    runs_on = 1 - (1 - held).clip(min=0) * rival.none * is_duel
    reach = xp.exp(rows.constant("raced_before") @ xp.log(runs_on.clip(min=1e-3)))
    reach = reach * rows.constant("raced_at").sum(1)[:, None]
    due = rows.constant("raced_at") @ of(fields.RACE_STEP)[0, : cards.RANKS]
    to_match = _for_all_groups(rows, of(fields.TO_MATCH)[0])

    shared = xp.stack([held / 2, *triggering, linked, spare / 4, rival.none, rival.expected])
    own = [
        held.clip(max=1),
        (held - 1).clip(0, 1),
        held_by_others.clip(max=2),
        rival.known.clip(max=1),
        reach,
        reach * (held.clip(max=1) - 1 + rival.none),
        due,
        to_match,
        again,
        *(_for_all_groups(rows, each) for each in (lacks, scarce, of(fields.RACE_STOPS)[0])),
    ]
    by_group = xp.concat([shared, xp.stack(own), rules])

    wanted = to_match * phase[Phase.TURN.value] + due * phase[Phase.RACE.value]
    wanted = members.T @ (wanted + rows.constant("is_special"))
    slots = rows.slots((hand * wanted.clip(max=1))[: cards.FACES])
    face, is_held = (slots - 1).clip(min=0), slots.clip(max=1)[None]
    everywhere = xp.ones_like(face[:1])
    groups_of = rows.pick(rows.constant("groups_of") * everywhere, face)
    kinds = rows.pick(rows.constant("kinds") * everywhere, face)
    rank, suit = (rows.pick(xp.concat([shared, rules]), group) for group in groups_of)
    fired = rank[len(shared) :] + suit[len(shared) :]
    skips_rival = (1 - (fired[Effect.SKIP.value] - 1).abs()).clip(min=0) * is_duel
    goes_again = (fired[Effect.PLAY_AGAIN.value] + skips_rival).clip(max=1)
    follows = (2 * (rank[0] + suit[0]) - 2).clip(0, 1)
    swapped = fired[Effect.SWAP.value] * (sizes[:1] - 1 - of_right)
    swapped = swapped + fired[Effect.SWAP_RIGHT.value] * (sizes[:1] - 1 - sizes[1:2])
    derived = [goes_again, follows, goes_again * follows, rank[5] * suit[5], swapped / 3]
    parts = [is_held, kinds, rank[: len(shared)], suit[: len(shared)], fired, xp.stack(derived)]
    by_slot = xp.concat(parts) * is_held

    steps, rounds_left = rows.constant("steps"), of(fields.ROUNDS_LEFT)[0]
    smallest = xp.amin(sizes[1:] + (1 - seated[1:]) * cards.CARDS, 0)[None]
    lead = (wins[:1] - xp.amax(wins[1:], 0)).clip(-4, 4)
    turns = rows.constant("place_values") @ of(fields.TURNS)[0]
    flags = [fields.SPECIAL_ON_TOP, fields.FAULTS, fields.CALLS, fields.HELD_BACK]
    flags += [fields.WILD_IN_RACE, fields.USES_STRIPS, fields.PLAYER, fields.DEALER]
    table = [
        phase,
        *(of(field)[0] for field in flags),
        is_reversed,
        seated[2:],
        xp.log1p(xp.concat([sizes, of_right, of_next, smallest, turns / 8])),
        (sizes[:1] - steps).clip(0, 1),
        (of_next - steps).clip(0, 1),
        (smallest - steps[:3]).clip(0, 1),
        (rounds_left - steps[:3]).clip(0, 1),
        lead,
        lead / rounds_left.clip(min=1) ** 0.5,
        (lead.abs() - rounds_left + 1).clip(0, 2),  # whether this round can still matter
        wins.clip(max=4) / 2,
        rows.constant("is_odd") @ (held - rival.expected) / 2,
        xp.concat([held[_MATCHABLE:], rival.none[_MATCHABLE:]]),
        unseen.sum(0)[None] / 30,
        xp.amax(of(fields.RECYCLED), 1),
    ]
    return Features(by_group, slots, groups_of, by_slot, xp.concat(table))
