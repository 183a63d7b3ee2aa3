"""Takes documents through a method and through the steps of steering.

Every decision about a sentence depends only on that sentence and on those before it, and what follows reads it as it
was steered. So a document comes out the same whether it is translated whole or in pieces.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import groupby, tee
from typing import TYPE_CHECKING

from docfuse.methods.steering import FORMALITY, check_formality
from docfuse.methods.steering.chained import ChainedSteering
from docfuse.methods.steering.changes import Steered, approval
from docfuse.methods.steering.formality import set_formality
from docfuse.methods.steering.glossary import TermSetter
from docfuse.methods.steering.language import language_of
from docfuse.methods.steering.lines import Document, Line
from docfuse.methods.steering.redrafting import Redrafter
from docfuse.methods.steering.repeats import keep_first_translations, noun_keys
from docfuse.search.requests import Request, Translation
from docfuse.search.settings import NO_CONTEXT

if TYPE_CHECKING:
    from docfuse.methods.running import Translator

Results = list[list[Translation]]


class Steering:
    def __init__(self, translator: Translator) -> None:
        self._translator, self._pairs, self._setup = translator, translator.loaded.pairs, translator.loaded.setup
        self._chained = ChainedSteering(translator, self._keys)

    @cached_property
    def _redrafter(self) -> Redrafter:
        return Redrafter(self._translator)

    @cached_property
    def _term_setter(self) -> TermSetter:
        return TermSetter(self._pairs.terms, self._setup.languages, self._redrafter)

    def sentences(self, requests: Iterable[Request]) -> Iterator[list[Translation]]:
        """Chunks with nothing to steer go to the method as one stream, so that its batch stays full."""
        translator = self._translator
        chunks = translator.chunks(map(self._with_approved, requests) if self._pairs.approved else requests)
        for steers, run in groupby(chunks, lambda chunk: any(map(self._steers, chunk))):
            results: Iterable[tuple[Request, list[Translation]]]
            if steers:
                results = (pair for chunk in run for pair in zip(chunk, self._translate(chunk), strict=True))
            else:
                ahead, behind = tee(request for chunk in run for request in chunk)
                results = zip(behind, translator.unsteered(ahead), strict=True)
            for request, sentences in results:
                yield self._noting_approved(request, sentences) if self._pairs.approved else sentences

    def _steers(self, request: Request) -> bool:
        is_context_fixed = any(place < request.context for place in request.fixed)
        return (
            bool(self._pairs.terms or request.terms or is_context_fixed)
            or self._setup.consistent_terms
            or self._form(request) != "any"
        )

    def _form(self, request: Request) -> str:
        return request.settled.get(FORMALITY, self._setup.formality)

    # Approved translations.

    def _with_approved(self, request: Request) -> Request:
        """Context whose translation is not given can have an approved one too."""
        found = (
            (n, self._translator.approved(request.source[n])) for n in range(len(request.given), len(request.source))
        )
        return replace(request, fixed={place: text for place, text in found if text} | dict(request.fixed))

    def _noting_approved(self, request: Request, sentences: list[Translation]) -> list[Translation]:
        for place, text in request.fixed.items():
            if place >= request.context and self._translator.approved(source := request.source[place]) == text:
                settles = sentences[place - request.context].settles
                sentences[place - request.context] = replace(approval(source, text), settles=settles)
        return sentences

    # The order of the method and the steps.

    def _translate(self, requests: Sequence[Request]) -> Results:
        """Context whose translation is not given is steered as well, since it may settle the form of address."""
        translator = self._translator
        widened = [replace(r, context=len(r.given)) if self._steers(r) else r for r in requests]
        if translator.method.takes_drafts:
            results = self._before_method(widened)
        elif translator.windows.strategy == "own-output" and translator.windows.target:
            results = self._chained.translate(widened)
        else:
            results = self.steered(widened, list(translator.unsteered(widened)))
        wanted = (len(request.source) - request.context for request in requests)
        return [_last(own, count) for own, count in zip(results, wanted, strict=True)]

    def _before_method(self, requests: Sequence[Request]) -> Results:
        """The method gets steered drafts, so that a pronoun agrees with the noun that the glossary chose."""
        places = [range(request.context, len(request.source)) for request in requests]
        open_ones = (r.source[n] for r, own in zip(requests, places, strict=True) for n in own if n not in r.fixed)
        drafted = iter(self._translator.drafts([Request([source]) for source in open_ones]))
        drafts = [
            [Translation(request.fixed[n] if n in request.fixed else next(drafted)[0]) for n in own]
            for request, own in zip(requests, places, strict=True)
        ]
        documents = self._documents(requests, drafts)
        supplied = [
            replace(request, drafts=[*[""] * request.context, *(line.text for line in document.lines)])
            for request, document in zip(requests, documents, strict=True)
        ]
        pairs = zip(documents, self._translator.unsteered(supplied), strict=True)
        return [list(map(_result, document.lines, own, [True] * len(own))) for document, own in pairs]

    def _keys(self, source: str) -> list[str]:
        """The keys of `Request.settled` that the steps may read for a sentence."""
        language = language_of(self._setup.languages) if self._setup.consistent_terms else None
        return [FORMALITY, *(noun_keys(source, language) if language else ())]

    def steered(self, requests: Sequence[Request], results: Results) -> Results:
        """Steer the finished translations of some requests."""
        if not any(map(self._steers, requests)):
            return results
        pairs = zip(self._documents(requests, results), results, strict=True)
        return [list(map(_result, document.lines, own)) for document, own in pairs]

    def _documents(self, requests: Sequence[Request], results: Results) -> list[Document]:
        """Each request's sentences after all steps. The form of address is last, since the others translate anew."""
        documents, language = list(map(self._document, requests, results)), language_of(self._setup.languages)
        self._term_setter.use_terms(documents)
        if language and self._setup.consistent_terms and self._translator.settings.context != NO_CONTEXT:
            keep_first_translations(documents, language, self._redrafter)
        if language:
            set_formality(documents, language, self._redrafter)
        return documents

    def _document(self, request: Request, sentences: Sequence[Translation]) -> Document:
        check_formality(form := self._form(request), self._setup.languages)
        lines = [
            Line(request.source[place], sentence.text, place in request.fixed, sentence.searches)
            for place, sentence in enumerate(sentences, request.context)
        ]
        return Document(lines, form, request.settled, request.terms)


def _result(line: Line, sentence: Translation, is_revised: bool = False) -> Translation:
    """`sentence` is what the method wrote: before the line's steps or, if it `is_revised`, after them."""
    settles, warnings = {**sentence.settles, **line.settles}, [*sentence.warnings, *line.warnings]
    if not line.steps:
        return replace(sentence, settles=settles, warnings=warnings) if settles or warnings else sentence
    text, revised = (sentence.text, sentence.changed()) if is_revised else (line.text, None)
    return Steered(text, (), line.source, line.steps, revised, settles=settles, warnings=warnings)


def _last(sentences: list[Translation], count: int) -> list[Translation]:
    """What the dropped sentences settle passes to the first that stays."""
    dropped = len(sentences) - count
    kept = sentences[dropped:]
    if dropped and kept:
        kept[0] = replace(kept[0], settles={k: v for each in sentences[: dropped + 1] for k, v in each.settles.items()})
    return kept
