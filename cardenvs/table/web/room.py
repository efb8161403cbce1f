"""One table and the pages at it. Everything that a page learns of a game is sent from here."""

import asyncio
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from cardenvs.core.errors import CardEnvsError
from cardenvs.engine.match import Match
from cardenvs.table.web.attendance import Attendance, Viewer
from cardenvs.table.web.catalog import kit_address
from cardenvs.table.web.connection import Connection
from cardenvs.table.web.hints import advise
from cardenvs.table.web.kept import Ending, KeptConfig, KeptGame, KeptRoom, KeptSeat
from cardenvs.table.web.limits import Limits, StrandedError
from cardenvs.table.web.messages import AskHint, HandOver, Move, Press, parse_request, refusal_of
from cardenvs.table.web.offers import STAND_IN, Offers
from cardenvs.table.web.outcome import Outcome, viewpoint_of
from cardenvs.table.web.recording import Recorder
from cardenvs.table.web.scheduler import Scheduler
from cardenvs.table.web.thinking import BotSeat
from cardenvs.views.tabletop.host import Host, TableConfig
from cardenvs.views.tabletop.prompt import Prompt, Refusal
from cardenvs.views.tabletop.protocol import tabletop_of
from cardenvs.views.tabletop.scene import Beat, Transition, Viewpoint

_LOG_LINES = 30
_WARNED_AFTER = 2 / 3  # of the others' patience
_NOBODY_IS_EAGER = {"eager": [], "has_begun": False}
_TOO_LATE = "Too late! The game has moved on."


@dataclass(frozen=True)
class Services:
    """What the lobby gives every table."""

    registry: Offers
    limits: Limits
    draw_seed: Callable[[], int]
    recorder: Recorder | None
    bot_seats: Callable[[dict[int, str], TableConfig], dict[int, BotSeat]]
    changed: Callable[[], None]  # `Room.kept` would now give something else
    closed: Callable[[], None]


class Room:
    def __init__(
        self, config: TableConfig, services: Services, kept: KeptRoom | None = None
    ) -> None:
        self._config, self._services = config, services
        self._kept_config, self._tabletop = KeptConfig.of(config), tabletop_of(config.game)
        self._bot_names = {seat: each.bot for seat, each in enumerate(config.players) if each.bot}
        self.attendance = Attendance(set(range(len(config.players))) - self._bot_names.keys())
        self._logs = {viewer: deque[str](maxlen=_LOG_LINES) for viewer in self.attendance.viewers}
        self._results: dict[Viewer, Outcome] = {}  # of each viewer's latest game that is over
        self.last_games: dict[Viewer, Outcome] = {}  # the same, of those that can be saved
        self._told_of_others: dict[Viewer, dict[str, Any]] = {}
        self._hints: dict[Viewer, asyncio.Task[None]] = {}
        self._patience: list[asyncio.TimerHandle] = []
        self._turn = -1
        if kept:
            self._resume(kept)
        else:
            self._deal()
        self._now = asyncio.get_running_loop().time
        self._active_at, self._expiry = self._now(), self._start_expiry()

    @property
    def host(self) -> Host:
        return self._scheduler.host

    @property
    def hosts(self) -> dict[str, Host]:
        """Of the games that are kept, by their ids."""
        outcomes = *self._results.values(), *self.last_games.values()
        return {each.game.id: each.host for each in outcomes} | {self._game.id: self.host}

    @property
    def holds_scarce_bots(self) -> bool:
        return any(bot.is_scarce for bot in self._scheduler.bots.values())

    def quiet_seconds(self) -> float:
        """Since anybody came or moved."""
        return self._now() - self._active_at

    # Being kept.

    def kept(self) -> KeptRoom:
        def seat(viewer: Viewer) -> KeptSeat:
            is_at_result, last = viewer in self.attendance.at_result, self.last_games.get(viewer)
            result = self._results[viewer].game if is_at_result else None
            log = list(self._logs[viewer])
            return KeptSeat(
                viewer=viewer, log=log, result=result, last_game=last.game if last else None
            )

        return KeptRoom(
            config=self._kept_config,
            game=self._game if self.is_over else self._as_played(),
            has_begun=self._has_begun,
            turn=self._turn,
            seats=[seat(viewer) for viewer in self.attendance.viewers],
        )

    def record_if_left(self) -> None:
        """As abandoned. If the game goes on after all, its end replaces that."""
        has_people = self.attendance.viewers != [None]
        if self._services.recorder and has_people and self._has_begun and not self.is_over:
            self._record(Outcome(self._as_played(), self.host))

    def _record(self, outcome: Outcome) -> None:
        if recorder := self._services.recorder:
            name = f"{self._config.game.name}-{outcome.game.dealt:%Y%m%d-%H%M%S}-{outcome.game.id}"
            recorder.save(name, outcome.replay)

    def _as_played(self) -> KeptGame:
        return self._game.as_played(self.host, self._scheduler.asked)

    def _resume(self, kept: KeptRoom) -> None:
        config, game, attendance = self._config, kept.game, self.attendance
        for seat in kept.seats:
            self._logs[seat.viewer].extend(seat.log)
            for outcomes, over in (
                (self._results, seat.result),
                (self.last_games, seat.last_game),
            ):
                if over:
                    outcomes[seat.viewer] = Outcome(over, over.host(config, STAND_IN))
        attendance.at_result = set(self._results)
        host, bots = game.host(config, STAND_IN), {}
        if not game.ending:
            self._require_the_same_bots(game)
            attendance.handed_over = game.stand_ins
            names = self._bot_names | dict.fromkeys(game.stand_ins, STAND_IN)
            bots = self._services.bot_seats(names, config)
        self._begin(game, host, bots, kept.turn)
        self._has_begun = kept.has_begun

    def _require_the_same_bots(self, game: KeptGame) -> None:
        registry, config = self._services.registry, self._config
        hashes = registry.hashes(self._bot_names, config.game)
        for seat, name in self._bot_names.items():
            if name not in registry.names(config.game) or hashes.get(seat) != game.hashes.get(seat):
                raise StrandedError(
                    "The computer was restarted, and this game's bot is gone. A grown-up can "
                    f"start the table again with {name} as it was. Or you can play a new game."
                )

    # Coming and going.

    def enter(self, viewer: Viewer, connection: Connection) -> None:
        """The newest page takes the seat, so that a dead connection never locks its person out."""
        attendance, config = self.attendance, self._config
        if (earlier := attendance.connections.get(viewer)) is not None:
            earlier.close("This seat is now open in another window.", can_return=True)
        attendance.connections[viewer] = connection
        attendance.is_paused = False
        self._keep_open()
        connection.send(
            "welcome",
            title=config.game.title,
            kit=kit_address(config.game, config.options),
            seat=viewer,
            players=config.players,
            pace=config.pace,
            log=list(self._logs[viewer]),
        )
        if viewer in attendance.at_result:
            self._show_result(viewer, connection, [])
        if viewer not in attendance.at_result or not self._has_begun:
            self._publish()
        self._tell_of_others()
        self._services.changed()

    def leave(self, viewer: Viewer, connection: Connection) -> None:
        if self.attendance.connections.get(viewer) is connection:
            del self.attendance.connections[viewer]
            self._publish()
            self.record_if_left()

    def turn_away(self, viewer: Viewer, text: str) -> None:
        if (connection := self.attendance.connections.get(viewer)) is not None:
            connection.close(text)
            self.leave(viewer, connection)

    def close(self, text: str) -> None:
        """What is kept of it can be opened again."""
        self.record_if_left()
        self._scheduler.close()
        for timer in (self._expiry, *self._patience):
            timer.cancel()
        for hint in self._hints.values():
            hint.cancel()
        while self.attendance.connections:
            self.attendance.connections.popitem()[1].close(text, can_return=True)
        self._services.closed()

    # What pages ask for.

    def receive(self, viewer: Viewer, connection: Connection, content: str | bytes) -> None:
        try:
            match request := parse_request(content):
                case Press(type="ping"):
                    connection.send("pong")
                    return
                case Press(type="pause" | "resume"):
                    connection.send("pong")  # a game that is over publishes nothing
                    if len(self.attendance.viewers) > 1:
                        return
                    self.attendance.is_paused = request.type == "pause"
                case AskHint():
                    self._ask_for_hint(self._player(viewer, request.turn), connection)
                    return
                case Move():
                    self._move(self._player(viewer, request.turn), request)
                case HandOver():
                    self._hand_over(viewer, request.seat)
                case Press(type="take_back"):
                    self._take_back(viewer)
                case Press(type="end"):
                    self._end_early(viewer)
                case Press(type="again"):
                    self._play_again(viewer)
            self._keep_open()
            self._publish()
        except CardEnvsError as error:
            connection.send("refused", **refusal_of(error))

    def _player(self, viewer: Viewer, turn: int) -> int:
        """The viewer's seat, if they may act in this turn."""
        if viewer is None:
            raise Refusal("You are watching. The bots do the playing.")
        self._require_game(viewer)
        if not self._has_begun:
            raise Refusal("The game starts when everyone is here.")
        if viewer in self.attendance.handed_over:
            raise Refusal("A bot is playing for you. Take your seat back first.")
        if turn != self._turn:
            raise Refusal(_TOO_LATE)
        return viewer

    def _require_game(self, viewer: Viewer) -> None:
        if viewer in self.attendance.at_result:
            raise Refusal("The game is over.")

    def _move(self, seat: int, move: Move) -> None:
        self.host.perform(seat, move.gesture)
        self.attendance.idle.discard(seat)
        if self._has_new_turn():  # the pages hurry to catch up with whoever decides
            self._scheduler.allow_for_animation(0, from_now=True)

    def _ask_for_hint(self, seat: int, connection: Connection) -> None:
        """It is answered later, so that the seat can move meanwhile."""
        if (position := self.host.position(seat)) is None:
            raise Refusal("You have no card to choose right now.")
        if seat in self._hints:
            self._hints[seat].cancel()
        self._hints[seat] = asyncio.create_task(self._hint(position, self._turn, connection))

    async def _hint(self, position: Match, turn: int, connection: Connection) -> None:
        services, seat = self._services, position.seat
        seconds, seed = services.limits.hint_seconds, self._scheduler.seed_for(seat)
        hint = await advise(services.registry, seconds, position, self._viewpoint(seat), seed)
        if turn == self._turn:
            self.host.hinted.add(seat)
            services.changed()
            connection.send("hint", turn=turn, hint=hint)
        else:
            connection.send("refused", **refusal_of(Refusal(_TOO_LATE)))

    def _hand_over(self, viewer: Viewer, seat: int) -> None:
        self._require_game(viewer)
        if seat not in self.attendance.missing():
            raise Refusal("Nobody is waiting for that player any more.")
        self._scheduler.bots |= self._services.bot_seats({seat: STAND_IN}, self._config)
        self.host.hand_over(seat, STAND_IN)
        self.attendance.handed_over.add(seat)
        self.attendance.idle.discard(seat)

    def _take_back(self, viewer: Viewer) -> None:
        self._require_game(viewer)
        if viewer is None or viewer not in self.attendance.handed_over:
            raise Refusal("You already have your seat.")
        self.attendance.handed_over.remove(viewer)
        self.host.take_back(viewer)

    def _end_early(self, viewer: Viewer) -> None:
        self._require_game(viewer)
        if viewer is None or not (self._has_begun and self.attendance.missing()):
            raise Refusal("Everyone is here, so the game goes on.")
        self._cut_short(f"{self._config.players[viewer].name} ended the game.")

    def _play_again(self, viewer: Viewer) -> None:
        """The first to ask has a new game dealt. It starts once nobody is missing."""
        if viewer not in self.attendance.at_result:
            raise Refusal("Finish this game first.")
        if self.is_over:
            self._deal()
        self.attendance.at_result.remove(viewer)
        self._logs[viewer].clear()
        if viewer in self.attendance.handed_over:
            self._take_back(viewer)

    # The course of a game.

    def _deal(self) -> None:
        config, services = self._config, self._services
        bots = services.bot_seats(self._bot_names, config)
        hashes = services.registry.hashes(self._bot_names, config.game)
        game = KeptGame(seed=services.draw_seed(), hashes=hashes)
        self._begin(game, self._tabletop.host(config, game.seed), bots, self._turn + 1)

    def _begin(self, game: KeptGame, host: Host, bots: dict[int, BotSeat], turn: int) -> None:
        self._game, self._has_begun, self.is_over = game, False, game.ending is not None
        self._scheduler = Scheduler(host, bots, game.asked, self._after_cue, self._cut_short)
        self._turn, self._earlier_turns = turn, turn - host.turn

    def _after_cue(self) -> None:
        """One that shows nothing, such as a bot holding back, must send nothing either."""
        if news := self.host.take_news():
            self._update(news)
        elif self._has_new_turn():
            self._go_on()

    def _publish(self) -> None:
        if self.is_over:
            return
        self._has_begun |= self.attendance.can_play()
        if self._has_begun:
            self._update(self.host.take_news())
        else:
            shown = self.attendance.shown() | {"looking": list(self.attendance.looking())}
            for connection in self.attendance.playing().values():
                connection.send("waiting", **shown)
            self._services.changed()
        self._tell_of_others()

    def _tell_of_others(self) -> None:
        """Whoever still looks at a result learns who wants another game, or is playing it."""
        eager = [
            viewer for viewer in self.attendance.viewers if viewer in self.attendance.playing()
        ]
        others = {"eager": eager, "has_begun": bool(eager) and self._has_begun}
        for viewer, connection in self.attendance.looking().items():
            if others != self._told_of_others.get(viewer, _NOBODY_IS_EAGER):
                self._told_of_others[viewer] = others
                connection.send("others", **others)

    def _update(self, news: list[Transition]) -> None:
        viewers = self.attendance.viewers
        told = {viewer: self._beats(news, viewer) for viewer in viewers}
        seconds = sum(beat.seconds for beat in told[viewers[0]])
        self._scheduler.allow_for_animation(seconds * self._config.pace)
        self._go_on()
        self._services.changed()
        self._active_at = self._now()
        for viewer, beats in told.items():
            if viewer not in self.attendance.at_result:
                self._logs[viewer].extend(beat.line for beat in beats if beat.line)
        if self.host.shown.over:
            self._finish(self._as_played(), Ending(turn=self._turn), told)
        else:
            for viewer, connection in self.attendance.playing().items():
                connection.send("update", beats=told[viewer], **self._view(viewer))

    def _cut_short(self, text: str, forfeited: Match | None = None) -> None:
        self._turn += 1
        game = self._as_played()
        if forfeited:  # in a race, that position is ahead of the host's
            game = game.model_copy(update={"actions": forfeited.actions})
        self._finish(game, Ending(turn=self._turn, text=text, forfeited=bool(forfeited)), {})

    def _finish(self, game: KeptGame, ending: Ending, told: dict[Viewer, list[Beat]]) -> None:
        attendance = self.attendance
        self._game, self.is_over = game.model_copy(update={"ending": ending}), True
        self._scheduler.close()
        attendance.handed_over.clear()
        attendance.idle.clear()
        self._record(outcome := Outcome(self._game, self.host))
        for viewer in [each for each in attendance.viewers if each not in attendance.at_result]:
            attendance.at_result.add(viewer)
            self._results[viewer] = outcome
            if outcome.has_replay:
                self.last_games[viewer] = outcome
            if connection := attendance.connections.get(viewer):
                self._show_result(viewer, connection, told.get(viewer, []))
        self._tell_of_others()
        self._services.changed()

    def _show_result(self, viewer: Viewer, connection: Connection, beats: list[Beat]) -> None:
        connection.send("update", beats=beats, **self._results[viewer].view(viewer))
        self._told_of_others.pop(viewer, None)

    def _go_on(self) -> None:
        """Bots and clocks wait for anyone who has lost their connection."""
        if self._has_new_turn():
            self.attendance.idle.clear()
        self._turn = self._earlier_turns + self.host.turn
        if self.attendance.can_play():
            self._scheduler.schedule()
        else:
            self._scheduler.stop()
        while self._patience:
            self._patience.pop().cancel()
        if len(self.attendance.viewers) > 1:
            rest, patience = (
                self._scheduler.seconds_to_rest(),
                self._services.limits.patience_seconds,
            )
            later = asyncio.get_running_loop().call_later
            self._patience.append(later(rest + _WARNED_AFTER * patience, self._warn_the_overdue))
            self._patience.append(later(rest + patience, self._lose_patience))

    def _overdue(self) -> set[int]:
        if self.is_over or not self._has_begun:
            return set()
        prompts = {seat: self.host.prompt(self._viewpoint(seat)) for seat in self.host.people}
        return {seat for seat, prompt in prompts.items() if prompt.offers or prompt.picker}

    def _warn_the_overdue(self) -> None:
        for seat in self._overdue() - self.attendance.idle:
            if connection := self.attendance.playing().get(seat):
                connection.send("nudge")

    def _lose_patience(self) -> None:
        if (overdue := self._overdue()) - self.attendance.idle:
            self.attendance.idle = overdue
            self._publish()

    def _has_new_turn(self) -> bool:
        return self._turn != self._earlier_turns + self.host.turn

    # What a viewer sees.

    def _view(self, viewer: Viewer) -> dict[str, Any]:
        viewpoint, is_out = self._viewpoint(viewer), viewer in self.attendance.handed_over
        return {
            "turn": self._turn,
            "scene": self._tabletop.scene(self.host.shown, viewpoint),
            "prompt": Prompt("") if is_out else self.host.prompt(viewpoint),
            **self.attendance.shown(),
        }

    def _beats(self, news: list[Transition], viewer: Viewer) -> list[Beat]:
        viewpoint = self._viewpoint(viewer)
        return [beat for transition in news for beat in self._tabletop.beats(transition, viewpoint)]

    def _viewpoint(self, viewer: Viewer) -> Viewpoint:
        return viewpoint_of(self.host, viewer)

    def _keep_open(self) -> None:
        self._expiry.cancel()
        self._active_at, self._expiry = self._now(), self._start_expiry()

    def _start_expiry(self) -> asyncio.TimerHandle:
        text = "Nobody played for a long time, so this table was put away. Your game is kept."
        seconds = self._services.limits.idle_seconds
        return asyncio.get_running_loop().call_later(seconds, self.close, text)
