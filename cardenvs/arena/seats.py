"""Holds the seats of an entrant in other processes, and finds the games in which it fails."""

import numpy as np
from numpy.typing import NDArray

from cardenvs.arena.forfeits import Forfeits
from cardenvs.bots.calling import NO_MEMORY_YET, BotInputs
from cardenvs.bots.process.bot import Handle, ProcessBot
from cardenvs.bots.process.messages import NO_ROW, Fault
from cardenvs.bots.process.runner import Runner
from cardenvs.bots.seating import BotError, blame
from cardenvs.engine.batch import Batch
from cardenvs.engine.match import illegal_action
from cardenvs.engine.rows import FORFEIT

MAX_STRIKES = 5  # timeouts and deaths for each seat in one batch, after which it is asked no more


class ProcessSeats:
    """For one batch, whose rows must be [deal, rotation].

    Under isolation each seat of each rotation has a new process, which therefore sees one seat of
    each deal, once.
    """

    def __init__(self, runner: Runner, deals: range, seats: int, forfeits: Forfeits | None) -> None:
        """Without `forfeits`, the first failure is raised."""
        self._runner, self._first_deal, self._forfeits = runner, deals.start, forfeits
        self.history = runner.loaded.history
        self.first_failure: BotError | None = None
        self._bots: dict[int, ProcessBot] = {}  # by rotation and seat
        self._memories: dict[int, Handle] = {}  # by row and seat
        self._strikes_left = MAX_STRIKES * seats
        self._one_at_a_time = not runner.loaded.batched

    def close(self) -> None:
        for bot in self._bots.values():
            bot.close()

    def __call__(self, batch: Batch, rows: NDArray[np.intp]) -> NDArray[np.int64]:
        if self._forfeits is None:
            return self._choices(batch, rows)
        actions = np.full(len(rows), FORFEIT, np.int64)
        if (is_asked := ~self._forfeits.has_failed(batch, rows)).any():
            actions[is_asked] = self._choices(batch, rows[is_asked])
        if (is_out := actions == FORFEIT).any():
            actions[is_out] = self._forfeits.give_up(batch, rows[is_out])
        return actions

    def _choices(self, batch: Batch, rows: NDArray[np.intp]) -> NDArray[np.int64]:
        players = batch.options.players
        places = rows % players * players + batch.output.seat[rows]
        if not self._runner.launcher.isolates:
            places[:] = 0
        actions = np.full(len(rows), FORFEIT, np.int64)
        if fault := self._runner.loaded.fault:
            self._note(batch, rows[0], f"it did not load: {fault.cause}", fault.traceback)
        else:
            for place in set(places.tolist()):
                own = places == place
                actions[own] = self._decide(self._bot(place, players), batch, rows[own])
        return actions

    def _bot(self, place: int, players: int) -> ProcessBot:
        if place not in self._bots:
            # Not from the run's seed, which a bot could find by trying seeds until one gave this.
            seeds = np.random.SeedSequence([self._first_deal, *divmod(place, players)])
            self._bots[place] = ProcessBot(self._runner, int(seeds.generate_state(1)[0]))
        return self._bots[place]

    def _decide(self, bot: ProcessBot, batch: Batch, rows: NDArray[np.intp]) -> NDArray[np.int64]:
        actions, left = np.full(len(rows), FORFEIT, np.int64), np.arange(len(rows))
        while len(left) and self._strikes_left:
            chosen, fault = self._ask(bot, batch, rows[left])
            actions[left[: len(chosen)]] = self._legal(batch, rows[left[: len(chosen)]], chosen)
            if fault is None:
                break
            if fault.timed_out and not self._one_at_a_time:
                self._one_at_a_time = True  # a batch may be slow without any one move being so
                continue
            self._strikes_left -= fault.timed_out or fault.died
            failed = left if fault.row == NO_ROW else left[[fault.row]]
            self._note(batch, rows[failed[0]], fault.cause, fault.traceback)
            left = np.setdiff1d(left[len(chosen) :], failed)
        return actions

    def _ask(
        self, bot: ProcessBot, batch: Batch, rows: NDArray[np.intp]
    ) -> tuple[NDArray[np.int64], Fault | None]:
        step, has_memory = batch.output, self._runner.loaded.has_memory
        seats = (rows * batch.options.players + step.seat[rows]).tolist() if has_memory else []
        inputs = BotInputs(
            step.observation[rows],
            step.action_mask[rows],
            [self._memories.get(seat, NO_MEMORY_YET) for seat in seats],
            batch.history_of(rows, self.history) if self.history else None,
        )
        actions, memories, fault = bot.decide(inputs, self._one_at_a_time)
        self._memories.update(zip(seats, memories, strict=False))
        return np.array(actions, np.int64), fault

    def _legal(
        self, batch: Batch, rows: NDArray[np.intp], actions: NDArray[np.int64]
    ) -> NDArray[np.int64]:
        in_range = actions.clip(0, batch.game.pass_action)
        wrong = (actions != in_range) | (batch.output.action_mask[rows, in_range] == 0)
        if wrong.any():
            row, action = rows[wrong][0], int(actions[wrong][0])
            legal = batch.states(np.array([row]))["legal"][0]
            self._note(batch, row, illegal_action(batch.game, batch.options, action, legal))
        return np.where(wrong, FORFEIT, actions)

    def _note(self, batch: Batch, row: int, cause: str, traceback: str = "") -> None:
        if self.first_failure:
            return
        self.first_failure = blame(self._runner.name, batch.match(row), cause)
        self.first_failure.traceback = traceback or self._runner.loaded.defined_at
        if self._forfeits is None:
            raise self.first_failure
