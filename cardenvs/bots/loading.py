"""From a name, a path, a function or an object to a bot."""

import re
from collections.abc import Callable
from os import PathLike
from pathlib import Path
from types import SimpleNamespace
from typing import Any, TypeAlias

from cardenvs.bots.master import MasterBot
from cardenvs.bots.protocol import Bot
from cardenvs.bots.scripted import ScriptedBot
from cardenvs.bots.search import SearchBot, checked_budget
from cardenvs.core.errors import CardEnvsError, quoted, yes_or_no
from cardenvs.core.files import is_file
from cardenvs.core.game import Game, Options
from cardenvs.engine.scripts import Script

BotSource: TypeAlias = "str | PathLike[str] | Bot | Callable[[Any, Any], Any]"

BUILT_IN = (*(script.name.lower() for script in Script), "search", "champion", "master")

_WISHES = ("batched", "history", "initial_memory")  # how a function asks to be called
_BUILT_IN_NAME = re.compile(
    rf"(?P<name>{'|'.join(BUILT_IN)})(-v(?P<version>[0-9]{{1,9}}))?(@(?P<budget>.*?))?"
    r"(\+(?P<network>.+))?",
    re.IGNORECASE | re.ASCII,
)


def is_built_in(source: str) -> bool:
    return _built_in_name(source) is not None


def resolve_bot(
    source: BotSource,
    game: Game,
    options: Options,
    seed: int | None = None,
    deterministic: bool | None = None,
    budget: int | None = None,
) -> Bot:
    """An object that is already a bot is returned as it is."""
    if deterministic is not None:
        deterministic = yes_or_no("deterministic", deterministic)
    named = _built_in_name(source)
    if budget is not None or (named and named["budget"] is not None):
        if not named or named["name"].lower() not in ("search", "master"):
            raise CardEnvsError(
                f"a budget goes with the name search or master, not with {quoted(source)}"
            )
        budget = _one_budget(named["budget"], budget)
    if named:
        return _built_in(named, game, options, seed, deterministic, budget)
    if isinstance(source, str | PathLike):
        if not is_file(source):
            raise CardEnvsError(
                f"there is no bot {str(source)!r:.200}; give {', '.join(BUILT_IN)}, "
                "or the path of an exported file that exists"
            )
        from cardenvs.bots.exported import ExportedBot  # onnxruntime is slow to import

        return ExportedBot(Path(source), game, options, seed, deterministic)
    if callable(source) and not isinstance(source, Bot | type):
        name = getattr(source, "__name__", "function")
        wishes = {key: getattr(source, key) for key in _WISHES if hasattr(source, key)}
        return SimpleNamespace(name=name, act=source, **{"batched": False} | wishes)
    if not isinstance(source, Bot):
        raise CardEnvsError(
            f"a bot is a name, a path, a function or an object with act(), "
            f"not {type(source).__name__}"
        )
    its_game = getattr(source, "game", None)
    if isinstance(its_game, Game) and its_game is not game:
        raise CardEnvsError(f"that bot plays {its_game.id}, not {game.id}")
    return source


def _built_in_name(source: Any) -> re.Match[str] | None:
    named = _BUILT_IN_NAME.fullmatch(source) if isinstance(source, str) else None
    if not named:
        return None
    is_master = named["name"].lower() == "master"
    if named["network"] and (named["version"] or not is_master):
        return None
    # Such as champion@step100.onnx. A user's file may also be called master.
    may_be_a_file = is_master or named["budget"] is not None
    return None if may_be_a_file and is_file(source) else named


def _one_budget(in_name: str | None, as_keyword: int | None) -> int:
    if in_name is None:
        return checked_budget(as_keyword)
    if as_keyword is not None:
        raise CardEnvsError("give the budget once: as @N after the name, or as budget=N")
    return checked_budget(int(in_name) if re.fullmatch("[0-9]{1,20}", in_name) else in_name)


def _built_in(
    named: re.Match[str],
    game: Game,
    options: Options,
    seed: int | None,
    deterministic: bool | None,
    budget: int | None,
) -> Bot:
    name, version = named["name"].lower(), int(named["version"]) if named["version"] else None
    if name in ("champion", "master"):
        from cardenvs.bots.champion import ChampionBot  # onnxruntime is slow to import
        from cardenvs.bots.exported import ExportedBot

        if not named["network"]:
            network: Bot = ChampionBot(game, options, version, seed, deterministic)
        else:
            network = resolve_bot(named["network"], game, options, seed)
        if not isinstance(network, ExportedBot):
            raise CardEnvsError(f"master+ takes a bot file, not {quoted(named['network'])}")
        return network if name == "champion" else MasterBot(network, options, budget, seed)
    if version not in (None, game.version):
        raise CardEnvsError(f"{game.id} has no {name}-v{version}; it has {name}-v{game.version}")
    if name == "search":
        return SearchBot(game, options, budget, seed)
    return ScriptedBot(game, Script[name.upper()], seed)
