"""The best rule-based bot: it weighs what each card does to the hands and to the next turn."""

from typing import NamedTuple

from cardenvs.core.bits import has, lowest, members, only, size
from cardenvs.core.chance import Stream
from cardenvs.core.choice import NO_BEST, consider, pick
from cardenvs.core.fields import read
from cardenvs.core.kernels import inline_kernel, kernel
from cardenvs.core.layout import Row
from cardenvs.games.zoomout import greedy
from cardenvs.games.zoomout import observation as fields
from cardenvs.games.zoomout.actions import ANNOUNCE, DECLARE, DRAW, PLAY
from cardenvs.games.zoomout.cards import (
    ALL_RANKS,
    ALL_SUITS,
    CARDS_OF,
    DECK,
    MATCHABLE,
    NUMBERS,
    ODD_NUMBERS,
    OO,
    RACE_ORDER,
    SPECIALS,
    TRAITS_OF,
    WILD,
    ZOOM,
    cards_with,
    without_card,
)
from cardenvs.games.zoomout.state import Phase
from cardenvs.games.zoomout.vocabulary import Effect, invented_rule


class Weights(NamedTuple):
    """Tuned by play against greedy and itself, and frozen. No script reproduces them."""

    same_suit: float = 0.15  # for each card kept of the suit left on the pile
    same_rank: float = 0.4
    block: float = 1.8  # for the chance that the next seat cannot play
    spend_wild: float = -1.95
    spend_zoom: float = -1.1
    race_gain: float = 0.35  # for each card of lead expected from a race
    spend_letter: float = -0.6  # for playing a Z, OO or M in a turn
    spend_odd: float = -0.35
    extra_turn: float = 1.45  # for each card that could follow at once
    idle_extra_turn: float = 0.05  # for an extra turn with nothing to play
    spend_skip: float = 0.3
    hinder: float = 0.8  # for a skip or a forced draw, by how near the next seat is to winning
    swap_gain: float = 1.95  # for each card fewer after a swap
    spend_swap: float = -0.35
    pass_gain: float = 1.25  # for each card fewer after the OO pass
    draw: float = -2.85
    announce_skip: float = 1.55  # for each card held with that trigger
    announce_swap: float = 1.35  # the same, times the cards that a swap would shed
    any_skip: float = -0.15
    any_swap: float = -0.45
    swap_on_wild: float = 0.85


WEIGHTS = Weights()


@kernel
def choose(row: Row, mask: Row, stream: Stream) -> int:
    hand, phase = read(row, fields.HAND), lowest(read(row, fields.PHASE))
    faces, traits = read(mask, greedy.PLAYABLE), read(mask, greedy.DECLARABLE)
    inventions = read(mask, greedy.ANNOUNCEABLE)
    best = NO_BEST
    if faces and phase == Phase.TURN and size(hand) > 1:
        for face in members(faces):
            best = consider(best, face, _worth_of_playing(row, face))
        return DRAW if mask[DRAW] and best[0] < WEIGHTS.draw else PLAY + pick(best, stream)
    if traits:
        for trait in members(traits):
            best = consider(best, trait, _worth_of_leaving(row, hand, only(trait), 0))
        return DECLARE + pick(best, stream)
    if inventions:
        held = hand if phase == Phase.RACE_RULE else 0  # a new round brings new hands
        for invention in members(inventions):
            best = consider(best, invention, _worth_of_rule(row, held, invention))
        return ANNOUNCE + pick(best, stream)
    return greedy.choose(row, mask, stream)


@kernel
def _worth_of_playing(row: Row, face: int) -> float:
    kept, traits = without_card(read(row, fields.HAND), face), TRAITS_OF[face]
    if face == ZOOM:
        return WEIGHTS.spend_zoom + WEIGHTS.race_gain * _lead_from_race(row, kept)
    worth = WEIGHTS.spend_wild if face == WILD else 0.0
    worth += WEIGHTS.spend_odd * has(ODD_NUMBERS, face)
    worth += WEIGHTS.spend_letter * size(traits & ALL_RANKS & ~NUMBERS)

    players, cards_left = _players(row), float(size(kept))
    if has(traits, OO):
        cards_left += _expected(row, 1, ODD_NUMBERS) - size(kept & ODD_NUMBERS)
        worth += WEIGHTS.pass_gain * (size(kept) - cards_left)
    swaps_left = _fired(row, Effect.SWAP, traits) - _fired(row, Effect.SWAP_RIGHT, traits)
    giver = -swaps_left % players
    if giver:
        gain = size(kept) - read(row, fields.HAND_SIZES, giver)
        return worth + WEIGHTS.spend_swap + WEIGHTS.swap_gain * gain

    hindrances = _fired(row, Effect.SKIP, traits) + _fired(row, Effect.DRAW_TWO, traits)
    hindrances += _fired(row, Effect.OTHERS_DRAW, traits)
    if hindrances:
        threat = 1 / max(read(row, fields.HAND_SIZES, _next_place(row, 0, 0)), 1)
        worth += WEIGHTS.spend_skip + WEIGHTS.hinder * hindrances * threat
    return worth + _worth_of_leaving(row, kept, traits & MATCHABLE, traits)


@kernel
def _worth_of_leaving(row: Row, kept: int, to_match: int, fired: int) -> float:
    """The worth of leaving this to be matched, after the rules that the traits `fired` trigger."""
    worth = WEIGHTS.same_suit * size(kept & cards_with(to_match & ALL_SUITS))
    worth += WEIGHTS.same_rank * size(kept & cards_with(to_match & ALL_RANKS))
    answers = (cards_with(to_match) if to_match else DECK) | SPECIALS
    place = _next_place(row, _fired(row, Effect.REVERSE, fired), _fired(row, Effect.SKIP, fired))
    if place == 0 or _fired(row, Effect.PLAY_AGAIN, fired):
        return worth + (WEIGHTS.extra_turn if kept & answers else WEIGHTS.idle_extra_turn)
    return worth + WEIGHTS.block * _chance_of_none(row, place, answers)


@kernel
def _lead_from_race(row: Row, kept: int) -> float:
    """The cards that this seat can expect to race, less those of an average rival."""
    players, lead, still_running = _players(row), 0.0, 1.0
    for rank in RACE_ORDER:
        rivals = 0.0
        for place in range(1, players):
            rivals += 1 - _chance_of_none(row, place, CARDS_OF[rank])
        if kept & CARDS_OF[rank]:
            lead += still_running * (1 - rivals / (players - 1)) / (1 + rivals)
        else:
            still_running *= min(rivals, 1.0)
            lead -= still_running / (players - 1)
        if still_running < 0.05:
            break
    return lead


@kernel
def _worth_of_rule(row: Row, hand: int, invention: int) -> float:
    effect, trigger = invented_rule(invention)
    held = size(hand & CARDS_OF[trigger])
    if effect == Effect.SKIP:
        return WEIGHTS.any_skip + WEIGHTS.announce_skip * held
    if effect == Effect.SWAP:
        shed = size(hand) - 1 - read(row, fields.HAND_SIZES, _players(row) - 1)
        on_wild = WEIGHTS.swap_on_wild * has(TRAITS_OF[WILD], trigger)
        return WEIGHTS.any_swap + on_wild + WEIGHTS.announce_swap * min(held, 1) * shed
    return 0.0


@kernel
def _chance_of_none(row: Row, place: int, cards: int) -> float:
    """The chance that the seat holds none of these cards."""
    known = read(row, fields.KNOWN, place - 1)
    if known & cards:
        return 0.0
    miss = 1 - _fraction_among_unknown(row, place, cards)
    return float(miss ** max(read(row, fields.HAND_SIZES, place) - size(known), 0))


@kernel
def _expected(row: Row, place: int, cards: int) -> float:
    """How many of these cards the seat holds, on average."""
    known = read(row, fields.KNOWN, place - 1)
    unknown = read(row, fields.HAND_SIZES, place) - size(known)
    return size(known & cards) + unknown * _fraction_among_unknown(row, place, cards)


@kernel
def _fraction_among_unknown(row: Row, place: int, cards: int) -> float:
    seen = read(row, fields.HAND) | read(row, fields.DISCARDS) | read(row, fields.KNOWN, place - 1)
    possible = DECK & ~seen & ~cards_with(read(row, fields.LACKS, place - 1))
    return size(possible & cards) / max(size(possible), 1)


@kernel
def _next_place(row: Row, reverses: int, skips: int) -> int:
    """How many places to the left the next turn falls."""
    direction = -1 if (read(row, fields.REVERSED) + reverses) % 2 else 1
    return direction * (1 + skips) % _players(row)


@inline_kernel
def _players(row: Row) -> int:
    return max(size(read(row, fields.SEATED)), 2)


@inline_kernel
def _fired(row: Row, effect: Effect, traits: int) -> int:
    return size(read(row, fields.RULES, effect) & traits)
