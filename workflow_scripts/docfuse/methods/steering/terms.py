"""Finding a glossary's terms in a source sentence, and their translations in the output, across inflection and case."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from docfuse.methods.revision.lexicon import knows, lemma

_WORD = re.compile(r"[^\W_]+|[^\w\s\-‐‑]")  # a hyphen counts as a space
_ENDINGS = ("s", "x", "e", "n", "en", "es", "er", "ern", "em")  # of words that the lexicon lacks
_SHORT = 3  # letters; a shorter word is found in too many others


class Match(NamedTuple):
    start: int
    end: int
    source: str
    """The term as the glossary has it."""
    target: str


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.replace("’", "'"))


def inflects(word: str, term: str) -> bool:
    """False for a short word inside a term, such as the *de* in *zone de travail*."""
    return word == term or len(word) > _SHORT or not word.islower()


class Glossary:
    def __init__(self, terms: Mapping[str, str], language: str | None) -> None:
        """`language` is that of the source's word list, if there is one."""
        self._language = language
        self._by_first_word: dict[str, list[tuple[list[str], str, str]]] = {}
        for source, target in terms.items():
            words = words_of(source)
            for key in self._spellings(words[0]) if words else ():
                self._by_first_word.setdefault(key, []).append((words, source, target))

    def _spellings(self, word: str) -> set[str]:
        """A term's word, and its singular. Other dictionary forms would make *build* a match for *building*."""
        lower = word.lower()
        return {lower, lemma(self._language, lower)} if lower.endswith("s") and len(lower) > _SHORT else {lower}

    def _forms(self, word: str) -> set[str]:
        lower = word.lower()
        is_new = not (self._language and knows(self._language, lower))
        return {lower, lemma(self._language, lower), *[lower.removesuffix("s")] * is_new}

    def _fits(self, term: str, word: str) -> bool:
        if term.isupper() and 1 < len(term) <= _SHORT and knows(self._language, term.lower()):
            return word.removesuffix("s") == term  # IT and WHO are not it and who
        return not self._spellings(term).isdisjoint(self._forms(word))

    def find(self, text: str) -> list[Match]:
        """The terms in a text. Of those that overlap the longest counts, and then one that is spelt as the text."""
        found = list(_WORD.finditer(text.replace("’", "'"))) if self._by_first_word else []
        words, ranked = [match[0] for match in found], set()
        for place, word in enumerate(words):
            for term, source, target in (t for key in self._forms(word) for t in self._by_first_word.get(key, ())):
                own = words[place : place + len(term)]
                if len(own) == len(term) and all(map(self._fits, term, own)):
                    rank = -len(term), " ".join(own).lower() != " ".join(term).lower()
                    ranked.add((rank, Match(found[place].start(), found[place + len(term) - 1].end(), source, target)))
        matches: list[Match] = []
        for _, match in sorted(ranked):
            if all(match.end <= other.start or other.end <= match.start for other in matches):
                matches.append(match)
        return sorted(matches)


@dataclass(frozen=True)
class Usage:
    """Tells whether a translation uses a term."""

    language: str | None
    """That of the target's word list, if there is one."""

    def __call__(self, term: str, text: str) -> bool:
        wanted, words = words_of(term), words_of(text)
        runs = (words[start : start + len(wanted)] for start in range(len(words) - len(wanted) + 1))
        return any(all(map(self._is_form, wanted, run)) for run in runs) or self._is_parted(term, words)

    def parts(self, term: str) -> list[str]:
        """A separable verb's prefix and the rest of it, which German shows by *zu* between them; or else the term."""
        cuts = range(2, len(term) - _SHORT) if self.language and term.islower() else ()
        cut = next((cut for cut in cuts if lemma(self.language, f"{term[:cut]}zu{term[cut:]}") == term), None)
        return [term[:cut], term[cut:]] if cut else [term]

    def _is_form(self, term: str, word: str) -> bool:
        """A term's capitals must stay, and a capitalised term may be part of a compound."""
        if term.islower():
            return self._inflects(term, word.lower())
        if word.isupper() and word == term.upper():
            return True
        return (word[0] == term[0] and self._inflects(term, word)) or (word[0].isupper() and self._is_part(term, word))

    def _inflects(self, term: str, word: str) -> bool:
        if word.startswith(term) and word[len(term) :] in ("", *_ENDINGS):
            return True
        return (term.islower() or term.istitle()) and lemma(self.language, word) == lemma(self.language, term)

    def _is_part(self, term: str, word: str) -> bool:
        def is_word(part: str) -> bool:
            is_known = any(knows(self.language, each) for each in (part, part[:-1], part[1:]) if len(each) >= _SHORT)
            return len(part) >= _SHORT and (is_known or len(term) > 2 * _SHORT)

        tails = (cut for cut in range(len(word)) if self._inflects(term, word[cut:].capitalize()))
        is_head = word.startswith(term) and is_word(word[len(term) :])
        return len(term) >= _SHORT and (is_head or any(is_word(word[:cut]) for cut in tails))

    def _is_parted(self, term: str, words: Sequence[str]) -> bool:
        """True for a verb whose prefix stands apart after it, as *freigeben* does in *Geben Sie es frei*."""
        prefix, verb = parts if len(parts := self.parts(term)) == 2 else (None, term)
        ends = [n for n, word in enumerate(words) if word == prefix and not "".join(words[n + 1 : n + 2]).istitle()]
        return bool(ends) and any(self._inflects(verb, word.lower()) for word in words[: ends[-1]])
