"""Scoring a challenge item's given versions with the judges that revise drafts."""

from collections.abc import Mapping, Sequence

from docfuse.methods.revision import gate
from docfuse.methods.revision.language import Language
from docfuse.methods.revision.pronouns import pronoun_sites
from docfuse.methods.revision.questions import Judge, Opinions, Question, ask


def contrast(
    judges: Mapping[str, Judge], weights: gate.Features, language: Language, questions: Sequence[Question]
) -> list[list[float]]:
    """The score of each version of each question, less that of its first."""
    scores = [
        [gate.score(weights, features) for features in version_features(language, question, answer)]
        for question, answer in zip(questions, ask(judges, questions), strict=True)
    ]
    return [[score - own[0] for score in own] for own in scores]


def version_features(language: Language, question: Question, answer: Sequence[Opinions]) -> list[gate.Features]:
    """The judges' scores, and how many of the version's pronouns have no noun of their gender nearby.

    Nothing here depends on which version comes first, since that is the reference.
    """
    sites = [{s.source_place: s for s in pronoun_sites(language, question.source, text)} for text in question.versions]
    in_all = set(sites[0]).intersection(*sites)
    features = []
    for own, opinions in zip(sites, answer, strict=True):
        nearby = [(own[place].variants[0].genders, own[place].antecedents(question.nearby())) for place in in_all]
        orphans = sum(found is not None and genders.isdisjoint(found) for genders, found in nearby)
        features.append({gate.NO_ANTECEDENT: float(orphans), **gate.judge_features(opinions)})
    return features
