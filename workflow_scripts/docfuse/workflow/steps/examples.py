"""Draw sentences that fusion changed, and score both translations subword by subword."""

from dataclasses import asdict

from docfuse.files import write_text
from docfuse.models.ensemble import load_ensemble
from docfuse.reporting.examples import Change, Examples, Version, changes, drawn
from docfuse.search.documents import Request, Translator
from docfuse.search.explanation import explain
from docfuse.search.forced import make_example
from docfuse.search.system import assemble
from docfuse.testsets.passages import load_passages, read_translation
from docfuse.workflow.plan.jobs import ExamplesJob

_SHOWN_CONTEXT = 2


def run(job: ExamplesJob) -> None:
    system, passages = assemble(load_ensemble(**dict(job.models)), job.scales), load_passages(job.testset)
    baseline, fused = (read_translation(path, passages) for path in (job.baseline, job.translation))
    places = [(passage, place) for passage in passages for place in range(len(passage.source))]
    found = changes(baseline, fused, [passage.reference[place] for passage, place in places])
    chosen = [(line, effect, gains[line]) for effect, gains in found.items() for line in drawn(list(gains))]
    # A challenge item's context was translated too, but not kept.
    contexts = Translator(system, job.decoding).translate(
        Request(places[line][0].source_context) for line, _, _ in chosen
    )
    shown = []
    for (line, effect, gain), context in zip(chosen, contexts, strict=True):
        passage, place = places[line]
        source, earlier = (
            [*passage.source_context, *passage.source[: place + 1]],
            [*context, *fused[line - place : line]],
        )
        texts = (baseline[line], fused[line])
        scored = explain(
            system,
            [make_example(system.models, source, [*earlier, text]).within(job.decoding.context) for text in texts],
        )
        old, new = (
            Version.model_validate({"text": t, "subwords": list(map(asdict, s))})
            for t, s in zip(texts, scored, strict=True)
        )
        pairs = list(zip(source, earlier, strict=False))[-_SHOWN_CONTEXT:]
        shown.append(
            Change(
                effect=effect,
                chrf=gain,
                context=pairs,
                source=source[-1],
                reference=passage.reference[place],
                baseline=old,
                fused=new,
            )
        )
    counts = {effect: len(gains) for effect, gains in found.items()}
    write_text(job.output, Examples(sentences=len(places), counts=counts, changes=shown).model_dump_json())
