"""Bots' moves and hints, worked out beside the event loop so that no table waits for another."""

import asyncio
import copy
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, TypeVar

from cardenvs.bots.calling import NO_MEMORY_YET, answer
from cardenvs.bots.protocol import Bot, bot_name
from cardenvs.bots.scripted import ScriptedBot
from cardenvs.bots.search import SearchBot
from cardenvs.engine.match import Match
from cardenvs.views.tabletop.prompt import Suggestion
from cardenvs.views.tabletop.protocol import tabletop_of
from cardenvs.views.tabletop.scene import Viewpoint

Result = TypeVar("Result")

_MOST_SCORES = 5

# Searches queue apart from the networks, and leave the event loop a core of its own.
_SEARCHES = ThreadPoolExecutor(2 if (os.cpu_count() or 1) > 2 else 1, "search")
_NETWORKS = ThreadPoolExecutor(2, "network")


@dataclass(frozen=True)
class Score:
    label: str
    share: float  # of wins


@dataclass(frozen=True)
class Hint:
    adviser: str
    best: Suggestion
    scores: list[Score]  # the search bot's best few, and the adviser's own


async def choose(
    bot: Bot, position: Match, seed: int, memory: Any = NO_MEMORY_YET
) -> tuple[int, Any]:
    """The bot's action for the seat to act, and the memory to keep if that action is played."""
    if len(legal := position.legal_actions()) == 1:
        return legal[0], memory
    return await _consult(bot, seed, lambda twin: answer(twin, position, copy.deepcopy(memory)))


async def advise(
    adviser: Bot, searcher: Bot, position: Match, viewpoint: Viewpoint, seed: int
) -> Hint:
    tabletop = tabletop_of(position.game)
    advice, _ = await choose(adviser, position, seed)
    best, view = tabletop.suggestion(position, advice, viewpoint), position.observe(position.seat)
    shares = await _consult(searcher, seed, lambda twin: twin.scores(*view))
    by_label: dict[str, float] = {}  # several actions can begin the same gesture
    for action in sorted(position.legal_actions(), key=lambda action: -shares[action]):
        by_label.setdefault(tabletop.suggestion(position, action, viewpoint).label, shares[action])
    others = [label for label in by_label if label != best.label][: _MOST_SCORES - 1]
    scores = [Score(label, round(float(by_label[label]), 3)) for label in (best.label, *others)]
    return Hint(bot_name(adviser), best, scores)


async def _consult(bot: Bot, seed: int, ask: Callable[[Any], Result]) -> Result:
    # With a copy, threads share no randomness, and asking again gives the same answer.
    twin: Any = copy.copy(bot)
    twin.reseed(seed)
    if isinstance(bot, ScriptedBot):  # quicker than waking a thread
        return ask(twin)
    pool = _SEARCHES if isinstance(bot, SearchBot) else _NETWORKS
    return await asyncio.get_running_loop().run_in_executor(pool, ask, twin)
