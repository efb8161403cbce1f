"""Win shares with most of the luck taken out, and no bias put in.

Each seat has a *stand-in*, a script or the champion, that plays much as its bot does. A game is
scored as what the stand-ins win on average, plus the advantage of each move over the stand-in's.
Advantages come from paired playouts of the true state, with fresh chance. By the performance
difference lemma the sum has the mean of the real result, whatever the bots and the stand-ins are.
It is AIVAT's estimate under the stand-ins' value function, once the terms have telescoped.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cardenvs.bots.files.champion import ChampionBot, has_champion
from cardenvs.bots.protocol import Bot
from cardenvs.bots.scripted import ScriptedBot
from cardenvs.bots.seating import seated
from cardenvs.core.errors import CardEnvsError
from cardenvs.core.game import Game, Options
from cardenvs.core.state import repeated
from cardenvs.engine.batch import Batch
from cardenvs.engine.rows import FORFEIT, WAIT
from cardenvs.engine.scripts import Script

# Of a second estimate, with `random` standing in. Where one move can suit the hidden cards by sheer
# luck, that estimate keeps the luck of the stand-in's own move from counting in full.
_MOST_RANDOM_WEIGHT = 0.35

# A stand-in goes by its place here. The place after these is the champion's, if it is sparse.
_SCRIPTS = (Script.EXPERT, Script.GREEDY, Script.MEDIUM, Script.EASY, Script.RANDOM)
_RANDOM = _SCRIPTS.index(Script.RANDOM)
_BEYOND_CHANCE = 1.15  # another must agree this much more often than `random`, or that stands in
_SAMPLES = 8  # of a stand-in's move, which may be a matter of chance
_PAIRS = 16  # of playouts, for each sample that differs from the move played
_BASELINE_GAMES = 256  # among the stand-ins, for each real game
_MOST_ROWS = 2048  # of one batch


class _Decisions(NamedTuple):
    """The choices of the seats that no script holds, a row each."""

    game: NDArray[np.intp]
    place: NDArray[np.int64]  # in the lineup
    states: Any
    action: NDArray[np.int64]
    samples: NDArray[np.int64]  # [decision, stand-in, sample]: what each would have played

    def where(self, rows: NDArray[np.bool_]) -> "_Decisions":
        return _Decisions(*(column[rows] for column in self))

    def agreements(self) -> NDArray[np.float64]:
        """For each stand-in, how many of these moves it would have played too."""
        return np.asarray((self.samples == self.action[:, None, None]).mean(axis=2).sum(axis=0))


def require_correctable(game: Game) -> None:
    if not has_champion(game):
        raise CardEnvsError(f"luck is corrected only in a game with a champion, not in {game.id}")


def corrected_shares(
    batch: Batch, seed: int, deals: range, lineup: Sequence[int], scripts: Sequence[Script | None]
) -> NDArray[np.float64]:
    """[deal, rotation, place], for a finished batch that recorded these deals in every rotation.

    For each place, `lineup` has its entrant, and `scripts` the script that held it, if one did.
    """
    players = len(lineup)
    held = [None if script is None else _SCRIPTS.index(script) for script in scripts]
    table = _Table(batch.game, batch.options, np.random.default_rng([seed, deals.start, *lineup]))
    games = np.arange(batch.num_envs)
    decisions = table.decisions(batch, seed, deals, np.array([s is None for s in scripts]))
    shares = np.zeros((len(games), players))
    for half in (games[games // players % 2 == parity] for parity in range(min(len(deals), 2))):
        # Chosen from the other deals, since a choice that depended on a game would bias its score.
        is_own = np.isin(decisions.game, half)
        own, others = decisions.where(is_own), decisions.where(~is_own)
        by_place = [others.where(np.equal(lineup, bot)[others.place]) for bot in lineup]
        closest = [_closest(by_place[p]) if s is None else s for p, s in enumerate(held)]
        careless = [_RANDOM if script is None else script for script in held]
        weight = min(_slip_rate(others, closest), _MOST_RANDOM_WEIGHT) if closest != careless else 0
        for stand_ins, part in ((closest, 1 - weight), (careless, weight)):
            if part:
                shares[half] += part * table.baseline(stand_ins, half % players)
                np.add.at(shares, own.game, part * table.advantages(stand_ins, own))
    return shares.reshape(-1, players, players)


@cache
def _sparse_champion(game: Game) -> ChampionBot | None:
    champion = ChampionBot(game, game.options(), None, deterministic=True)
    return champion if champion.weights else None


def _closest(decisions: _Decisions) -> int:
    """The stand-in that most often plays these same moves. The expert if there are none."""
    agreements = decisions.agreements()
    agreements[_RANDOM] *= _BEYOND_CHANCE
    return int(agreements.argmax())


def _slip_rate(decisions: _Decisions, stand_ins: Sequence[int]) -> float:
    """How often the stand-ins would have to move at random to agree as seldom as they do."""
    misses = _stand_ins_moves(decisions, stand_ins) != decisions.action[:, None]
    misses_by_chance = decisions.samples[:, _RANDOM] != decisions.action[:, None]
    return float(misses.sum() / misses_by_chance.sum()) if misses_by_chance.any() else 1.0


def _stand_ins_moves(decisions: _Decisions, stand_ins: Sequence[int]) -> NDArray[np.int64]:
    """[decision, sample]."""
    columns = np.array(stand_ins)[decisions.place]
    return np.asarray(decisions.samples[np.arange(len(columns)), columns])


class _Table:
    """Plays games again, and plays others on from their positions."""

    def __init__(self, game: Game, options: Options, rng: np.random.Generator) -> None:
        self._game, self._options, self._rng = game, options, rng
        self._players, record = options.players, game.record_type
        streams = [name for name in record.names or () if record[name] == (np.uint64, (1,))]
        self._chance = ["key", *streams]
        self._bots: list[Bot] = [ScriptedBot(game, script, self._seed()) for script in _SCRIPTS]
        if champion := _sparse_champion(game):
            self._bots.append(champion)

    def decisions(self, played: Batch, seed: int, deals: range, unscripted: Any) -> _Decisions:
        game, count, lengths = self._game, played.num_envs, played.results.moves
        log = np.full((count, lengths.max() + 1), game.pass_action)
        for row in range(count):
            log[row, : lengths[row]] = played.actions(row)
        focal_seats = np.arange(count) % self._players
        batch = Batch(game, self._options, count, auto_reset=False)
        batch.schedule(seed, np.repeat(deals, self._players), focal_seats)
        step, found = batch.reset(), []
        for move, actions in enumerate(log.T):
            places = (step.seat - focal_seats) % self._players
            gives_up = (move == lengths) & (batch.results.winners == 0)
            actions[gives_up] = FORFEIT
            has_choice = np.count_nonzero(step.action_mask, axis=1) > 1
            rows = np.flatnonzero(unscripted[places] & has_choice | gives_up)
            samples = np.empty((len(rows), len(self._bots), _SAMPLES), np.int64)
            if len(rows):
                view = [output[rows].repeat(_SAMPLES, axis=0) for output in step[:2]]
                for number, bot in enumerate(self._bots):
                    samples[:, number] = bot.act(*view).reshape(-1, _SAMPLES)
            found.append((rows, places[rows], batch.states(rows), actions[rows], samples))
            step = batch.step(actions, gives_up)
        return _Decisions(*map(np.concatenate, zip(*found, strict=True)))

    def baseline(self, stand_ins: Sequence[int], focal_seats: Any) -> NDArray[np.float64]:
        """[game, place]: what the stand-ins win from other deals."""
        shares = np.full((len(focal_seats), self._players), 1 / self._players)
        if len(set(stand_ins)) > 1:  # otherwise that is exact, over a deal's rotations
            batch = self._batch(stand_ins, _BASELINE_GAMES)
            for row, focal_seat in enumerate(focal_seats):
                batch.schedule(self._seed(), focal_seat=focal_seat)
                batch.reset()
                shares[row] = self._by_place(batch.results.winners, focal_seat).mean(axis=0)
        return shares

    def advantages(self, stand_ins: Sequence[int], decisions: _Decisions) -> NDArray[np.float64]:
        """[decision, place]: what each move gained over the stand-in's."""
        instead = _stand_ins_moves(decisions, stand_ins)
        rows, samples = np.nonzero(instead != decisions.action[:, None])
        gains, at_once = np.zeros((len(instead), self._players)), _MOST_ROWS // _PAIRS
        for start in range(0, len(rows), at_once):
            part, sample = rows[start : start + at_once], samples[start : start + at_once]
            states, luck = repeated(decisions.states[part], _PAIRS), self._seed()
            focal_seats = decisions.game[part].repeat(_PAIRS) % self._players
            real, other = (
                self._play_out(stand_ins, states, focal_seats, actions.repeat(_PAIRS), luck)
                for actions in (decisions.action[part], instead[part, sample])
            )
            np.add.at(gains, part.repeat(_PAIRS), (real - other) / (_SAMPLES * _PAIRS))
        return gains

    def _play_out(
        self, stand_ins: Sequence[int], states: Any, focal_seats: Any, actions: Any, luck: int
    ) -> NDArray[np.float64]:
        """[row, place], at the very end. A game's forecast is no true mean, and would bias it."""
        batch, rng = self._batch(stand_ins, len(states)), np.random.default_rng(luck)
        while True:
            for name in self._chance:
                states[name] = rng.integers(2**64, size=states[name].shape, dtype=np.uint64)
            batch.play_out(states, focal_seats, actions)
            if batch.results.winners.all():
                return self._by_place(batch.results.winners, focal_seats[:, None])
            states, actions = batch.states(), WAIT

    def _batch(self, stand_ins: Sequence[int], rows: int) -> Batch:
        present, lineup = np.unique(stand_ins, return_inverse=True)
        controllers = [seated(self._bots[each]) for each in present]
        batch = Batch(self._game, self._options, rows, skip_forced=True, controllers=controllers)
        batch.set_lineups(lineup)
        return batch

    def _by_place(self, winners: Any, focal_seats: Any) -> NDArray[np.float64]:
        seats = (focal_seats + np.arange(self._players)) % self._players
        return np.asarray((winners[:, None] >> seats & 1) / np.bitwise_count(winners)[:, None])

    def _seed(self) -> int:
        return int(self._rng.integers(2**63))
