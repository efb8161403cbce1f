"""The bots of an arena run, with what a report records of each."""

import copy
import pkgutil
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Any, cast

from cardenvs.bots.loading import resolve_bot
from cardenvs.bots.protocol import Bot, bot_name, can_reseed
from cardenvs.core.errors import CardEnvsError
from cardenvs.core.files import is_file
from cardenvs.core.game import Game, Options

MAX_ENTRANTS = 32
_IMPORTABLE = re.compile(r"[\w.]{2,}:[\w.]+")  # not a Windows drive


@dataclass(frozen=True)
class Entrant:
    name: str
    bot: Bot

    def seeded(self, seed: int) -> Bot:
        """A copy with randomness of its own, so that no thread's work depends on another's."""
        if not can_reseed(self.bot):
            return self.bot
        twin: Any = copy.copy(self.bot)
        twin.reseed(seed)
        return cast(Bot, twin)

    def identity(self) -> dict[str, Any]:
        """What is needed to find the same bot again, as far as it tells."""
        return {"bot": self.name, **getattr(self.bot, "identity", {})}


def enter(sources: Sequence[Any], game: Game, options: Options) -> list[Entrant]:
    if not isinstance(sources, list | tuple):
        raise CardEnvsError(f"bots must be a list, not {type(sources).__name__}")
    if not 2 <= len(sources) <= MAX_ENTRANTS:
        raise CardEnvsError(f"the arena takes 2 to {MAX_ENTRANTS} bots, not {len(sources)}")
    entrants, seen = [], Counter[str]()
    for source in sources:
        bot = resolve_bot(as_bot_source(source), game, options)
        name = str(source) if isinstance(source, str | PathLike) else bot_name(bot)
        seen[name] += 1
        entrants.append(Entrant(name if seen[name] == 1 else f"{name} #{seen[name]}", bot))
    return entrants


def as_bot_source(source: Any) -> Any:
    """Beyond what `load_bot` takes: a class, or `module:name` for a class or a bot."""
    name = source if isinstance(source, str) else getattr(source, "__name__", "function")
    try:
        if isinstance(source, str) and _IMPORTABLE.fullmatch(source) and not is_file(source):
            source = pkgutil.resolve_name(source)
        if isinstance(source, type):
            source = source()
    except Exception as error:  # a user's module can raise anything
        raise CardEnvsError(f"cannot load {name}: {type(error).__name__}: {error}") from error
    return source
