"""The bots that a table can seat. Files are read here, once, and never at a page's request."""

import contextlib
import itertools
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path

from cardenvs.bots.champion import ChampionBot
from cardenvs.bots.exported import ExportedBot
from cardenvs.bots.loading import resolve_bot
from cardenvs.bots.metadata import check_fit
from cardenvs.bots.protocol import Bot
from cardenvs.core.errors import CardEnvsError, quoted
from cardenvs.core.game import Game, Options
from cardenvs.engine.match import Match
from cardenvs.engine.saves import Deal
from cardenvs.table.web.catalog import offered_games, options_for
from cardenvs.views.tabletop.protocol import tabletop_of

GENTLEST = "easy"
_COMPILED = ("random", GENTLEST, "medium", "greedy", "expert", "search")
_CHAMPION = "champion"


class BotRegistry:
    def __init__(self, files: Sequence[Path] = ()) -> None:
        self._networks: dict[Game, dict[str, ExportedBot]] = {}
        for game in offered_games():
            self._networks[game] = {}
            with contextlib.suppress(CardEnvsError), _any_options():  # a game may have none
                self._networks[game][_CHAMPION] = ChampionBot(game, game.options(), None)
        for path in dict.fromkeys(files):
            bot = _load(path)
            if bot.name in (*self.names(bot.game), _CHAMPION):
                raise CardEnvsError(f"two bots are called {bot.name}; rename the file")
            self._networks[bot.game][bot.name] = bot
        for game in self._networks:
            self._warm_up(game)

    def names(self, game: Game) -> list[str]:
        """From the gentlest up, and then the user's own."""
        return [*_COMPILED, *self._networks[game]]

    def bot(self, name: str, game: Game, options: Options) -> Bot:
        if name in _COMPILED:
            return resolve_bot(name, game, options)
        if (network := self._networks[game].get(name)) is None:
            known = ", ".join(self.names(game))
            raise CardEnvsError(f"there is no bot {quoted(name)} here; there are {known}")
        with _any_options():
            check_fit(network.metadata, f"the bot {name}", game, options)
        return network

    def adviser(self, game: Game, options: Options) -> Bot:
        """The champion, or the expert where no champion knows the deck."""
        try:
            return self.bot(_CHAMPION, game, options)
        except CardEnvsError:
            return self.bot("expert", game, options)

    def _warm_up(self, game: Game) -> None:
        """Compile now, since later it would hold up every table."""
        match = Match(game, game.options(), Deal(seed=0))
        searcher = self.bot("search", game, match.options)
        while len(legal := match.legal_actions()) == 1 and not match.over:
            match.step(legal[0])
        match.step(searcher.act(*match.observe(match.seat)))


def _any_options() -> contextlib.AbstractContextManager[None]:
    """Players choose the options, and a bot that never trained under them still plays."""
    return warnings.catch_warnings(action="ignore", category=UserWarning)


def _load(path: Path) -> ExportedBot:
    """The bot, for whichever game and deck it fits."""
    refusals = []
    for game in offered_games():
        for options in _decks(game):
            try:
                with _any_options():
                    return ExportedBot(path, game, options)
            except CardEnvsError as error:
                refusals.append(str(error))
    raise CardEnvsError("; ".join(dict.fromkeys(refusals)))


def _decks(game: Game) -> Iterator[Options]:
    settings = tabletop_of(game).BOX.settings
    choices = {s.name: s.choices for s in settings if s.name in game.deck_options}
    for values in itertools.product(*choices.values()):
        yield options_for(game, game.player_counts[0], dict(zip(choices, values, strict=True)))
