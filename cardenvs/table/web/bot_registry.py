"""The bots that a table can seat. Files are read here, once, and never at a page's request."""

import contextlib
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from cardenvs.bots.files.bot import ExportedBot
from cardenvs.bots.files.champion import ChampionBot
from cardenvs.bots.files.format import Metadata
from cardenvs.bots.fit import differences, require_deck
from cardenvs.bots.loading import BUILT_IN, is_built_in
from cardenvs.bots.process.runner import Launcher, Runner
from cardenvs.bots.protocol import Bot
from cardenvs.core.errors import CardEnvsError, printable, quoted
from cardenvs.core.files import is_file
from cardenvs.core.game import Game, Options
from cardenvs.engine.match import Match
from cardenvs.engine.saves import Deal
from cardenvs.replays.files import MAX_HASH_LENGTH
from cardenvs.table.web.bot_labels import labels_of
from cardenvs.table.web.catalog import Fixed, offered_games
from cardenvs.table.web.hints import HINT_BOTS, scores_of
from cardenvs.table.web.limits import MAX_OWN_BOT_SEATS, OverLimitError
from cardenvs.table.web.own_bots import ProcessSeat, first_move_fault
from cardenvs.table.web.thinking import BotSeat, LocalSeat, any_options, built_in
from cardenvs.views.tabletop.prompt import in_plain_words

GENTLEST = "easy"
STAND_IN = "medium"  # for a person who has gone
# Always on offer, from the easiest to the hardest.
LADDER = ("random", GENTLEST, STAND_IN, "greedy", "expert", "search", "champion", "master")


@dataclass(frozen=True)
class Offered:
    """One bot, for one game."""

    bot: Bot | Runner | str  # a string names a built-in bot, which is made for each table's options
    sha256: str | None = None
    trained_under: Sequence[Options] = ()  # empty if it suits every table
    fits_every_deck: bool = True

    def is_new_to(self, option: str, options: Options) -> bool:
        return bool(self.trained_under) and option in differences([*self.trained_under], options)


class BotRegistry:
    """`sources` are entrants, as the arena takes them. Their processes run until `close`."""

    def __init__(
        self,
        sources: Sequence[str | Path] = (),
        move_seconds: float | None = None,
        isolate: bool = True,
        fixed: Fixed | None = None,
    ) -> None:
        self.fixed = fixed or Fixed()
        self.offered: dict[Game, dict[str, Offered]] = {game: {} for game in offered_games()}
        self.left_out: dict[tuple[str, Game], str] = {}  # why a label is not offered for a game
        self._seats: set[ProcessSeat] = set()
        self._launcher = Launcher(isolate, move_seconds, keep_output=True)
        labels = labels_of([str(source) for source in sources])
        self.labels = list(dict.fromkeys(labels.values()))  # of the bots that the user gave
        for name in LADDER:
            with contextlib.suppress(CardEnvsError):  # a game may have no champion
                self._add_built_in(name, name)
        try:
            for source, label in labels.items():
                (self._add_built_in if is_built_in(source) else self._add_own)(source, label)
            for game in self.offered:
                self._warm_up(game, not all(map(is_built_in, labels)))
        except BaseException:
            self.close()
            raise

    def close(self) -> dict[str, str]:
        """Returns what each of the user's bots has printed."""
        return self._launcher.close()

    def names(self, game: Game) -> list[str]:
        """From the gentlest up, and then the user's own."""
        return list(self.offered[game])

    def hashes(self, names: dict[int, str], game: Game) -> dict[int, str]:
        """For those of these seats whose bots are here, and have one."""
        found = {seat: self.offered[game].get(name) for seat, name in names.items()}
        return {seat: each.sha256 for seat, each in found.items() if each and each.sha256}

    def bot(self, name: str, game: Game, options: Options) -> Bot | Runner:
        with in_plain_words("That bot is not here any more. Go to All games, and pick another."):
            if (offered := self.offered[game].get(name)) is None:
                known = ", ".join(self.names(game))
                raise CardEnvsError(f"there is no bot {quoted(name)} here; there are {known}")
        misfit = f"The bot {name} does not know these cards. Pick other cards, or another bot."
        with in_plain_words(misfit):
            if not offered.fits_every_deck:
                require_deck(f"the bot {name}", [*offered.trained_under], game, options)
            bot = offered.bot
            return built_in(bot, game, options) if isinstance(bot, str) else bot

    def seats(self, names: dict[int, str], game: Game, options: Options) -> dict[int, BotSeat]:
        """For one game. Whoever asks for them closes them."""
        bots = {seat: self.bot(name, game, options) for seat, name in names.items()}
        own = sum(isinstance(bot, Runner) for bot in bots.values())
        if own and len(self._seats) + own > MAX_OWN_BOT_SEATS:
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

    def _add_built_in(self, source: str, label: str) -> None:
        refusals = []
        for game, offered in self.offered.items():
            for options in self._decks(game):
                try:
                    offered[label] = _built_in_offer(source, game, options)
                    break
                except CardEnvsError as error:
                    refusals.append(str(error))
        if all(label not in offered for offered in self.offered.values()):
            raise CardEnvsError("; ".join(dict.fromkeys(refusals)))

    def _add_own(self, source: str, label: str) -> None:
        """For each game that it loads for. Only an exported file says which one it plays."""
        tables = self._table_of_file(source) or {g: next(self._decks(g)) for g in self.offered}
        runners = {
            game: Runner(self._launcher, f"{source} in {game.name}", source, game, options)
            for game, options in tables.items()
        }
        for runner in runners.values():
            runner.load()
        faults = {
            game: each.loaded.fault.cause for game, each in runners.items() if each.loaded.fault
        }
        if len(faults) == len(runners):
            why = "; ".join(dict.fromkeys(faults.values()))
            raise CardEnvsError(printable(f"cannot load {source}: {why}"))
        faults |= _other_games({g: each for g, each in runners.items() if g not in faults})
        for game, runner in runners.items():
            if game in faults:
                self.left_out[label, game] = faults[game]
            else:
                self.offered[game][label] = _offer(runner, runner, runner.loaded.metadata, game)

    def _table_of_file(self, source: str) -> dict[Game, Options]:
        """The game and deck that a bot file fits. Empty if the source is anything else."""
        for game in self.offered if is_file(source) else ():
            for options in self._decks(game):
                with contextlib.suppress(CardEnvsError), any_options():
                    return {ExportedBot(Path(source), game, options).game: options}
        return {}

    def _decks(self, game: Game) -> Iterator[Options]:
        """The usual table with each deck that can be chosen, beginning with the usual one."""
        decks = [each for each in self.fixed.box(game).settings if each.name in game.deck_options]
        names = [setting.name for setting in decks]
        yield self.fixed.options(game)
        for values in itertools.product(*(setting.choices for setting in decks)):
            yield self.fixed.options(game, **dict(zip(names, values, strict=True)))

    def _warm_up(self, game: Game, has_own_bots: bool) -> None:
        """Compile now, since later it would hold up every table."""
        match = _first_choice(game, game.options())
        for bot in self.hint_bots(game, match.options):
            scores_of(bot, match)
        if has_own_bots:
            match.history(match.seat)
            match.forfeit()


def _built_in_offer(source: str, game: Game, options: Options) -> Offered:
    bot = built_in(source, game, options)
    network = getattr(bot, "network", bot)
    suits_every_table = isinstance(network, ChampionBot) and network.version > 0
    metadata = None if suits_every_table else getattr(network, "metadata", None)
    # All tables share a network.
    return _offer(bot if isinstance(bot, ExportedBot) else source, bot, metadata, game)


def _offer(
    bot: Bot | Runner | str, loaded: object, metadata: Metadata | None, game: Game
) -> Offered:
    sha256 = str(getattr(loaded, "identity", {}).get("sha256", ""))[:MAX_HASH_LENGTH] or None
    if metadata is None:
        return Offered(bot, sha256)
    return Offered(bot, sha256, metadata.option_sets("the bot", game), bool(metadata.sparse))


def _other_games(runners: dict[Game, Runner]) -> dict[Game, str]:
    """Code that makes a first move in one game, and fails at it in another, is not for that one."""
    if len(runners) < 2:
        return {}
    tried = {
        game: first_move_fault(runner, _first_choice(game, runner.options))
        for game, runner in runners.items()
    }
    faults = {game: f"its first move failed: {fault}" for game, fault in tried.items() if fault}
    return faults if len(faults) < len(runners) else {}


def _first_choice(game: Game, options: Options) -> Match:
    match = Match(game, options, Deal(seed=0))
    while len(legal := match.legal_actions()) == 1 and not match.over:
        match.step(legal[0])
    return match
