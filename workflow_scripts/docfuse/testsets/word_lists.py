"""The words that metrics and pronoun re-ranking look for. Each language pair's words are in one JSON file."""

import re
import unicodedata
from functools import cache, cached_property
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, Field

from docfuse.corpus.languages import primary
from docfuse.files import checked, fingerprint
from docfuse.formats.plumbing.text import read_json_file
from docfuse.records import Record

_BUILT_IN = Path(__file__).with_name("lists")
_WORD = re.compile(r"[^\W\d_]+")


def words_of(text: str) -> list[str]:
    """Split the text into runs of letters, so that "it's" gives "it" and "s"."""
    return _WORD.findall(text)


def _one_word(text: str) -> str:
    if not _WORD.fullmatch(text := unicodedata.normalize("NFC", text.strip())):
        raise ValueError(f"'{text}' is not one word of letters alone")
    return text


Word = Annotated[str, AfterValidator(_one_word)]
Lower = Annotated[Word, AfterValidator(str.lower)]


class WordClass(Record):
    words: list[Word] = Field(min_length=1)
    unless: list[Lower] = []
    """Source words that these target words could also translate. If one occurs, the class is not counted."""
    cased: bool = False

    @cached_property
    def forms(self) -> frozenset[str]:
        return frozenset(self.words if self.cased else map(str.lower, self.words))


class Phenomenon(Record):
    triggers: list[Lower] = Field(min_length=1)
    """A sentence counts if its source has one of these words."""
    classes: dict[str, WordClass] = Field(min_length=1)


class Reranking(Record):
    triggers: list[Lower] = Field(min_length=1)
    choices: list[list[Lower]] = Field(min_length=1)
    """Sets of words that may replace each other, in lower case."""
    keep_inside: list[Word] = []
    """Words that are not replaced unless they begin a sentence."""


class AlignedPronouns(Record):
    source: list[Lower] = Field(min_length=1)
    target: list[Lower] = Field(min_length=1)
    equivalent: list[list[Lower]] = []


class Connectives(Record):
    source: list[Lower] = Field(min_length=1)
    senses: dict[str, list[Lower]] = Field(min_length=1)
    """For each sense, the target language's connectives."""


class WordLists(Record):
    about: str = ""
    pronoun: Phenomenon | None = None
    formality: Phenomenon | None = None
    rerank: Reranking | None = None
    aligned_pronouns: AlignedPronouns | None = None
    connectives: Connectives | None = None
    stop_words: dict[str, list[str]] | None = None
    """Stop words by language. They replace those of the package stop-words."""
    thesaurus: list[list[Lower]] | None = None
    """Sets of related target words."""

    def version(self, section: str, languages: tuple[str, str]) -> str:
        """Identify one section for a score's signature: 1 if it is the built-in one, or else its fingerprint."""
        found = getattr(self, section)
        is_built_in = found == getattr(_built_in(languages), section)
        return f"word-lists:{1 if is_built_in else fingerprint(self.model_dump(include={section}))}"


@cache
def _built_in(languages: tuple[str, str]) -> WordLists:
    path = _BUILT_IN / f"{'-'.join(map(primary, languages))}.json"
    return _read(path) if path.exists() else WordLists()


def _read(path: Path) -> WordLists:
    return checked(WordLists, read_json_file(path), path, "see the word lists in docs/own-data.md")


def load_word_lists(languages: tuple[str, str] = ("en", "de"), path: Path | None = None) -> WordLists:
    """Load the language pair's built-in lists. Each section in the file at `path` replaces the built-in one."""
    own = _read(path) if path else WordLists()
    return _built_in(languages).model_copy(update={name: getattr(own, name) for name in own.model_fields_set})
