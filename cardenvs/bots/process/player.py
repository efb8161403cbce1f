"""A bot in its own process: it is loaded, its moves are timed, and its memories are kept."""

import contextlib
import gc
import json
import math
import mmap
import pickle
import random
import signal
import warnings
from collections.abc import Iterator
from time import monotonic
from typing import Any

import cloudpickle
import numpy as np
import psutil

from cardenvs.bots.calling import (
    NO_MEMORY_YET,
    BotInputs,
    answer,
    answers,
    has_memory,
    history_length,
)
from cardenvs.bots.files.format import Metadata
from cardenvs.bots.fit import fitted
from cardenvs.bots.loading import resolve_bot
from cardenvs.bots.process.messages import (
    MAX_REPLY_BYTES,
    NO_ROW,
    ROW,
    Copied,
    Decide,
    Decided,
    Fault,
    Load,
    Loaded,
)
from cardenvs.bots.process.tracebacks import MAX_CAUSE, cause_of, traceback_of
from cardenvs.bots.protocol import PackagedBot, can_reseed, reseeded
from cardenvs.bots.python_files import is_python_source, run_python_source
from cardenvs.bots.scripted import ScriptedBot
from cardenvs.bots.search.search_bot import SearchBot
from cardenvs.core.chance import MAX_SEED
from cardenvs.core.errors import printable
from cardenvs.engine.match import Match
from cardenvs.engine.saves import Deal

_NEVER_DEALT = Deal(seed=0, index=MAX_SEED)


class MoveTimeout(BaseException):
    """Not an `Exception`, which a bot is likelier to catch."""

    __module__ = "cardenvs"  # as a traceback names it


class Player:
    def __init__(self) -> None:
        self._bot: Any = None
        self._game: Any = None
        self._options: Any = None
        self._kept: dict[int, Any] = {}  # memories, and copies of the bot
        self._deadline = math.inf

    def keep_notes_in(self, notes: int) -> None:
        self._row = memoryview(mmap.mmap(notes, ROW.size)).cast("q")

    def load(self, request: Load) -> Loaded:
        # A game that a script declares cannot be imported here, and a bot in Python needs none.
        with contextlib.suppress(Exception):
            self._game, self._options = pickle.loads(request.table)
        with _collected_warnings() as warned:
            try:
                source = pickle.loads(request.source)
                source = run_python_source(source) if is_python_source(source) else source
                table = self._game, self._options
                self._bot = resolve_bot(source, *table, deterministic=request.deterministic)
                return _described(self._bot, warned)
            except BaseException as error:
                return Loaded(fault=_fault(error), warnings=warned)

    def warm_up(self) -> None:
        """Load the machine code of any built-in bot that this one holds."""
        held = {type(each) for each in gc.get_objects()} if self._game else set()
        for kind, name in ((ScriptedBot, "greedy"), (SearchBot, "search@8")):
            if kind in held:
                match = Match(self._game, self._options, _NEVER_DEALT)
                while len(match.legal_actions()) == 1 and not match.over:
                    match.step(match.legal_actions()[0])
                answer(resolve_bot(name, self._game, self._options, seed=0), match)

    def copy(self, key: int) -> Copied:
        with contextlib.suppress(Exception):  # an object's own pickling can raise anything
            if len(pickled := cloudpickle.dumps(self._kept[key])) < MAX_REPLY_BYTES // 3:
                return Copied(pickle_in_hex=pickled.hex())
        return Copied(pickle_in_hex="")

    def decide(self, request: Decide) -> Decided:
        for key in request.released:
            self._kept.pop(key, None)
        count, actions = len(request.inputs.masks), list[int]()
        is_batch = getattr(self._bot, "batched", False) and not request.one_at_a_time
        seconds = request.move_seconds and request.move_seconds + request.extra_seconds
        if seconds and hasattr(signal, "SIGALRM"):
            signal.signal(signal.SIGALRM, self._on_alarm)
        try:
            for row in [NO_ROW] if is_batch else range(count):
                self._row[0] = row
                rows = slice(None) if is_batch else slice(row, row + 1)
                actions += self._timed_call(request, rows, seconds)
                seconds = request.move_seconds
        except BaseException as error:  # sys.exit() too
            return Decided(actions=actions, fault=_fault(error, self._row[0]))
        finally:
            self._row[0] = NO_ROW
            if seconds:
                _set_alarm(0)
        return Decided(actions=actions)

    def _timed_call(self, request: Decide, rows: slice, seconds: float | None) -> list[int]:
        deadline = self._deadline = monotonic() + seconds if seconds else math.inf
        try:
            if seconds:
                _set_alarm(seconds)
            actions = self._call(request, rows)
        finally:
            self._deadline = math.inf
        if monotonic() > deadline:  # it caught the timeout, or took the alarm for itself
            raise MoveTimeout
        return actions

    def _call(self, request: Decide, rows: slice) -> list[int]:
        if request.bot_key not in self._kept:
            bot, options = self._new_copy(request.bot_origin), request.options
            self._kept[request.bot_key] = fitted(bot, self._game, options) if options else bot
        observations, masks, memories, histories = request.inputs
        inputs = BotInputs(
            observations[rows],
            masks[rows],
            [self._memory(each) for each in memories[rows]],
            None if histories is None else histories[rows],
        )
        actions, memories = answers(self._kept[request.bot_key], inputs)
        self._kept.update(zip(request.memory_keys[rows], memories, strict=True))
        return list(actions.tolist())

    def _new_copy(self, origin: int | bytes | None) -> Any:
        if origin is None:
            return self._bot
        if isinstance(origin, bytes):
            return pickle.loads(origin)
        random.seed(origin)
        np.random.seed(origin % 2**32)  # or every fork would draw the same numbers
        return reseeded(self._bot, origin)

    def _memory(self, reference: int | bytes | None) -> Any:
        if reference is None:
            return NO_MEMORY_YET
        return pickle.loads(reference) if isinstance(reference, bytes) else self._kept[reference]

    def _on_alarm(self, *signal_and_frame: Any) -> None:
        if monotonic() >= self._deadline:  # or it was set for an earlier move
            raise MoveTimeout


def _set_alarm(seconds: float) -> None:
    if hasattr(signal, "setitimer"):  # otherwise the caller ends a process that takes too long
        signal.setitimer(signal.ITIMER_REAL, seconds)


def _fault(error: BaseException, row: int = NO_ROW) -> Fault:
    timed_out = isinstance(error, MoveTimeout)
    return Fault(cause=cause_of(error), traceback=traceback_of(error), row=row, timed_out=timed_out)


def _described(bot: Any, warned: list[str]) -> Loaded:
    code: Any = getattr(bot.act, "__code__", None)
    where = code and f'File "{code.co_filename}", line {code.co_firstlineno}, in {code.co_name}'
    metadata = getattr(bot, "metadata", None)
    return Loaded(
        warnings=warned,
        identity=json.loads(json.dumps(getattr(bot, "identity", {}), default=str)),
        batched=bool(getattr(bot, "batched", False)),
        has_memory=has_memory(bot),
        history=history_length(bot),
        can_reseed=can_reseed(bot),
        depends_on_table=hasattr(bot, "at_table"),
        metadata=metadata if isinstance(metadata, Metadata) else None,
        # An export leaves a thread behind, but none of the package's bots needs one.
        has_threads=not isinstance(bot, PackagedBot) and psutil.Process().num_threads() > 1,
        defined_at=printable(where or ""),
    )


@contextlib.contextmanager
def _collected_warnings() -> Iterator[list[str]]:
    """Unlike `warnings.catch_warnings`, it leaves the filters as the bot has set them."""
    show, collected = warnings.showwarning, list[str]()

    def collect(message: Warning | str, category: type[Warning], *place: Any) -> None:
        if category is UserWarning:
            collected.append(printable(str(message))[:MAX_CAUSE])
        else:
            show(message, category, *place)

    warnings.showwarning = collect  # type: ignore[assignment]
    try:
        yield collected
    finally:
        warnings.showwarning = show
