"""A game in the terminal. Every word about the game itself comes from its text view."""

import sys

from rich.console import Console
from rich.text import Text

from cardenvs.core.errors import printable
from cardenvs.engine.match import Match
from cardenvs.table.keyboard import read_line, stuck, tries
from cardenvs.table.menu import AnswerError, Menu
from cardenvs.table.seating import BotPlayer
from cardenvs.views.protocols import TextView
from cardenvs.views.wording import WIDTH, YOU, flowed

_HELP = ("help", "?", "rules")
_QUIT = ("quit", "q", "exit")
_HOW_TO_ANSWER = 'Type a number or a name to choose. You can also type "help" or "quit".'


class _Left(Exception):
    """The person has gone."""


class Terminal:
    """A person takes the seat that has no bot. If there is none, every hand is shown."""

    def __init__(self, match: Match, bots: dict[int, BotPlayer]) -> None:
        self._match, self._bots = match, bots
        self._view: TextView = match.game.text_view
        seats = range(match.options.players)
        self._person = next((seat for seat in seats if seat not in bots), None)
        self._names = [bots[seat].name if seat in bots else YOU for seat in seats]
        self._action_names = [match.action_name(a) for a in range(match.game.actions.size)]
        self._untold = match.events
        self._console = Console(markup=False, highlight=False, emoji=False)

    def run(self) -> None:
        """Play to the end, or until the person leaves."""
        try:
            self._welcome()
            while not self._match.over:
                self._move()
            self._show()
        except _Left:
            self._say("Bye! Thanks for playing.")
        except KeyboardInterrupt:
            self._say("", "Bye! Thanks for playing.")

    def _welcome(self) -> None:
        match = self._match
        self._say(Text(f"Let's play {match.game.title.rstrip('!')}!", "bold"))
        bots = [f"{player.name} ({player.source})" for player in self._bots.values()]
        self._say(f"Bots: {', '.join(bots)}. Seed: {match.origin.seed}.")
        if self._person is not None:
            self._say(self._view.how_to_play(match.options)[0], _HOW_TO_ANSWER)
        self._say("")

    def _move(self) -> None:
        match = self._match
        if match.seat == self._person:
            self._show()
            match.step(self._ask())
            self._say("")
        else:
            if self._person is None and self._view.just_dealt(match):
                self._show()
                self._say("")
            self._bots[match.seat].move(match)
        self._untold += match.events

    def _show(self) -> None:
        """What has happened since the last time, and the table that it led to."""
        match = self._match
        self._say(*self._view.narrate(match.options, self._untold, self._person, self._names))
        self._untold = []
        divider = Text("-" * min(WIDTH, self._console.width), "dim")
        self._say(divider, self._view.table(match, self._person, self._names), divider)

    def _ask(self) -> int:
        menu = Menu(self._view.question(self._match, self._names), self._action_names)
        self._say(*menu.lines(self._console.width))
        for _ in tries():
            answer = self._read()
            command = answer.strip().strip('"').casefold()
            if command in _QUIT:
                raise _Left
            if command in _HELP:
                self._help()
                self._say(*menu.lines(self._console.width))
                continue
            try:
                return menu.action_for(answer)
            except AnswerError as error:
                self._say(str(error))
        raise stuck()

    def _help(self) -> None:
        paragraphs = [*self._view.how_to_play(self._match.options), _HOW_TO_ANSWER]
        self._say("", *(flowed("* ", paragraph.split()) for paragraph in paragraphs), "")

    def _read(self) -> str:
        self._console.print(Text("> ", "bold"), end="")
        if (answer := read_line()) is None:
            self._say("")
            raise _Left
        if not sys.stdin.isatty():
            self._say(printable(answer))
        return answer

    def _say(self, *lines: str | Text) -> None:
        for line in lines:
            self._console.print(line)
