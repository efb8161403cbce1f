"""The fixed baseline: play the commonest suit, and keep the special cards for last."""

from cardenvs.core.bits import has, members, size
from cardenvs.core.chance import Stream, random_member
from cardenvs.core.choice import NO_BEST, consider, first_legal, pick
from cardenvs.core.fields import read
from cardenvs.core.kernels import kernel
from cardenvs.core.layout import Field, Row
from cardenvs.games.zoomout import actions
from cardenvs.games.zoomout import observation as fields
from cardenvs.games.zoomout.cards import (
    ALL_SUITS,
    CARDS_OF,
    FACES,
    RANKS,
    SPECIALS,
    SUITS,
    WILD,
    ZOOM,
)
from cardenvs.games.zoomout.state import Duty
from cardenvs.games.zoomout.vocabulary import INVENTIONS

# Parts of the action mask.
PLAYABLE = Field("playable", actions.PLAY, FACES)
DECLARABLE = Field("declarable", actions.DECLARE, RANKS + SUITS)
ANNOUNCEABLE = Field("announceable", actions.ANNOUNCE, INVENTIONS)


@kernel
def choose(row: Row, mask: Row, stream: Stream) -> int:
    hand = read(row, fields.HAND)
    faces = read(mask, PLAYABLE)
    if faces:
        return actions.PLAY + _commonest_suit_first(hand, faces, stream)
    traits = read(mask, DECLARABLE)
    if traits:
        suits = traits & ALL_SUITS
        return actions.DECLARE + _most_held(hand, suits if suits else traits, stream)
    inventions = read(mask, ANNOUNCEABLE)
    if inventions:
        return actions.ANNOUNCE + random_member(stream, inventions)
    if mask[actions.APPOINT]:
        return actions.APPOINT + max(size(read(row, fields.SEATED)) - 1, 0)
    if mask[actions.PASS]:
        return honest_call(row, mask)
    return first_legal(mask)


@kernel
def _commonest_suit_first(hand: int, faces: int, stream: Stream) -> int:
    if not faces & ~SPECIALS:
        return ZOOM if has(faces, ZOOM) else WILD
    best = NO_BEST
    for face in members(faces & ~SPECIALS):
        best = consider(best, face, size(hand & CARDS_OF[RANKS + face // RANKS]))
    return pick(best, stream)


@kernel
def _most_held(hand: int, traits: int, stream: Stream) -> int:
    best = NO_BEST
    for trait in members(traits):
        best = consider(best, trait, size(hand & CARDS_OF[trait]))
    return pick(best, stream)


@kernel
def honest_call(row: Row, mask: Row) -> int:
    """With manual calls: do what is owed, and catch every fault."""
    faults = read(row, fields.FAULTS)
    if mask[actions.SHOUT] and has(faults, Duty.SHOUT):
        return actions.SHOUT
    if mask[actions.STUNT] and has(faults, Duty.STUNT):
        return actions.STUNT
    return actions.CATCH if mask[actions.CATCH] and faults else actions.PASS
