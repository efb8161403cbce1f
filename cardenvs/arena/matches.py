"""Plays every deal once from each seat, and measures the bots' win shares."""

from collections.abc import Sequence
from importlib.metadata import version
from os import PathLike

import numpy as np
from numpy.typing import NDArray

from cardenvs.arena.report import Report, Result
from cardenvs.arena.statistics import share_interval
from cardenvs.bots.autoplay import Autoplay
from cardenvs.bots.loading import BotSource, resolve_bot
from cardenvs.bots.protocol import Bot, bot_name
from cardenvs.core.chance import checked_seed
from cardenvs.core.errors import CardEnvsError, whole_number
from cardenvs.core.game import Game, Options

MAX_GAMES = 100_000_000
_DEALS_AT_ONCE = 1024


def play_arena(
    game: Game, options: Options, sources: Sequence[BotSource], games: int, seed: int | None
) -> Report:
    lineup = _lineup(sources, options.players)
    deals = -(-whole_number("games", games, 1, MAX_GAMES) // options.players)
    seed = checked_seed(seed)
    bot_seeds = np.random.SeedSequence(seed).generate_state(len(sources)).tolist()
    bots = [resolve_bot(s, game, options, own) for s, own in zip(sources, bot_seeds, strict=True)]
    starts = range(0, deals, _DEALS_AT_ONCE)
    chunks = [np.arange(start, min(start + _DEALS_AT_ONCE, deals)) for start in starts]
    shares = np.concatenate([_play_deals(game, options, bots, lineup, seed, c) for c in chunks])
    results = []
    for place, (source, bot) in enumerate(zip(sources, bots, strict=True)):
        per_deal, seats = shares[:, lineup == place].mean(axis=1), int((lineup == place).sum())
        name = str(source) if isinstance(source, str | PathLike) else bot_name(bot)
        results.append(
            Result(name, seats, float(per_deal.mean()), share_interval(per_deal, 1 / seats))
        )
    return Report(
        env=game.id,
        options=options.model_dump(mode="json"),
        seed=seed,
        games=deals * options.players,
        deals=deals,
        cardenvs_version=version("cardenvs"),
        results=results,
    )


def _lineup(sources: Sequence[BotSource], players: int) -> NDArray[np.int64]:
    """Which bot takes each place, going left round the table."""
    if not isinstance(sources, list | tuple):
        raise CardEnvsError(f"bots must be a list, not {type(sources).__name__}")
    if len(sources) not in (2, players):
        choices = "2 bots" if players == 2 else f"2 bots, or one for each of the {players} seats"
        raise CardEnvsError(f"the arena takes {choices}, not {len(sources)}")
    return np.minimum(np.arange(players), len(sources) - 1)


def _play_deals(
    game: Game,
    options: Options,
    bots: Sequence[Bot],
    lineup: NDArray[np.int64],
    seed: int,
    deals: NDArray[np.int64],
) -> NDArray[np.float64]:
    """For each deal, the share of each place in the lineup, averaged over the rotations."""
    players = options.players
    rotation = np.tile(np.arange(players), len(deals))
    seat_of_place = (rotation[:, None] + np.arange(players)) % players
    tables = Autoplay(game, options, bots, len(rotation), skip_forced=True)
    tables.lineups[:] = lineup
    tables.schedule(seed, np.repeat(deals, players), rotation)
    tables.deal()
    winners = tables.states["winners"][:, None]
    shares = (winners >> seat_of_place & 1) / np.bitwise_count(winners)
    return np.asarray(shares.reshape(len(deals), players, players).mean(axis=1))
