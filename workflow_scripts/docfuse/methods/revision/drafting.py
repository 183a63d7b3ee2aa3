"""Drafting each sentence alone, and finding the sites at which its draft will be judged."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from docfuse.methods.revision.language import Language
from docfuse.methods.revision.questions import Question
from docfuse.methods.revision.sites import Edit, Site, edited
from docfuse.methods.revision.variation import find_sites, versions
from docfuse.search.requests import Request

Drafter = Callable[[Sequence[str]], Sequence[str]]
"""Translates each of some sentences alone."""


@dataclass(eq=False)
class Sentence:
    """A sentence on its way from its draft to its final text."""

    source: str
    before: Sequence["Sentence"]
    """Its context, oldest first."""
    draft: str | None = None
    """None as long as nothing has needed it."""
    sites: list[Site] = field(default_factory=list)
    """Those that are still to be decided, from left to right."""
    edits: list[Edit] = field(default_factory=list)

    @property
    def text(self) -> str:
        return edited(self.draft or "", self.edits)

    def question(self) -> Question:
        """What the judges are asked about its next site."""
        texts = versions(self.draft or "", self.edits, self.sites[0], self.sites[1:])
        sources, targets = tuple(each.source for each in self.before), tuple(each.text for each in self.before)
        return Question(self.source, texts, sources, targets)


def draft_documents(
    requests: Sequence[Request], drafter: Drafter, language: Language, context: int
) -> list[list[Sentence]]:
    """Each request's sentences with their drafts and sites. `given` translations must be text, and stay as they are.

    A sentence that is only context is drafted only if a later one has a site, and equal sentences are drafted once.
    """
    documents = [_sentences(request, context) for request in requests]
    wanted = [each for request, own in zip(requests, documents, strict=True) for each in own[request.context :]]
    supplied = {
        s: draft for r, own in zip(requests, documents, strict=True) for s, draft in zip(own, r.drafts, strict=False)
    }
    drafts: dict[str, str] = {}
    while wanted := [sentence for sentence in dict.fromkeys(wanted) if sentence.draft is None]:
        new = list(dict.fromkeys(each.source for each in wanted if each not in supplied and each.source not in drafts))
        drafts.update(zip(new, drafter(new), strict=True))
        for sentence in wanted:
            sentence.draft = supplied[sentence] if sentence in supplied else drafts[sentence.source]
            if sources := [each.source for each in sentence.before]:
                sentence.sites = find_sites(language, sentence.source, sources, sentence.draft)
        wanted = [earlier for sentence in wanted if sentence.sites for earlier in sentence.before]
    return documents


def _sentences(request: Request, context: int) -> list[Sentence]:
    """Empty lines are no context."""
    sentences: list[Sentence] = []
    recent: list[Sentence] = []
    for place, source in enumerate(request.source):
        given = str(request.given[place]) if place < len(request.given) else None
        sentences.append(Sentence(source, recent, given))
        if source.strip() and context:
            recent = [*recent, sentences[-1]][-context:]
    return sentences
