"""Entrants whose code never runs in the arena's own process."""

import os
from os import PathLike
from typing import Any

import cloudpickle

from cardenvs.arena.entrants import Entrant, load_entrant
from cardenvs.arena.isolation.children import Child, ChildLost, Supervisor
from cardenvs.arena.isolation.messages import Fault, Load, Loaded, Reply
from cardenvs.arena.isolation.output import Output
from cardenvs.arena.results import Isolation
from cardenvs.arena.threads import Pool, result_of, waiting_for
from cardenvs.arena.tracebacks import cause_of
from cardenvs.bots.loading import resolve_bot
from cardenvs.bots.models import is_model
from cardenvs.bots.python_files import code_identity, is_importable, python_file
from cardenvs.bots.scripted import ScriptedBot
from cardenvs.core.errors import CardEnvsError, printable
from cardenvs.core.files import is_file
from cardenvs.core.game import Game, Options

SECONDS_TO_LOAD = 30  # at least, if moves have a limit
_SECONDS_TO_COMPILE = 600


class IsolatedBot:
    """Stands for a bot, and has the template from which its players are forked."""

    can_reseed = True  # any number of threads may use it

    def __init__(self, request: bytes, rules: Isolation, identity: dict[str, Any] | None) -> None:
        self.rules = rules
        self.loaded = Loaded()
        self.output: Output | None = None
        self._request, self._identity = request, identity
        self._template: Child | None = None

    @property
    def identity(self) -> dict[str, Any]:
        return self._identity or self.loaded.identity

    def load(self, supervisor: Supervisor) -> None:
        """If that fails, `loaded.fault` says why."""
        self.output = Output()
        try:
            self._template = supervisor.fork(self.output.sink)
        finally:
            os.close(self.output.sink)
        limit = self.rules.move_seconds and max(self.rules.move_seconds, SECONDS_TO_LOAD)
        try:
            self.loaded = self._template.ask(self._request, Loaded, limit)
            if not self.loaded.fault:
                self._template.ask(b"", Reply, limit and _SECONDS_TO_COMPILE)
        except ChildLost as lost:
            cause = f"it took more than {limit:g} s" if lost.timed_out else lost.fault.cause
            self.loaded = Loaded(fault=Fault(cause=cause, traceback=lost.fault.traceback))

    def new_player(self, seed: int) -> Child:
        assert self._template
        player = self._template.fork()
        player.ask(seed, Reply, self.rules.move_seconds and self.rules.move_seconds + 5)
        return player

    def close(self) -> None:
        if self._template:
            self._template.close()


def isolated_entrant(source: Any, game: Game, options: Options, rules: Isolation) -> Entrant:
    """It starts no process yet. A source that names nothing is refused, whatever the rules."""
    file = python_file(source)
    if is_model(source):  # exported once, before any process is started for it
        source = resolve_bot(source, game, options)
    if isinstance(source, str | PathLike) and (file or is_importable(source) or is_file(source)):
        name = str(source)
    elif isinstance(source, type):
        name = source.name if isinstance(getattr(source, "name", 0), str) else source.__name__  # type: ignore[attr-defined]
    else:
        entrant = load_entrant(source, game, options)
        if type(entrant.bot) is ScriptedBot:
            return entrant  # it plays inside the engine, where it can keep nothing
        name = entrant.name
    try:
        request = cloudpickle.dumps(Load(source, game, options, rules.move_seconds))
    except Exception as error:  # an object's own pickling can raise anything
        raise CardEnvsError(
            f"cannot send {printable(name)} to a process of its own, so give its class or its "
            f"file: {cause_of(error)}"
        ) from error
    return Entrant(
        name,
        IsolatedBot(request, rules, file.identity if file else None),
        code=code_identity(source),
    )


class Processes:
    """All that the isolated entrants run in."""

    def __init__(self, entrants: list[Entrant]) -> None:
        self._entrants = [each for each in entrants if isinstance(each.bot, IsolatedBot)]
        self._supervisor: Supervisor | None = None

    def start(self, seed: int, pool: Pool) -> None:
        """The seed is given only to be kept out of their environment."""
        if not self._entrants:
            return

        def load(entrant: Entrant) -> Entrant:
            with waiting_for(entrant.name):
                entrant.bot.load(self._supervisor)
            return entrant

        self._supervisor = Supervisor(seed)
        try:
            self._supervisor.wait_until_ready()
            for entrant in map(result_of, pool.start(load, self._entrants)):
                fault = entrant.bot.loaded.fault
                if fault and entrant.bot.rules.on_failure == "stop":
                    raise CardEnvsError(printable(f"cannot load {entrant.name}: {fault.cause}"))
        except ChildLost as lost:
            why = (lost.fault.traceback or lost.fault.cause).splitlines()[-1]
            raise CardEnvsError(printable(f"cannot start the bots' processes: {why}")) from None

    def end(self) -> None:
        if self._supervisor:
            self._supervisor.shut_down()
        for entrant in self._entrants:
            entrant.bot.close()

    def output(self) -> dict[str, str]:
        """Of each entrant that printed anything."""
        outputs = {each.name: each.bot.output for each in self._entrants if each.bot.output}
        return {name: text for name, output in outputs.items() if (text := output.text())}


def most_threads(players: int) -> int:
    """Each player takes two of the files that a process may have open, and each template three."""
    return max((os.sysconf("SC_OPEN_MAX") - 200) // (2 * players**2), 1)
