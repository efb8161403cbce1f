"""What the first page shows of a table, so that a person can tell it from their others."""

from typing import Any

from cardenvs.table.web.attendance import Viewer
from cardenvs.table.web.bot_registry import STAND_IN
from cardenvs.table.web.kept import KeptGame, KeptRoom, KeptSeat
from cardenvs.table.web.outcome import Outcome, scene_for
from cardenvs.views.tabletop.host import TableConfig


def summary(room: KeptRoom, seat: KeptSeat) -> dict[str, Any]:
    """`earlier` is the game that can be saved, while another has taken its place."""
    config, game = room.config.opened(), seat.result or room.game
    earlier = seat.last_game if seat.last_game and seat.last_game.id != game.id else None
    return {
        "title": config.game.title,
        "seat": seat.viewer,
        "players": config.players,
        "game": _game(game, config, seat.viewer),
        "earlier": earlier and _game(earlier, config, seat.viewer),
    }


def _game(game: KeptGame, config: TableConfig, viewer: Viewer) -> dict[str, Any]:
    host = game.host(config, STAND_IN)
    outcome = Outcome(game, host) if game.ending else None
    places = scene_for(host, viewer).places
    return {
        "dealt": game.dealt,
        "places": [{"count": place.count, "stars": place.stars} for place in places],
        "verdict": outcome and outcome.verdict(viewer),
        "has_replay": bool(outcome and outcome.has_replay),
    }
