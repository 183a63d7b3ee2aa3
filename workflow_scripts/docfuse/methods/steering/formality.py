"""Giving each document one form of address: the one that was asked for, or else the first that it uses."""

from collections.abc import Sequence

from docfuse.methods.revision.questions import Judge, Question
from docfuse.methods.revision.sites import Edit, Token, edited, replacing
from docfuse.methods.steering import FORMALITY, FORMS
from docfuse.methods.steering.address import Site, sites_for, start_of
from docfuse.methods.steering.language import Language
from docfuse.methods.steering.lines import Document, Line


def set_formality(documents: Sequence[Document], language: Language, judge: Judge) -> None:
    found: list[tuple[Line, list[Site]]] = []
    for document in documents:
        form = document.formality
        for line in document.lines if form != "any" else ():
            if form == "consistent" and (shown := _form_of(line, language, judge)):
                form = line.settles[FORMALITY] = shown
            if form in FORMS and not line.is_fixed:
                found.append((line, sites_for(language, line.source, line.text, form)))
    for (line, _), edits in zip(found, _chosen(found, language, judge), strict=True):
        line.rewrite(FORMALITY, edited(line.text, edits))


def _form_of(line: Line, language: Language, judge: Judge) -> str | None:
    """The form of the first word that addresses somebody. It is the form that the other one would have to change."""
    sites = [
        (start_of(site), form, site)
        for form, other in zip(FORMS, reversed(FORMS), strict=True)
        for site in sites_for(language, line.source, line.text, other)
    ]
    for _, form, site in sorted(sites):
        if site[0].edits or _chosen([(line, [site])], language, judge)[0]:
            return form
    return None


def _chosen(found: Sequence[tuple[Line, list[Site]]], language: Language, judge: Judge) -> list[list[Edit]]:
    """Each line's edits. The judge reads a site's readings with the line's other sites at their first reading."""
    questions = []
    for line, sites in found:
        for site in (site for site in sites if len(site) > 1):
            others = [edit for other in sites if other is not site for edit in other[0].edits]
            versions = (edited(line.text, [*others, *(_as_judged(e, language) for e in each.edits)]) for each in site)
            questions.append(Question(line.source, tuple(versions)))
    answers = iter(judge.scores(questions) if questions else ())

    def best(site: Site) -> Sequence[Edit]:
        scores = zip(site, next(answers) if len(site) > 1 else [0.0], strict=True)
        return max(scores, key=lambda pair: pair[1] - pair[0].cost)[0].edits

    return [[edit for site in sites for edit in best(site)] for _, sites in found]


def _as_judged(edit: Edit, language: Language) -> Edit:
    word = language.judged_as.get(edit.new.lower())
    return replacing(Token(edit.new, edit.start, edit.end, ""), word) if word else edit
