"""The steps of play that are the same in every game, as kernels over one state."""

from typing import Any

from cardenvs.core.actions import allow_none, count_legal, nth_legal
from cardenvs.core.bits import has, size
from cardenvs.core.chance import derive
from cardenvs.core.fields import blank_hidden, blank_observation, finish
from cardenvs.core.kernels import inline_kernel
from cardenvs.core.layout import Row
from cardenvs.core.state import MAX_PLAYERS, BaseState
from cardenvs.engine.cpu.compiler import game_kernel

_start = game_kernel("start")
_apply = game_kernel("apply", inline=True)
_list_legal = game_kernel("list_legal", inline=True)
_standing = game_kernel("standing")
_observe = game_kernel("observe", inline=True)
_reveal = game_kernel("reveal", inline=True)
imagine = game_kernel("imagine")
is_playable = game_kernel("is_playable")


@inline_kernel
def observe(state: BaseState, seat: int, row: Row) -> None:
    draft = blank_observation(state)
    _observe(state, seat, draft)
    finish(draft, row)


@inline_kernel
def reveal(state: BaseState, seat: int, row: Row) -> None:
    draft = blank_hidden(state)
    _reveal(state, seat, draft)
    finish(draft, row)


@inline_kernel
def update_legal(state: BaseState) -> None:
    allow_none(state.legal)
    _list_legal(state)


@inline_kernel
def deal(state: BaseState, seed: Any, index: int) -> None:
    """Begin game number `index` of this seed."""
    state.key = derive(seed, index)  # type: ignore[assignment]
    state.winners = 0
    state.event_count = 0
    for seat in range(MAX_PLAYERS):
        state.paid[seat] = 0
    _start(state)
    update_legal(state)


@inline_kernel
def move(state: BaseState, action: int) -> None:
    """Carry out a legal action. In a finished game that is `pass`, which changes nothing."""
    state.event_count = 0
    if not state.winners:
        _apply(state, action)
        update_legal(state)


@inline_kernel
def is_forced(state: BaseState) -> bool:
    return not state.winners and count_legal(state.legal) == 1


@inline_kernel
def play_forced_moves(state: BaseState) -> None:
    while is_forced(state):
        move(state, nth_legal(state.legal, 0))


@inline_kernel
def share(state: BaseState, seat: int) -> float:
    """The seat's part of the one win."""
    return 1 / size(state.winners) if has(state.winners, seat) else 0.0


@inline_kernel
def collect_reward(state: BaseState, seat: int) -> float:
    """What the seat has earned since it last collected.

    Shaped rewards are advances on the result, so a game's rewards add up to the same either way.
    """
    earned = 0.0
    if state.winners:
        earned = (state.players * share(state, seat) - 1) / (state.players - 1)
    elif state.shaping:
        total = 0
        for other in range(state.players):
            total += _standing(state, other)
        earned = state.shaping * (_standing(state, seat) - total / state.players)
    reward: float = earned - state.paid[seat]
    state.paid[seat] = earned
    return reward
