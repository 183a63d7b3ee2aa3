"""DeepL's `preserve_formatting`: a translation gains no first capital and no final full stop that its source lacks."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from docfuse.corpus.languages import primary
from docfuse.formats.segments import Content, Span
from docfuse.testsets.word_lists import load_word_lists

_WORD, _FULL_STOP = re.compile(r"\w+"), re.compile(r"(?<!\.)\.(?=\s*\Z)")


def with_edges_of(source: str, translation: Content, languages: tuple[str, str]) -> Content:
    if source[:1].islower():
        translation = _edited(translation, 0, partial(_WORD.sub, lambda word: _small(word[0], languages), count=1))
    if source[-1:].isalnum():
        translation = _edited(translation, -1, partial(_FULL_STOP.sub, ""))
    return translation


def _edited(content: Content, end: int, edit: Callable[[str], str]) -> Content:
    """Edit the string at one end of the content, also inside spans."""
    found = list(content)
    if found and isinstance(inline := found[end], str):
        found[end] = edit(inline)
    elif found and isinstance(inline, Span):
        found[end] = Span(inline.markup, _edited(inline.content, end, edit))
    return found


def _small(word: str, languages: tuple[str, str]) -> str:
    """The word as it is written inside a sentence. A name, a German noun and the formal `Sie` keep their capital."""
    from simplemma import lemmatize

    address = load_word_lists(languages).formality
    if not word.istitle() or (address and any(word in each.forms for each in address.classes.values())):
        return word
    with suppress(ValueError):  # simplemma lacks the language
        if not lemmatize(word, primary(languages[1])).islower():
            return word
    return word.lower()
