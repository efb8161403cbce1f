"""One table and the pages at it. Everything that a page learns of a game is sent from here."""

import asyncio
from collections import deque
from collections.abc import Callable

from cardenvs.core.errors import CardEnvsError
from cardenvs.table.replay import write_replay
from cardenvs.table.web import thinking
from cardenvs.table.web.bot_registry import BotRegistry
from cardenvs.table.web.catalog import kit_address
from cardenvs.table.web.connection import Connection
from cardenvs.table.web.messages import AskHint, Move, parse_request
from cardenvs.table.web.scheduler import Scheduler
from cardenvs.views.tabletop.host import Host, TableConfig
from cardenvs.views.tabletop.prompt import Refusal
from cardenvs.views.tabletop.protocol import tabletop_of
from cardenvs.views.tabletop.scene import Beat, Transition, Viewpoint
from cardenvs.views.wording import YOU

Viewer = int | None  # a person's seat, or None for whoever watches a table of bots

_LOG_LINES = 30


class Room:
    def __init__(
        self,
        config: TableConfig,
        registry: BotRegistry,
        draw_seed: Callable[[], int],
        idle_seconds: float,
        closed: Callable[[], None],
    ) -> None:
        self._config, self._registry, self._draw_seed = config, registry, draw_seed
        self._tabletop = tabletop_of(config.game)
        self._bots = {
            seat: registry.bot(player.bot, config.game, config.options)
            for seat, player in enumerate(config.players)
            if player.bot is not None
        }
        self._scheduler = self._new_scheduler()
        self.viewers: list[Viewer] = [*sorted(self.host.people)] or [None]
        self.replay: str | None = None  # of the last game that was finished
        self._connections: dict[Viewer, Connection] = {}
        self._logs = {viewer: deque[str](maxlen=_LOG_LINES) for viewer in self.viewers}
        self._has_begun = False
        self._earlier_turns = self._turn = 0
        self._idle_seconds, self._closed = idle_seconds, closed
        self._expiry = self._start_expiry()

    @property
    def host(self) -> Host:
        return self._scheduler.host

    def enter(self, viewer: Viewer, connection: Connection) -> None:
        """The newest page takes the seat, so that a dead connection never locks its person out."""
        if (earlier := self._connections.get(viewer)) is not None:
            earlier.close("This seat is now open in another window.", can_return=True)
        self._connections[viewer] = connection
        self._keep_open()
        config = self._config
        connection.send(
            "welcome",
            title=config.game.title,
            kit=kit_address(config.game, config.options),
            seat=viewer,
            players=config.players,
            pace=config.pace,
            log=list(self._logs[viewer]),
        )
        self._has_begun |= not self._away()
        self._publish()

    def leave(self, viewer: Viewer, connection: Connection) -> None:
        if self._connections.get(viewer) is connection:
            del self._connections[viewer]
            self._publish()

    async def receive(self, viewer: Viewer, connection: Connection, content: str | bytes) -> None:
        try:
            request = parse_request(content)
            if not self._has_begun:
                raise Refusal("The game starts when everyone is here.")
            if request.turn != self._turn:
                raise Refusal("Too late! The game has moved on.")
            if isinstance(request, Move):
                self._move(viewer, request)
            elif isinstance(request, AskHint):
                connection.send("hint", turn=request.turn, hint=await self._hint(viewer))
            else:
                self._play_again()
        except CardEnvsError as error:
            connection.send("refused", text=str(error))

    def close(self, text: str) -> None:
        self._scheduler.stop()
        self._expiry.cancel()
        for connection in self._connections.values():
            connection.close(text)
        self._connections.clear()
        self._closed()

    def _move(self, viewer: Viewer, move: Move) -> None:
        if viewer is None:
            raise Refusal("You are watching. The bots do the playing.")
        if self.host.shown.over:
            raise Refusal("The game is over.")
        self.host.perform(viewer, move.gesture)
        if self._has_new_turn():  # whoever decides has seen all that went before
            self._scheduler.allow_for_animation(0, from_now=True)
        self._keep_open()
        self._publish()

    async def _hint(self, viewer: Viewer) -> thinking.Hint:
        if viewer is None or (position := self.host.position(viewer)) is None:
            raise Refusal("You have no card to choose right now.")
        game, options = self._config.game, self._config.options
        bots = self._registry.adviser(game, options), self._registry.bot("search", game, options)
        seed = self._scheduler.seed_for(viewer)
        return await thinking.advise(*bots, position, self._viewpoint(viewer), seed)

    def _play_again(self) -> None:
        if not self.host.shown.over:
            raise Refusal("Finish this game first.")
        self._earlier_turns = self._turn + 1
        self._scheduler = self._new_scheduler()
        self._keep_open()
        self._publish()

    def _new_scheduler(self) -> Scheduler:
        return Scheduler(self._config, self._bots, self._draw_seed(), self._after_cue, self.close)

    def _after_cue(self) -> None:
        """One that shows nothing, such as a bot holding back, must send nothing either."""
        if news := self.host.take_news():
            self._update(news)
        elif self._has_new_turn():
            self._go_on()

    def _publish(self) -> None:
        if self._has_begun:
            self._update(self.host.take_news())
        else:
            for connection in self._connections.values():
                connection.send("waiting", away=self._away())

    def _update(self, news: list[Transition]) -> None:
        if news and self.host.shown.over:
            self.replay = write_replay(self.host)
        told = {viewer: self._beats(news, viewer) for viewer in self.viewers}
        seconds = sum(beat.seconds for beat in told[self.viewers[0]])
        self._scheduler.allow_for_animation(seconds * self._config.pace)
        self._go_on()
        for viewer, beats in told.items():
            self._logs[viewer].extend(beat.line for beat in beats if beat.line)
        for viewer, connection in self._connections.items():
            viewpoint = self._viewpoint(viewer)
            connection.send(
                "update",
                turn=self._turn,
                beats=told[viewer],
                scene=self._tabletop.scene(self.host.shown, viewpoint),
                prompt=self.host.prompt(viewpoint),
                away=self._away(),
            )

    def _go_on(self) -> None:
        """Bots and clocks wait for anyone who has lost their connection."""
        self._turn = self._earlier_turns + self.host.turn
        if self._away():
            self._scheduler.stop()
        else:
            self._scheduler.schedule()

    def _has_new_turn(self) -> bool:
        return self._turn != self._earlier_turns + self.host.turn

    def _beats(self, news: list[Transition], viewer: Viewer) -> list[Beat]:
        viewpoint = self._viewpoint(viewer)
        return [beat for transition in news for beat in self._tabletop.beats(transition, viewpoint)]

    def _viewpoint(self, viewer: Viewer) -> Viewpoint:
        names = [YOU if seat == viewer else p.name for seat, p in enumerate(self._config.players)]
        return Viewpoint(viewer, names, self.host.words)

    def _away(self) -> list[Viewer]:
        return [viewer for viewer in self.viewers if viewer not in self._connections]

    def _keep_open(self) -> None:
        self._expiry.cancel()
        self._expiry = self._start_expiry()

    def _start_expiry(self) -> asyncio.TimerHandle:
        text = "Nobody played for a long time, so this table was put away."
        return asyncio.get_running_loop().call_later(self._idle_seconds, self.close, text)
