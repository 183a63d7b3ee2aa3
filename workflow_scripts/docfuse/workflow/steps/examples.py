"""Draw sentences that fusion changed, and score both translations subword by subword."""

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from docfuse.files import write_text
from docfuse.models.locations import Models
from docfuse.search.requests import Request
from docfuse.search.settings import BeamSettings, Scales
from docfuse.testsets.passages import load_passages, read_translation
from docfuse.workflow.plan import Job, TaskPlan
from docfuse.workflow.steps.decode import DecodeJob
from docfuse.workflow.steps.join import JoinTranslationJob

_SHOWN_CONTEXT = 2
_SYSTEMS, _TESTSETS = ("lm_on_the_fly", "lm_static"), ("test", "pronouns")


class ExamplesJob(Job):
    models: Models
    scales: Scales | Path
    testset: Path
    translation: Path
    baseline: Path
    decoding: BeamSettings

    def run(self) -> None:
        from docfuse.methods.running import Translator
        from docfuse.models.ensemble import load_ensemble
        from docfuse.reporting.examples import Change, Examples, Version, changes, drawn
        from docfuse.search.explanation import explain
        from docfuse.search.forced import make_example
        from docfuse.search.system import assemble

        system, passages = assemble(load_ensemble(**dict(self.models)), self.scales), load_passages(self.testset)
        baseline, fused = (read_translation(path, passages) for path in (self.baseline, self.translation))
        places = [(passage, place) for passage in passages for place in range(len(passage.source))]
        found = changes(baseline, fused, [passage.reference[place] for passage, place in places])
        chosen = [(line, effect, gains[line]) for effect, gains in found.items() for line in drawn(list(gains))]
        # A challenge item's context was translated too, but not kept.
        requests = (Request(places[line][0].source_context) for line, _, _ in chosen)
        contexts = Translator(system, self.decoding).translate(requests)
        shown = []
        for (line, effect, gain), context in zip(chosen, contexts, strict=True):
            passage, place = places[line]
            source = [*passage.source_context, *passage.source[: place + 1]]
            earlier = [*context, *fused[line - place : line]]
            texts = (baseline[line], fused[line])
            examples = [make_example(system.models, source, [*earlier, text]) for text in texts]
            scored = explain(system, [example.within(self.decoding.context) for example in examples])
            subwords = [list(map(asdict, version)) for version in scored]
            old, new = (Version.model_validate({"text": texts[n], "subwords": subwords[n]}) for n in (0, 1))
            pairs = list(zip(source, earlier, strict=False))[-_SHOWN_CONTEXT:]
            sentence: dict[str, Any] = {"context": pairs, "source": source[-1], "reference": passage.reference[place]}
            shown.append(Change(effect=effect, chrf=gain, baseline=old, fused=new, **sentence))
        counts = {effect: len(gains) for effect, gains in found.items()}
        write_text(self.output, Examples(sentences=len(places), counts=counts, changes=shown).model_dump_json())


def plan_examples(plan: TaskPlan, needed: set[Path]) -> Iterator[Path]:
    """Examples come only from translations in `needed`, which the report's tables make anyway."""
    for system in (*_SYSTEMS, *plan.config.own_systems):
        names = (system, plan.config.all_systems[system].baseline or "baseline")
        for testset in _TESTSETS:
            fused, baseline = (plan.path(plan.layout.translation, system=n, testset=testset) for n in names)
            if not {fused, baseline} <= needed:
                continue
            job = plan.graph.jobs[fused]
            job = plan.graph.jobs[job.shards[0]] if isinstance(job, JoinTranslationJob) else job
            if not isinstance(job, DecodeJob) or job.shuffled or job.decoding.context.strategy == "reference":
                continue
            if job.system.models.lm and job.system.scales:
                output = plan.path(plan.layout.examples, system=system, testset=testset)
                same: dict[str, Any] = {"models": job.system.models, "scales": job.system.scales}
                same |= {"testset": job.testset, "decoding": job.decoding}
                yield plan.graph.add(ExamplesJob(output=output, translation=fused, baseline=baseline, **same))
