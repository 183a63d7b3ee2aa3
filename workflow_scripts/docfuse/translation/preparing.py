"""One segment on its way through the pipeline: taken apart into sentences, and put together from their translations."""

import logging
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from docfuse.corpus.orthography import is_unspaced
from docfuse.formats.plumbing.text import tidy
from docfuse.formats.segments import Atom, Content, Segment, plain_text
from docfuse.methods.steering.changes import approval
from docfuse.translation import cutting
from docfuse.translation.alphabet import Alphabet
from docfuse.translation.marked import ATOM, MARK, SPACE, SYMBOL, Marked, as_content
from docfuse.translation.masking import HARD_SPACES, Masked, mask
from docfuse.translation.placing import Layout
from docfuse.translation.protection import Protector
from docfuse.translation.sentences import Outcome, Sentence


@dataclass(frozen=True)
class Prepared:
    segment: Segment
    sentences: list[Sentence]
    finish: Callable[[Sequence[Layout]], Content]
    """Takes the layout of each sentence that has marks to put back, and returns the segment's translation."""
    outcomes: Sequence[Outcome] = ()
    """What is known without translating: that the whole segment has an approved translation."""


@dataclass(frozen=True)
class Preparer:
    alphabet: Alphabet
    language: str
    splits: bool
    approved: Callable[[str], str | None]

    def prepare(self, segment: Segment) -> Prepared:
        source = plain_text(segment.content)
        if (given := self._given(segment, source)) is not None:
            sides = [tidy(side, Counter()) for side in (source, plain_text(given))]
            outcomes = [Outcome(change=approval(*sides).changed())] if segment.translation is None else []
            return Prepared(segment, [Sentence(sides[0], fixed=sides[1])] * all(sides), lambda _: given, outcomes)
        protector = Protector(self.alphabet)
        marked = Marked.of(protector.protect(segment.content))
        extents = cutting.sentences(marked, self.language, splits=False)
        splits = self.splits if segment.splits is None else segment.splits
        if splits and not (len(extents) == 1 and self.approved(_raw(marked.part(*extents[0])))):
            extents = cutting.sentences(marked, self.language, splits=True)
        parts = [marked.part(*extent) for extent in extents]
        sentences = [self._sentence(part) for part in parts]
        if not sentences:
            return Prepared(segment, [], lambda _: segment.content)

        def finish(layouts: Sequence[Layout]) -> Content:
            pieces = _assembled(marked, extents, parts, layouts)
            return as_content((text.translate(protector.escapes), mark) for text, mark in pieces)

        return Prepared(segment, sentences, finish)

    def warn_of_protected(self, terms: Mapping[str, str]) -> None:
        """A glossary cannot translate what the model never reads, such as a file name or a letter that it lacks."""
        for term, target in terms.items():
            atoms = [each.text for each in Protector(self.alphabet).protect([term]) if isinstance(each, Atom)]
            if atoms and term != target:
                message = "the glossary's '%s' cannot be used for '%s', since '%s' is always kept as it is"
                logging.getLogger(__name__).warning(message, target, term, atoms[0])

    def _given(self, segment: Segment, source: str) -> Content | None:
        if segment.translation is not None:
            return segment.translation
        if all(isinstance(inline, str) for inline in segment.content) and (approved := self.approved(source)):
            return [source.replace(source.strip(), approved, 1)]
        return None

    def _sentence(self, sentence: Marked) -> Sentence:
        masked, approved = mask(sentence, self.alphabet.plainer), self.approved(_raw(sentence))
        return Sentence(masked.text, masked, approved and _with_stand_ins(approved, masked))


def _raw(sentence: Marked) -> str:
    """The sentence as it reads, without its tags."""

    def reading(found: re.Match[str]) -> str:
        return sentence.marks[found.start()].text if found[0] in (ATOM, SYMBOL) else " " * (found[0] == SPACE)

    return MARK.sub(reading, sentence.text)


def _with_stand_ins(translation: str, masked: Masked) -> str:
    for each in masked.stand_ins:
        if each.place is not None and (text := masked.sentence.marks[each.place].text):
            before, found, after = translation.partition(text)
            word = " " * before[-1:].isalnum() + each.word + " " * after[:1].isalnum()
            translation = before + word * bool(found) + after
    return translation


def _assembled(
    marked: Marked, extents: Sequence[cutting.Extent], parts: Sequence[Marked], layouts: Sequence[Layout]
) -> Iterator[tuple[str, Any]]:
    """The translated sentences, with what lay around their sources."""
    done, last = 0, ""
    for (start, end), part, layout in zip(extents, parts, layouts, strict=True):
        if not done:
            yield from marked.pieces(0, start)
        elif done < start:
            yield from ((re.sub(rf"[^\S{HARD_SPACES}]+", " ", text), mark) for text, mark in marked.pieces(done, start))
        elif not is_unspaced(last):  # the source is written without spaces, and the translation is not
            yield " ", None
        yield from ((item, None) if isinstance(item, str) else (part.text[item], part.marks[item]) for item in layout)
        done, last = end, next((item[-1:] for item in reversed(layout) if isinstance(item, str)), "")
    yield from marked.pieces(done, len(marked.text))
