"""A question as a numbered list, and a typed answer as one of its actions."""

import re
from collections.abc import Callable, Sequence
from itertools import groupby

from rich.text import Text

from cardenvs.core.errors import CardEnvsError, printable
from cardenvs.views.protocols import Choice, Question

_GAP = 2
_MOST_SUGGESTIONS = 4
_LONGEST_QUOTE = 30


class AnswerError(CardEnvsError):
    """The answer picks no single choice. The message says why."""


class Menu:
    """`action_names` has every action of the game. A legal one can be typed by that name too."""

    def __init__(self, question: Question, action_names: Sequence[str]) -> None:
        self._question = question
        self._action_names = action_names
        self._numbered = dict(enumerate(question.choices, question.first_number))
        only_action = question.choices[0].action if len(question.choices) == 1 else None
        self._default = only_action if question.default is None else question.default

    def lines(self, width: int) -> list[Text]:
        """The prompt, and the choices in as many columns as fit."""
        cells = {number: self._cell(number) for number in self._numbered}
        cell_width = max(cell.cell_len for cell in cells.values()) + _GAP
        columns = max(width // cell_width, 1)
        lines = [self._question.prompt]
        for heading, members in groupby(cells, lambda number: self._numbered[number].heading):
            numbers = list(members)
            if heading:
                lines.append(Text(heading, "underline"))
            for start in range(0, len(numbers), columns):
                line = Text()
                for column, number in enumerate(numbers[start : start + columns]):
                    line.pad_right(column * cell_width - line.cell_len)
                    line.append(cells[number])
                lines.append(line)
        return lines

    def _cell(self, number: int) -> Text:
        choice = self._numbered[number]
        note = " (Enter)" if choice.action == self._default else ""
        return Text.assemble(f"{number:>3}) ", choice.label, (note, "dim"))

    def action_for(self, answer: str) -> int:
        """A number of the list comes first, then a whole name, whole words, and their starts."""
        typed = _words(answer)
        if not answer.strip() and self._default is not None:
            return self._default
        if not typed:
            raise AnswerError(self._instructions())
        for number, choice in self._numbered.items():
            if typed == [str(number)]:
                return choice.action
        quoted = f'"{printable(answer.strip()[:_LONGEST_QUOTE])}"'
        named = [c for c in self._question.choices if _words(c.label.plain) == typed]
        for fits in (str.__eq__, _starts):
            found = named or [c for c in self._question.choices if self._fit(typed, c, fits)]
            if len(found) == 1:
                return found[0].action
            if found:
                raise AnswerError(f"{quoted} could mean {self._suggestions(found)}. Which one?")
            # Checked before the starts of words, so that a refused move never becomes another.
            is_a_move = any(_all_in(typed, _words(name), fits) for name in self._action_names)
            if is_a_move and not answer.strip().isdigit():
                reason = self._question.hint or self._instructions()
                raise AnswerError(f"You cannot choose {quoted} now. {reason}")
        raise AnswerError(f"{quoted} is not on the list. {self._instructions()}")

    def _fit(self, typed: list[str], choice: Choice, fits: Callable[[str, str], bool]) -> bool:
        words = _words(choice.label.plain)
        # A bare number must be one that the person can see.
        if not all(word.isdigit() for word in typed):
            words += _words(self._action_names[choice.action])
        return _all_in(typed, words, fits)

    def _suggestions(self, choices: list[Choice]) -> str:
        if len(choices) > _MOST_SUGGESTIONS:
            return f"{len(choices)} of the choices"
        numbered = self._numbered.items()
        return " or ".join(f"{n}) {c.label.plain}" for n, c in numbered if c in choices)

    def _instructions(self) -> str:
        first, last = min(self._numbered), max(self._numbered)
        numbers = first if first == last else f"a number from {first} to {last}"
        return f'Type {numbers}, a name, "help" or "quit".'


def _words(text: str) -> list[str]:
    """Digits and letters part company, so that "Red7" reads as "red 7"."""
    words = re.findall(r"(?:^-)?\d+|[^\W\d_]+", text.strip().casefold())
    return [word for word in words if word != "the"]


def _starts(typed: str, word: str) -> bool:
    return word == typed if typed.isdigit() else word.startswith(typed)


def _all_in(typed: list[str], words: list[str], fits: Callable[[str, str], bool]) -> bool:
    return all(any(fits(part, word) for word in words) for part in typed)
