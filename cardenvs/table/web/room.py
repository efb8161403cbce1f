"""One table and the pages at it. Everything that a page learns of a game is sent from here."""

import asyncio
from collections import deque
from collections.abc import Callable

from cardenvs.core.errors import CardEnvsError
from cardenvs.table.replay import write_replay
from cardenvs.table.web import thinking
from cardenvs.table.web.catalog import kit_address
from cardenvs.table.web.dealer import Dealer
from cardenvs.table.web.line import Line
from cardenvs.table.web.messages import AskHint, Move, parse_request
from cardenvs.table.web.shelf import Shelf
from cardenvs.views.tabletop.host import Host, Plan
from cardenvs.views.tabletop.prompt import Refusal
from cardenvs.views.tabletop.protocol import tabletop_of
from cardenvs.views.tabletop.scene import Beat, Lens, Step
from cardenvs.views.wording import YOU

Viewer = int | None  # a person's seat, or None for whoever watches a table of bots

_LOG_LINES = 30


class Room:
    def __init__(
        self,
        plan: Plan,
        shelf: Shelf,
        draw_seed: Callable[[], int],
        idle_seconds: float,
        closed: Callable[[], None],
    ) -> None:
        self._plan, self._shelf, self._draw_seed = plan, shelf, draw_seed
        self._tabletop = tabletop_of(plan.game)
        self._bots = {
            seat: shelf.bot(player.bot, plan.game, plan.options)
            for seat, player in enumerate(plan.players)
            if player.bot is not None
        }
        people: list[Viewer] = [seat for seat in range(len(plan.players)) if seat not in self._bots]
        self.viewers = people or [None]
        self.replay: str | None = None  # of the last game that was finished
        self._lines: dict[Viewer, Line] = {}
        self._logs = {viewer: deque[str](maxlen=_LOG_LINES) for viewer in self.viewers}
        self._has_begun = False
        self._earlier_turns = self._turn = 0
        self._dealer = self._new_dealer()
        self._idle_seconds, self._closed = idle_seconds, closed
        self._expiry = self._start_expiry()

    @property
    def host(self) -> Host:
        return self._dealer.host

    def enter(self, viewer: Viewer, line: Line) -> None:
        """The newest page takes the seat, so that a dead connection never locks its person out."""
        if (earlier := self._lines.get(viewer)) is not None:
            earlier.close("This seat is now open in another window.", can_return=True)
        self._lines[viewer] = line
        self._keep_open()
        plan = self._plan
        line.send(
            "welcome",
            title=plan.game.title,
            kit=kit_address(plan.game, plan.options),
            seat=viewer,
            players=plan.players,
            pace=plan.pace,
            log=list(self._logs[viewer]),
        )
        self._has_begun |= not self._away()
        self._publish()

    def leave(self, viewer: Viewer, line: Line) -> None:
        if self._lines.get(viewer) is line:
            del self._lines[viewer]
            self._publish()

    async def receive(self, viewer: Viewer, line: Line, content: str | bytes) -> None:
        try:
            request = parse_request(content)
            if not self._has_begun:
                raise Refusal("The game starts when everyone is here.")
            if request.turn != self._turn:
                raise Refusal("Too late! The game has moved on.")
            if isinstance(request, Move):
                self._move(viewer, request)
            elif isinstance(request, AskHint):
                line.send("hint", turn=request.turn, hint=await self._hint(viewer))
            else:
                self._play_again()
        except CardEnvsError as error:
            line.send("refused", text=str(error))

    def close(self, text: str) -> None:
        self._dealer.stop()
        self._expiry.cancel()
        for line in self._lines.values():
            line.close(text)
        self._lines.clear()
        self._closed()

    def _move(self, viewer: Viewer, move: Move) -> None:
        if viewer is None:
            raise Refusal("You are watching. The bots do the playing.")
        if self.host.shown.over:
            raise Refusal("The game is over.")
        self.host.perform(viewer, move.gesture)
        if self._has_new_turn():  # whoever decides has seen all that went before
            self._dealer.allow_for_animation(0, from_now=True)
        self._keep_open()
        self._publish()

    async def _hint(self, viewer: Viewer) -> thinking.Hint:
        if viewer is None or (position := self.host.position(viewer)) is None:
            raise Refusal("You have no card to choose right now.")
        game, options = self._plan.game, self._plan.options
        bots = self._shelf.adviser(game, options), self._shelf.bot("search", game, options)
        seed = self._dealer.seed_for(viewer)
        return await thinking.advise(*bots, position, self._lens(viewer), seed)

    def _play_again(self) -> None:
        if not self.host.shown.over:
            raise Refusal("Finish this game first.")
        self._earlier_turns = self._turn + 1
        self._dealer = self._new_dealer()
        self._keep_open()
        self._publish()

    def _new_dealer(self) -> Dealer:
        return Dealer(self._plan, self._bots, self._draw_seed(), self._after_cue, self.close)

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
            for line in self._lines.values():
                line.send("waiting", away=self._away())

    def _update(self, news: list[Step]) -> None:
        if news and self.host.shown.over:
            self.replay = write_replay(self.host)
        told = {viewer: self._beats(news, viewer) for viewer in self.viewers}
        seconds = sum(beat.seconds for beat in told[self.viewers[0]])
        self._dealer.allow_for_animation(seconds * self._plan.pace)
        self._go_on()
        for viewer, beats in told.items():
            self._logs[viewer].extend(beat.line for beat in beats if beat.line)
        for viewer, line in self._lines.items():
            lens = self._lens(viewer)
            line.send(
                "update",
                turn=self._turn,
                beats=told[viewer],
                scene=self._tabletop.scene(self.host.shown, lens),
                prompt=self.host.prompt(lens),
                away=self._away(),
            )

    def _go_on(self) -> None:
        """Bots and clocks wait for anyone who has lost their connection."""
        self._turn = self._earlier_turns + self.host.turn
        if self._away():
            self._dealer.stop()
        else:
            self._dealer.wind()

    def _has_new_turn(self) -> bool:
        return self._turn != self._earlier_turns + self.host.turn

    def _beats(self, news: list[Step], viewer: Viewer) -> list[Beat]:
        lens = self._lens(viewer)
        return [beat for step in news for beat in self._tabletop.beats(step, lens)]

    def _lens(self, viewer: Viewer) -> Lens:
        players = enumerate(self._plan.players)
        return Lens(viewer, [YOU if s == viewer else p.name for s, p in players], self.host.words)

    def _away(self) -> list[Viewer]:
        return [viewer for viewer in self.viewers if viewer not in self._lines]

    def _keep_open(self) -> None:
        self._expiry.cancel()
        self._expiry = self._start_expiry()

    def _start_expiry(self) -> asyncio.TimerHandle:
        text = "Nobody played for a long time, so this table was put away."
        return asyncio.get_running_loop().call_later(self._idle_seconds, self.close, text)
