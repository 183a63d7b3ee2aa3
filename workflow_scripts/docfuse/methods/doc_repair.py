"""DocRepair (Voita et al. 2019): a monolingual document model rewrites sentence-level translations, group by group."""

from collections.abc import Iterable, Iterator

from docfuse.search.documents import Request, Translator, chunks
from docfuse.search.settings import Context
from docfuse.search.system import System


def repaired(translator: Translator, repairer: System, requests: Iterable[Request]) -> Iterator[list[str]]:
    """Groups do not overlap. Context that would push a scored sentence out of the first group is left out."""
    size = repairer.models.context("tm")
    rewriter = Translator(
        repairer, translator.settings.model_copy(update={"context": Context(strategy="full-segment")})
    )
    for chunk in chunks(requests):
        whole = [Request(request.source[max(0, request.context - size) :]) for request in chunk]
        drafts = zip(chunk, translator.translate(whole), strict=True)
        yield from rewriter.translate(Request(draft, min(request.context, size)) for request, draft in drafts)
