"""The process that loads one entrant. It sees no game, so each fork of it starts with no past."""

import functools
import gc
import json
import pickle
import socket
from typing import Any

from cardenvs.arena.entrants import built
from cardenvs.arena.isolation import player
from cardenvs.arena.isolation.forking import flush_output, serve_forks
from cardenvs.arena.isolation.messages import Fault, Load, Loaded, Reply, receive, reply
from cardenvs.arena.tracebacks import cause_of, traceback_of
from cardenvs.bots.calling import answer, has_memory, history_length
from cardenvs.bots.loading import resolve_bot
from cardenvs.bots.protocol import Bot
from cardenvs.bots.python_files import python_file
from cardenvs.bots.scripted import ScriptedBot
from cardenvs.bots.search.search_bot import SearchBot
from cardenvs.core.chance import MAX_SEED
from cardenvs.core.errors import printable
from cardenvs.engine.match import Match
from cardenvs.engine.saves import Deal

_NEVER_DEALT = Deal(seed=0, index=MAX_SEED)


def main(link: socket.socket, notes: int) -> None:
    message = receive(link)
    try:
        request: Load = pickle.loads(message)
        file = python_file(request.source)
        if file:
            file.__enter__()  # for good, since this process has no other entrant
        bot = resolve_bot(built(request.source, file), request.game, request.options)
        loaded = _described(bot)
    except BaseException as error:
        flush_output()
        reply(link, Loaded(fault=Fault(cause=cause_of(error), traceback=traceback_of(error))))
        return
    reply(link, loaded)
    receive(link)
    _warm_up(request)
    reply(link, Reply())
    serve_forks(link, functools.partial(player.main, bot, request.move_seconds))


def _described(bot: Bot) -> Loaded:
    code: Any = getattr(bot.act, "__code__", None)
    where = code and f'File "{code.co_filename}", line {code.co_firstlineno}, in {code.co_name}'
    return Loaded(
        identity=json.loads(json.dumps(getattr(bot, "identity", {}), default=str)),
        batched=bool(getattr(bot, "batched", False)),
        has_memory=has_memory(bot),
        history=history_length(bot),
        defined_at=printable(where or ""),
    )


def _warm_up(request: Load) -> None:
    """Load the machine code of any built-in bot that the entrant holds: once, and off the clock."""
    held = {type(each) for each in gc.get_objects()}
    for kind, name in ((ScriptedBot, "greedy"), (SearchBot, "search@8")):
        if kind in held:
            match = Match(request.game, request.options, _NEVER_DEALT)
            while len(match.legal_actions()) == 1 and not match.over:
                match.step(match.legal_actions()[0])
            answer(resolve_bot(name, request.game, request.options, seed=0), match)
