"""Make synthetic training data (section 5): back-translations, DocRepair's round trips, and the mixes."""

import random
import time
from collections.abc import Iterator
from itertools import islice, tee
from pathlib import Path

from docfuse.corpus.documents import Document, write_documents
from docfuse.corpus.mixing import Shape, mix
from docfuse.corpus.shards import Shard
from docfuse.files import workspace
from docfuse.paper.models import MIXES, ROUND_TRIP
from docfuse.search.requests import Request
from docfuse.search.settings import BeamSettings
from docfuse.workflow.plan import Job, Seeds, TaskPlan
from docfuse.workflow.steps.corpus import plan_corpus, plan_parallel_documents
from docfuse.workflow.steps.join import plan_synthetic

_DOCUMENTS, _SENTENCES, _SUBWORDS = 500, 512, 16_000  # at a time


class BackTranslateJob(Job):
    """Back-translate one shard of the monolingual documents, each sentence alone (section 5)."""

    model: Path
    corpus: Path
    max_sentences: int | None
    shard: Shard = Shard()
    decoding: BeamSettings
    half_on_gpu: bool = False
    """Use fp16 if the job runs on a GPU. Like the device itself, this counts in no lineage."""

    incidental = ("half_on_gpu",)

    def settings_for(self, device: str) -> BeamSettings:
        is_half = self.half_on_gpu and device == "cuda"
        return self.decoding.model_copy(update={"precision": "fp16"}) if is_half else self.decoding

    def run(self) -> None:
        from docfuse.models.ensemble import load_ensemble
        from docfuse.search.documents import Translator
        from docfuse.search.system import assemble

        documents = self.shard.documents(self.corpus, self.max_sentences)
        requests, targets = tee(Request([text for (text,) in document]) for document in documents)
        models = load_ensemble(self.model)
        translator = Translator(assemble(models, None), self.settings_for(models.device.type))
        start = time.perf_counter()
        pairs = zip(translator.translate(requests), targets, strict=True)
        write_documents(self.output, (list(zip(source, target.source, strict=True)) for source, target in pairs))
        self.write_summary(start, cut=translator.counts, precision=translator.settings.precision)


def plan_back_translation(plan: TaskPlan, corpus: str, seeds: Seeds) -> Path:
    """`corpus` is `mono` or `held_out`. The config's `decoding` is not used, so changing it retrains nothing."""
    settings = plan.task.back_translation
    output = plan.path(plan.layout.synthetic, corpus=plan.seeded(corpus, plan.roles("backward"), seeds))
    if output in plan.graph.jobs:
        return output
    whole = BackTranslateJob(
        output=output,
        model=plan.model("backward", seeds),
        corpus=plan_corpus(plan, corpus),
        max_sentences=settings.max_sentences if corpus == "mono" else None,
        decoding=BeamSettings(
            beam=settings.beam, precision="fp32" if settings.precision == "auto" else settings.precision
        ),
        half_on_gpu=settings.precision == "auto" and _is_trained_in_half(plan, "backward"),
    )
    return plan_synthetic(plan, whole, corpus)


def _is_trained_in_half(plan: TaskPlan, model: str) -> bool:
    """Any other model may overflow in fp16."""
    recipe = getattr(plan.task.recipes, plan.task.records[model].recipe)
    return model not in plan.task.models and recipe.precision == "fp16"


class RoundTripJob(Job):
    """DocRepair's training data: each back-translated sentence is translated at random, and then noised."""

    model: Path
    corpus: Path
    temperature: float
    noise: float
    shard: Shard = Shard()

    def run(self) -> None:
        import torch

        from docfuse.models.ensemble import load_ensemble
        from docfuse.search.prompts import batches, source_limit
        from docfuse.search.sampling import draw
        from docfuse.search.system import assemble

        system, start = assemble(load_ensemble(self.model), None), time.perf_counter()
        vocabulary, limit = system.models.vocabulary, source_limit(system.models)
        generator = torch.Generator(system.models.device).manual_seed(self.shard.index)
        rng = random.Random(self.shard.index)

        def drafted(documents: list[Document]) -> Iterator[Document]:
            texts = (source for document in documents for source, _ in document)
            sources = [tuple(vocabulary.encode_source(text)[:limit]) for text in texts]
            drafts: dict[int, list[int]] = {}
            for batch in batches(range(len(sources)), lambda n: len(sources[n]), _SENTENCES, _SUBWORDS):
                drawn = draw(system, [sources[n] for n in batch], self.temperature, generator)
                drafts.update(zip(batch, drawn, strict=True))
            seen = sorted({token for draft in drafts.values() for token in draft})
            noised = ([rng.choice(seen) if rng.random() < self.noise else t for t in drafts[n]] for n in sorted(drafts))
            return ([(vocabulary.decode(next(noised)), target) for _, target in document] for document in documents)

        remaining = self.shard.documents(self.corpus)
        blocks = iter(lambda: list(islice(remaining, _DOCUMENTS)), [])
        write_documents(self.output, (document for block in blocks for document in drafted(block)))
        self.write_summary(start, cut={})


def plan_round_trip(plan: TaskPlan, corpus: str, seeds: Seeds) -> Path:
    """Another number of shards would only draw other samples, so it reruns nothing."""
    name = plan.seeded(f"{corpus}+{ROUND_TRIP}", plan.roles("backward") | plan.roles("tm"), seeds)
    whole = RoundTripJob(
        output=plan.path(plan.layout.synthetic, corpus=name),
        model=plan.model("tm", seeds),
        corpus=plan_back_translation(plan, corpus, seeds),
        **dict(plan.task.round_trip),
    )
    return plan_synthetic(plan, whole, corpus)


class MixJob(Job):
    """Mix authentic and synthetic data, as documents, pseudo-documents or sentences (section 5)."""

    authentic: Path
    authentic_as: Shape
    synthetic: Path
    synthetic_as: Shape
    seed: int = 1

    def run(self) -> None:
        with workspace(self.output) as folder:
            parts = (self.authentic, self.authentic_as, self.synthetic, self.synthetic_as)
            write_documents(self.output, mix(*parts, self.seed, folder))


def plan_mix(plan: TaskPlan, name: str, seeds: Seeds) -> Path:
    authentic_as, synthetic_as = MIXES[name]
    job = MixJob(
        output=plan.path(plan.layout.mix, mix=plan.seeded(name, plan.roles("backward"), seeds)),
        authentic=plan_parallel_documents(plan) if authentic_as == "documents" else plan_corpus(plan, "parallel"),
        authentic_as=authentic_as,
        synthetic=plan_back_translation(plan, "mono", seeds),
        synthetic_as=synthetic_as,
    )
    return plan.graph.add(job)
