"""Fitting the gate's weights on test sets with references."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple, get_args

from docfuse.errors import UserError
from docfuse.methods.revision import gate
from docfuse.methods.revision.contrastive import version_features
from docfuse.methods.revision.drafting import Drafter, draft_documents
from docfuse.methods.revision.labels import right_variants
from docfuse.methods.revision.language import Language
from docfuse.methods.revision.logit import Choice, fit_logit
from docfuse.methods.revision.pronouns import NEIGHBOUR
from docfuse.methods.revision.questions import Judge, Opinions, Question, ask
from docfuse.methods.revision.sites import Kind, Site
from docfuse.search.requests import Request
from docfuse.testsets.passages import Passage

FEWEST_CHOICES = 30  # of one kind; with fewer, that kind keeps its built-in weights
TOLERATED_LOSS = {"pronoun": 0.0125, "person": 0.0}
"""The share of ordinary text's sites by which wrong changes may outnumber right ones.

References often have *es* where a pronoun that agrees with its noun is as good, so pronouns may lose a little.
"""
GAIN_BONUS = {"pronoun": 0.15, "person": 0.0}
"""Is added to the fitted weight of each judge's gain from context.

The likelihood also rewards guesses that need no context. The bonus favours the changes that the context causes.
"""
_PRIOR_STRENGTH, _PRICE_STEP = 2.0, 0.05
_FEWEST_USES = 25  # of a source word beside a pronoun, for it to get a weight


class _Trial(NamedTuple):
    """A site whose right variants the reference shows."""

    site: Site
    question: Question
    right: Collection[int]
    is_ordinary: bool
    """It is from a passage without wrong versions, which no challenge set chose for its difficulty."""


def fit(
    passages: Sequence[Passage], drafter: Drafter, judges: Mapping[str, Judge], language: Language, context: int
) -> gate.Weights:
    """Weights for these judges and for each subset of them.

    Give challenge items, which show when to change a draft, together with ordinary text, which shows when not to.
    """
    trials = list(_trials(passages, drafter, language, context))
    items = [Question.of(item).with_context(context) for item in passages if item.wrong and item.reference_context]
    counts = {kind: sum(trial.site.kind == kind for trial in trials) for kind in get_args(Kind)}
    if max(*counts.values(), len(items)) < FEWEST_CHOICES:
        raise UserError(
            f"the test sets have only {len(trials)} pronouns and people whose gender the references show, and "
            f"revision needs {FEWEST_CHOICES} of a kind to fit its weights; give larger sets, with context"
        )
    answers = ask(judges, [*(trial.question for trial in trials), *items])
    gates = []
    for names in (names for size in range(len(judges), 0, -1) for names in combinations(judges, size)):
        own = [[{name: opinions[name] for name in names} for opinions in answer] for answer in answers]
        versions = zip(items, own[len(trials) :], strict=True)
        choices = [Choice(version_features(language, item, answer), 0) for item, answer in versions]
        gates.append(_gates(names, list(zip(trials, own, strict=False)), choices))
    about = f"{counts['pronoun']} pronouns, {counts['person']} people and {len(items)} contrastive items."
    return gate.Weights(about=about, gates=gates)


def _trials(passages: Sequence[Passage], drafter: Drafter, language: Language, context: int) -> Iterator[_Trial]:
    """A sentence's earlier sites are decided as in its reference. Sentences that are only context stay drafts."""
    documents = draft_documents([Request.of(passage) for passage in passages], drafter, language, context)
    for passage, document in zip(passages, documents, strict=True):
        for sentence, reference in zip(document[len(passage.source_context) :], passage.reference, strict=True):
            while sentence.sites:
                question, site = sentence.question(), sentence.sites.pop(0)
                if right := right_variants(language, site, sentence.source, reference, passage.wrong):
                    sentence.edits += site.variants[right[0]].edits
                    yield _Trial(site, question, right, not passage.wrong)


def _gates(
    names: Sequence[str], judged: Sequence[tuple[_Trial, Sequence[Opinions]]], choices: Sequence[Choice]
) -> gate.Gates:
    """`choices` are those among the contrastive items' versions."""
    fitted = {}
    for kind in get_args(Kind):
        own = [(trial, answer) for trial, answer in judged if trial.site.kind == kind]
        if len(own) >= FEWEST_CHOICES:
            offers = [(trial, gate.candidates(trial.site, trial.question, answer)) for trial, answer in own]
            fitted[kind] = _site_weights(offers, kind)
    if len(choices) >= FEWEST_CHOICES:
        fitted["contrast"] = fit_logit(choices, _PRIOR_STRENGTH)
    missing = [kind for kind in gate.KINDS if kind not in fitted]
    fitted |= {kind: getattr(gate.read_weights().of(names), kind) for kind in missing}
    rounded = {kind: {name: round(value, 4) for name, value in own.items()} for kind, own in fitted.items()}
    return gate.Gates(judges=list(names), **rounded)


def _without(names: Collection[str], features: gate.Features) -> gate.Features:
    return {name: value for name, value in features.items() if name not in names}


def _site_weights(offers: Sequence[tuple[_Trial, dict[int, gate.Features]]], kind: str) -> gate.Features:
    """The most likely weights, with the price of a change then raised until ordinary text loses little enough."""
    counts = Counter(name for _, offered in offers for name in {name for own in offered.values() for name in own})
    rare = {name for name, count in counts.items() if name.startswith(NEIGHBOUR) and count < _FEWEST_USES}
    choices = [
        Choice(
            [_without(rare, own) for own in offered.values()], [place in trial.right for place in offered].index(True)
        )
        for trial, offered in offers
        if not set(trial.right).isdisjoint(offered)
    ]
    weights = fit_logit(choices, _PRIOR_STRENGTH)
    weights |= {name: weight + GAIN_BONUS[kind] for name, weight in weights.items() if name.endswith(gate.GAIN)}
    ordinary = [(trial, *gate.choose(weights, offered)) for trial, offered in offers if trial.is_ordinary]
    changes = [(odds, (0 in trial.right) - (place in trial.right)) for trial, place, odds in ordinary if place]
    price = 0.0
    while sum(loss for odds, loss in changes if odds > price) > TOLERATED_LOSS[kind] * len(ordinary):
        price += _PRICE_STEP
    return weights | {gate.CHANGE: weights.get(gate.CHANGE, 0.0) - price}
