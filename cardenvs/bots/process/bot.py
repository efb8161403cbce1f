"""A bot whose code runs in another process, and that is called like any other."""

import contextlib
import itertools
from typing import Any, NamedTuple

import numpy as np

from cardenvs.bots.calling import NO_MEMORY_YET, BotFault, BotInputs
from cardenvs.bots.process.children import NO_ANSWER, Child, ChildLost
from cardenvs.bots.process.messages import NO_ROW, Copied, Copy, Decide, Decided, Fault
from cardenvs.bots.process.runner import Launcher, Runner
from cardenvs.core.chance import checked_seed
from cardenvs.core.game import Game, Options

_GRACE_SECONDS = 1  # a process times its own moves; the caller steps in only if that fails
_LEFT_BEHIND = Fault(cause="its memory of this game stayed behind in another process")
_keys = itertools.count()


class Handle:
    """Stands for an object in a bot's process. A copy or a pickle takes the object along."""

    def __init__(self, process: Child | None = None, pickled: bytes = b"") -> None:
        self.process, self.pickled, self.key = process, pickled, next(_keys)

    def __del__(self) -> None:
        if self.process:
            self.process.released.append(self.key)

    def __reduce__(self) -> tuple[Any, ...]:
        pickled = self.pickled
        if self.process and self.process.is_usable:
            with contextlib.suppress(ChildLost):
                copied = self.process.ask(Copy(self.key), Copied, None)
                pickled = bytes.fromhex(copied.pickle_in_hex)
        return Handle, (None, pickled)


class Outcome(NamedTuple):
    actions: list[int]  # of the first rows, or without a fault of all; not yet checked
    memories: list[Handle]
    fault: Fault | None


class ProcessBot:
    """Under isolation each of these has a process of its own, until it is closed."""

    batched = True  # one row at a time, if need be, is the other process's business

    def __init__(
        self, runner: Runner, seed: int | None = None, options: Options | None = None
    ) -> None:
        """With `options` that are not the runner's, the bot is fitted to them at its first move."""
        self.runner, self.name, self.game = runner, runner.name, runner.game
        self.identity, self.history = runner.identity, runner.loaded.history
        self.can_reseed = runner.loaded.can_reseed
        if runner.loaded.has_memory:
            self.initial_memory = _no_memory_yet
        self._seed, self._bot = seed, Handle()
        self._options = options if runner.loaded.depends_on_table else None

    def __repr__(self) -> str:
        return f"<{self.name} bot for {self.game.id}>"

    def reseed(self, seed: int | None) -> None:
        """It also seeds `random` and `numpy.random` in the bot's process."""
        self._seed, self._bot = checked_seed(seed), Handle()

    def at_table(self, options: Options) -> "ProcessBot":
        runner = self.runner
        if options == runner.options or not runner.loaded.depends_on_table:
            return self
        return process_bot(runner.source, self.game, options, self._seed, runner.deterministic)

    def close(self) -> None:
        if self.runner.launcher.isolates and self._bot.process:
            self._bot.process.end()

    def act(
        self,
        observation: Any,
        action_mask: Any,
        memory: Any = NO_MEMORY_YET,
        history: Any = None,
    ) -> Any:
        """One row or a batch. A memory is a handle on the real one."""
        is_single = np.ndim(action_mask) == 1
        masks = np.atleast_2d(action_mask)
        memories = [memory] * len(masks) if is_single or memory is NO_MEMORY_YET else memory
        histories = np.asarray(history)[None] if is_single and history is not None else history
        inputs = BotInputs(np.atleast_2d(observation), masks, memories, histories)
        actions, memories, fault = self.decide(inputs)
        if fault:
            raise BotFault(fault.cause, max(fault.row, 0), fault.traceback)
        chosen = actions[0] if is_single else np.array(actions, np.int64)
        if not self.runner.loaded.has_memory:
            return chosen
        return chosen, memories[0] if is_single else memories

    def decide(self, inputs: BotInputs, one_at_a_time: bool = False) -> Outcome:
        """It stops at the first fault. After a death, the next call starts a new process."""
        rows, limit = len(inputs.masks), self.runner.launcher.move_seconds
        before = list(inputs.memories) if self.runner.loaded.has_memory else []
        if fault := _lost_memory(before):
            return Outcome([], [], fault)
        try:
            process, origin = self._player()
        except ChildLost as lost:
            return Outcome([], [], lost.fault)
        extra = 0 if process.has_moved else self.runner.first_move_seconds
        process.has_moved = True
        after = [Handle(process) for _ in before]
        request = Decide(
            inputs=inputs._replace(memories=[_reference(each) for each in before]),
            memory_keys=[each.key for each in after],
            bot_key=self._bot.key,
            bot_origin=origin,
            options=self._options,
            released=[process.released.popleft() for _ in range(len(process.released))],
            one_at_a_time=one_at_a_time,
            move_seconds=limit,
            extra_seconds=extra,
        )
        try:
            decided = process.ask(request, Decided, limit and limit + _GRACE_SECONDS, rows, extra)
            if not _is_sound(decided, rows):
                raise process.lost(NO_ANSWER)
        except ChildLost as lost:
            decided = Decided(fault=lost.fault)
            lost.fault.row = lost.fault.row if 0 <= lost.fault.row < rows else NO_ROW
        if (fault := decided.fault) and fault.timed_out and limit:
            fault.cause = f"it took more than {limit:g} s for a move"
            if extra and fault.row <= 0:  # so that an endless loop costs that time only once
                self.runner.first_move_seconds = 0
        return Outcome(decided.actions, after[: len(decided.actions)], fault)

    def _player(self) -> tuple[Child, int | bytes | None]:
        """The process, and what to make this copy of the bot from if it is new there."""
        if (process := self._bot.process) and process.is_usable:
            return process, None
        process, origin = self.runner.player(), self._bot.pickled or self._seed
        self._bot = Handle(process)
        return process, origin


def process_bot(
    source: Any, game: Game, options: Options, seed: int | None, deterministic: bool | None
) -> ProcessBot:
    """In one process, which ends with the bot's last copy."""
    runner = Runner(Launcher(), str(source), source, game, options, deterministic)
    runner.load()
    runner.require_loaded()
    return ProcessBot(runner, None if seed is None else checked_seed(seed))


def _no_memory_yet() -> Any:
    return NO_MEMORY_YET


def _reference(memory: Any) -> int | bytes | None:
    return None if memory is NO_MEMORY_YET else memory.pickled or memory.key


def _lost_memory(memories: list[Any]) -> Fault | None:
    for row, memory in enumerate(memories):
        if memory is NO_MEMORY_YET or (isinstance(memory, Handle) and memory.pickled):
            continue
        if not isinstance(memory, Handle):
            return Fault(cause="a memory must be one that this bot has returned", row=row)
        if not (memory.process and memory.process.is_usable):
            why = (memory.process and memory.process.death) or _LEFT_BEHIND
            return Fault(cause=why.cause, traceback=why.traceback, row=row)
    return None


def _is_sound(decided: Decided, rows: int) -> bool:
    answered = len(decided.actions)
    if decided.fault is None:
        return answered == rows
    return answered < rows and decided.fault.row in (answered, NO_ROW)
