"""Score one translation by one metric."""

from pathlib import Path
from typing import Any

from docfuse.formats.plumbing.text import read_lines
from docfuse.metrics.alignment import parse_links
from docfuse.metrics.base import Links, Segments
from docfuse.metrics.comet import use_hub_cache
from docfuse.metrics.registry import METRICS
from docfuse.metrics.score import Score, documents_of
from docfuse.testsets.passages import load_passages, read_translation
from docfuse.testsets.word_lists import load_word_lists
from docfuse.workflow.plan import Job, SystemPlan
from docfuse.workflow.steps.align import plan_alignments
from docfuse.workflow.steps.decode import plan_translation
from docfuse.workflow.steps.fetch_comet import plan_comet_download
from docfuse.workflow.steps.testset import plan_testset


class ScoreJob(Job):
    testset: Path
    translation: Path
    metric: str
    comet: str | None = None
    comet_files: Path | None = None
    languages: tuple[str, str] = ("en", "de")
    word_lists: Path | None = None
    hypothesis_links: Path | None = None
    reference_links: Path | None = None

    def run(self) -> None:
        if self.comet_files:
            use_hub_cache(self.comet_files, offline=True)
        metric, passages = METRICS[self.metric], load_passages(self.testset)
        segments = Segments(
            read_translation(self.translation, passages),
            [[sentence for passage in passages for sentence in passage.reference]],
            source=[sentence for passage in passages for sentence in passage.source],
            flipped=[passage.wrong[0] for passage in passages] if metric.needs == "flipped" else None,
            documents=[number for number, passage in enumerate(passages) for _ in passage.source],
            items=[passage for passage in passages for _ in passage.source],
            hypothesis_links=_links(self.hypothesis_links),
            reference_links=_links(self.reference_links),
            languages=self.languages,
            words=load_word_lists(self.languages, self.word_lists),
            comet_model=self.comet,
        )
        Score.of(metric.measure(segments), documents_of(passages), self.lineage).save(self.output)


def plan_score(system: SystemPlan, output: Path, testset: str, name: str) -> Path:
    plan, metric = system.plan, METRICS[name]
    passages, translation = plan_testset(plan, testset), plan_translation(system, testset)
    more: dict[str, Any] = {}
    if metric.words or metric.of_documents:
        more |= {"languages": plan.languages, "word_lists": plan.task.word_lists}
    if metric.kind == "comet" and (model := system.config.comet):
        more |= {"comet": model, "comet_files": plan_comet_download(plan, model)}
    if metric.aligned:
        more["hypothesis_links"], more["reference_links"] = plan_alignments(system, passages, translation)
    return plan.graph.add(ScoreJob(output=output, testset=passages, translation=translation, metric=name, **more))


def _links(path: Path | None) -> list[Links] | None:
    return list(map(parse_links, read_lines(path))) if path else None
