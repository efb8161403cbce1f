"""What a batch does to each of its rows, as kernels. A row holds one game after another."""

from enum import IntEnum
from typing import Annotated, Any, NamedTuple

import numpy as np

from cardenvs.core.actions import WORDS, count_legal, is_legal, nth_legal, random_legal
from cardenvs.core.chance import derive
from cardenvs.core.fields import scratch_row, write_mask
from cardenvs.core.game import NO_FORECAST, Game
from cardenvs.core.kernels import inline_kernel, kernel
from cardenvs.core.state import MAX_PLAYERS, Array, BaseState, Index, neighbor
from cardenvs.engine import recording, steps
from cardenvs.engine.network.forward import Network, choose_place
from cardenvs.engine.scripts import Script, choose

WAIT, DEAL, FORFEIT = -1, -2, -3  # commands, beside the actions
CALLER, PYTHON = -1, -2  # controllers, beside the scripts
FIRST_NETWORK = len(Script)  # and so are the networks, from this number on
BY_LOT = MAX_PLAYERS  # instead of a focal seat

_FOCAL_DRAW, _BOT_STREAMS = 1 << 32, 1 << 33  # labels for chance that no game uses
_ENDLESS = 1_000_000  # moves of a playout; the games' turn caps end real ones long before


class Status(IntEnum):
    """Why a row has stopped."""

    READY = 0  # for the caller
    BOT_TO_ACT = 1  # one that is written in Python
    LOG_FULL = 2
    ILLEGAL = 3  # and the action was not played
    LOADED = 4  # it is to start from its origin


class Progress:
    """Declares the record of what a row keeps beside its game's state."""

    index: int  # which of the seed's games this is
    next_index: int
    reward: Annotated[float, np.float64]  # the focal seat's, for the last step
    share: Annotated[float, np.float64]  # the focal seat's, of the last game that ended
    moves: Annotated[int, np.int32]
    deals: Annotated[int, np.int32]  # how many games the row has begun
    lineup: Annotated[Array, np.int16, MAX_PLAYERS]  # the controllers, from the focal seat on
    awaited: Annotated[int, np.int16]  # the controller of the seat to act
    focal_seat: Index
    next_focal_seat: Index
    opener: Index  # the seat that decided first
    observer: Index  # whose observation is in the output
    status: Index
    unpaid: Index  # the caller has acted, and not had its rewards


class Buffers(NamedTuple):
    """All of a batch. Each array has a row for each game, but for `controllers`."""

    observation: Any
    action_mask: Any
    seat: Any
    done: Any
    rewards: Any
    states: Any
    progress: Any
    commands: Any
    legal: Any  # a dense copy, so that checking a batch reads little memory
    streams: Any  # of each seat's scripted bot
    controllers: Any  # for each number in a lineup: a script, a network, CALLER or PYTHON
    log: Any  # the actions of each game. Without columns, none are kept
    origins: Any  # the states that playouts began from. Without rows, these are whole games
    rings: Any  # the history of each seat. Without rows, none is kept
    seed: Any
    skip_forced: bool
    auto_reset: bool


class WithNetworks(NamedTuple):
    batch: Buffers
    weights: Any  # of one network after another
    networks: Any  # for each: its first row, its blocks, its depth, and whether it samples


@inline_kernel
def advance(game: Game, row: int, batch: Buffers) -> bool:
    """Carry out the row's command, and play on until it must stop. True unless it is READY."""
    return _advance(game, row, batch, False, _scripted_move, None)


@inline_kernel
def advance_plain(game: Game, row: int, batch: Buffers) -> bool:
    """The same for a batch without bots, log, history or playouts. The compiler drops all those."""
    return _advance(game, row, batch, True, _scripted_move, None)


@inline_kernel
def advance_with_networks(game: Game, row: int, args: WithNetworks) -> bool:
    """The same with sparse networks in some seats. Other batches need not compile those."""
    return _advance(game, row, args.batch, False, _bots_move, (args.weights, args.networks))


@inline_kernel
def _advance(game: Game, row: int, batch: Buffers, plain: bool, move_of: Any, bots: Any) -> bool:
    state, progress, command = batch.states[row], batch.progress[row], batch.commands[row]
    if not plain and progress.status == Status.LOADED:
        batch.states[row] = batch.origins[row]
        _begin(state, progress, batch.streams[row])
        if len(batch.rings):
            recording.record_unknown_past(state, batch.rings[row])
    if progress.status == Status.READY or command == DEAL:
        if command == WAIT:
            return False
        progress.unpaid = command != DEAL
        _clear_rewards(row, batch)
    progress.status = _play(game, row, batch, command, plain, move_of, bots)

    observer = state.seat
    if not plain:
        progress.awaited = _in_turn(state, progress)
        if state.winners and batch.controllers[progress.awaited] != CALLER:
            observer = progress.focal_seat
    progress.observer = batch.seat[row] = observer
    steps.observe(game, state, observer, batch.observation[row])
    write_mask(game.actions, state.legal, batch.action_mask[row])
    for word in range(WORDS):
        batch.legal[row, word] = state.legal[word]
    return bool(progress.status != Status.READY)


@inline_kernel
def _play(
    game: Game, row: int, batch: Buffers, command: int, plain: bool, move_of: Any, bots: Any
) -> int:
    """The one loop of play. Returns a `Status`."""
    state, progress = batch.states[row], batch.progress[row]
    is_playout, has_history = (
        not plain and len(batch.origins) > 0,
        not plain and len(batch.rings) > 0,
    )
    while True:
        if command == DEAL:
            _deal_next(game, state, progress, batch.seed, len(batch.states))
            _begin(state, progress, batch.streams[row])
            if has_history:
                recording.record_for_all(game, state, recording.NOBODY, 0, batch.rings[row])
        elif command == FORFEIT and not state.winners:
            steps.forfeit(game, state)
            if has_history:
                recording.record_forfeit(state, batch.rings[row])
        elif command >= 0 and not is_legal(state.legal, command):
            return Status.ILLEGAL.value
        elif command >= 0 and not state.winners:
            actor = state.seat
            steps.move(game, state, command)
            if has_history:
                recording.record_for_all(game, state, actor, command, batch.rings[row])
            progress.moves += 1
            if not plain and batch.log.shape[1]:
                batch.log[row, progress.moves - 1] = command
                if progress.moves == batch.log.shape[1]:
                    return Status.LOG_FULL.value

        if is_playout and not state.winners:
            progress.share = game.kernels.forecast(state, batch.origins[row], progress.focal_seat)
            if progress.share != NO_FORECAST or progress.moves >= _ENDLESS:
                return Status.READY.value if progress.moves < _ENDLESS else Status.ILLEGAL.value
        controller = CALLER if plain else batch.controllers[_in_turn(state, progress)]
        if batch.skip_forced and steps.is_forced(state):
            command = nth_legal(state.legal, 0)
        elif state.winners or controller == CALLER:
            if not (_settle(game, row, batch) and batch.auto_reset):
                return Status.READY.value
            command = DEAL
        elif controller == PYTHON:
            return Status.BOT_TO_ACT.value
        else:
            stream = batch.streams[row, 0 if is_playout else state.seat]
            command = move_of(game, state, controller, stream, bots)
            if command < 0:
                return Status.ILLEGAL.value


@inline_kernel
def _in_turn(state: BaseState, progress: Progress) -> int:
    """The place in `controllers` of the one that plays the seat to act."""
    return int(progress.lineup[neighbor(state, state.seat, -progress.focal_seat)])


@kernel
def _deal_next(game: Game, state: BaseState, progress: Progress, seed: Any, stride: int) -> None:
    progress.index = progress.next_index
    progress.next_index += stride
    steps.deal(game, state, seed, progress.index)
    by_lot = int(np.int64(derive(state.key, _FOCAL_DRAW) % np.uint64(state.players)))
    progress.focal_seat = by_lot if progress.next_focal_seat == BY_LOT else progress.next_focal_seat


@kernel
def _begin(state: BaseState, progress: Progress, streams: Any) -> None:
    progress.moves, progress.opener = 0, state.seat
    progress.deals += 1
    for seat in range(state.players):
        streams[seat, 0] = derive(state.key, _BOT_STREAMS + seat)


@kernel
def _scripted_move(game: Game, state: BaseState, script: int, stream: Any, bots: Any) -> int:
    """A script is never handed the state."""
    observation, mask = scratch_row(game.observation), scratch_row(game.actions)
    steps.observe(game, state, state.seat, observation)
    write_mask(game.actions, state.legal, mask)
    return choose(game, script, observation, mask, stream)


@kernel
def _bots_move(game: Game, state: BaseState, controller: int, stream: Any, bots: Any) -> int:
    """Nor is a network."""
    if controller < FIRST_NETWORK:
        return _scripted_move(game, state, controller, stream, None)
    if count_legal(state.legal) == 1:
        return nth_legal(state.legal, 0)
    weights, networks = bots
    shape, observation = networks[controller - FIRST_NETWORK], scratch_row(game.observation)
    network = Network(weights[shape[0] :], shape[1], shape[2])
    steps.observe(game, state, state.seat, observation)
    place = choose_place(game, network, observation, state.legal, shape[3] != 0, stream)
    return nth_legal(state.legal, place)


@inline_kernel
def _clear_rewards(row: int, batch: Buffers) -> None:
    batch.done[row], batch.progress[row].reward = False, 0.0
    for seat in range(batch.rewards.shape[1]):
        batch.rewards[row, seat] = 0


@inline_kernel
def _settle(game: Game, row: int, batch: Buffers) -> bool:
    """Pay the caller's seats, once for each of its actions. Returns whether that ended a game."""
    state, progress = batch.states[row], batch.progress[row]
    pays, progress.unpaid = progress.unpaid, False
    if state.winners:
        progress.share = steps.share(state, progress.focal_seat)
    if not (pays and (state.winners or state.shaping)):
        return False
    for place in range(state.players):
        if batch.controllers[progress.lineup[place]] == CALLER:
            seat = neighbor(state, progress.focal_seat, place)
            reward = batch.rewards[row, seat] = steps.collect_reward(game, state, seat)
            progress.reward = progress.reward if place else reward
    batch.done[row] = state.winners != 0
    return bool(state.winners)


@inline_kernel
def is_illegal(game: Game, row: int, arrays: Any) -> bool:
    legal, actions = arrays
    return not is_legal(legal[row], actions[row])


@inline_kernel
def pick_random(game: Game, row: int, arrays: Any) -> bool:
    legal, streams, actions = arrays
    actions[row] = random_legal(legal[row], streams[row])
    return False


@inline_kernel
def observe_everything(game: Game, row: int, arrays: Any) -> bool:
    states, progress, rows = arrays
    steps.observe_everything(game, states[row], progress[row].observer, rows[row])
    return False
