"""The steps of play that are the same in every game, as kernels over one state."""

from typing import Any

from cardenvs.core.actions import allow, allow_none, count_legal
from cardenvs.core.bits import first, has, only, size
from cardenvs.core.chance import derive
from cardenvs.core.fields import blank_draft, finish
from cardenvs.core.game import Game
from cardenvs.core.kernels import inline_kernel
from cardenvs.core.layout import Row
from cardenvs.core.state import MAX_PLAYERS, BaseState


@inline_kernel
def observe(game: Game, state: BaseState, seat: int, row: Row) -> None:
    draft = blank_draft(game.observation)
    game.kernels.observe(state, seat, draft)
    finish(draft, row)


@inline_kernel
def observe_everything(game: Game, state: BaseState, seat: int, row: Row) -> None:
    """The seat's observation, followed by all that it cannot see."""
    observe(game, state, seat, row)
    draft = blank_draft(game.hidden)
    game.kernels.reveal(state, seat, draft)
    finish(draft, row[game.observation.size :])


@inline_kernel
def update_legal(game: Game, state: BaseState) -> None:
    allow_none(state.legal)
    game.kernels.list_legal(state)


@inline_kernel
def deal(game: Game, state: BaseState, seed: Any, index: int) -> None:
    """Begin game number `index` of this seed."""
    state.key = derive(seed, index)  # type: ignore[assignment]
    state.winners = 0
    state.event_count = 0
    for seat in range(MAX_PLAYERS):
        state.paid[seat] = 0
    game.kernels.start(state)
    update_legal(game, state)


@inline_kernel
def move(game: Game, state: BaseState, action: int) -> None:
    """Carry out a legal action in a game that is not over."""
    state.event_count = 0
    game.kernels.apply(state, action)
    update_legal(game, state)


@inline_kernel
def end_early(game: Game, state: BaseState, winners: int) -> None:
    """End the game in any phase, without the rules."""
    state.winners = winners
    state.event_count = 0
    allow_none(state.legal)
    allow(state.legal, game.pass_action)


@inline_kernel
def forfeit(game: Game, state: BaseState) -> None:
    """The seat to act gives up, and the others share the win."""
    end_early(game, state, first(state.players) & ~only(state.seat))


@inline_kernel
def is_forced(state: BaseState) -> bool:
    return not state.winners and count_legal(state.legal) == 1


@inline_kernel
def share(state: BaseState, seat: int) -> float:
    """The seat's part of the one win."""
    return 1 / size(state.winners) if has(state.winners, seat) else 0.0


@inline_kernel
def collect_reward(game: Game, state: BaseState, seat: int) -> float:
    """What the seat has earned since it last collected.

    Shaped rewards are advances on the result, so a game's rewards add up to the same either way.
    """
    earned = 0.0
    if state.winners:
        earned = (state.players * share(state, seat) - 1) / (state.players - 1)
    elif state.shaping:
        total = 0
        for other in range(state.players):
            total += game.kernels.standing(state, other)
        earned = state.shaping * (game.kernels.standing(state, seat) - total / state.players)
    reward: float = earned - state.paid[seat]
    state.paid[seat] = earned
    return reward
