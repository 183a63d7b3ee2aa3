"""A translation cut into clauses, with what its source tells about who is addressed."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate

from docfuse.methods.revision.sites import Token, begins_sentence, tokens_of
from docfuse.methods.steering.language import Language

_SENTENCE_END = re.compile(r"[.!?…]\W*\s")
_CLAUSE_END = re.compile(r"[,;:!?…()\"„“”«»–—]|\.\W*\s|\s-|-\s")


class Clauses:
    """A word is named by its place among the translation's tokens."""

    def __init__(self, language: Language, source: str, text: str) -> None:
        self.language, self.source, self.text = language, source, text
        self.tokens = tokens_of(text)
        self.words = [token.lower for token in self.tokens]

    @cached_property
    def _sentences(self) -> list[int]:
        return _numbered(self.tokens, _SENTENCE_END)

    @cached_property
    def _clauses(self) -> list[int]:
        return _numbered(self.tokens, _CLAUSE_END)

    def sentence(self, place: int) -> range:
        return _run(self._sentences, place)

    def clause(self, place: int) -> range:
        """The words between the punctuation marks around a word."""
        return _run(self._clauses, place)

    def conjunct(self, place: int) -> range:
        """The part of a word's clause between conjunctions."""
        clause = self.clause(place)
        cuts = [n for n in clause if self.words[n] in self.language.conjunctions]
        start = max((n + 1 for n in cuts if n < place), default=clause.start)
        return range(start, min((n for n in cuts if n > place), default=clause.stop))

    def opens(self, place: int) -> bool:
        """True if only openers and clitics stand before the word in its conjunct."""
        passed = {*self.language.openers, *self.language.clitics}
        return passed.issuperset(self.words[self.conjunct(place).start : place])

    def is_question(self, place: int) -> bool:
        end = re.search("[.!?]", self.text[self.tokens[place].end :])
        return bool(end and end[0] == "?")

    def is_plain(self, place: int) -> bool:
        """False for a word whose capital shows that it is a noun or a name."""
        token = self.tokens[place]
        return token.text.islower() or self.text.isupper() or begins_sentence(self.text, token)

    def aligned(self, place: int) -> tuple[range, list[str]]:
        """A word's sentence, and the words of its source. Texts with unequal numbers of sentences each count as one."""
        tokens = tokens_of(self.source)
        numbers = _numbered(tokens, _SENTENCE_END)
        if numbers[-1:] != self._sentences[-1:]:
            return range(len(self.tokens)), [token.lower for token in tokens]
        return self.sentence(place), [tokens[n].lower for n in _run(numbers, numbers.index(self._sentences[place]))]

    def addresses(self, place: int) -> bool:
        """False for a pronoun that translates another source word, as *Sie* may translate *they*."""
        rivals = self.language.also_translates.get(self.words[place])
        if not rivals or not self.is_plain(place):
            return True
        own, source = self.aligned(place)
        where, either = (place - own.start) / len(own), {*rivals, *self.language.addressee}
        near = [(abs(n / len(source) - where), word) for n, word in enumerate(source) if word in either]
        return bool(near) and min(near)[1] not in rivals


def _numbered(tokens: Sequence[Token], end: re.Pattern[str]) -> list[int]:
    """For each token, how many such ends precede it."""
    return list(accumulate(int(bool(place and end.search(token.gap))) for place, token in enumerate(tokens)))


def _run(numbers: list[int], place: int) -> range:
    start = numbers.index(numbers[place])
    return range(start, start + numbers.count(numbers[place]))
