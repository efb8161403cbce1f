"""The move that a free answer names, as a language model or a person writes one.

The answer is cut into *mentions*: runs of words that all belong to the name of one action. The
firmest mentions must agree on one legal move. Nothing is guessed.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

from cardenvs.core.errors import CardEnvsError, IllegalActionError, quoted
from cardenvs.views.protocols import Question

MAX_ANSWER_LENGTH = 100_000
_MOST_SUGGESTIONS = 4

_THOUGHTS = re.compile(r".*</think(?:ing)?>|\s*<think.*", re.DOTALL)  # closed, or cut short
_VERDICT = re.compile(r"<(?:answer|move)>|\\boxed|\b(?:answer|move|choice|action)[*_\"' ]{0,9}:")
_LIST_NUMBER = re.compile(r"^[^\w\n]{0,9}(\d+)[*_]{0,3}[.)](?!\d)", re.MULTILINE)
_NOT_A_MOVE = re.compile(r"\b\d+ (?:more )?(?:cards|rounds|points|left)\b|\b(?:round|turn) \d+")
_TOKEN = re.compile(r"(?<![\w+])-\d+|\+?\d+|[^\W\d_]+|[.,;!?()\n]")

_NUMERALS = ("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_SPELLINGS = {"colour": "color", "grey": "gray"} | {
    word: str(number) for number, word in enumerate(_NUMERALS, 2)
}
_FILLERS = {"a", "by", "card", "do", "go", "new", "on", "the"}  # in names, but they tell nothing
_POINTERS = {"action", "choice", "move", "number", "option"}  # before a number of the list
_DENIALS = {"avoid", "cannot", "instead", "keep", "never", "no", "nor", "not", "save", "than"}
_REASONS = {"because", "if", "match", "matches", "matching", "since", "which"}
_PUNCTUATION = set(".,;!?()\n")
_CLAUSE_ENDS = {*_PUNCTUATION, "but", "i", "so", "then"}
_JOINTS = {"and", "or"}

Words = frozenset[str]


class _Weight(IntEnum):
    DENIED = 0  # "not the red 7"
    REASON = 1  # "because it matches the red 7"
    NAMED = 2  # "red 7"
    ORDERED = 3  # "play red 7", "option 2"


class _Mention(NamedTuple):
    words: tuple[str, ...]
    weight: _Weight
    is_list_number: bool = False


def _tokens(text: str) -> list[str]:
    text = re.sub(r"n't\b", " not", text)
    text = re.sub(r"'(?:d|ll|m|s|ve)\b", "", text)  # or "I'm" would name the card M
    return [_SPELLINGS.get(token, token) for token in _TOKEN.findall(text)]


def _name(text: str) -> Words:
    return Words(_tokens(text.casefold())) - _FILLERS - _PUNCTUATION


def _verdict(answer: str) -> str:
    """The answer without its reasoning, if that is marked off, and with a list's number as such."""
    text = unicodedata.normalize("NFKC", answer).casefold().replace("\u2019", "'")
    if thoughts := _THOUGHTS.match(text):
        text = text[thoughts.end() :]
    *_, text = _VERDICT.split(text)
    is_a_list = len(_LIST_NUMBER.findall(text)) > 1  # of steps, or of candidates
    text = _LIST_NUMBER.sub("" if is_a_list else r"option \1 ", text)
    return _NOT_A_MOVE.sub("", text.replace("\n#", "\n").replace("#", " option "))


class AnswerReader:
    """`action_names` has every action of the game, so that an illegal one is known as such."""

    def __init__(self, question: Question, action_names: Sequence[str]) -> None:
        self._question = question
        self._listed = {str(n): c for n, c in enumerate(question.choices, question.first_number)}
        verbs = [name.casefold().split()[0] for name in action_names]
        self._verbs = set(verbs)
        self._names = [(_name(name), action) for action, name in enumerate(action_names)]
        self._names += [
            (_name(f"{verbs[choice.action]} {name}"), choice.action)
            for choice in question.choices
            for name in (choice.label.plain, *choice.aliases)
        ]
        self._vocabulary = Words().union(*(name for name, _ in self._names))

    def action_for(self, answer: str) -> int:
        if not isinstance(answer, str):
            raise CardEnvsError(f"an answer is text, not {quoted(answer)}")
        if len(answer) > MAX_ANSWER_LENGTH:
            raise CardEnvsError(f"an answer has at most {MAX_ANSWER_LENGTH:,} characters")
        mentions = dict.fromkeys(self._mentions(_tokens(_verdict(answer))))
        firmest = max((mention.weight for mention in mentions), default=_Weight.DENIED)
        if firmest <= _Weight.REASON:
            raise CardEnvsError(f"{quoted(answer)} chooses no move. {self._instructions()}")
        meanings = [self._legal_meanings(each) for each in mentions if each.weight == firmest]
        agreed = set.intersection(*meanings)
        if len(agreed) == 1:
            return agreed.pop()
        suggestions = self._suggestions(agreed or set.union(*meanings))
        raise CardEnvsError(f"{quoted(answer)} could mean {suggestions}. Give one move.")

    def _mentions(self, tokens: list[str]) -> Iterator[_Mention]:
        run: list[str] = []
        weight = _Weight.NAMED
        for before, token in zip(["", *tokens], [*tokens, "."], strict=True):
            is_number = token[-1].isdigit()
            is_pointed_at = is_number and before in _POINTERS
            is_a_word = is_number or token in self._vocabulary
            ends = any(token in words for words in (_CLAUSE_ENDS, _JOINTS, _DENIALS, _REASONS))
            if run and (ends or is_pointed_at or (is_a_word and not self._fitting([*run, token]))):
                yield self._mention(run, weight)
                run = []
            if is_pointed_at and weight >= _Weight.NAMED:
                weight = _Weight.ORDERED  # a name that follows must agree with the number
                yield _Mention((token,), weight, is_list_number=True)
            elif is_a_word and token in _DENIALS:
                yield self._mention([token], min(weight, _Weight.NAMED))
            elif is_a_word:
                run.append(token)
            if token in _DENIALS:
                weight = _Weight.DENIED
            elif token in _REASONS:
                weight = min(weight, _Weight.REASON)
            elif token in _CLAUSE_ENDS and not (token == "i" and before in _REASONS):
                weight = _Weight.NAMED

    def _mention(self, run: list[str], weight: _Weight) -> _Mention:
        words = Words(run)
        is_whole = len(words) > 1 or any(name == words for name, _ in self._names)
        if weight == _Weight.NAMED and is_whole and words & self._verbs:
            weight = _Weight.ORDERED
        return _Mention(tuple(dict.fromkeys(run)), weight, run[0] in self._listed and not run[1:])

    def _fitting(self, words: Sequence[str]) -> set[int]:
        wanted = Words(words)
        return {action for name, action in self._names if wanted <= name}

    def _legal_meanings(self, mention: _Mention) -> set[int]:
        listed = self._listed.get(mention.words[-1])
        if mention.is_list_number:
            meanings = {listed.action} if listed else set()
        else:
            legal = {choice.action for choice in self._question.choices}
            meanings = self._fitting(mention.words) & legal
            if listed and len(mention.words) == 2 and mention.words[0] in self._verbs:
                # "Play 2" may be the card, or the second of the list.
                meanings |= self._fitting(mention.words[:1]) & {listed.action}
        if meanings:
            return meanings
        said = quoted(" ".join(mention.words))
        if len(mention.words) == 1 and mention.words[0][-1].isdigit():
            raise CardEnvsError(f"{said} is not on the list. {self._instructions()}")
        reason = self._question.hint or self._instructions()
        raise IllegalActionError(f"{said} is not a legal move now. {reason}")

    def _suggestions(self, actions: set[int]) -> str:
        if len(actions) > _MOST_SUGGESTIONS:
            return f"{len(actions)} of the moves"
        listed = self._listed.items()
        return " or ".join(f"{n}) {c.label.plain}" for n, c in listed if c.action in actions)

    def _instructions(self) -> str:
        first, *others = self._listed
        numbers = f"a number from {first} to {others[-1]}" if others else first
        return f"Answer with {numbers}, or the name of a move on the list."
