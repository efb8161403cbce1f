"""A real table server on loopback, for the tests of the server and of the page."""

import threading
from contextlib import contextmanager
from functools import cache

from cardenvs.table.web.bot_registry import BotRegistry
from cardenvs.table.web.limits import Limits
from cardenvs.table.web.lobby import Lobby
from cardenvs.table.web.server import TableServer

built_in_bots = cache(BotRegistry)
UNHURRIED = Limits(patience_seconds=600, hint_seconds=600)  # for a loaded machine


@contextmanager
def serving(registry=None, port=0, **lobby_fields):
    """Yields the page's address and the lobby."""
    lobby_fields.setdefault("limits", UNHURRIED)
    lobby = Lobby(registry or built_in_bots(), draw_seed=lambda: 1234567890123, **lobby_fields)
    server = TableServer(lobby, "127.0.0.1", port)
    thread = threading.Thread(target=server.run, daemon=True)
    thread.start()
    try:
        yield server.url, lobby
    finally:
        server.stop()
        thread.join()
