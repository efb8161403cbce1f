"""The bots that a table can seat. Files are read here, once, and never at a page's request."""

import contextlib
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from cardenvs.bots.files.bot import ExportedBot
from cardenvs.bots.files.format import Metadata
from cardenvs.bots.fit import check_options
from cardenvs.bots.loading import BUILT_IN, is_built_in
from cardenvs.bots.process.runner import Launcher, Runner
from cardenvs.bots.protocol import Bot, bot_name
from cardenvs.core.errors import CardEnvsError, printable, quoted
from cardenvs.core.files import is_file
from cardenvs.core.game import Game, Options
from cardenvs.engine.match import Match
from cardenvs.engine.saves import Deal
from cardenvs.table.web.catalog import offered_games, options_for
from cardenvs.table.web.hints import HINT_BOTS, scores_of
from cardenvs.table.web.limits import MAX_OWN_BOT_SEATS, OverLimitError
from cardenvs.table.web.own_bots import ProcessSeat
from cardenvs.table.web.thinking import BotSeat, LocalSeat, any_options, built_in
from cardenvs.views.tabletop.prompt import in_plain_words
from cardenvs.views.tabletop.protocol import tabletop_of

GENTLEST = "easy"
STAND_IN = "medium"  # for a person who has gone
_ALWAYS_OFFERED = ("random", GENTLEST, STAND_IN, "greedy", "expert", "search", "champion")


@dataclass(frozen=True)
class _Loaded:
    bot: Bot | Runner
    metadata: Metadata | None = None  # of an exported file, which knows only some decks


class BotRegistry:
    """`sources` are entrants, as the arena takes them. Their processes run until `close`."""

    def __init__(
        self,
        sources: Sequence[str | Path] = (),
        move_seconds: float | None = None,
        isolate: bool = True,
    ) -> None:
        # A string names a built-in bot, which is made for each table's options.
        self._offered: dict[Game, dict[str, _Loaded | str]] = {g: {} for g in offered_games()}
        self._seats: set[ProcessSeat] = set()
        self._launcher = Launcher(isolate, move_seconds, keep_output=True)
        given = list(dict.fromkeys(map(str, sources)))
        for name in _ALWAYS_OFFERED:
            with contextlib.suppress(CardEnvsError):  # a game may have no champion
                self._add_built_in(name)
        for name in filter(is_built_in, given):
            self._add_built_in(name)
        own = [source for source in given if not is_built_in(source)]
        try:
            for source in own:
                self._add_own(source)
            for game in self._offered:
                self._warm_up(game, bool(own))
        except BaseException:
            self.close()
            raise

    def close(self) -> dict[str, str]:
        """Returns what each of the user's bots has printed."""
        return self._launcher.close()

    def names(self, game: Game) -> list[str]:
        """From the gentlest up, and then the user's own."""
        return list(self._offered[game])

    def bot(self, name: str, game: Game, options: Options) -> Bot | Runner:
        if name not in self._offered[game]:
            known = ", ".join(self.names(game))
            raise CardEnvsError(f"there is no bot {quoted(name)} here; there are {known}")
        misfit = f"The bot {name} does not know these cards. Pick other cards, or another bot."
        with in_plain_words(misfit), any_options():
            if isinstance(loaded := self._offered[game][name], str):
                return built_in(loaded, game, options)
            if loaded.metadata:
                trained = loaded.metadata.option_sets(f"the bot {name}", game)
                check_options(f"the bot {name}", trained, game, options)
            return loaded.bot

    def seats(self, names: dict[int, str], game: Game, options: Options) -> dict[int, BotSeat]:
        """For one game. Whoever asks for them closes them."""
        bots = {seat: self.bot(name, game, options) for seat, name in names.items()}
        own = sum(isinstance(bot, Runner) for bot in bots.values())
        if len(self._seats) + own > MAX_OWN_BOT_SEATS:
            raise OverLimitError("That bot is busy at other tables. Try again later.")
        return {seat: self._seat(bot) for seat, bot in bots.items()}

    def hint_bots(self, game: Game, options: Options) -> Iterator[Bot]:
        for name in filter(BUILT_IN.__contains__, HINT_BOTS):
            try:
                bot = built_in(name, game, options)
            except CardEnvsError:
                continue
            yield bot

    def _seat(self, bot: Bot | Runner) -> BotSeat:
        if not isinstance(bot, Runner):
            return LocalSeat(bot)
        self._seats.add(seat := ProcessSeat(bot, self._seats.discard))
        return seat

    def _add_built_in(self, source: str) -> None:
        refusals = []
        for game, offered in self._offered.items():
            try:
                bot = built_in(source, game, game.options())
            except CardEnvsError as error:
                refusals.append(str(error))
                continue
            name = bot_name(bot) if "+" in source else source.lower()  # without a file's folder
            # All tables share a network.
            offered[name] = _Loaded(bot, bot.metadata) if isinstance(bot, ExportedBot) else source
        if len(refusals) == len(self._offered):
            raise CardEnvsError("; ".join(dict.fromkeys(refusals)))

    def _add_own(self, source: str) -> None:
        """For each game that it loads for. Only an exported file says which one it plays."""
        name = printable(Path(source).name)  # pages and replays are not told the folder
        tables = _table_of_file(source) or {game: game.options() for game in self._offered}
        causes = []
        for game, options in tables.items():
            label = f"{source} in {game.name}"
            runner = Runner(self._launcher, label, source, game, options)
            runner.load()
            if runner.loaded.fault:
                causes.append(runner.loaded.fault.cause)
            elif name in self._offered[game] or name in BUILT_IN:
                raise CardEnvsError(f"two bots are called {name}; rename the file")
            else:
                self._offered[game][name] = _Loaded(runner, runner.loaded.metadata)
        if len(causes) == len(tables):
            why = "; ".join(dict.fromkeys(causes))
            raise CardEnvsError(printable(f"cannot load {source}: {why}"))

    def _warm_up(self, game: Game, has_own_bots: bool) -> None:
        """Compile now, since later it would hold up every table."""
        match = Match(game, game.options(), Deal(seed=0))
        while len(legal := match.legal_actions()) == 1 and not match.over:
            match.step(legal[0])
        for bot in self.hint_bots(game, match.options):
            scores_of(bot, match)
        if has_own_bots:
            match.history(match.seat)
            match.forfeit()


def _table_of_file(source: str) -> dict[Game, Options]:
    """The game and deck that a bot file fits. Empty if the source is anything else."""
    for game in offered_games() if is_file(source) else ():
        for options in _decks(game):
            with contextlib.suppress(CardEnvsError), any_options():
                return {ExportedBot(Path(source), game, options).game: options}
    return {}


def _decks(game: Game) -> Iterator[Options]:
    settings = tabletop_of(game).BOX.settings
    choices = {s.name: s.choices for s in settings if s.name in game.deck_options}
    for values in itertools.product(*choices.values()):
        yield options_for(game, game.player_counts[0], dict(zip(choices, values, strict=True)))
