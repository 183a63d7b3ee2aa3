"""Translates a block of sentences with any method, checks each result, and puts its marks back."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

from docfuse.corpus.orthography import orthography
from docfuse.methods.running import Translator
from docfuse.methods.steering.changes import approval
from docfuse.search.requests import Request, Translation
from docfuse.translation import checks
from docfuse.translation.alignment import Stretch, affinities
from docfuse.translation.alphabet import Alphabet
from docfuse.translation.changes import restored
from docfuse.translation.masking import Masked
from docfuse.translation.placing import Layout, Placing, to_align
from docfuse.translation.repair import Attempt, Repairer, mended
from docfuse.translation.typography import typeset

_EMPTY_TAG = ("a tag without words", "no word of the translation was left for a pair of tags")
_AVOIDED = (checks.LETTERS, "the model had to avoid a word with a letter that it cannot write")
_STEERING = "a setting that could not be followed"


@dataclass(frozen=True)
class Sentence:
    source: str
    """As the model reads it."""
    masked: Masked | None = None
    """None if it is only context, since the file holds its translation."""
    fixed: str | None = None
    """Its translation, if it has one already."""


@dataclass(frozen=True)
class Outcome:
    """What became of a sentence. It is plain data, so that it can be kept for an interrupted run."""

    layout: Layout = field(default_factory=list)
    faults: Sequence[checks.Fault] = ()
    change: dict[str, Any] | None = None
    """What context changed in it."""


@dataclass(frozen=True)
class Block:
    """Sentences that are translated together. The first document may have begun in the block before."""

    documents: list[list[Sentence]]
    begun: Request
    """The context with which the first document goes on."""
    settled: list[dict[str, str]]
    """The user's choices for each later document."""
    following: Sequence[str] = ()

    def requests(self) -> list[Request]:
        openings = [self.begun, *(Request([], settled=settled) for settled in self.settled)]
        requests = [
            replace(
                opening,
                source=[*opening.source, *(sentence.source for sentence in document)],
                fixed={n: each.fixed for n, each in enumerate(document, opening.context) if each.fixed is not None},
            )
            for opening, document in zip(openings, self.documents, strict=True)
        ]
        return [*requests[:-1], replace(requests[-1], following=self.following)]


@dataclass(frozen=True)
class Done:
    outcomes: list[Outcome]
    """One for each sentence that has marks to put back, in order."""
    going_on: Request
    """The context with which the last document goes on."""
    counts: dict[str, int]
    attempts: Sequence[Attempt] = ()
    """The first attempt at each of those sentences. An interrupted run does not keep these."""


class SentenceTranslator:
    def __init__(self, translator: Translator, alphabet: Alphabet, languages: tuple[str, str]) -> None:
        self._translator, self._repairer = translator, Repairer(translator, alphabet)
        self._growth = orthography(languages[1]).length / orthography(languages[0]).length

    def translate(self, block: Block) -> Done:
        counts, requests = Counter(self._translator.counts), block.requests()
        translated, first = self._translator.sentences(requests), []
        for request, document, results in zip(requests, block.documents, translated, strict=True):
            before = replace(request, source=request.source[: request.context], fixed={}, following=())
            for sentence, result in zip(document, results, strict=True):
                if sentence.masked:
                    found, is_approved = self._whole(sentence, result), sentence.fixed is not None
                    first.append(Attempt(sentence.masked, found, before, self._growth, is_approved))
                before = self._after(before, sentence.source, result)
        outcomes = self._outcomes(first, self._repairer.repair(first))
        return Done(outcomes, before, dict(self._translator.counts - counts), first)

    def _whole(self, sentence: Sentence, result: Translation) -> Translation:
        """The parts of an overlong sentence are joined by spaces, as sentences are."""
        if sentence.fixed is not None:
            return approval(sentence.source, sentence.fixed)
        parts = [self._translator.text([part]) for part in result.searches]
        return replace(result, text=" ".join(parts)) if len(parts) > 1 else result

    def _after(self, before: Request, source: str, result: Translation) -> Request:
        """The context of the next sentence. It has the very subwords that the search wrote, where there are any."""
        written = tuple(index for part in result.searches for index in part.target) or result.text
        dropped = max(0, before.context + 1 - self._translator.context)
        sources, given = [*before.source, source][dropped:], [*before.given, written][dropped:]
        settled = {**before.settled, **result.settles} if result.settles else before.settled
        return Request(sources, len(sources), given=given, settled=settled)

    def _outcomes(self, first: Sequence[Attempt], attempts: Sequence[Attempt]) -> list[Outcome]:
        texts = [typeset(attempt.masked, mended(attempt)) for attempt in attempts]
        extents = [to_align(attempt.masked, text) for attempt, text in zip(attempts, texts, strict=True)]
        stretches = [
            Stretch(attempt.masked.text, *extent, text)
            for attempt, text, own in zip(attempts, texts, extents, strict=True)
            for extent in own
        ]
        scores, outcomes = iter(affinities(self._translator.models, stretches)), []
        for original, attempt, text, own in zip(first, attempts, texts, extents, strict=True):
            placing = Placing(attempt.masked, text, dict(zip(own, islice(scores, len(own)), strict=True)))
            layout, translation = placing.layout(), attempt.translation
            faults = [*attempt.faults, *((_STEERING, warning) for warning in translation.warnings)]
            faults += [_EMPTY_TAG] * placing.has_empty_span
            faults += [_AVOIDED] * (original.has(checks.LETTERS) and not attempt.has(checks.LETTERS))
            change = translation.changed()
            outcomes.append(Outcome(layout, faults, change and restored(change, attempt.masked)))
        return outcomes
