"""The evaluator in which a network plays on for some moves, and judges where they lead."""

import itertools
from typing import TYPE_CHECKING, Any

import numpy as np

from cardenvs.bots.protocol import Bot
from cardenvs.bots.search.loop import Indices, Shares
from cardenvs.bots.search.playouts import MOST_ROWS
from cardenvs.bots.search.worlds import Worlds
from cardenvs.bots.seating import seated
from cardenvs.core.game import NO_FORECAST
from cardenvs.core.state import repeated
from cardenvs.engine.batch import Batch
from cardenvs.engine.rows import WAIT

if TYPE_CHECKING:
    from cardenvs.bots.files.bot import ExportedBot

_HORIZON = 8  # decisions, of all seats together
_MOST_CALLS = 10  # of the network, unless a playout has no verdict yet; a call is dear in itself


class Lookahead:
    """The network takes its best moves, in the others' seats too unless a `rival` is known.

    The value head judges a playout at each of the observer's next decisions, and the mean counts.
    Without a value head it goes on until the game can tell the result.
    """

    pays_first_move = True

    def __init__(
        self, worlds: Worlds, network: "ExportedBot", memory: Any, rival: Bot | None
    ) -> None:
        self._worlds, self._network, self._memory, self._rival = worlds, network, memory, rival
        self._players = worlds.options.players

    def shares(self, actions: Indices, worlds: int) -> Shares:
        most = MOST_ROWS // len(actions)
        counts = [min(worlds - done, most) for done in range(0, worlds, most)]
        return np.concatenate([self._play(actions, count) for count in counts])

    def _play(self, actions: Indices, count: int) -> Shares:
        states, seats = self._worlds.peek(count)
        self._worlds.advance(count)
        states["shaping"] = self._network.shaping
        focal_seat, rows = seats.repeat(len(actions)), count * len(actions)
        batch, memories = self._new_batch(rows), self._memories(focal_seat)
        origins, first_moves = repeated(states, len(actions)), np.tile(actions, count)
        if self.pays_first_move and len(actions) > 1:  # only a step pays shaped rewards
            batch.play_out(origins, focal_seat, WAIT)
            step = batch.step_unchecked(first_moves)
        else:
            step = batch.play_out(origins, focal_seat, first_moves)
        paid, live = np.zeros(rows), np.arange(rows)
        verdicts, judged = np.zeros((rows, _HORIZON // self._players)), np.zeros(rows, int)

        def judge(which: Any, shares: Any) -> None:
            """A verdict stands for all later ones too, until they are given."""
            is_open = np.arange(verdicts.shape[1]) >= judged[which, None]
            verdicts[which] = np.where(is_open, shares[:, None], verdicts[which])
            judged[which] += 1

        for calls in itertools.count(1):
            paid[live] += step.rewards[live, focal_seat[live]]
            ended = live[batch.results.share[live] != NO_FORECAST]
            judge(ended, batch.results.share[ended])
            live = live[batch.results.share[live] == NO_FORECAST]
            if calls > _MOST_CALLS:
                live = live[judged[live] == 0]
            if not len(live):
                break
            outputs, commands = self._ask(batch, live, memories), np.full(rows, WAIT)
            commands[live] = outputs["logits"].argmax(axis=1)
            if "value" in outputs:
                own = step.seat[live] == focal_seat[live]
                rewards = (paid[live] + outputs["value"])[own]
                judge(live[own], (1 + (self._players - 1) * rewards) / self._players)
                commands[judged == verdicts.shape[1]] = WAIT
                live = live[judged[live] < verdicts.shape[1]]
            batch.step_unchecked(commands)
        return np.asarray(verdicts.mean(axis=1).reshape(count, -1))

    def _new_batch(self, rows: int) -> Batch:
        rivals = [seated(self._rival)] if self._rival else []
        batch = Batch(
            self._network.game,
            self._worlds.options,
            rows,
            skip_forced=True,
            controllers=[None, *rivals],
            auto_reset=False,
            history=self._network.history,
        )
        batch.set_lineups([0] + [len(rivals)] * (self._players - 1))
        return batch

    def _memories(self, focal_seat: Any) -> Any:
        """[row, seat]. What the others remember is not known, so they start afresh."""
        if self._memory is None:
            return None
        memories = np.tile(self._network.initial_memory(), (len(focal_seat), self._players, 1))
        memories[np.arange(len(focal_seat)), focal_seat] = self._memory
        return memories

    def _ask(self, batch: Batch, rows: Any, memories: Any) -> dict[str, Any]:
        observations, masks, seats = (output[rows] for output in batch.output[:3])
        memory = None if memories is None else memories[rows, seats]
        history = batch.history_of(rows, batch.history_length) if batch.history_length else None
        outputs = self._network.evaluate(observations, masks, memory, history)[0]
        if memories is not None:
            memories[rows, seats] = outputs["next_memory"]
        return outputs
