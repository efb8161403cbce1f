"""A replay in the terminal. It shows the same frames as the page, in words."""

from collections.abc import Iterator, Sequence

import click

from cardenvs.core.errors import printable
from cardenvs.table.keyboard import read_line, stuck, tries
from cardenvs.table.replay import Frame, Replay
from cardenvs.views.tabletop.protocol import tabletop_of
from cardenvs.views.tabletop.scene import Scene

_KEYS = 'Enter goes on, "b" goes back, a number jumps to that step, and "q" quits.'


class ReplayTerminal:
    def __init__(self, replay: Replay) -> None:
        self._replay = replay
        self._card_names = tabletop_of(replay.game).deck(replay.options).names

    def print_all(self) -> None:
        self._introduce()
        for index, frame in enumerate(self._replay.frames()):
            self._show(index, frame)

    def step_through(self) -> None:
        self._introduce()
        _say(_KEYS)
        index: int | None = 0
        while index is not None and index < len(self._replay):
            self._show(index, next(self._replay.frames(index)))
            index = self._ask(index)

    def _ask(self, index: int) -> int | None:
        """The frame to show next. None to leave."""
        numbers = {str(number + 1): number for number in range(len(self._replay))}
        answers = {"": index + 1, "b": max(index - 1, 0), "q": None, **numbers}
        for _ in tries():
            click.echo("> ", nl=False)
            if (line := read_line()) is None:
                return None
            if (answer := line.strip().lower()) in answers:
                return answers[answer]
            _say(f"{_KEYS} The steps are 1 to {len(self._replay)}.")
        raise stuck()

    def _introduce(self) -> None:
        _say(f"{self._replay.game.title} with {', '.join(map(str, self._replay.players))}.")

    def _show(self, index: int, frame: Frame) -> None:
        headline = f"Step {index + 1} of {len(self._replay)}. {frame.scene.headline}"
        _say("", headline.strip(), *(beat.line for beat in frame.beats if beat.line))
        _say(*(f"    {line}" for line in self._table(frame.scene)))

    def _table(self, scene: Scene) -> Iterator[str]:
        top = self._cards(() if scene.top is None else [scene.top])
        wanted = " or ".join(token.text for token in scene.wanted)
        yield f"Top card: {top}" + (f" (match {wanted})" if wanted else "")
        for player, place in zip(self._replay.players, scene.places, strict=True):
            stars = f" ({place.stars} won)" if place.stars else ""
            yield f"{player.name}{stars}: {self._cards(place.cards or ())}"
            for spread in place.spreads:
                yield f"  {spread.name.text}: {self._cards(spread.cards)}"
        for rule in scene.rules:
            yield f"On {', '.join(token.text for token in rule.triggers)}: {rule.text}"

    def _cards(self, cards: Sequence[int]) -> str:
        return ", ".join(self._card_names[card] for card in cards) or "none"


def _say(*lines: str) -> None:
    for line in lines:
        click.echo(printable(line))
