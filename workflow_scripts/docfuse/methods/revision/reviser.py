"""Judging the sites of documents from left to right, so that each sentence is read after the revised ones before it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from docfuse.methods.revision import gate
from docfuse.methods.revision.changes import Change, Revised, changed_words
from docfuse.methods.revision.drafting import Sentence
from docfuse.methods.revision.questions import Judge, Opinions, Preferences, opinions_of, preferences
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
        """Decide every site. A round takes the next site of each sentence whose context is final, in any document.

        A site is judged in its context first. Only if it may then change is it judged alone too, in the next round.
        """
        waiting = [sentence for document in documents for sentence in document if sentence.sites]
        decisions: dict[Sentence, list[_Decision]] = {sentence: [] for sentence in waiting}
        in_context: dict[Sentence, Preferences] = {}
        while waiting:
            ready = [sentence for sentence in waiting if not any(earlier.sites for earlier in sentence.before)]
            questions = [each.question().with_context(0) if each in in_context else each.question() for each in ready]
            for sentence, found in zip(ready, preferences(self.judges, questions), strict=True):
                if sentence in in_context:
                    decisions[sentence] += self._decide(sentence, opinions_of(in_context.pop(sentence), found))
                elif gate.may_change(*self._offer(sentence, opinions_of(found, found)), self.caution):
                    in_context[sentence] = found
                else:
                    sentence.sites.pop(0)
            waiting = [sentence for sentence in waiting if sentence.sites]
        return [[_record(sentence, decisions.get(sentence)) for sentence in document] for document in documents]

    def _offer(
        self, sentence: Sentence, opinions: Sequence[Opinions]
    ) -> tuple[gate.Features, dict[int, gate.Features]]:
        """The gate's weights for the sentence's next site, and the features of its candidates."""
        site = sentence.sites[0]
        return getattr(self.gates, site.kind), gate.candidates(site, sentence.question(), opinions)

    def _decide(self, sentence: Sentence, opinions: Sequence[Opinions]) -> list[_Decision]:
        """Settle the sentence's next site, and return the change if there is one."""
        place, odds = gate.choose(*self._offer(sentence, opinions), self.caution)
        site = sentence.sites.pop(0)
        sentence.edits += site.variants[place].edits
        return [_Decision(site.kind, site.variants[place].edits, opinions[place], odds)] if place else []


def _record(sentence: Sentence, decisions: Sequence[_Decision] | None) -> Revised:
    """`decisions` are the changes that were made, or None if the sentence had no site."""
    draft, before = sentence.draft or "", () if decisions is None else sentence.before
    changes = [
        Change(each.kind, changed_words(draft, each.edits, sentence.edits), each.opinions, each.log_odds)
        for each in decisions or ()
    ]
    sources, targets = [each.source for each in before], [each.text for each in before]
    return Revised(sentence.text, (), sentence.source, draft, changes, sources, targets)
