"""The evaluator in which a sparse network plays on and judges, without leaving the engine."""

from typing import TYPE_CHECKING, Any

import numpy as np

from cardenvs.bots.search.inference import LikelyWorlds
from cardenvs.bots.search.loop import Indices, Shares
from cardenvs.bots.search.worlds import Worlds
from cardenvs.core.actions import count_legal, nth_legal
from cardenvs.core.chance import derive
from cardenvs.core.fields import Scratch, scratch, scratch_row
from cardenvs.core.game import NO_FORECAST, Game
from cardenvs.core.kernels import inline_kernel
from cardenvs.core.state import BaseState, copied
from cardenvs.engine import steps
from cardenvs.engine.cpu.compiler import compiled
from cardenvs.engine.network.encoding import encode
from cardenvs.engine.network.forward import (
    PER_ACTION,
    UNITS,
    Network,
    best_place,
    drawn_place,
    forward,
    softmax,
)

if TYPE_CHECKING:
    from cardenvs.bots.files.bot import ExportedBot

_HORIZON = 10  # decisions, of all seats together
_MOST_WORLDS = 256  # at once, so that they stay in the processor's cache
_RIVALS_CHANCE = 1 << 34  # a label that no game uses
_STREAM = Scratch(np.uint64, (1,))


class SparseLookahead:
    """The network takes its best moves, in the others' seats too unless a `rival` is known.

    The value head judges a playout at each of the observer's next decisions, and the mean counts.
    """

    def __init__(
        self,
        worlds: Worlds,
        network: "ExportedBot",
        history: Any,
        seed: int,
        rival: "ExportedBot | None" = None,
    ) -> None:
        own, others = network.weights, (rival or network).weights
        assert own
        assert others
        self._worlds, self._shaping = LikelyWorlds(worlds, others, history, seed), network.shaping
        self._seated = own.network, others.network, bool(rival and not rival.deterministic)

    def shares(self, actions: Indices, worlds: int) -> Shares:
        counts = [min(worlds - done, _MOST_WORLDS) for done in range(0, worlds, _MOST_WORLDS)]
        return np.concatenate([self._verdicts(actions, count).mean(axis=2) for count in counts])

    def _verdicts(self, actions: Indices, count: int) -> Any:
        """[world, action, decision]."""
        states, seats = self._worlds.take(count)
        states["shaping"] = self._shaping  # the value head expects to have been paid so
        verdicts = np.empty((count, len(actions), _HORIZON // self._worlds.options.players))
        play = compiled(self._worlds.game, _play_on)
        play(self._seated, states, seats, np.array(actions, np.int64), copied(states[:1]), verdicts)
        return verdicts


def _play_on(
    game: Game,
    seated: tuple[Network, Network, bool],
    worlds: Any,
    seats: Any,
    actions: Any,
    spare: Any,
    verdicts: Any,
) -> None:
    for row in range(len(worlds)):
        for place in range(len(actions)):
            spare[0] = worlds[row]
            found = verdicts[row, place]
            _play_one(game, seated, spare[0], worlds[row], seats[row], actions[place], found)


@inline_kernel
def _play_one(
    game: Game,
    seated: tuple[Network, Network, bool],
    state: BaseState,
    start: BaseState,
    seat: int,
    action: int,
    verdicts: Any,
) -> None:
    """Once the game could forecast the result, the next verdict is the last."""
    own, rival, rival_samples = seated
    observation, record = scratch_row(game.observation), scratch(game.sparse_features.record)
    logits, chances, stream = scratch(PER_ACTION), scratch(PER_ACTION), scratch(_STREAM)
    stream[0] = derive(state.key, _RIVALS_CHANCE)
    judged, paid, is_settled = 0, 0.0, False
    while not state.winners:
        steps.move(game, state, action)
        if state.winners:
            break
        is_settled = is_settled or game.kernels.forecast(state, start, seat) != NO_FORECAST
        count, place, is_own = count_legal(state.legal), 0, state.seat == seat
        if count > 1:
            steps.observe(game, state, state.seat, observation)
            encode(game, observation, state.legal, record)
            value = forward(game, own if is_own else rival, record, scratch(UNITS), logits)
            place = best_place(logits, count)
            if is_own:
                paid += steps.collect_reward(game, state, seat)
                _judge(verdicts, judged, (1 + (state.players - 1) * (paid + value)) / state.players)
                judged += 1
                if judged == len(verdicts) or is_settled:
                    return
            elif rival_samples:
                softmax(logits, count, chances)
                place = drawn_place(chances, count, stream)
        action = nth_legal(state.legal, place)
    _judge(verdicts, judged, steps.share(state, seat))


@inline_kernel
def _judge(verdicts: Any, judged: int, share: float) -> None:
    """A verdict stands for all later ones too, until they are given."""
    for later in range(judged, len(verdicts)):
        verdicts[later] = share
