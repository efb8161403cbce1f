"""The bots of an arena run, where each of them runs, and what a report records of it."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count
from os import PathLike
from typing import Any

from cardenvs.bots.loading import resolve_bot
from cardenvs.bots.models import is_model
from cardenvs.bots.process.bot import ProcessBot
from cardenvs.bots.process.runner import Launcher, Runner
from cardenvs.bots.protocol import bot_name
from cardenvs.bots.python_files import is_python_source
from cardenvs.bots.scripted import ScriptedBot
from cardenvs.core.errors import CardEnvsError
from cardenvs.core.files import is_file
from cardenvs.core.game import Game, Options

MAX_ENTRANTS = 32


@dataclass(frozen=True)
class Entrant:
    name: str
    bot: Any  # a `Bot` in this process, or the `Runner` of one in others

    def identity(self) -> dict[str, Any]:
        """What is needed to find the same bot again, as far as it tells."""
        return {"bot": self.name, **getattr(self.bot, "identity", {})} | {"bot": self.name}


def enter(
    sources: Sequence[Any], game: Game, options: Options, launcher: Launcher, send_all: bool
) -> list[Entrant]:
    """Python files and `module:name` are sent to other processes, but are not loaded yet."""
    if not isinstance(sources, list | tuple):
        raise CardEnvsError(f"bots must be a list, not {type(sources).__name__}")
    if not 2 <= len(sources) <= MAX_ENTRANTS:
        raise CardEnvsError(f"the arena takes 2 to {MAX_ENTRANTS} bots, not {len(sources)}")
    entrants: list[Entrant] = []
    for source in sources:
        deterministic = None
        if isinstance(source, ProcessBot):  # it has seen games, so it is loaded anew
            source, deterministic = source.runner.source, source.runner.deterministic
        is_sent = send_all or is_python_source(source)
        entrant = (_to_send if is_sent else _loaded_here)(source, game, options)
        entrant = with_distinct_name(entrant, entrants)
        # A scripted bot plays inside the engine, where it can keep nothing.
        if is_sent and type(entrant.bot) is not ScriptedBot:
            runner = Runner(launcher, entrant.name, entrant.bot, game, options, deterministic)
            entrant = replace(entrant, bot=runner)
        entrants.append(entrant)
    return entrants


def with_distinct_name(entrant: Entrant, others: Sequence[Entrant]) -> Entrant:
    taken = {other.name for other in others}
    given = entrant.name.encode(errors="backslashreplace").decode()  # a path need not be UTF-8
    names = (f"{given} #{number}" if number > 1 else given for number in count(1))
    return replace(entrant, name=next(name for name in names if name not in taken))


def _loaded_here(source: Any, game: Game, options: Options) -> Entrant:
    bot = resolve_bot(source, game, options)
    return Entrant(str(source) if isinstance(source, str | PathLike) else bot_name(bot), bot)


def _to_send(source: Any, game: Game, options: Options) -> Entrant:
    """Its `bot` is what another process loads. A source that names nothing is refused here."""
    if is_model(source):  # exported once, and not in each process
        return _loaded_here(source, game, options)
    if isinstance(source, type):
        name = getattr(source, "name", None)
        return Entrant(name if isinstance(name, str) else source.__name__, source)
    if is_python_source(source) or (isinstance(source, str | PathLike) and is_file(source)):
        return Entrant(str(source), source)
    with warnings.catch_warnings(action="ignore"):  # the other process gives them again
        entrant = _loaded_here(source, game, options)
    return entrant if type(entrant.bot) is ScriptedBot else replace(entrant, bot=source)
