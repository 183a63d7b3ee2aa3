"""Translating documents in which some sentences have a translation already, with any method."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import groupby, tee

from docfuse.search.requests import Request, Translation

Translate = Callable[[Iterable[Request]], Iterator[list[Translation]]]


def around_fixed(requests: Iterable[Request], translate: Translate, context: int) -> Iterator[list[Translation]]:
    """Translate each stretch between fixed sentences as a request of its own, after at most `context` of them."""
    ahead, behind = tee((request, list(_stretches(request, context))) for request in requests)
    results = translate(stretch for _, stretches in ahead for stretch in stretches)
    for request, stretches in behind:
        found = iter([sentence for _ in stretches for sentence in next(results)])
        places = range(request.context, len(request.source))
        yield [Translation(request.fixed[place]) if place in request.fixed else next(found) for place in places]


def _stretches(request: Request, context: int) -> Iterator[Request]:
    if not request.fixed:
        yield request
        return
    known_from = 0 if len(request.given) == request.context else request.context
    for is_fixed, group in groupby(range(request.context, len(request.source)), request.fixed.__contains__):
        places = list(group)
        if is_fixed:
            continue
        first, end = places[0], places[-1] + 1
        start = 0 if first == request.context else max(known_from, first - context)
        given = [*request.given[start:], *(request.fixed[n] for n in range(max(start, request.context), first))]
        yield replace(
            request,
            source=request.source[start:end],
            context=first - start,
            given=given,
            reference=request.reference[start:end],
            drafts=request.drafts[start:end],
            following=request.source[end : end + 1] or request.following,
            fixed={},
        )
        known_from = end
