"""The bots of an arena run, with what a report records of each."""

import copy
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from itertools import count
from os import PathLike
from typing import Any, cast

from cardenvs.arena.tracebacks import cause_of
from cardenvs.bots.loading import resolve_bot
from cardenvs.bots.protocol import Bot, bot_name, can_reseed
from cardenvs.bots.python_files import (
    PythonFile,
    code_identity,
    imported,
    is_importable,
    python_file,
)
from cardenvs.core.errors import CardEnvsError, printable
from cardenvs.core.game import Game, Options

MAX_ENTRANTS = 32


@dataclass(frozen=True)
class Entrant:
    name: str
    bot: Any  # a `Bot`, or an `IsolatedBot`
    file: PythonFile | None = None
    code: dict[str, str] | None = None  # which Python code it is, if it was given as text

    def seeded(self, seed: int) -> Bot:
        """A copy with randomness of its own, so that no thread's work depends on another's."""
        if not can_reseed(self.bot):
            return cast(Bot, self.bot)
        twin = copy.copy(self.bot)
        with self.file or nullcontext():
            twin.reseed(seed)
        return cast(Bot, twin)

    def identity(self) -> dict[str, Any]:
        """What is needed to find the same bot again, as far as it tells."""
        told = {} if self.file else getattr(self.bot, "identity", {})
        return {"bot": self.name, **(self.code or {}), **told} | {"bot": self.name}


def enter(sources: Sequence[Any], load: Callable[[Any], Entrant]) -> list[Entrant]:
    if not isinstance(sources, list | tuple):
        raise CardEnvsError(f"bots must be a list, not {type(sources).__name__}")
    if not 2 <= len(sources) <= MAX_ENTRANTS:
        raise CardEnvsError(f"the arena takes 2 to {MAX_ENTRANTS} bots, not {len(sources)}")
    entrants: list[Entrant] = []
    for source in sources:
        entrants.append(with_distinct_name(load(source), entrants))
    return entrants


def with_distinct_name(entrant: Entrant, others: Sequence[Entrant]) -> Entrant:
    taken = {other.name for other in others}
    given = entrant.name.encode(errors="backslashreplace").decode()  # a path need not be UTF-8
    names = (f"{given} #{number}" if number > 1 else given for number in count(1))
    return replace(entrant, name=next(name for name in names if name not in taken))


def load_entrant(source: Any, game: Game, options: Options) -> Entrant:
    """Into this process."""
    file = python_file(source)
    with file or nullcontext():
        bot = resolve_bot(_built_or_refused(source, file), game, options)
    name = str(source) if isinstance(source, str | PathLike) else bot_name(bot)
    return Entrant(name, bot, file, code_identity(source))


def built(source: Any, file: PythonFile | None) -> Any:
    """Beyond what `load_bot` takes: a class, a Python file, `module:name` or a saved model."""
    if file:
        source = file.load()
    elif is_importable(source):
        source = imported(source)
    return source() if isinstance(source, type) else source


def _built_or_refused(source: Any, file: PythonFile | None) -> Any:
    is_text = isinstance(source, str | PathLike)
    name = printable(str(source) if is_text else getattr(source, "__name__", "function"))
    try:
        return built(source, file)
    except (Exception, SystemExit) as error:  # a user's module can raise anything
        raise CardEnvsError(f"cannot load {name}: {cause_of(error)}") from error
    except KeyboardInterrupt:
        raise KeyboardInterrupt(f"interrupted while loading bot {name}") from None
