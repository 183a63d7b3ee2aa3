"""Searching for a sentence's translation again, with or without terms that it must hold, and scoring the results."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import islice, product
from typing import TYPE_CHECKING

from docfuse.methods.revision.judges import SystemJudge
from docfuse.methods.revision.lexicon import forms_of, if_available
from docfuse.methods.revision.questions import Question
from docfuse.methods.steering.lines import Line
from docfuse.methods.steering.terms import Usage, inflects
from docfuse.models.scorer import Ids, Prompt
from docfuse.search.beam import Beams
from docfuse.search.constrained import ConstrainedBeams, search_each
from docfuse.search.prompts import source_limit
from docfuse.search.system import assemble

if TYPE_CHECKING:
    from docfuse.methods.running import Translator

_LEAST_BEAM = 8  # of a constrained search, whose banks share it
_MOST_SPELLINGS = 64


class Redrafter:
    def __init__(self, translator: Translator) -> None:
        self._translator, self._vocabulary, loaded = translator, translator.models.vocabulary, translator.loaded
        self._lexicon = if_available(loaded.setup.languages[1])
        self.tm = assemble(loaded.ensemble.only("tm"), None)
        # An LM of another vocabulary sorts the hypotheses by score again, which would undo the banks.
        self._system = self.tm if loaded.models.text else loaded
        self.uses = Usage(self._lexicon)
        self._forms: dict[str, list[str]] = {}

    def holding(self, words: Mapping[Line, Sequence[str]], margin: float) -> dict[Line, str]:
        """Translations that hold some words as well as the glossary's terms, and lose at most `margin` nats by it."""
        wanted = {line: [*own, *(match.target for match in line.terms)] for line, own in words.items()}
        found = self.search({line: line.source for line in wanted}, wanted)
        fitting = {
            line: [t for t in texts if all(self.uses(w, t) for w in wanted[line])] for line, texts in found.items()
        }
        best = {line: texts[0] for line, texts in fitting.items() if texts}
        scores = self.scores([Question(line.source, (line.text, text)) for line, text in best.items()])
        return {line: best[line] for line, (old, new) in zip(best, scores, strict=True) if old - new <= margin}

    def scores(self, questions: Sequence[Question]) -> list[list[float]]:
        """The TM as a judge of whole sentences. It has no opinion on one that is too long for it."""
        readable = [each for each in questions if all(self.fits(each.source, text) for text in each.versions)]
        found = dict(zip(readable, SystemJudge(self.tm).scores(readable), strict=True))
        return [found.get(question, [0.0] * len(question.versions)) for question in questions]

    def likeliest(self, choices: Mapping[Line, Sequence[str]]) -> dict[Line, str]:
        """Each line's text with the best score for each subword, as in beam search."""
        questions = {line: Question(line.source, tuple(texts)) for line, texts in choices.items() if len(texts) > 1}
        best = {line: texts[0] for line, texts in choices.items()}
        for line, scores in zip(questions, self.scores(list(questions.values())), strict=True):
            pairs = zip(scores, choices[line], strict=True)
            best[line] = max(pairs, key=lambda pair: pair[0] / (len(self._vocabulary.encode(pair[1])) + 1))[1]
        return best

    def fits(self, source: str, text: str) -> bool:
        models, vocabulary = self.tm.models, self._vocabulary
        lengths = len(vocabulary.encode_source(source)), len(vocabulary.encode(text))
        return 0 < lengths[0] < source_limit(models) and 0 < lengths[1] < models.max_positions - 1

    def search(self, sources: Mapping[Line, str], terms: Mapping[Line, Sequence[str]]) -> dict[Line, list[str]]:
        """Each source's translations, the best first. With `terms`, the search is constrained to hold them."""
        words = {word for own in terms.values() for term in own for word in term.split() if inflects(word, term)}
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
        forms = map(
            " ".join, islice(product(*(self._forms.get(word, [word]) for word in term.split())), _MOST_SPELLINGS)
        )
        spellings = (
            tuple(self._vocabulary.encode(each)) for form in forms for each in (form, form[0].upper() + form[1:])
        )
        barred = set(self._vocabulary.reserved)
        return tuple(ids for ids in dict.fromkeys(spellings) if ids and barred.isdisjoint(ids))
