"""Translating a sentence again, so that it holds the terms that its draft lacks.

The TM first gets the source with the target terms written into it, and often just copies them. If it does not, a
constrained search makes it write them.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice, product
from typing import TYPE_CHECKING

from docfuse.methods.revision.lexicon import forms_of, if_available
from docfuse.methods.revision.sites import Edit, edited
from docfuse.methods.steering.lines import Document, Line
from docfuse.methods.steering.terms import Glossary, Usage
from docfuse.models.scorer import Ids, Prompt
from docfuse.search.beam import Beams
from docfuse.search.constrained import ConstrainedBeams, search_each
from docfuse.search.forced import make_example, sentence_scores
from docfuse.search.prompts import source_limit
from docfuse.search.system import assemble

if TYPE_CHECKING:
    from docfuse.methods.running import Translator

_LEAST_BEAM = 8  # of a constrained search, whose banks share it
_MOST_SPELLINGS = 64


class Redrafter:
    def __init__(self, translator: Translator) -> None:
        self._translator, self._vocabulary, loaded = translator, translator.models.vocabulary, translator.loaded
        self._source_lexicon, self._lexicon = map(if_available, loaded.setup.languages)
        self.tm = assemble(loaded.ensemble.only("tm"), None)
        # An LM of another vocabulary sorts the hypotheses by score again, which would undo the banks.
        self._system = self.tm if loaded.models.text else loaded
        self.uses = Usage(self._lexicon)
        self._forms: dict[str, list[str]] = {}

    @cached_property
    def _glossary(self) -> Glossary:
        return Glossary(self._translator.loaded.pairs.terms, self._source_lexicon)

    def use_terms(self, documents: Iterable[Document]) -> None:
        """Get the glossary's terms into every line that may be changed, or else warn of them."""
        lines = []
        for document in documents:
            glossary = Glossary(document.terms, self._source_lexicon) if document.terms else self._glossary
            for line in document.lines:
                line.terms = glossary.find(line.source)
            lines += [line for line in document.lines if not line.is_fixed and self._lacking(line, line.text)]
        sources = {line: edited(line.source, self._written_in(line)) for line in lines}
        for line, texts in self._search(sources, {}).items():
            line.rewrite("glossary", next((text for text in texts[:1] if not self._lacking(line, text)), line.text))
        wanted = {line: [match.target for match in line.terms] for line in lines if self._lacking(line, line.text)}
        for line, texts in self._search({line: sources[line] for line in wanted}, wanted).items():
            line.rewrite("glossary", min([line.text, *texts], key=lambda text: len(self._lacking(line, text))))
        for line in lines:
            lacking = self._lacking(line, line.text)
            line.warnings += [
                f"the glossary's '{target}' could not be used for '{lacking[target]}'" for target in lacking
            ]

    def _lacking(self, line: Line, text: str) -> dict[str, str]:
        """The line's target terms that a text does not use, each with its source term."""
        return {match.target: match.source for match in line.terms if not self.uses(match.target, text)}

    def _written_in(self, line: Line) -> list[Edit]:
        lacking = self._lacking(line, line.text)
        return [Edit(match.start, match.end, match.target) for match in line.terms if match.target in lacking]

    def holding(self, words: Mapping[Line, Sequence[str]], margin: float) -> dict[Line, str]:
        """Translations that hold some words as well as the glossary's terms, and lose at most `margin` nats by it."""
        wanted = {line: [*own, *(match.target for match in line.terms)] for line, own in words.items()}
        found = self._search({line: line.source for line in wanted}, wanted)
        fitting = {
            line: [t for t in texts if all(self.uses(w, t) for w in wanted[line])] for line, texts in found.items()
        }
        pairs = {line: (line.text, texts[0]) for line, texts in fitting.items() if texts}
        examples = [make_example(self.tm.models, [line.source], [text]) for line in pairs for text in pairs[line]]
        scores = iter(sentence_scores(self.tm, examples))
        return {line: new for line, (_, new) in pairs.items() if next(scores) - next(scores) <= margin}

    def _search(self, sources: Mapping[Line, str], terms: Mapping[Line, Sequence[str]]) -> dict[Line, list[str]]:
        """Each source's translations, the best first. With `terms`, the search is constrained to hold them."""
        words = {word for own in terms.values() for term in own for word in term.split()}
        self._forms |= forms_of(self._lexicon, words - self._forms.keys())
        prompts = {line: self._prompt(line, source, terms.get(line, ())) for line, source in sources.items()}
        prompts = {line: p for line, p in prompts.items() if 0 < sum(map(len, p.source)) < source_limit(self.tm.models)}
        if not prompts:
            return {}
        settings, size = self._translator.settings, self._translator.batch_size
        if terms and settings.beam < _LEAST_BEAM:
            settings, size = settings.model_copy(update={"beam": _LEAST_BEAM}), size * settings.beam // _LEAST_BEAM
        beams = (ConstrainedBeams if terms else Beams)(self._system, settings, keeps_all=True)
        found = search_each(beams, prompts.values(), max(1, size))
        decode = self._vocabulary.decode
        return {line: [decode(each.sentences[0]) for each in found[p].alternatives] for line, p in prompts.items()}

    def _prompt(self, line: Line, source: str, terms: Sequence[str]) -> Prompt:
        """With the context that the line's own search had, unless that translated several sentences together."""
        first = line.searches[0].prompt if len(line.searches) == 1 else Prompt(((),))
        first = first if first.sentences == 1 else Prompt(((),))
        sentences = (*first.source[:-1], tuple(self._vocabulary.encode_source(source)))
        required = tuple(filter(None, map(self._spellings, dict.fromkeys(terms))))
        return replace(first, source=sentences, required=required)

    def _spellings(self, term: str) -> tuple[Ids, ...]:
        """The subwords of the term's forms, also as a sentence's start. There are none if the TM cannot write it."""
        forms = map(" ".join, islice(product(*(self._forms[word] for word in term.split())), _MOST_SPELLINGS))
        spellings = (
            tuple(self._vocabulary.encode(each)) for form in forms for each in (form, form[0].upper() + form[1:])
        )
        barred = set(self._vocabulary.reserved)
        return tuple(ids for ids in dict.fromkeys(spellings) if ids and barred.isdisjoint(ids))
