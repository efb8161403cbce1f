"""A game as plain text for one seat: the rules, the story, the table, and the legal moves."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

from rich.text import Text

from cardenvs.core.errors import IllegalActionError
from cardenvs.core.game import Event, Game, Options
from cardenvs.core.history import FIRST_EVENT, UNSEEN, Kind
from cardenvs.engine.match import Match
from cardenvs.views.answers import AnswerReader
from cardenvs.views.notebook import as_html
from cardenvs.views.wording import YOU, listed

_CARDS_MOVED = {
    Kind.CARD_DEALT: "You are dealt {cards}.",
    Kind.CARD_GIVEN: "You give {cards} to {name}.",
    Kind.CARD_RECEIVED: "You get {cards} from {name}.",
}


class TextMatch(Match):
    """A match as users get it, which can also be put in words."""

    def __str__(self) -> str:
        """The table, with every hand shown."""
        return self._open_table().plain

    def _repr_html_(self) -> str:
        return as_html([self._open_table()])

    def _open_table(self) -> Text:
        table: Text = self.game.text_view.table(self, None, _names(self, None))
        return table

    def describe(self, seat: int) -> str:
        """In plain words, what a seat has seen, its view of the table, and any legal moves."""
        seat = self._checked_seat(seat)
        history = self.history(seat) if self.game.has_history else ()
        return describe(self, seat, history, is_cut=False)

    def parse(self, answer: str) -> int:
        """The legal action that an answer to `describe` names. An error says why it names none."""
        if self.over:
            raise IllegalActionError("the game is over")
        question = self.game.text_view.question(self, _names(self, self.seat))
        action_names = [self.action_name(action) for action in range(self.game.actions.size)]
        return AnswerReader(question, action_names).action_for(answer)


def rules(game: Game, options: Options) -> str:
    view = game.text_view
    paragraphs = getattr(view, "rules", view.how_to_play)(options)
    return "\n\n".join([f"The rules of {game.title} for {options.players} players:", *paragraphs])


def describe(match: Match, seat: int, entries: Any, is_cut: bool) -> str:
    """`entries` are the seat's history, or the end of it."""
    view, names = match.game.text_view, _names(match, seat)
    story = list(_story(match, names[seat:] + names[:seat], entries))
    if is_cut:
        story[:1] = ["..."]  # the first line may have lost a part
    parts = ["\n".join(["The game so far:", *story])] if len(entries) else []
    parts.append(f"The table:\n{view.table(match, seat, names).plain}")
    if seat == match.seat and not match.over:
        parts.append("\n".join(_moves(match, names)))
    return "\n\n".join(parts)


def _names(match: Match, viewer: int | None) -> list[str]:
    return [YOU if seat == viewer else f"Seat {seat}" for seat in range(match.options.players)]


def _story(match: Match, names: list[str], entries: Any) -> Iterator[str]:
    """Told from a history, which has no secret to let slip. Its seats count from the viewer."""
    game, view = match.game, match.game.text_view
    told = (entry for entry in entries if entry[0] >= FIRST_EVENT or entry[0] in _CARDS_MOVED)
    for moved, run in groupby(told, lambda entry: entry[0] < FIRST_EVENT and tuple(entry[:2])):
        if not moved:
            events = [
                Event(game.event_kinds(kind - FIRST_EVENT), place, 0 if value == UNSEEN else value)
                for kind, place, value in run
            ]
            yield from (line.plain for line in view.narrate(match.options, events, 0, names))
        elif hasattr(view, "card_names"):
            deck = view.card_names(match.options)
            cards = listed(deck[card] for *_, card in run).plain
            yield _CARDS_MOVED[moved[0]].format(cards=cards, name=names[moved[1]])


def _moves(match: Match, names: list[str]) -> Iterator[str]:
    question = match.game.text_view.question(match, names)
    yield f"{question.prompt.plain} Your legal moves:"
    numbered = enumerate(question.choices, question.first_number)
    for heading, choices in groupby(numbered, lambda each: each[1].heading):
        if heading:
            yield heading
        yield from (f"{number}) {choice.label.plain}" for number, choice in choices)
