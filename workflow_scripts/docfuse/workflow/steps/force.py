"""Score a system by the probabilities it gives to references: contrastive accuracy, perplexity, context's gain."""

from dataclasses import replace

from docfuse.metrics.base import Measurement
from docfuse.metrics.contrastive import contrastive_accuracy
from docfuse.metrics.perplexity import context_gain, perplexity
from docfuse.metrics.score import Score, documents_of
from docfuse.models.ensemble import load_ensemble
from docfuse.search.contrast import contrast, signature
from docfuse.search.documents import Request, Translator
from docfuse.search.forced import passage_examples, sentence_scores
from docfuse.search.settings import BeamSettings, Context
from docfuse.search.system import System, assemble
from docfuse.testsets.passages import Passage, load_passages
from docfuse.workflow.plan.jobs import ForceJob

_DRAFTING = BeamSettings(beam=4)


def run(job: ForceJob) -> None:
    system, passages = assemble(load_ensemble(**dict(job.models)), job.scales), load_passages(job.testset)
    if job.context_from:
        translator = Translator(assemble(load_ensemble(job.context_from), None), _DRAFTING)
        contexts = translator.translate(Request(passage.source_context) for passage in passages)
        passages = [replace(p, reference_context=lines) for p, lines in zip(passages, contexts, strict=True)]
    if job.repair:  # its source is the TM's draft
        drafts = Translator(system, _DRAFTING).translate(Request([*p.source_context, *p.source]) for p in passages)
        passages = [
            replace(p, source_context=lines[: -len(p.source)], source=lines[-len(p.source) :])
            for p, lines in zip(passages, drafts, strict=True)
        ]
        system = assemble(load_ensemble(job.repair), None)
    Score.of(_measure(job, system, passages), documents_of(passages), job.lineage).save(job.output)


def _measure(job: ForceJob, system: System, passages: list[Passage]) -> Measurement:
    if job.metric == "contrastive_acc":
        scores = contrast(system, passages, context=job.context)
        return contrastive_accuracy(scores, [passage.labels for passage in passages], signature())
    examples = [example.within(job.context) for example in passage_examples(system.models, passages)]
    if job.metric == "context_gain":
        alone = [example.within(Context(source=0, target=0, following=False)) for example in examples]
        scores_both = sentence_scores(system, [*examples, *alone])
        return context_gain(scores_both[: len(examples)], scores_both[len(examples) :])
    unit = f"per-subword|vocabulary:{system.models.vocabulary.table.fingerprint}"
    return perplexity(sentence_scores(system, examples), [len(e) for e in examples], unit)
