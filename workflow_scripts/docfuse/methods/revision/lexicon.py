"""Which word forms exist. The word lists are those of simplemma, and each is read when it is first needed."""

from collections.abc import Collection, Iterable

from docfuse.corpus.languages import primary


def if_available(language: str) -> str | None:
    """The code of the language's word list, if there is one."""
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    return code if (code := primary(language)) in SUPPORTED_LANGUAGES else None


def available(language: str) -> str:
    if if_available(language) != language:
        raise ValueError(f"simplemma has no word list for '{language}'")
    return language


def knows(language: str | None, word: str) -> bool:
    """Without a word list, every word passes."""
    from simplemma import is_known

    return language is None or bool(word and is_known(word, language))


def lemma(language: str | None, word: str) -> str:
    """The word's dictionary form, in lower case."""
    from simplemma import lemmatize

    return (lemmatize(word, language) if language and word else word).lower()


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
