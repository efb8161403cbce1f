"""Holds an isolated entrant's seats in one batch of games, and decides what a fault costs it."""

import numpy as np
from numpy.typing import NDArray

from cardenvs.arena.isolation.bots import IsolatedBot
from cardenvs.arena.isolation.children import Child, ChildLost
from cardenvs.arena.isolation.messages import Decide, Decided, Fault
from cardenvs.bots.calling import BotInputs
from cardenvs.bots.seating import BotError, blame
from cardenvs.core.actions import NO_ACTION
from cardenvs.engine.batch import Batch
from cardenvs.engine.match import illegal_action
from cardenvs.engine.rows import FORFEIT

MAX_STRIKES = 5  # timeouts and deaths in one batch, after which its other games are forfeited too
_GRACE_SECONDS = 1  # a player times its own moves; the arena steps in only if that fails

Place = tuple[int, int]  # a rotation and a seat


class IsolatedSeats:
    """Each place has a new process, which therefore sees one seat of each deal, once.

    The batch's rows must be [deal, rotation].
    """

    def __init__(self, bot: IsolatedBot, name: str, deals: range, games: int) -> None:
        self.bot, self.name, self._first_deal = bot, name, deals.start
        self.history = bot.loaded.history
        self.forfeited = np.zeros(games, np.bool_)
        self.first_failure: BotError | None = None
        self._players: dict[Place, Child] = {}
        self._remembered: dict[Place, set[int]] = {}  # the rows whose memory each player has
        self._forgotten: dict[int, Fault] = {}  # rows whose memory died, and of what
        self._strikes = 0
        self._one_at_a_time = False

    def close(self) -> None:
        for player in self._players.values():
            player.end()

    def __call__(self, batch: Batch, rows: NDArray[np.intp]) -> NDArray[np.int64]:
        players = batch.options.players
        places = rows % players * players + batch.output.seat[rows]
        actions = np.empty(len(rows), np.int64)
        for place in set(places.tolist()):
            own = places == place
            actions[own] = self._decide(batch, rows[own], divmod(place, players))
        self.forfeited[rows[actions == FORFEIT]] = True
        return actions

    def _decide(self, batch: Batch, rows: NDArray[np.intp], place: Place) -> NDArray[np.int64]:
        actions = np.full(len(rows), FORFEIT)
        if fault := self.bot.loaded.fault:
            cause = f"it did not load: {fault.cause}"
            self._note(batch, rows[0], fault.model_copy(update={"cause": cause}))
            return actions
        left = np.arange(len(rows))
        while self._strikes < MAX_STRIKES and len(left := self._unforgotten(batch, rows, left)):
            try:
                actions[left] = self._ask(batch, rows[left], place)
                break
            except ChildLost as lost:
                left = left[self._survivors(batch, rows[left], place, lost)]
        return actions

    def _unforgotten(
        self, batch: Batch, rows: NDArray[np.intp], left: NDArray[np.intp]
    ) -> NDArray[np.intp]:
        if not self._forgotten:
            return left
        forgotten = np.isin(rows[left], list(self._forgotten))
        for row in rows[left[forgotten]][:1].tolist():
            self._note(batch, row, self._forgotten[row])
        return left[~forgotten]

    def _ask(self, batch: Batch, rows: NDArray[np.intp], place: Place) -> NDArray[np.int64]:
        bot, masks = self.bot, batch.output.action_mask[rows]
        if place not in self._players:
            # Not from the run's seed, which a bot could find by trying seeds until one gave this.
            (seed,) = np.random.SeedSequence([self._first_deal, *place]).generate_state(1).tolist()
            self._players[place] = bot.new_player(seed)
        histories = batch.history_of(rows, self.history) if self.history else None
        request = Decide(
            games=rows // batch.options.players,
            questions=BotInputs(batch.output.observation[rows], masks, histories=histories),
            one_at_a_time=self._one_at_a_time,
            timeouts_left=MAX_STRIKES - self._strikes,
            stop_at_fault=bot.rules.on_failure == "stop",
        )
        seconds = bot.rules.move_seconds and bot.rules.move_seconds + _GRACE_SECONDS
        decided = self._players[place].ask(request, Decided, seconds, len(rows))
        if len(decided.actions) != len(rows):
            raise self._players[place].lost("its process sent something that is no answer")
        self._strikes += decided.timeouts
        self._one_at_a_time |= decided.one_at_a_time
        if bot.loaded.has_memory:
            self._remembered.setdefault(place, set()).update(rows.tolist())
        actions = np.array(decided.actions, np.int64)
        in_range = actions.clip(0, batch.game.pass_action)
        wrong = (actions != in_range) | (masks[np.arange(len(rows)), in_range] == 0)
        if wrong.any():
            first = int(wrong.argmax())
            fault = decided.fault if decided.fault_row == first else None
            self._note(batch, rows[first], fault, int(actions[first]))
            actions[wrong] = FORFEIT
        return actions

    def _survivors(
        self, batch: Batch, rows: NDArray[np.intp], place: Place, lost: ChildLost
    ) -> NDArray[np.bool_]:
        """Which of these rows a new process may be asked for."""
        self._players.pop(place, None)
        fault = lost.fault
        if lost.timed_out and (limit := self.bot.rules.move_seconds):
            fault = fault.model_copy(update={"cause": f"it took more than {limit:g} s for a move"})
        self._forgotten |= dict.fromkeys(self._remembered.pop(place, ()), fault)
        is_known = 0 <= lost.row < len(rows)
        if lost.timed_out and self.bot.loaded.batched and not (is_known or self._one_at_a_time):
            self._one_at_a_time = True  # a batch may be slow without any one move being so
            return np.ones(len(rows), np.bool_)
        self._strikes += 1
        self._note(batch, rows[lost.row if is_known else 0], fault)
        return np.asarray((np.arange(len(rows)) != lost.row) & is_known)

    def _note(self, batch: Batch, row: int, fault: Fault | None, action: int = NO_ACTION) -> None:
        """Without a fault, the action was illegal."""
        if self.first_failure:
            return
        match = batch.match(row)
        if fault is None:
            legal = match.states["legal"][0]
            fault = Fault(cause=illegal_action(match.game, match.options, action, legal))
        self.first_failure = blame(self.name, match, fault.cause)
        self.first_failure.traceback = fault.traceback or self.bot.loaded.defined_at
        if self.bot.rules.on_failure == "stop":
            raise self.first_failure
