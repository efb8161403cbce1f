"""Zany rules: how they come into force, and what they do."""

from cardenvs.core.bits import first, has, nth, only, size
from cardenvs.core.chance import random_below, random_member
from cardenvs.core.kernels import inline_kernel, kernel
from cardenvs.core.state import LEFT, RIGHT, neighbor, report
from cardenvs.games.zoomout.cards import ALL_RANKS, DECK, MATCHABLE, RANKS, TRAITS_OF, WILD_TRAIT
from cardenvs.games.zoomout.piles import pass_cards, take_cards
from cardenvs.games.zoomout.state import EventKind, State
from cardenvs.games.zoomout.vocabulary import (
    EFFECTS,
    INVENTIONS,
    PATTERN_TRIGGERS,
    PATTERNS,
    Effect,
    invented_rule,
    rule_number,
)

NO_STRIP = -1


@kernel
def announce(state: State, seat: int, effect: int, trigger: int) -> None:
    """The rule binds everyone until the game ends."""
    state.rules[effect] |= only(trigger)
    report(state, EventKind.ANNOUNCED, seat, rule_number(effect, trigger))


@kernel
def open_inventions(state: State) -> int:
    """The choices of an announcer, as `invented_rule` numbers them, that are not yet in force."""
    in_force = 0
    for effect in range(PATTERNS):
        on_ranks, on_wild = state.rules[effect] & ALL_RANKS, has(state.rules[effect], WILD_TRAIT)
        in_force |= (on_ranks | on_wild << RANKS) << effect * PATTERN_TRIGGERS
    return first(INVENTIONS) & ~in_force


@kernel
def turn_over_strip(state: State, seat: int) -> None:
    """The top strip comes into force, if any is left."""
    effect, trigger = take_strip(state)
    if effect != NO_STRIP:
        announce(state, seat, effect, trigger)


@kernel
def take_strip(state: State) -> tuple[int, int]:
    """Its effect and its trigger. Picking it now is the same as shuffling."""
    left = 0
    for effect in range(EFFECTS):
        left += size(state.strips_left[effect])
    place = random_below(state.strip_stream, left)
    for effect in range(EFFECTS):
        if place < size(state.strips_left[effect]):
            trigger = nth(state.strips_left[effect], place)
            state.strips_left[effect] &= ~only(trigger)
            return effect, trigger
        place -= size(state.strips_left[effect])
    return NO_STRIP, 0


@kernel
def draw_starting_rules(state: State) -> None:
    """From the strips, or from all that a player could invent. There may be too many for events."""
    for _ in range(state.starting_rules):
        if state.uses_strips:
            effect, trigger = take_strip(state)
        else:
            effect, trigger = invented_rule(
                random_member(state.strip_stream, open_inventions(state))
            )
        state.rules[effect] |= only(trigger)


@kernel
def earn_rule(state: State, seat: int) -> bool:
    """The seat has earned a new rule. Returns whether it must now choose one."""
    if state.uses_strips:
        turn_over_strip(state, seat)
        return False
    return open_inventions(state) != 0


@inline_kernel
def times_fired(state: State, effect: Effect) -> int:
    """How many rules with this effect the top card triggers: by rank, by suit, or as a Wild."""
    return size(state.rules[effect] & TRAITS_OF[state.top])


@inline_kernel
def fires_any(state: State) -> bool:
    """Whether the top card triggers a rule. Most do not, and one test spares them eight."""
    triggers = 0
    for effect in range(EFFECTS):
        triggers |= state.rules[effect]
    return bool(triggers & TRAITS_OF[state.top])


@kernel
def move_and_add_cards(state: State) -> None:
    """The rules that swap hands, and then those that make others draw."""
    player = state.player
    for _ in range(times_fired(state, Effect.SWAP)):
        pass_cards(state, DECK, MATCHABLE, LEFT)
        report(state, EventKind.SWAPPED, player, Effect.SWAP)
    for _ in range(times_fired(state, Effect.SWAP_RIGHT)):
        pass_cards(state, DECK, MATCHABLE, RIGHT)
        report(state, EventKind.SWAPPED, player, Effect.SWAP_RIGHT)
    for _ in range(times_fired(state, Effect.DRAW_TWO)):
        take_cards(state, neighbor(state, player, state.direction), 2)
    for _ in range(times_fired(state, Effect.OTHERS_DRAW)):
        for places in range(1, state.players):
            take_cards(state, neighbor(state, player, places), 1)


@inline_kernel
def redirect_play(state: State) -> int:
    """The rules that reverse, and then those that skip. Returns the seat that plays next."""
    for _ in range(times_fired(state, Effect.REVERSE)):
        state.direction = -state.direction
        report(state, EventKind.REVERSED, state.player, 0)
    if times_fired(state, Effect.PLAY_AGAIN):
        report(state, EventKind.PLAYS_AGAIN, state.player, 0)
        return state.player
    seat = neighbor(state, state.player, state.direction)
    for _ in range(times_fired(state, Effect.SKIP)):
        report(state, EventKind.SKIPPED, seat, 0)
        seat = neighbor(state, seat, state.direction)
    return seat
