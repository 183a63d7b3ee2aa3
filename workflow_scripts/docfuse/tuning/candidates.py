"""A grid's candidate scales: translating with all of them together, and the references' likelihood under each."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, product

import numpy as np
import torch
from torch import Tensor, nn

from docfuse.metrics.base import Segments
from docfuse.metrics.overlap import bleu
from docfuse.models.ensemble import Ensemble
from docfuse.search.custom import custom_rule
from docfuse.search.documents import Translator
from docfuse.search.forced import passage_examples, variant_scores
from docfuse.search.fusion import FusionRule, Static, Step
from docfuse.search.requests import Request
from docfuse.search.settings import CustomScales, Scales, StaticScales
from docfuse.search.states import Placed
from docfuse.search.system import System, require_one_vocabulary
from docfuse.testsets.passages import Passage
from docfuse.tuning.choices import CustomChoice, GridPlan
from docfuse.tuning.sheet import Block, Entry, Sample

_MOST_SENTENCES = 100_000  # in one block, which is the most that an interruption can lose
_CUSTOM_BATCH_SHARE = 8  # a user's rule gets every hypothesis's scores in memory, several times over


class _Variants(FusionRule):
    """Applies to each sentence the rule of its variant, so that one batch can try many settings of a user's rule."""

    def __init__(self, rules: Sequence[FusionRule]) -> None:
        super().__init__()
        self.rules = nn.ModuleList(rules)

    def forward(self, step: Step) -> Tensor:
        if len(variants := step.variant.unique().tolist()) == 1:
            return self.rules[variants[0]](replace(step, variant=step.variant * 0))
        placed = {role: prediction for role, prediction in step.predictions.items() if isinstance(prediction, Placed)}
        scores = step.barred.new_empty(*placed["tm"].rows.shape, len(step.barred))
        for variant in variants:
            own = (step.variant == variant).nonzero()[:, 0]
            part = {role: Placed(prediction.of_rows, prediction.rows[own]) for role, prediction in placed.items()}
            scores[own] = self.rules[variant](Step(dict(part), step.barred, torch.zeros_like(own)))
        return scores


class Candidates:
    def __init__(self, models: Ensemble, plan: GridPlan, passages: Sequence[Passage], kind: type[Translator]) -> None:
        self.passages, self.scales = passages, list[Scales]()
        if isinstance(custom := plan.candidates, CustomChoice):
            require_one_vocabulary(models, custom.kind)
            settings = (dict(zip(custom.parameters, v, strict=True)) for v in product(*custom.parameters.values()))
            rules = [CustomScales(file=custom.file, name=custom.name, parameters=each) for each in settings]
            self.scales += rules
            self.system = System(models, _Variants([custom_rule(rule) for rule in rules]))
        else:
            self.scales += [StaticScales(values=point) for point in custom]
            self.system = System(models, Static(*custom))
        self._decoding, self._kind, self._languages = plan.decoding, kind, ("", plan.target_language)
        self._translator: Translator | None = None

    def translator(self, beam: int) -> Translator:
        if self._translator is None or self._translator.settings.beam != beam:
            self._translator = None  # its memory is needed for the next
            settings = self._decoding.model_copy(update={"beam": beam})
            self._translator = self._kind(self.system, settings, variants=len(self.scales))
            if isinstance(self.system.rule, _Variants):
                self._translator.batch_size = max(1, self._translator.batch_size // _CUSTOM_BATCH_SHARE)
        return self._translator

    def blocks(self, entries: Sequence[Entry]) -> Iterator[list[Entry]]:
        """Group entries into blocks of about one batch. A document's points share work, so they stay together."""
        block: list[Entry] = []
        for (beam, _, sentences), group in groupby(entries, key=lambda entry: entry[:3]):
            points, most = list(group), max(1, _MOST_SENTENCES // sentences)
            for part in (points[start : start + most] for start in range(0, len(points), most)):
                longer = [*block, *part]
                size = sum(entry.sentences for entry in longer)
                if block and (len(longer) > self.translator(beam).batch_size or size > _MOST_SENTENCES):
                    yield block
                    longer = part
                block = longer
        if block:
            yield block

    def decode(self, entries: Sequence[Entry]) -> Block:
        start, translator = time.perf_counter(), self.translator(entries[0].beam)
        passages = [self._opening(entry.document, entry.sentences) for entry in entries]
        requests = [Request.of(passage, entry.point) for passage, entry in zip(passages, entries, strict=True)]
        distinct: dict[tuple[str, str], int] = {}  # most points agree on most sentences
        rows = [
            distinct.setdefault(segment, len(distinct))
            for passage, lines in zip(passages, translator.translate(requests), strict=True)
            for segment in zip(lines, passage.reference, strict=True)
        ]
        hypotheses, references = zip(*distinct, strict=True)
        statistics = bleu(Segments(hypotheses, [references], languages=self._languages)).statistics.astype(np.int32)[
            rows
        ]
        return Block(entries, statistics, time.perf_counter() - start)

    def _opening(self, document: int, sentences: int) -> Passage:
        passage = self.passages[document]
        return replace(passage, source=passage.source[:sentences], reference=passage.reference[:sentences])

    def likelihoods(self, sample: Sample, points: Sequence[int]) -> list[float]:
        examples = list(passage_examples(self.system.models, (self._opening(*part) for part in sample)))
        return variant_scores(self.system, examples, points).sum(axis=1).tolist()
