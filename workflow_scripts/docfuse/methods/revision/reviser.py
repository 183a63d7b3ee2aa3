"""Judging the sites of documents from left to right, so that each sentence is read after the revised ones before it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from docfuse.methods.revision import gate
from docfuse.methods.revision.changes import Change, Revised, changed_words
from docfuse.methods.revision.drafting import Sentence
from docfuse.methods.revision.questions import Judge, Opinions, ask
from docfuse.methods.revision.sites import Edit, Kind


class _Decision(NamedTuple):
    kind: Kind
    edits: Sequence[Edit]
    opinions: Opinions
    log_odds: float


@dataclass(frozen=True)
class Reviser:
    judges: Mapping[str, Judge]
    gates: gate.Gates
    caution: float = 0.0
    """The log-odds that a change must exceed."""

    def revise(self, documents: Sequence[Sequence[Sentence]]) -> list[list[Revised]]:
        """Decide every site. A round takes the next site of each sentence whose context is final, in any document."""
        waiting = [sentence for document in documents for sentence in document if sentence.sites]
        decisions: dict[Sentence, list[_Decision]] = {sentence: [] for sentence in waiting}
        while waiting:
            ready = [sentence for sentence in waiting if not any(earlier.sites for earlier in sentence.before)]
            questions = [sentence.question() for sentence in ready]
            for sentence, question, opinions in zip(ready, questions, ask(self.judges, questions), strict=True):
                site = sentence.sites.pop(0)
                offered = gate.candidates(site, question, opinions)
                place, odds = gate.choose(getattr(self.gates, site.kind), offered, self.caution)
                if place:
                    sentence.edits += site.variants[place].edits
                    decisions[sentence].append(_Decision(site.kind, site.variants[place].edits, opinions[place], odds))
            waiting = [sentence for sentence in waiting if sentence.sites]
        return [[_record(sentence, decisions.get(sentence)) for sentence in document] for document in documents]


def _record(sentence: Sentence, decisions: Sequence[_Decision] | None) -> Revised:
    """`decisions` are the changes that were made, or None if the sentence had no site."""
    draft, before = sentence.draft or "", () if decisions is None else sentence.before
    changes = [
        Change(each.kind, changed_words(draft, each.edits, sentence.edits), each.opinions, each.log_odds)
        for each in decisions or ()
    ]
    sources, targets = [each.source for each in before], [each.text for each in before]
    return Revised(sentence.text, (), sentence.source, draft, changes, sources, targets)
