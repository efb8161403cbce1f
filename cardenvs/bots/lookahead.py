"""Tries moves in determinizations of an observation, with a network playing on from there."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from cardenvs.bots.protocol import Bot
from cardenvs.bots.seating import seated
from cardenvs.core.game import NO_FORECAST, Options
from cardenvs.core.state import repeated
from cardenvs.engine.batch import Batch
from cardenvs.engine.rows import WAIT

if TYPE_CHECKING:
    from cardenvs.bots.exported import ExportedBot


class Lookahead:
    """The network takes its best moves, in the others' seats too unless a `rival` is known.

    A line of play ends at the observer's `depth`-th next decision, where the value head judges it.
    Without a value head it goes on until the game can tell the result.
    """

    def __init__(self, network: "ExportedBot", rival: Bot | None, depth: int) -> None:
        self._network, self._rival, self._depth = network, rival, depth

    def shares(
        self, options: Options, worlds: Any, seats: Any, actions: NDArray[np.int64], memory: Any
    ) -> tuple[NDArray[np.float64], int]:
        """[world, action], and how many positions the network was shown."""
        network, width = self._network, len(actions)
        states, home = repeated(worlds, width), seats.repeat(width)
        states["shaping"] = network.shaping
        batch = self._new_batch(options, len(states))
        step = batch.play_out(states, home, np.tile(actions, len(worlds)))
        memories = self._memories(home, options.players, memory)
        paid, left = np.zeros(len(states)), np.full(len(states), self._depth)
        shares, live, shown = np.zeros(len(states)), np.arange(len(states)), 0
        self.trace = np.full((self._depth, len(states)), np.nan)
        while True:
            paid[live] += step.rewards[live, home[live]]
            results = batch.results.share[live]
            is_open = results == NO_FORECAST
            shares[live[~is_open]] = results[~is_open]
            if not len(live := live[is_open]):
                self.trace = np.where(np.isnan(self.trace), shares, self.trace)[::-1].reshape(self._depth, -1, width)
                return shares.reshape(-1, width), shown
            outputs, shown = self._ask(batch, live, memories), shown + len(live)
            commands = np.full(len(states), WAIT)
            commands[live] = outputs["logits"].argmax(axis=1)
            if "value" in outputs:
                own = step.seat[live] == home[live]
                left[live] -= own
                expected = paid[live] + outputs["value"]
                shares[live] = (1 + (options.players - 1) * expected) / options.players
                self.trace[left[live[own]], live[own]] = shares[live[own]]
                commands[left == 0], live = WAIT, live[left[live] > 0]
            batch.step_unchecked(commands)

    def _new_batch(self, options: Options, count: int) -> Batch:
        rivals = [seated(self._rival)] if self._rival else []
        batch = Batch(
            self._network.game,
            options,
            count,
            skip_forced=True,
            holders=[None, *rivals],
            auto_reset=False,
            history=self._network.history,
        )
        batch.set_lineups([0] + [len(rivals)] * (options.players - 1))
        return batch

    def _memories(self, home: Any, players: int, own: Any) -> Any:
        """[row, seat]. What the others remember is not known, so they start afresh."""
        if own is None:
            return None
        memories = np.tile(self._network.initial_memory(), (len(home), players, 1))
        memories[np.arange(len(home)), home] = own
        return memories

    def _ask(self, batch: Batch, rows: Any, memories: Any) -> dict[str, Any]:
        observations, masks, seats = (output[rows] for output in batch.output[:3])
        memory = None if memories is None else memories[rows, seats]
        history = batch.history_of(rows, batch.history_length) if batch.history_length else None
        outputs = self._network.evaluate(observations, masks, memory, history)[0]
        if memories is not None:
            memories[rows, seats] = outputs["next_memory"]
        return outputs
