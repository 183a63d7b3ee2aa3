"""Score a system by the probabilities it gives to references: contrastive accuracy or perplexity."""

from docfuse.corpus.testsets import load_passages
from docfuse.experiment.jobs import ForceJob
from docfuse.metrics.contrastive import contrastive_accuracy
from docfuse.metrics.perplexity import perplexity
from docfuse.metrics.score import Score, documents_of
from docfuse.models.ensemble import load_ensemble
from docfuse.search.contrast import contrast, signature
from docfuse.search.forced import passage_examples, sentence_scores
from docfuse.search.system import assemble


def run(job: ForceJob) -> None:
    system, passages = assemble(load_ensemble(**dict(job.models)), job.scales), load_passages(job.testset)
    if job.metric == "contrastive_acc":
        labels = [passage.labels for passage in passages]
        measurement = contrastive_accuracy(contrast(system, passages), labels, signature())
    else:
        examples = list(passage_examples(system.models, passages))
        unit = f"per-subword|vocabulary:{system.models.vocabulary.table.fingerprint}"
        measurement = perplexity(sentence_scores(system, examples), [len(e) for e in examples], unit)
    Score.of(measurement, documents_of(passages), job.lineage).save(job.output)
