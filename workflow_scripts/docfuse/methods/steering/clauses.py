"""A translation cut into clauses, with what its source tells about who is addressed."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise

from docfuse.methods.revision.sites import Token, begins_sentence, tokens_of
from docfuse.methods.steering.language import Language

_SENTENCE_END = re.compile(r"[.!?…]\W*\s")
_CLOSING_QUOTES = tuple('"“”«»')
_CLAUSE_END = re.compile(r"[,;:!?…()–—]|\.\W*\s|\s-|-\s")


class Clauses:
    """A word is named by its place among the translation's tokens."""

    def __init__(self, language: Language, source: str, text: str) -> None:
        self.language, self.source, self.text = language, source, text
        self.tokens = tokens_of(text)
        self.words = [token.lower for token in self.tokens]
        self._sentences, self._clauses = _runs(self.tokens, _SENTENCE_END), _runs(self.tokens, _CLAUSE_END)

    def sentence(self, place: int) -> range:
        return self._sentences[_number(self._sentences, place)]

    def clause(self, place: int) -> range:
        """The words between the punctuation marks around a word."""
        return self._clauses[_number(self._clauses, place)]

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
        """False for a word whose capital shows that it is a noun, a name or a label in quotes."""
        token = self.tokens[place]
        is_label = self.text.startswith(_CLOSING_QUOTES, token.end)
        return token.text.islower() or self.text.isupper() or (begins_sentence(self.text, token) and not is_label)

    def aligned(self, place: int) -> tuple[range, list[str]]:
        """A word's sentence, and the words of its source. Texts with unequal numbers of sentences each count as one."""
        tokens = tokens_of(self.source)
        if len(sentences := _runs(tokens, _SENTENCE_END)) != len(self._sentences):
            return range(len(self.tokens)), [token.lower for token in tokens]
        return self.sentence(place), [tokens[n].lower for n in sentences[_number(self._sentences, place)]]

    def addresses(self, place: int) -> bool:
        """False for a pronoun that translates another source word, as *Sie* may translate *they*."""
        rivals = self.language.also_translates.get(self.words[place])
        if not rivals or not self.is_plain(place):
            return True
        own, source = self.aligned(place)
        where, either = (place - own.start) / len(own), {*rivals, *self.language.addressee}
        near = [(abs(n / len(source) - where), word) for n, word in enumerate(source) if word in either]
        return bool(near) and min(near)[1] not in rivals


def _runs(tokens: Sequence[Token], end: re.Pattern[str]) -> list[range]:
    """The tokens' places, cut at each gap that holds such an end."""
    starts = [place for place, token in enumerate(tokens) if not place or end.search(token.gap)]
    return [range(*span) for span in pairwise([*starts, len(tokens)])]


def _number(runs: Sequence[range], place: int) -> int:
    return bisect_right(runs, place, key=lambda run: run.start) - 1
