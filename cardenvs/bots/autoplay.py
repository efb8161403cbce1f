"""Many games in which bots take their own turns, until the caller's seat is due or the game ends.

Scripted bots play inside the compiled loop. For any other bot the loop pauses, and the bot is
asked once for all the games that wait on it.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cardenvs.bots.protocol import Bot, bot_name
from cardenvs.bots.scripted import ScriptedBot, choose
from cardenvs.core.actions import NO_ACTION, is_legal, nth_legal
from cardenvs.core.chance import derive
from cardenvs.core.errors import CardEnvsError, IllegalActionError, yes_or_no
from cardenvs.core.fields import write_mask
from cardenvs.core.game import Game, Options
from cardenvs.core.kernels import inline_kernel
from cardenvs.core.state import neighbor
from cardenvs.engine import steps
from cardenvs.engine.batch import checked_actions
from cardenvs.engine.cpu.compiler import compiled
from cardenvs.engine.match import Match, forfeit, illegal_action
from cardenvs.engine.saves import Deal

ANY_SEAT = -1

_DEAL = -2  # a command, beside actions and NO_ACTION
_CALLER, _PYTHON = -1, -2  # who plays a seat, beside the scripts
_NOBODY = -1  # no bot is awaited
# Outcomes, beside the row of an illegal action.
_SETTLED, _BOTS_AWAITED, _LOG_FULL, _NO_SUCH_BOT = -1, -2, -3, -4
_VIEWER_DRAW, _BOT_STREAMS = 1 << 32, 1 << 33  # labels for chance that no game uses

_PROGRESS = np.dtype(
    [
        ("index", np.int64),  # which of the seed's games this is
        ("next_index", np.int64),
        ("viewer", np.int64),  # the lineup's first seat; it sees the end, and collects rewards
        ("next_viewer", np.int64),  # or ANY_SEAT
        ("awaited", np.int64),  # the bot whose action is needed
        ("opener", np.int64),  # the seat that decided first
        ("moves", np.int64),
        ("reward", np.float64),
        ("settled", np.bool_),
        ("over", np.bool_),
    ],
    align=True,
)


@inline_kernel
def _deal_next(state: Any, game: Any, streams: Any, seed: Any, stride: int) -> None:
    game.index, game.moves = game.next_index, 0
    game.next_index += stride
    steps.deal(state, seed, game.index)
    game.opener = state.seat
    by_lot = np.int64(derive(state.key, _VIEWER_DRAW) % np.uint64(state.players))
    game.viewer = by_lot if game.next_viewer == ANY_SEAT else game.next_viewer
    for seat in range(state.players):
        streams[seat, 0] = derive(state.key, _BOT_STREAMS + seat)


def _advance(
    states: Any,
    progress: Any,
    commands: Any,
    lineups: Any,
    scripts: Any,
    kinds: Any,
    streams: Any,
    log: Any,
    observation: Any,
    action_mask: Any,
    seed: Any,
    skip_forced: bool,
    pay: bool,
) -> int:
    for row in range(len(states)):
        if commands[row] >= 0 and not is_legal(states[row].legal, commands[row]):
            return row
    outcome = _SETTLED
    for row in range(len(states)):
        state, game, action = states[row], progress[row], commands[row]
        if action == NO_ACTION and game.settled:
            continue
        if action == _DEAL:
            _deal_next(state, game, streams[row], seed, len(states))
        game.settled, game.awaited = False, _NOBODY
        while True:
            if action >= 0 and not state.winners:
                steps.move(state, action)
                log[row, game.moves] = action
                game.moves += 1
            if game.moves == log.shape[1]:
                outcome = _LOG_FULL
                break
            if skip_forced and steps.is_forced(state):
                action = nth_legal(state.legal, 0)
                continue
            seat = game.viewer if state.winners else state.seat
            steps.observe(state, seat, observation[row])
            write_mask(state, action_mask[row])
            bot = lineups[row, neighbor(state, seat, -game.viewer)]
            if not 0 <= bot < len(scripts):
                return _NO_SUCH_BOT
            script = scripts[bot]
            if state.winners or script == _CALLER:
                game.settled, game.over = True, state.winners != 0
                game.reward = steps.collect_reward(state, seat) if pay else 0.0
                break
            if script == _PYTHON:
                game.awaited = bot
                outcome = min(outcome, _BOTS_AWAITED)
                break
            stream = streams[row, seat]
            action = choose(state, script, kinds, observation[row], action_mask[row], stream)
    return outcome


class BotError(CardEnvsError):
    """A bot raised an error or chose an illegal action. `match` is the position."""

    def __init__(self, message: str, bot: str, match: Match) -> None:
        super().__init__(message)
        self.bot = bot
        self.match = match

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (str(self), self.bot, self.match)


class Autoplay:
    """`bots` lists everyone who may be seated. None stands for the caller.

    Each row of `lineups` has a place in `bots` for each seat, going left from the viewer's.
    """

    def __init__(
        self,
        game: Game,
        options: Options,
        bots: Sequence[Bot | None],
        count: int,
        skip_forced: bool,
    ) -> None:
        self.game = game
        self.options = options
        self.bots = list(bots)
        self.names = ["" if bot is None else bot_name(bot) for bot in bots]  # for errors
        self.count = count
        self.skip_forced = yes_or_no("skip_forced", skip_forced)
        self.states = game.blank_states(options, count)
        self.observation = np.zeros((count, game.observation.size), np.int8)
        self.action_mask = np.zeros((count, game.actions.size), np.int8)
        self.progress = np.zeros(count, _PROGRESS)
        self.progress["settled"] = True
        self.progress["awaited"] = _NOBODY
        self.seed = np.uint64(0)
        self.lineups = np.zeros((count, options.players), np.int64)
        self._scripts = np.array([_script_of(bot) for bot in bots])
        self._streams = np.zeros((count, options.players, 1), np.uint64)
        self._log = np.zeros((count, 256), np.uint8)
        self._deal_all = np.full(count, _DEAL)
        self._interrupted = False  # so that some games may be waiting for a bot, or for log space

    def schedule(self, seed: int, indices: Any, viewers: Any) -> None:
        """Set each row's next game of this seed. Its later ones are `count` further on."""
        self.seed = np.uint64(seed)
        self.progress["next_index"] = indices
        self.progress["next_viewer"] = viewers

    def deal(self, rows: NDArray[np.intp] | None = None) -> None:
        """Start the next game in these rows, or in all."""
        commands = self._deal_all
        if rows is not None:
            commands = np.full(self.count, NO_ACTION)
            commands[rows] = _DEAL
        self._run(commands, pay=False)

    def play(self, actions: NDArray[np.int64]) -> None:
        """Play the caller's action in every game. If one is illegal, no game moves.

        The actions are at least 0; a negative number would be taken for a command.
        """
        if self._interrupted:
            raise CardEnvsError("the last step was interrupted; call reset()")
        self._run(actions, pay=True)

    def forfeit(self, row: int) -> None:
        """The caller gives up this game. Its next action, `pass`, pays the result."""
        if not self.states["winners"][row]:
            forfeit(self.game, self.states, row, int(self.progress["viewer"][row]))

    def actions(self, row: int) -> list[int]:
        """Every action of the game in this row, forced ones too."""
        return list(self._log[row, : self.progress["moves"][row]].tolist())

    def opening(self, row: int) -> Match:
        """The game in this row, as it was dealt."""
        deal = Deal(seed=int(self.seed), index=int(self.progress["index"][row]))
        return Match(self.game, self.options, deal)

    def match(self, row: int) -> Match:
        """A copy of the game in this row."""
        match = self.opening(row)
        for action in self.actions(row):
            match.step(action)
        if self.states["winners"][row] and not match.over:
            match.forfeit()
        return match

    def _run(self, commands: NDArray[np.int64], pay: bool) -> None:
        advance = compiled(self.game, _advance)
        self._interrupted = True
        while True:
            outcome = advance(
                self.states,
                self.progress,
                commands,
                self.lineups,
                self._scripts,
                self.game.actions.kinds,
                self._streams,
                self._log,
                self.observation,
                self.action_mask,
                self.seed,
                self.skip_forced,
                pay,
            )
            if outcome == _SETTLED:
                self._interrupted = False
                return
            if outcome >= 0:
                self._interrupted = False  # no game has moved
                raise IllegalActionError(self.refusal(outcome, int(commands[outcome])))
            if outcome == _NO_SUCH_BOT:
                raise CardEnvsError("a bot was seated that the games were not made with")
            if outcome == _LOG_FULL:
                self._log = np.pad(self._log, [(0, 0), (0, self._log.shape[1])])
            commands = np.full(self.count, NO_ACTION)
            awaited = self.progress["awaited"]
            for place in np.unique(awaited[awaited != _NOBODY]):
                rows = np.flatnonzero(awaited == place)
                commands[rows] = self._ask(place, rows)

    def refusal(self, row: int, action: int) -> str:
        cause = illegal_action(self.game, self.options, action, self.states["legal"][row])
        return f"game {row}: {cause}" if self.count > 1 else cause

    def _ask(self, asked: int, rows: NDArray[np.intp]) -> NDArray[np.int64]:
        bot: Any = self.bots[asked]
        observations, masks = self.observation[rows], self.action_mask[rows]
        culprit = rows[0]
        try:
            if getattr(bot, "batched", False):
                chosen = bot.act(observations, masks)
            else:
                chosen = []
                for place, culprit in enumerate(rows):  # noqa: B007
                    chosen.append(bot.act(observations[place], masks[place]))
            actions = checked_actions(chosen, len(rows))
        except Exception as error:
            raise self._blame(
                self.names[asked], culprit, f"{type(error).__name__}: {error}"
            ) from error
        in_range = actions.clip(0, self.game.pass_action)
        wrong = (actions != in_range) | (self.action_mask[rows, in_range] == 0)
        if wrong.any():
            row, action = rows[wrong.argmax()], int(actions[wrong.argmax()])
            cause = illegal_action(self.game, self.options, action, self.states["legal"][row])
            raise self._blame(self.names[asked], row, cause)
        return actions

    def _blame(self, bot: str, row: Any, cause: str) -> BotError:
        match = self.match(row)
        where = f"seat {match.seat}, move {len(match.actions) + 1}"
        deal = f"game {self.progress['index'][row]} of seed {self.seed}"
        return BotError(f"bot {bot} failed at {where} in {deal}: {cause}", bot, match)


def _script_of(bot: Bot | None) -> int:
    if bot is None:
        return _CALLER
    return int(bot.script) if type(bot) is ScriptedBot else _PYTHON
