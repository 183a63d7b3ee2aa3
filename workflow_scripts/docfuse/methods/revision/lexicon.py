"""Which word forms exist. The word lists are those of simplemma, and each is read when it is first needed."""

from collections.abc import Iterable


def available(language: str) -> str:
    """The language's code, if there is a word list for it."""
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    if language not in SUPPORTED_LANGUAGES:
        raise ValueError(f"simplemma has no word list for '{language}'")
    return language


def knows(language: str | None, word: str) -> bool:
    """Without a word list, every word passes."""
    from simplemma import is_known

    return language is None or bool(word and is_known(word, language))


def is_lemma(language: str | None, word: str) -> bool:
    """False for an inflected form, such as a plural."""
    from simplemma import lemmatize

    return language is None or not word or lemmatize(word, language).lower() == word.lower()


def other_endings(word: str, endings: Iterable[tuple[str, str]]) -> list[str]:
    """The word with each first ending that it has replaced by the second, starting with the longest match."""
    matches = sorted((pair for pair in endings if word.endswith(pair[0])), key=lambda pair: -len(pair[0]))
    return [word.removesuffix(old) + new for old, new in matches]
