"""From the reward that a seat still expects to its expected share of the win."""

from contextlib import suppress

from cardenvs.core.errors import CardEnvsError
from cardenvs.core.game import Game, Options
from cardenvs.core.layout import Row
from cardenvs.engine.match import Match
from cardenvs.engine.saves import View


def win_share(value: float, observation: Row, game: Game, options: Options) -> float:
    """Shaping has paid a part of the result early. How much follows from what the seat sees."""
    for seat in range(options.players):  # some options depend on the seat's number
        with suppress(CardEnvsError):
            match = Match(game, options, View(seat=seat, observation=observation.tolist(), seed=0))
            result = match.collect_rewards()[seat] + (0 if match.over else value)
            return min(max((1 + (options.players - 1) * result) / options.players, 0), 1)
    raise CardEnvsError(
        f"no game of {game.id} with this bot's options gives this observation; load_bot takes the "
        "options as keywords"
    )
