"""What each decision of a game cost, judged from what the seat that made it had seen.

Three independent samples of paired playouts serve a decision. The first picks the best of the
other moves. The second measures its lead, which the first would overstate: the best of many noisy
estimates is the luckiest too. The third has to agree before a move is called a blunder.
"""

import math
from collections.abc import Callable, Iterator
from os import PathLike
from typing import Any, NamedTuple

import numpy as np

from cardenvs.bots.files.bot import ExportedBot
from cardenvs.bots.files.champion import ChampionBot, has_champion
from cardenvs.bots.loading import resolve_bot, runs_code, versioned_name
from cardenvs.bots.search.inference import HISTORY
from cardenvs.bots.search.loop import Evaluator, Indices, halvings, search
from cardenvs.bots.search.playouts import ExpertPlayouts
from cardenvs.bots.search.sparse_lookahead import SparseLookahead
from cardenvs.bots.search.worlds import Worlds
from cardenvs.core.chance import checked_seed
from cardenvs.core.errors import CardEnvsError, quoted, whole_number
from cardenvs.core.files import as_path, is_file
from cardenvs.core.game import Game
from cardenvs.core.history import last_entries
from cardenvs.engine.match import Match
from cardenvs.replays.files import open_game

DEFAULT_PLAYOUTS, MIN_PLAYOUTS, MAX_PLAYOUTS = 4000, 100, 1_000_000  # for each sample
DEFAULT_JUDGE = "champion"
BLUNDER_COST = 0.02  # of win share; a blunder's whole interval lies above it, twice

_Z95 = 1.96

Wanted = Callable[[Match], bool]  # whether to judge the decision in this position


class Decision(NamedTuple):
    """A move that was not forced, beside the best of the others."""

    move: int  # its place among the match's actions, from 1
    seat: int
    action: int
    alternative: int
    cost: float  # the win share that the alternative would have added; negative if it is worse
    margin: float  # of the cost's 95% interval, on either side
    blunder: bool


def reviewable(played: Any) -> Match:
    if isinstance(played, Match):
        return played
    if not (isinstance(played, str | PathLike) and is_file(played)):
        raise CardEnvsError(f"review takes a match or the path of a replay, not {quoted(played)}")
    return open_game(as_path(played)).match


def review_match(
    match: Match,
    seat: int | None = None,
    playouts: int = DEFAULT_PLAYOUTS,
    seed: int | None = 0,
    wanted: Wanted = lambda position: True,
    judge: str | PathLike[str] = DEFAULT_JUDGE,
) -> Iterator[Decision]:
    """The decisions that led to this position, of one seat or of all. Each is judged when asked."""
    if seat is not None:
        seat = whole_number("seat", seat, 0, match.options.players - 1)
    playouts = whole_number("playouts", playouts, MIN_PLAYOUTS, MAX_PLAYOUTS)
    network = _network_of(judge, match)
    return _decisions(match.clone(), seat, playouts, checked_seed(seed), wanted, network)


def judge_name(judge: str, game: Game) -> str:
    """A name that keeps its meaning. In a game without a champion, the default is the expert."""
    is_missing = judge == DEFAULT_JUDGE and not has_champion(game)
    return "expert" if is_missing else versioned_name(judge, game)


def _network_of(judge: str | PathLike[str], match: Match) -> ExportedBot | None:
    """None if experts are to play on, as they do for a champion that the engine cannot play."""
    if isinstance(judge, str) and judge_name(judge, match.game).lower() == "expert":
        return None
    is_safe = isinstance(judge, str | PathLike) and not runs_code(judge)
    bot = resolve_bot(judge, match.game, match.options) if is_safe else None
    if isinstance(bot, ExportedBot) and bot.weights:
        return bot
    if isinstance(bot, ChampionBot):
        return None
    raise CardEnvsError(
        f"a review's judge is a champion, expert or a sparse network's file, not {quoted(judge)}"
    )


def _decisions(
    end: Match,
    seat: int | None,
    playouts: int,
    seed: int,
    wanted: Wanted,
    network: ExportedBot | None,
) -> Iterator[Decision]:
    match = Match(end.game, end.options, end.origin)
    # A move's number would not do for its seed, since it counts the others' hidden actions too.
    made = [0] * end.options.players
    for action in end.actions:
        if seat in (None, match.seat) and len(match.legal_actions()) > 1:
            made[match.seat] += 1
            if wanted(match):
                entropy = np.random.SeedSequence([seed, match.seat, made[match.seat]])
                seeds = entropy.generate_state(3, np.uint64).tolist()
                samples = [_sample(match, network, each) for each in seeds]
                yield _judge(match, action, playouts, samples)
        match.step(action)


def _sample(match: Match, network: ExportedBot | None, seed: int) -> Evaluator:
    game, seat = match.game, match.seat
    worlds = Worlds(game, [match.options], *match.observe(seat), seed)
    if network is None:
        return ExpertPlayouts(worlds)  # a limit on their moves would favor the short playouts
    history = last_entries(match.history(seat), HISTORY) if game.can_take_back else None
    return SparseLookahead(worlds, network, history, seed)


def _judge(match: Match, action: int, playouts: int, samples: list[Evaluator]) -> Decision:
    choosing, measuring, confirming = samples
    others = np.array(match.legal_actions())
    alternative = _best(choosing, others[others != action], playouts)
    cost, margin = _lead(measuring, alternative, action, playouts)
    blunder = _is_grave(cost, margin) and _is_grave(
        *_lead(confirming, alternative, action, playouts)
    )
    return Decision(len(match.actions) + 1, match.seat, action, alternative, cost, margin, blunder)


def _best(sample: Evaluator, actions: Indices, playouts: int) -> int:
    tally = search(sample, actions, playouts, halvings(actions))
    return int(actions[tally.left[tally.totals[tally.left].argmax()]])


def _lead(sample: Evaluator, one: int, other: int, playouts: int) -> tuple[float, float]:
    """How much more `one` wins than `other`, and the margin of that."""
    shares = sample.shares(np.array([one, other]), playouts // 2)
    leads = shares[:, 0] - shares[:, 1]
    # Two made-up extremes, as in the arena, so that worlds that happen to agree are no certainty.
    spread = np.append(leads, [-1, 1]).std(ddof=1)
    return float(leads.mean()), float(_Z95 * spread / math.sqrt(len(leads)))


def _is_grave(cost: float, margin: float) -> bool:
    return cost - margin > BLUNDER_COST
