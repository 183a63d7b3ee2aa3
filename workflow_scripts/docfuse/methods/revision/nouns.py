"""Recognising nouns for people, and giving them in the other gender."""

from collections.abc import Iterator, Sequence

from docfuse.methods.revision import lexicon
from docfuse.methods.revision.agreement import towards
from docfuse.methods.revision.language import Language, People

_SHORTEST_PART = 3  # letters in each part of a compound
_SURE_HEAD = 7  # letters of a head that is unlikely to end another word by chance


def feminine_of(language: Language, people: People, word: str, endings: Sequence[str]) -> list[str]:
    """The feminine form of a masculine noun that has one of a case's `endings`; nothing for any other word."""
    for stem in (word.removesuffix(ending) for ending in endings if word.endswith(ending)):
        for first, head in _readings(language, people, stem):
            if head in people.not_people:
                return []
            may_be_regular = len(head) > _SHORTEST_PART and lexicon.is_lemma(language.lexicon, head)
            regular = lexicon.other_endings(head, people.endings if may_be_regular else [])
            forms = [feminine for masculine, feminine in people.nouns if masculine == head]
            if forms := forms or [form for form in regular if lexicon.knows(language.lexicon, form + people.proof)]:
                return [_joined(first, forms[0])]
    return []


def masculines_of(language: Language, people: People, word: str, endings: Sequence[str]) -> list[str]:
    """A feminine noun's masculine forms, with each of a case's `endings` that exists; nothing for any other word."""
    for first, head in _readings(language, people, word):
        stems = [masculine for masculine, feminine in people.nouns if feminine == head]
        if not stems and lexicon.knows(language.lexicon, head + people.proof):
            regular = lexicon.other_endings(head, towards("masculine", people.endings))
            stems = [stem for stem in regular if lexicon.knows(language.lexicon, stem)]
        if stems:
            forms = (stem + ending for stem in stems for ending in endings)
            return [_joined(first, form) for form in forms if form in stems or lexicon.knows(language.lexicon, form)]
    return []


def _readings(language: Language, people: People, word: str) -> Iterator[tuple[str, str]]:
    """The word whole, then as each compound of a first part and a head."""
    if not language.capitalised_nouns:
        yield "", word.lower()
    elif word.istitle():
        yield "", word
        for cut in range(_SHORTEST_PART, len(word) - _SHORTEST_PART):
            firsts = (word[:cut].removesuffix(link) for link in ("", *people.compound_links))
            if len(word) - cut >= _SURE_HEAD or any(lexicon.knows(language.lexicon, first) for first in firsts):
                yield word[:cut], word[cut:].capitalize()


def _joined(first: str, head: str) -> str:
    return first + head.lower() if first else head
