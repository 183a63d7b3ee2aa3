"""DocRepair (Voita et al. 2019): a monolingual document model rewrites sentence-level translations."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Literal

from docfuse.methods.base import REWRITE, Method, as_translations
from docfuse.search.requests import Request, Translation, chunks
from docfuse.search.settings import BeamSettings, Context
from docfuse.testsets.passages import Passage

if TYPE_CHECKING:
    from docfuse.methods.running import LoadedSystem, Translator
    from docfuse.search.system import System


class DocRepair(Method):
    """A second model rewrites the TM's translations, a group of sentences at a time."""

    kind: Literal["doc-repair"] = "doc-repair"
    model: str = "doc_repair"
    """The model that rewrites."""

    helpers = {"model": REWRITE}
    drafts_first = True

    def translate(self, translator: Translator, requests: Iterable[Request]) -> Iterator[list[Translation]]:
        """Groups do not overlap. Context that would push a scored sentence out of the first group is left out."""
        from docfuse.search import documents

        repairer = translator.loaded.helpers["model"]
        size, in_groups = repairer.models.context("tm"), Context(strategy="full-segment")
        rewriter = documents.Translator(repairer, translator.settings.model_copy(update={"context": in_groups}))
        for chunk in chunks(requests):
            drafts = translator.drafts(Request(request.source[max(0, request.context - size) :]) for request in chunk)
            groups = (Request(draft, min(request.context, size)) for request, draft in zip(chunk, drafts, strict=True))
            yield from map(as_translations, rewriter.translate(groups))

    def scorer(self, system: LoadedSystem, passages: Sequence[Passage]) -> tuple[System, Sequence[Passage]]:
        """The rewriting model scores the references, with the TM's drafts as its source."""
        from docfuse.search import documents

        requests = (Request([*passage.source_context, *passage.source]) for passage in passages)
        drafts = zip(passages, documents.Translator(system, BeamSettings(beam=4)).translate(requests), strict=True)
        drafted = [replace(p, source_context=new[: -len(p.source)], source=new[-len(p.source) :]) for p, new in drafts]
        return system.helpers["model"], drafted
