"""The characters that a model can read and write, and a way to write the letters that it lacks.

T5 has no Ä and no Ö. It learnt to write its unknown symbol in their place, so with that symbol barred it has to avoid
words like *Österreich*. Here the symbol is allowed, and the letter is filled in from a word list.
"""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import replace
from functools import cache, lru_cache
from itertools import islice, product
from typing import Any, TypeVar, cast

from docfuse.corpus.orthography import orthography
from docfuse.methods.revision.lexicon import knows
from docfuse.methods.running import LoadedSystem
from docfuse.search.system import System
from docfuse.subwords.foreign import OFFSET
from docfuse.subwords.vocabulary import Vocabulary
from docfuse.translation.marked import MARKS

UNWRITTEN = "\ufffd"
"""Stands for a letter that could not be filled in."""
_PLAINER = dict(zip("‘’‚“”„«»‐‑–—", '\'\'\'"""""----', strict=True)) | {"…": "...", "\xad": ""}
_PLAINER |= {ligature: unicodedata.normalize("NFKC", ligature) for ligature in "ﬀﬁﬂﬃﬄ"}
_WORD = re.compile(rf"[^\W\d_]*{UNWRITTEN}(?:[^\W\d_]|{UNWRITTEN})*")
_SHORTEST_STEM, _MOST_SPELLINGS = 4, 400

S = TypeVar("S", bound=System)


class Alphabet:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self.lacks = cache(self._lacks)
        self.plainer = {ord(c): plain for c, plain in _PLAINER.items() if c == "\xad" or not self._reads(c)}
        """For `str.translate`: punctuation and ligatures that the model knows only in a plainer form."""

    def _lacks(self, character: str) -> bool:
        """True if the character would not come through the model. A symbol such as an emoji is never trusted to it."""
        if character.isspace() or character in _PLAINER:
            return False
        if character in MARKS or (unicodedata.category(character) in ("So", "Cc", "Cf") and character not in "°\u200c"):
            return True
        return not (self._reads(character) and (character.isalpha() or self.writes(character)))

    def _reads(self, character: str) -> bool:
        return self._survives(character, self._vocabulary.encode_source(f"0{character}0"))

    def writes(self, character: str) -> bool:
        return self._survives(character, self._vocabulary.encode(f"0{character}0"))

    def _survives(self, character: str, ids: list[int]) -> bool:
        foreign, text = self._vocabulary.table.foreign, self._vocabulary.decode(ids)
        if foreign and foreign.unknown + OFFSET in ids:
            return False
        if character.isalpha():  # an uncased model knows a capital, though it gives it back small
            return character.lower() in text.lower()
        is_punctuation = unicodedata.category(character).startswith("P")
        return character in text or (is_punctuation and unicodedata.normalize("NFKC", character) in text)


class _Spelling:
    """A vocabulary whose unknown symbol may be written, and is decoded as the letter that makes a known word."""

    def __init__(self, vocabulary: Vocabulary, language: str, letters: str) -> None:
        assert vocabulary.table.foreign
        self._vocabulary, self._language, self._letters = vocabulary, language, letters
        self._unknown = vocabulary.table.foreign.unknown + OFFSET
        self.reserved = [index for index in vocabulary.reserved if index != self._unknown]
        self._spelt = lru_cache(4096)(self._spell)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._vocabulary, name)

    def __len__(self) -> int:
        return len(self._vocabulary)

    def decode(self, ids: Iterable[int]) -> str:
        if self._unknown not in (ids := list(ids)):
            return self._vocabulary.decode(ids)
        pieces = self.table.pieces
        text = "".join(UNWRITTEN if n == self._unknown else pieces[n] for n in ids if n == self._unknown or n >= OFFSET)
        return _WORD.sub(lambda word: self._spelt(word[0]), " ".join(text.replace("▁", " ").split()))

    def _spell(self, word: str) -> str:
        """The spelling with the longest known beginning, since a compound is in no word list."""
        fitting = [c for c in self._letters if c.islower() or word[0] == UNWRITTEN or word.isupper()]
        fillings = islice(product(fitting, repeat=word.count(UNWRITTEN)), _MOST_SPELLINGS)
        spellings = [word.replace(UNWRITTEN, "{}").format(*filling) for filling in fillings]
        shortest = max(min(_SHORTEST_STEM, len(word)), word.rindex(UNWRITTEN) + 1)
        for size in range(len(word), shortest - 1, -1):
            if known := [each for each in spellings if knows(self._language, each[:size])]:
                return known[0]
        return word


def with_spelling(system: S, language: str) -> S:
    """The system, allowed to write its unknown symbol if it lacks letters of the target language."""
    vocabulary = system.models.vocabulary
    if not (vocabulary.table.foreign and vocabulary.table.foreign.unknown + OFFSET in vocabulary.reserved):
        return system
    alphabet, small = Alphabet(vocabulary), orthography(language).letters
    lacking = "".join(c for c in small + small.replace("ß", "").upper() if not alphabet.writes(c))
    if not lacking:
        return system
    spelling = cast(Vocabulary, _Spelling(vocabulary, language.split("-")[0], lacking))
    changes = {"models": replace(system.models, vocabulary=spelling)}
    if isinstance(system, LoadedSystem):
        changes["ensemble"] = replace(system.ensemble, vocabulary=spelling)
    return replace(system, **changes)  # type: ignore[arg-type]
