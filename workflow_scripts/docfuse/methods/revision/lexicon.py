"""Which word forms exist. The word lists are those of simplemma, and each is read when it is first needed."""

from collections.abc import Collection, Iterable
from functools import cache
from typing import TYPE_CHECKING
from unicodedata import normalize

from docfuse.corpus.languages import primary

if TYPE_CHECKING:
    from simplemma import Lemmatizer
    from simplemma.strategies import DictionaryLookupStrategy


def if_available(language: str) -> str | None:
    """The code of the language's word list, if there is one."""
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    return code if (code := primary(language)) in SUPPORTED_LANGUAGES else None


def available(language: str) -> str:
    if if_available(language) != language:
        raise ValueError(f"simplemma has no word list for '{language}'")
    return language


@cache
def _readers() -> tuple["DictionaryLookupStrategy", "Lemmatizer"]:
    from simplemma import Lemmatizer
    from simplemma.strategies import DefaultStrategy, DictionaryLookupStrategy

    from docfuse.methods.revision.word_list import KeptLists

    lists = KeptLists()
    return DictionaryLookupStrategy(lists), Lemmatizer(lemmatization_strategy=DefaultStrategy(dictionary_factory=lists))


def knows(language: str | None, word: str) -> bool:
    """Without a word list, every word passes."""
    return language is None or bool(word and _readers()[0].get_lemma(normalize("NFC", word), language) is not None)


def lemma(language: str | None, word: str) -> str:
    """The word's dictionary form, in lower case."""
    return (_readers()[1].lemmatize(word, language) if language and word else word).lower()


def is_lemma(language: str | None, word: str) -> bool:
    """False for an inflected form, such as a plural."""
    return lemma(language, word) == word.lower()


def other_endings(word: str, endings: Iterable[tuple[str, str]]) -> list[str]:
    """The word with each first ending that it has replaced by the second, starting with the longest match."""
    matches = sorted((pair for pair in endings if word.endswith(pair[0])), key=lambda pair: -len(pair[0]))
    return [word.removesuffix(old) + new for old, new in matches]


def forms_of(language: str | None, words: Collection[str]) -> dict[str, list[str]]:
    """For each word, the forms that share its dictionary form. This reads the whole list, so ask for many at once."""
    from simplemma.strategies.dictionaries.dictionary_factory import DEFAULT_DICTIONARY_FACTORY

    listed = DEFAULT_DICTIONARY_FACTORY.get_dictionary(language) if language and words else {}
    lemmas = {word: listed.get(word, word) for word in words}
    forms: dict[str, list[str]] = {each: [each] for each in lemmas.values()}
    for form, its_lemma in listed.items():
        if its_lemma in forms:
            forms[its_lemma].append(form)
    return {word: list(dict.fromkeys([word, *forms[its_lemma]])) for word, its_lemma in lemmas.items()}
