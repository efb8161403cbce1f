"""What a page is told outside a seat, whatever carries its requests."""

import itertools
from typing import Any

from cardenvs.core.state import MAX_PLAYERS, MIN_PLAYERS
from cardenvs.table.replay import Replay
from cardenvs.table.web.catalog import kit_address, offered_games
from cardenvs.table.web.limits import NotFoundError
from cardenvs.table.web.lineup import misfits
from cardenvs.table.web.lobby import Lobby
from cardenvs.table.web.offers import GENTLEST, LADDER
from cardenvs.views.tabletop.prompt import in_plain_words
from cardenvs.views.user_text import MAX_NAME_LENGTH, MAX_WORDS_LENGTH


def menu(lobby: Lobby) -> dict[str, Any]:
    games = [
        {
            "name": game.name,
            "title": game.title,
            "kit": kit_address(game, game.options()),
            "box": lobby.registry.fixed.box(game),
            "bots": lobby.registry.names(game),
            "misfits": misfits(lobby.registry, game),
            "player_counts": lobby.registry.fixed.player_counts(game),
            "rivals": [],  # those that the first page names
        }
        for game in offered_games()
        if game in lobby.registry.offered
    ]
    return {
        "games": games,
        "gentlest": GENTLEST,
        "ladder": LADDER,
        "recording": lobby.recorder is not None,
        "has_guests": True,
        "has_reviews": True,
        "paces": list(lobby.paces),
        "seats": [MIN_PLAYERS, MAX_PLAYERS],
        "longest": {"name": MAX_NAME_LENGTH, "words": MAX_WORDS_LENGTH},
    }


def saved_game(lobby: Lobby, token: str) -> tuple[str, dict[str, str]]:
    """The seat's last replay, and the headers that name its file."""
    finished, _ = lobby.last_game(token)
    attachment = f'attachment; filename="{finished.game.name}-replay.json"'
    return finished.replay, {"Content-Disposition": attachment}


def opened_replay(content: bytes) -> Replay:
    with in_plain_words("This file is damaged, or it is not a saved game. Try another one."):
        return Replay(content, "This file")


def frames(replay: Replay, start: int, most: int) -> dict[str, Any]:
    """The page keeps the file and asks for a part at a time, so nobody else has to store it."""
    if not 0 <= start < len(replay):
        raise NotFoundError(f"This replay has {len(replay)} steps.")
    return {
        "title": replay.game.title,
        "kit": kit_address(replay.game, replay.options),
        "players": replay.players,
        "length": len(replay),
        "verdict": replay.verdict(),
        "frames": [frame._asdict() for frame in itertools.islice(replay.frames(start), most)],
    }
