"""Holding a noun that a document repeats to its first translation, unless the TM finds that clearly worse."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise, takewhile
from math import inf
from typing import NamedTuple

import torch

from docfuse.methods.revision.lexicon import lemma
from docfuse.methods.revision.sites import Token, edited, replacing, tokens_of
from docfuse.methods.steering.language import Language
from docfuse.methods.steering.lines import Document, Line
from docfuse.methods.steering.redrafting import Redrafter
from docfuse.models.ensemble import Ensemble
from docfuse.search.forced import Example, force, forcing_batches, make_example, scores_at

_KEY = "first use of "
"""Begins a key of `Request.settled`. The value is the first sentence with that noun, a tab, and its translation."""
_SHORTEST = (3, 5)  # letters of a noun right after its determiner, and of one a word later
_LEAST_DROP = 3.0  # nats that a word must lose without the noun, to count as its translation
_CLEARLY_WORSE = 4.0  # nats


class _Use(NamedTuple):
    noun: str
    source: str
    text: str


def keep_first_translations(documents: Sequence[Document], language: Language, redrafter: Redrafter) -> None:
    repeats = [repeat for document in documents for repeat in _repeats(document, language)]
    firsts = _translations(
        redrafter.tm.models, {use for _, use in repeats if redrafter.fits(use.source, use.text)}, language
    )
    wanted: dict[Line, list[str]] = {}
    for line, use in repeats:
        if use in firsts:
            wanted.setdefault(line, []).append(firsts[use])
    lacking = {line: terms for line, terms in wanted.items() if not all(redrafter.uses(t, line.text) for t in terms)}
    for line, text in redrafter.holding(lacking, _CLEARLY_WORSE).items():
        line.rewrite("consistency", text)


def noun_keys(source: str, language: Language) -> list[str]:
    """The keys of `Request.settled` that a sentence may read or settle, whatever the glossary."""
    return [_KEY + noun for noun in _nouns(Line(source, ""), language)]


def _repeats(document: Document, language: Language) -> Iterator[tuple[Line, _Use]]:
    """Each line that may be changed, with the first use of each noun that it repeats."""
    settled = dict(document.settled)
    for line in document.lines:
        for noun in _nouns(line, language):
            if (key := _KEY + noun) not in settled:
                settled[key] = line.settles[key] = f"{line.source}\t{line.text}"
            elif not line.is_fixed:
                source, _, text = settled[key].rpartition("\t")
                yield line, _Use(noun, source, text)


def _nouns(line: Line, language: Language) -> dict[str, list[Token]]:
    """The likely nouns outside the glossary's terms, by their dictionary form.

    They are the two words after a determiner. Each comes with the other one, with which it may form a compound.
    """
    tokens, nouns = tokens_of(line.source), dict[str, list[Token]]()
    for place in (place for place, token in enumerate(tokens) if token.lower in language.determiners):
        words = list(takewhile(lambda token: token.gap in (" ", "-"), tokens[place + 1 : place + 3]))
        for token, shortest in zip(words, _SHORTEST, strict=False):
            is_term = any(match.start <= token.start < match.end for match in line.terms)
            if len(token.text) >= shortest and not (is_term or token.lower in language.determiners):
                others = [other for other in words if other != token and len(other.text) > _SHORTEST[0]]
                nouns.setdefault(lemma(language.source_lexicon, token.lower), [token, *others])
    return nouns


def _translations(models: Ensemble, uses: Collection[_Use], language: Language) -> dict[_Use, str]:
    """Each noun's translation: the word that loses most of its probability if the source lacks the noun.

    A word that depends on the noun's neighbour too is a compound, and translates more than the noun.
    """
    examples = {}
    for use in uses:
        tokens = _nouns(Line(use.source, use.text), language)[use.noun]
        sources = [use.source, *(edited(use.source, [replacing(token, language.blank)]) for token in tokens)]
        examples[use] = [make_example(models, [source], [use.text]) for source in sources]
    scores, found = _subword_scores(models, {example for own in examples.values() for example in own}), {}
    for use, (whole, *blanked) in examples.items():
        starts = [n for n, index in enumerate(whole.target) if not n or models.vocabulary.starts_word(index)]
        (drop, *others), start, end = max(
            ([sum(scores[whole][start:end]) - sum(scores[each][start:end]) for each in blanked], start, end)
            for start, end in pairwise([*starts, len(whole.target)])
        )
        word = re.search(r"\w[\w-]+\w(?!['’\w])", models.vocabulary.decode(whole.target[start:end]))
        if word and drop >= _LEAST_DROP > max(others, default=-inf) and re.search(language.noun, word[0]):
            base = lemma(language.lexicon, word[0])
            found[use] = base.capitalize() if word[0].istitle() and "-" not in base else word[0]
    return found


@torch.no_grad()
def _subword_scores(models: Ensemble, examples: Collection[Example]) -> dict[Example, list[float]]:
    scores: dict[Example, list[float]] = {}
    for batch in forcing_batches(models, examples):
        predictions, tokens, _ = force(models, batch)
        scores.update(zip(batch, scores_at(predictions["tm"].log_probs, tokens).tolist(), strict=True))
    return scores
