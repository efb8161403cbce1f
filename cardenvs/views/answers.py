"""The move that a free answer chooses, as a language model or a person writes one.

Of an answer that marks its move, only the marked part is read. What is read must deny nothing, and
each clause that names a card or a move must do only that. All of them must agree on one move.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from cardenvs.core.errors import CardEnvsError, IllegalActionError, quoted
from cardenvs.views.protocols import Question

MAX_ANSWER_LENGTH = 100_000
_MOST_SUGGESTIONS = 4

_THINK = r"(?:think|thinking|thought|reasoning)[>\]]"
_THOUGHTS = re.compile(rf"[<\[]{_THINK}.*?(?:[<\[]/{_THINK}|\Z)|\A.*[<\[]/{_THINK}", re.DOTALL)
_MARK = re.compile(
    r"""<(?:answer|move)>(.*?)(?:</|\Z)
    | \\boxed\{([^}]*)
    | ["'](?:final[ _])?(?:answer|move|choice|action)["']\s*:\s*("[^"]*"|'[^']*'|-?[\d.]+|.*)
    | (?:\banswer | (?:^|[.,!]\ )[ *_#>-]{0,9}(?:my\ |final\ )?(?:move|choice|action))[*_ ]{0,9}:
      [\s*_]*((?:\d+\.\ )?[^\n]*?)(?=[.!]\ |$)""",
    re.DOTALL | re.MULTILINE | re.VERBOSE,
)
_LIST_NUMBER = re.compile(
    r"(?:\#|\b(?:option|number|choice|move) )(\d+)|^[ *_]{0,9}(\d+)[ *_]{0,3}[.):-](?!\d)",
    re.MULTILINE,
)
_CLAUSE_END = re.compile(r"[,;!()\n]|\.(?!\d)|\b(?:because|since|so|which)\b|\b\d+ cards\b")
_TOKEN = re.compile(r"""(?<![\w+])-\d+|\+?\d+|[^\W\d_]+|[^\s\w.,;:!()\[\]{}<>*`"'#$\\\u2014-]""")

_NUMERALS = ("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_SPELLINGS = {"colour": "color", "grey": "gray"} | {
    word: str(number) for number, word in enumerate(_NUMERALS, 2)
}
_FILLERS = {"a", "by", "card", "do", "go", "on", "the"}  # in names, but they tell nothing
_PLAIN_WORDS = _FILLERS | {
    *("i", "me", "my", "it", "is", "am", "be", "will", "would", "should", "let", "like", "want"),
    *("think", "choose", "pick", "select", "play", "playing", "put", "throw", "going", "use"),
    *("an", "of", "to", "in", "from", "with", "down", "away", "now", "here"),
    *("best", "good", "final", "answer", "move", "choice", "action", "option", "please", "ok"),
    *("top", "pile", "set", "color", "boxed", "text", "textbf"),
}
_DENIALS = {
    *("no", "nope", "not", "nor", "neither", "never", "cannot", "but", "except", "without"),
    *("instead", "rather", "than", "else", "other", "avoid", "keep", "save", "hold", "wait"),
    *("bad", "wrong", "worse", "worst", "mistake", "illegal", "if", "unless", "next", "later"),
}


def _words(text: str) -> list[str]:
    text = re.sub(r"n't\b", " not", text.casefold())
    text = re.sub(r"'(?:d|ll|m|s|ve)\b", "", text)  # or "I'm" would name the card M
    return [_SPELLINGS.get(word, word) for word in _TOKEN.findall(text)]


def _marked_part(answer: str) -> str:
    """All but the thoughts, if nothing is marked."""
    text = unicodedata.normalize("NFKC", answer).casefold().replace("\u2019", "'")
    text = _THOUGHTS.sub("\n", text)
    return "\n".join(map("".join, _MARK.findall(text)) if _MARK.search(text) else [text])


class AnswerReader:
    """`action_names` has every action of the game, so that an illegal one is known as such."""

    def __init__(self, question: Question, action_names: Sequence[str]) -> None:
        self._question = question
        self._listed = {str(n): c for n, c in enumerate(question.choices, question.first_number)}
        self._names = [[_words(name)] for name in action_names]
        self._verbs = {names[0][0] for names in self._names if names[0][1:]}
        for choice in question.choices:
            self._names[choice.action] += map(_words, (choice.label.plain, *choice.aliases))
        self._words_of = [set().union(*names) - _FILLERS for names in self._names]
        self._vocabulary = set[str]().union(*self._words_of)

    def action_for(self, answer: str) -> int:
        if not isinstance(answer, str):
            raise CardEnvsError(f"an answer is text, not {quoted(answer)}")
        if len(answer) > MAX_ANSWER_LENGTH:
            raise CardEnvsError(f"an answer has at most {MAX_ANSWER_LENGTH:,} characters")
        text = _marked_part(answer)
        said = quoted(answer)
        if denials := _DENIALS.intersection(_words(text)) - self._vocabulary:
            raise self._refusal(f"{said} chooses no move for sure, since it says {min(denials)!r}.")
        if not (meanings := list(self._meanings(text))):
            raise self._refusal(f"{said} chooses no move.")
        if not (agreed := set.intersection(*meanings)):
            raise self._refusal(f"{said} could mean more than one card or move.")
        legal = {n: choice for n, choice in self._listed.items() if choice.action in agreed}
        if not legal:
            reason = f"{said} is not a legal move now. {self._question.hint}"
            raise self._refusal(reason.strip(), IllegalActionError)
        if len(legal) > _MOST_SUGGESTIONS:
            raise self._refusal(f"{said} could mean {len(legal)} of the moves.")
        if len(legal) > 1:
            candidates = " or ".join(f"{n}) {choice.label.plain}" for n, choice in legal.items())
            raise self._refusal(f"{said} could mean {candidates}.")
        return legal.popitem()[1].action

    def _meanings(self, text: str) -> Iterator[set[int]]:
        """For each number of the list, and each clause with a name, the actions that it fits."""
        for found in _LIST_NUMBER.findall(text):
            yield {self._listed_action("".join(found))}
        # What stands around a number of the list must be plain too, so a word takes its place.
        for clause in dict.fromkeys(_CLAUSE_END.split(_LIST_NUMBER.sub(" option ", text))):
            words = _words(clause)
            named = {word for word in words if word in self._vocabulary or word[-1].isdigit()}
            if (named or "option" in words) and (odd := set(words) - named - _PLAIN_WORDS):
                raise self._refusal(f"{quoted(min(odd))} is no part of a move's name.")
            if named - self._verbs:
                yield self._fitting(words, named)
            elif named - _PLAIN_WORDS:
                raise self._refusal(f"{quoted(clause.strip())} is only a part of a move.")

    def _fitting(self, words: list[str], named: set[str]) -> set[int]:
        fitting = {action for action, own in enumerate(self._words_of) if named <= own}
        if whole := {action for action in fitting if words in self._names[action]}:
            fitting = whole
        number, *others = named - self._verbs
        has_an_article = ["", *words][words.index(number)] in ("a", "my", "the")
        is_a_card = others or has_an_article or not number[-1].isdigit()
        if is_a_card or (fitting and number not in self._listed):
            return fitting
        listed, verbs = self._listed_action(number), named - {number}
        if not verbs:
            return {listed}
        # "Play 2" may be a card, or the second move.
        return fitting | {listed} if verbs <= self._words_of[listed] and not whole else fitting

    def _listed_action(self, number: str) -> int:
        if number not in self._listed:
            raise self._refusal(f"{quoted(number)} is not on the list.")
        return self._listed[number].action

    def _refusal(self, reason: str, kind: type[CardEnvsError] = CardEnvsError) -> CardEnvsError:
        first, *others = self._listed
        numbers = f"a number from {first} to {others[-1]}" if others else first
        return kind(f'{reason} Write "Answer:" and then only {numbers}, or the name of a move.')
