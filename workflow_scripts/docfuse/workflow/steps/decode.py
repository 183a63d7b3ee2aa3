"""Run a system on a test set: translate it, or score its given translations."""

import sys
import time
from dataclasses import replace
from itertools import chain
from pathlib import Path

from docfuse.corpus.shards import Shard
from docfuse.files import atomic_text
from docfuse.methods.plain import Plain
from docfuse.methods.setup import Setup
from docfuse.metrics.base import Measurement
from docfuse.metrics.contrastive import contrastive_accuracy
from docfuse.metrics.perplexity import context_gain, perplexity
from docfuse.metrics.registry import metric_named
from docfuse.metrics.score import Score, documents_of
from docfuse.paper.models import LLM
from docfuse.search.requests import Request
from docfuse.search.settings import NO_CONTEXT, BeamSettings, Context
from docfuse.testsets.passages import CONTROL_CONTEXT, Passage, as_items, load_passages, shuffle_context
from docfuse.workflow.plan import NOT_APPLICABLE, NOT_SUPPLIED, Job, SystemPlan, Unavailable
from docfuse.workflow.steps.join import JoinTranslationJob
from docfuse.workflow.steps.testset import plan_testset
from docfuse.workflow.steps.tune import plan_models, plan_setup


class DecodeJob(Job):
    """Translate a test set with a system's method: one line for each scored sentence."""

    system: Setup
    testset: Path
    decoding: BeamSettings
    shard: Shard = Shard()
    shuffled: bool = False
    """Each sentence gets the context of another one."""
    own_terms: bool = False
    """Each test item's terms are its glossary."""

    def run(self) -> None:
        from docfuse.methods.running import Translator, load

        passages = self.shard.passages(_passages(self.testset, self.shuffled))
        translator, start = Translator(load(self.system), self.decoding), time.perf_counter()
        requests = (replace(Request.of(passage), terms=passage.terms if self.own_terms else {}) for passage in passages)
        sentences = chain.from_iterable(translator.sentences(requests))
        references, changed = (line for passage in passages for line in passage.reference), []
        with atomic_text(self.output) as stream:
            for sentence, reference in zip(sentences, references, strict=True):
                stream.write(f"{sentence.text}\n")
                for warning in sentence.warnings:
                    print(f"{warning}: {sentence.text}", file=sys.stderr)
                if not self.shuffled and (record := sentence.changed()):
                    changed.append(record | {"reference": reference})
        self.write_summary(start, cut=translator.counts, device=str(translator.models.device), changed=changed)
        print(f"{len(passages)} passages; cut to fit: {dict(translator.counts)}", file=sys.stderr)


def _passages(testset: Path, shuffled: bool) -> list[Passage]:
    passages = load_passages(testset)
    return shuffle_context(list(as_items(passages, CONTROL_CONTEXT, first=0)), seed=1) if shuffled else passages


def plan_translation(system: SystemPlan, testset: str) -> Path:
    plan, outside = system.plan, system.record.translations
    if outside is not None:
        if testset not in outside.get(plan.name, {}):
            raise Unavailable(NOT_SUPPLIED)
        return outside[plan.name][testset]
    if system.record.tm is None:
        raise Unavailable(NOT_APPLICABLE)
    if (output := system.path(plan.layout.translation, testset=testset)) in plan.graph.jobs:
        return output
    setup = plan_setup(system)
    if system.record.is_steered:
        setup = setup.model_copy(update={"languages": plan.languages, **system.record.steering()})
    whole = DecodeJob(
        output=output,
        testset=plan_testset(plan, testset),
        system=setup,
        own_terms=system.record.glossary == "testset",
        decoding=system.decoding(),
        shuffled=system.record.shuffle_context,
    )
    source, is_ablated = plan.config.testset(plan.name, testset), plan.config.ablated(plan.name, testset)[1]
    if not source or source.shards == 1 or is_ablated:
        return plan.add_with_summary(whole)
    shards = plan.add_shards(whole, source.shards, plan.layout.translation_shard, system=system.name, testset=testset)
    return plan.add_with_summary(JoinTranslationJob(output=output, shards=shards), same_as=whole)


class ForceJob(Job):
    """Score a system by the probabilities it gives to references: contrastive accuracy, perplexity, context's gain."""

    system: Setup
    testset: Path
    metric: str
    context_from: Path | None = None
    """A TM that translates the source context, for a set that has no target context (the paper's footnote 7)."""
    context: Context = Context()
    shuffled: bool = False

    def run(self) -> None:
        from docfuse.methods.running import Translator
        from docfuse.models.ensemble import load_ensemble
        from docfuse.search.system import assemble

        metric_named(self.metric, "forced")
        passages = _passages(self.testset, self.shuffled)
        if self.context_from:
            translator = Translator(assemble(load_ensemble(self.context_from), None), BeamSettings(beam=4))
            contexts = translator.translate(Request(passage.source_context) for passage in passages)
            passages = [replace(p, reference_context=lines) for p, lines in zip(passages, contexts, strict=True)]
        Score.of(self._measure(passages), documents_of(passages), self.lineage).save(self.output)

    def _measure(self, passages: list[Passage]) -> Measurement:
        from docfuse.methods.running import load
        from docfuse.search.forced import passage_examples, sentence_scores

        method, system = self.system.method, load(self.system)
        if self.metric == "contrastive_acc":
            versions = method.contrast(system, passages, context=self.context)
            return contrastive_accuracy(versions, [passage.labels for passage in passages], method.signature())
        scorer, as_read = method.scoring_system(system, passages)
        examples = [example.within(self.context) for example in passage_examples(scorer.models, as_read)]
        if self.metric == "context_gain":
            alone = [example.within(NO_CONTEXT) for example in examples]
            scores = sentence_scores(scorer, [*examples, *alone])
            return context_gain(scores[: len(examples)], scores[len(examples) :])
        unit = f"per-subword|vocabulary:{scorer.models.vocabulary.table.fingerprint}"
        return perplexity(sentence_scores(scorer, examples), [len(example) for example in examples], unit)


def plan_forced_score(system: SystemPlan, output: Path, testset: str, metric: str) -> Path:
    plan, record = system.plan, system.record
    passages = plan_testset(plan, testset)
    if record.method.lm_scores_alone(record.scales is not None):
        setup = Setup(method=Plain(), models=plan_models(system).model_copy(update={"tm": None}))
    else:
        setup = plan_setup(system).model_copy(update={"word_lists": None})  # only translating reads them
    job = ForceJob(
        output=output,
        system=setup,
        testset=passages,
        metric=metric,
        context_from=plan.model("tm_llm", system.seeds) if translates_context(system, testset, metric) else None,
        context=system.decoding().context.model_copy(update={"strategy": None}),
        shuffled=record.shuffle_context,
    )
    return plan.graph.add(job)


def translates_context(system: SystemPlan, testset: str, metric: str) -> bool:
    """True for Table 5's cells that score an LM on MT-GenEval, which has no target context."""
    source, record = system.config.testset(system.plan.name, testset), system.record
    in_table5 = record.tm is None and record.lm in (LLM, "lm_llm") and metric == "contrastive_acc"
    return in_table5 and source is not None and source.format == "mt-geneval"
