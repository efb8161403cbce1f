"""One table and the pages at it. Everything that a page learns of a game is sent from here."""

import asyncio
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from cardenvs.core.errors import CardEnvsError
from cardenvs.engine.match import Match
from cardenvs.table.replay import write_replay
from cardenvs.table.web.attendance import Attendance, Viewer
from cardenvs.table.web.bot_registry import STAND_IN, BotRegistry
from cardenvs.table.web.catalog import kit_address
from cardenvs.table.web.connection import Connection
from cardenvs.table.web.finished import FinishedGame
from cardenvs.table.web.hints import advise
from cardenvs.table.web.limits import Limits, NotFoundError
from cardenvs.table.web.messages import AskHint, HandOver, Move, Press, parse_request, refusal_of
from cardenvs.table.web.recording import Recorder
from cardenvs.table.web.scheduler import Scheduler
from cardenvs.views.tabletop.host import Host, TableConfig
from cardenvs.views.tabletop.prompt import Prompt, Refusal
from cardenvs.views.tabletop.protocol import tabletop_of
from cardenvs.views.tabletop.scene import Beat, Transition, Viewpoint
from cardenvs.views.wording import YOU

_LOG_LINES = 30
_TOO_LATE = "Too late! The game has moved on."


@dataclass(frozen=True)
class Services:
    """What the lobby gives every table."""

    registry: BotRegistry
    limits: Limits
    draw_seed: Callable[[], int]
    recorder: Recorder | None
    closed: Callable[["Room"], None]


class Room:
    def __init__(self, config: TableConfig, services: Services) -> None:
        self._config, self._services = config, services
        self._tabletop = tabletop_of(config.game)
        self._turn = -1
        self._deal()
        self.attendance = Attendance(self.host.people)
        self._logs = {viewer: deque[str](maxlen=_LOG_LINES) for viewer in self.attendance.viewers}
        self._last_games: dict[Viewer, FinishedGame] = {}
        self._hints: dict[Viewer, asyncio.Task[None]] = {}
        self._patience: asyncio.TimerHandle | None = None
        self._expiry = self._start_expiry()

    @property
    def host(self) -> Host:
        return self._scheduler.host

    def last_game(self, viewer: Viewer) -> FinishedGame:
        if viewer not in self._last_games:
            raise NotFoundError("A game can be saved and watched once it is over.")
        return self._last_games[viewer]

    # Coming and going.

    def enter(self, viewer: Viewer, connection: Connection) -> None:
        """The newest page takes the seat, so that a dead connection never locks its person out."""
        attendance, config = self.attendance, self._config
        if (earlier := attendance.connections.get(viewer)) is not None:
            earlier.close("This seat is now open in another window.", can_return=True)
        attendance.connections[viewer] = connection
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
        if viewer in attendance.results:
            connection.send("update", beats=[], **attendance.results[viewer])
        else:
            self._publish()

    def leave(self, viewer: Viewer, connection: Connection) -> None:
        if self.attendance.connections.get(viewer) is connection:
            del self.attendance.connections[viewer]
            self._publish()

    def turn_away(self, viewer: Viewer, text: str) -> None:
        if (connection := self.attendance.connections.get(viewer)) is not None:
            connection.close(text)
            self.leave(viewer, connection)

    def close(self, text: str) -> None:
        self.is_over = True
        self._scheduler.close()
        self._expiry.cancel()
        while self.attendance.connections:
            self.attendance.connections.popitem()[1].close(text)
        self._services.closed(self)

    # What pages ask for.

    def receive(self, viewer: Viewer, connection: Connection, content: str | bytes) -> None:
        try:
            match request := parse_request(content):
                case Press(type="ping"):
                    connection.send("pong")
                    return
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
        if viewer in self.attendance.results:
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
        bots = services.registry.hint_bots(self._config.game, self._config.options)
        seconds, seed = services.limits.hint_seconds, self._scheduler.seed_for(seat)
        hint = await advise(bots, seconds, position, self._viewpoint(seat), seed)
        if turn == self._turn:
            self.host.hinted.add(seat)
            connection.send("hint", turn=turn, hint=hint)
        else:
            connection.send("refused", **refusal_of(Refusal(_TOO_LATE)))

    def _hand_over(self, viewer: Viewer, seat: int) -> None:
        self._require_game(viewer)
        if seat not in self.attendance.missing():
            raise Refusal("Nobody is waiting for that player any more.")
        config = self._config
        stand_in = self._services.registry.seats({seat: STAND_IN}, config.game, config.options)
        self._scheduler.bots |= stand_in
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
        if viewer not in self.attendance.results:
            raise Refusal("Finish this game first.")
        if self.is_over:
            self._deal()
        del self.attendance.results[viewer]
        self._logs[viewer].clear()
        if viewer in self.attendance.handed_over:
            self._take_back(viewer)

    # The course of a game.

    def _deal(self) -> None:
        config, services = self._config, self._services
        names = {seat: player.bot for seat, player in enumerate(config.players) if player.bot}
        bots = services.registry.seats(names, config.game, config.options)
        seed = services.draw_seed()
        self._scheduler = Scheduler(config, bots, seed, self._after_cue, self._cut_short)
        self._has_begun = self.is_over = False
        self._earlier_turns = self._turn = self._turn + 1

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
            for connection in self.attendance.playing().values():
                connection.send("waiting", **self.attendance.shown())

    def _update(self, news: list[Transition]) -> None:
        viewers = self.attendance.viewers
        told = {viewer: self._beats(news, viewer) for viewer in viewers}
        seconds = sum(beat.seconds for beat in told[viewers[0]])
        self._scheduler.allow_for_animation(seconds * self._config.pace)
        self._go_on()
        for viewer, beats in told.items():
            if viewer not in self.attendance.results:
                self._logs[viewer].extend(beat.line for beat in beats if beat.line)
        if self.host.shown.over:
            self._finish(self.host.shown, told)
        else:
            for viewer, connection in self.attendance.playing().items():
                connection.send("update", beats=told[viewer], **self._view(viewer))

    def _cut_short(self, text: str, forfeited: Match | None = None) -> None:
        self._turn += 1
        self._finish(forfeited, {}, text)

    def _finish(self, end: Match | None, told: dict[Viewer, list[Beat]], text: str = "") -> None:
        """Without an `end` nobody won, and there is nothing to save."""
        attendance, recorder = self.attendance, self._services.recorder
        self.is_over = True
        self._scheduler.close()
        attendance.handed_over.clear()
        attendance.idle.clear()
        game = end and FinishedGame(end.game, write_replay(self.host, end), self.host.handed_over)
        if game and recorder:
            recorder.save(self._config.game.name, game.replay)
        for viewer in [each for each in attendance.viewers if each not in attendance.results]:
            result = self._view(viewer) | {"away": [], "ending": {"has_replay": bool(game)}}
            if text:
                result["prompt"] = Prompt(text)
            if game:
                self._last_games[viewer] = game
            if connection := attendance.connections.get(viewer):
                connection.send("update", beats=told.get(viewer, []), **result)
            attendance.results[viewer] = result

    def _go_on(self) -> None:
        """Bots and clocks wait for anyone who has lost their connection."""
        if self._has_new_turn():
            self.attendance.idle.clear()
        self._turn = self._earlier_turns + self.host.turn
        if self.attendance.can_play():
            self._scheduler.schedule()
        else:
            self._scheduler.stop()
        if self._patience:
            self._patience.cancel()
        if len(self.attendance.viewers) > 1:
            seconds = self._scheduler.seconds_to_rest() + self._services.limits.patience_seconds
            self._patience = asyncio.get_running_loop().call_later(seconds, self._lose_patience)

    def _lose_patience(self) -> None:
        prompts = {seat: self.host.prompt(self._viewpoint(seat)) for seat in self.host.people}
        overdue = {seat for seat, prompt in prompts.items() if prompt.offers or prompt.picker}
        if self._has_begun and not self.is_over and overdue - self.attendance.idle:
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
        names = [YOU if seat == viewer else p.name for seat, p in enumerate(self._config.players)]
        return Viewpoint(viewer, names, self.host.words)

    def _keep_open(self) -> None:
        self._expiry.cancel()
        self._expiry = self._start_expiry()

    def _start_expiry(self) -> asyncio.TimerHandle:
        text = "Nobody played for a long time, so this table was put away."
        seconds = self._services.limits.idle_seconds
        return asyncio.get_running_loop().call_later(seconds, self.close, text)
