"""The process that plays one seat of each of its deals. It times the moves, and keeps memories."""

import math
import mmap
import pickle
import random
import signal
import socket
from time import monotonic
from typing import Any

import numpy as np

from cardenvs.arena.isolation.forking import flush_output
from cardenvs.arena.isolation.messages import (
    NO_ROW,
    ROW,
    Decide,
    Decided,
    Fault,
    Reply,
    receive,
    reply,
)
from cardenvs.arena.tracebacks import cause_of, traceback_of
from cardenvs.bots.calling import NO_MEMORY_YET, BotInputs, answers, has_memory
from cardenvs.bots.protocol import can_reseed
from cardenvs.core.actions import NO_ACTION


class MoveTimeout(BaseException):
    """Not an `Exception`, which a bot is likelier to catch."""

    __module__ = "cardenvs"  # as a traceback names it


def main(bot: Any, move_seconds: float | None, link: socket.socket, notes: int) -> None:
    seed = pickle.loads(receive(link))
    random.seed(seed)
    np.random.seed(seed)  # or every fork would draw the same numbers
    if can_reseed(bot):
        bot.reseed(seed)
    player = _Player(bot, move_seconds, notes)
    reply(link, Reply())
    while True:
        decided = player.decide(pickle.loads(receive(link)))
        flush_output()
        reply(link, decided)


class _Player:
    def __init__(self, bot: Any, move_seconds: float | None, notes: int) -> None:
        self.bot, self.move_seconds = bot, move_seconds
        self._has_memory = has_memory(bot)
        self._memories: dict[int, Any] = {}  # by game
        self._row = memoryview(mmap.mmap(notes, ROW.size)).cast("q")
        self._deadline = math.inf
        if move_seconds:
            signal.signal(signal.SIGALRM, self._on_alarm)

    def decide(self, request: Decide) -> Decided:
        decided = Decided(actions=[NO_ACTION] * len(request.games))
        games = request.games.tolist()
        singly = request.one_at_a_time or not getattr(self.bot, "batched", False)
        if not singly:
            error = self._attempt(request.questions, games, slice(None), decided)
            # A batch may be slow without any one move being so.
            singly = decided.one_at_a_time = isinstance(error, MoveTimeout)
            if error is not None and not singly:
                decided.fault, decided.fault_row = self._fault(error), 0
        for row in range(len(games) if singly else 0):
            self._row[0] = row
            error = self._attempt(request.questions, games, slice(row, row + 1), decided)
            if error is not None:
                if decided.fault is None:
                    decided.fault, decided.fault_row = self._fault(error), row
                decided.timeouts += isinstance(error, MoveTimeout)
                if request.stop_at_fault or decided.timeouts >= request.timeouts_left:
                    break
        self._row[0] = NO_ROW
        if self.move_seconds:
            signal.setitimer(signal.ITIMER_REAL, 0)
        return decided

    def _attempt(
        self, asked: BotInputs, games: list[int], rows: slice, decided: Decided
    ) -> BaseException | None:
        """One call of the bot, so that a fault costs no other call's answers."""
        before = self._has_memory and [self._memories.get(g, NO_MEMORY_YET) for g in games[rows]]
        histories = None if asked.histories is None else asked.histories[rows]
        asked = BotInputs(asked.observations[rows], asked.masks[rows], before or (), histories)
        deadline = math.inf
        try:
            try:
                if self.move_seconds:
                    deadline = self._deadline = monotonic() + self.move_seconds
                    signal.setitimer(signal.ITIMER_REAL, self.move_seconds)
                actions, memories = answers(self.bot, asked)
            finally:
                self._deadline = math.inf
        except BaseException as error:  # sys.exit() too
            return error
        if monotonic() > deadline:  # it caught the timeout, or took the alarm for itself
            return MoveTimeout()
        decided.actions[rows] = actions.tolist()
        if memories:
            self._memories.update(zip(games[rows], memories, strict=True))
        return None

    def _on_alarm(self, *signal_and_frame: Any) -> None:
        if monotonic() >= self._deadline:  # or it was set for an earlier move
            raise MoveTimeout

    def _fault(self, error: BaseException) -> Fault:
        if isinstance(error, MoveTimeout):
            error.args = (f"it took more than {self.move_seconds:g} s for a move",)
        return Fault(cause=cause_of(error), traceback=traceback_of(error))
