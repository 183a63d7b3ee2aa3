"""Holding a noun that a document repeats to its first translation, unless the TM finds that clearly worse."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import torch

from docfuse.methods.revision.lexicon import lemma
from docfuse.methods.revision.sites import Edit, edited, tokens_of
from docfuse.methods.steering.language import Language
from docfuse.methods.steering.lines import Document, Line
from docfuse.methods.steering.redrafting import Redrafter
from docfuse.models.ensemble import Ensemble
from docfuse.search.forced import Example, force, forcing_batches, make_example, scores_at
from docfuse.search.prompts import source_limit

_KEY = "first use of "
"""Begins a key of `Request.settled`. The value is the first sentence with that noun, a tab, and its translation."""
_SHORTEST = {1: 3, 2: 5}  # letters of a noun, by its distance from the determiner
_LEAST_DROP = 3.0  # nats that a word must lose without the noun, to count as its translation
_CLEARLY_WORSE = 4.0  # nats


class _Use(NamedTuple):
    noun: str
    source: str
    text: str


def keep_first_translations(documents: Sequence[Document], language: Language, redrafter: Redrafter) -> None:
    repeats = [repeat for document in documents for repeat in _repeats(document, language)]
    firsts = _translations(redrafter.tm.models, {use for _, use in repeats}, language)
    wanted: dict[Line, list[str]] = {}
    for line, use in repeats:
        if use in firsts:
            wanted.setdefault(line, []).append(firsts[use])
    lacking = {line: terms for line, terms in wanted.items() if not all(redrafter.uses(t, line.text) for t in terms)}
    for line, text in redrafter.holding(lacking, _CLEARLY_WORSE).items():
        line.rewrite("consistency", text)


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


def _nouns(line: Line, language: Language) -> dict[str, Edit]:
    """The likely nouns outside the glossary's terms, by their dictionary form, each with an edit that blanks it out."""
    tokens, nouns = tokens_of(line.source), dict[str, Edit]()
    for place, token in enumerate(tokens):
        steps = [step for step in (1, 2) if step <= place and tokens[place - step].lower in language.determiners]
        is_term = any(match.start <= token.start < match.end for match in line.terms)
        if steps and len(token.text) >= _SHORTEST[steps[0]] and not (is_term or token.lower in language.determiners):
            nouns.setdefault(lemma(language.source_lexicon, token.lower), Edit(token.start, token.end, language.blank))
    return nouns


def _translations(models: Ensemble, uses: Collection[_Use], language: Language) -> dict[_Use, str]:
    """Each noun's translation: the word that loses most of its probability if the source lacks the noun."""
    pairs = {}
    for use in uses:
        blanked = edited(use.source, [_nouns(Line(use.source, use.text), language)[use.noun]])
        pair = [make_example(models, [source], [use.text]) for source in (use.source, blanked)]
        if len(pair[0].prompt.source[0]) < source_limit(models) and 1 < len(pair[0]) < models.max_positions:
            pairs[use] = pair
    scores, found = _subword_scores(models, {example for pair in pairs.values() for example in pair}), {}
    for use, (whole, without) in pairs.items():
        starts = [n for n, index in enumerate(whole.target) if not n or models.vocabulary.starts_word(index)]
        words = [slice(*span) for span in zip(starts, [*starts[1:], len(whole.target)], strict=True)]
        drops = [(sum(scores[whole][word]) - sum(scores[without][word]), word.start, word.stop) for word in words]
        drop, start, stop = max(drops)
        word = re.search(r"\w[\w-]+\w(?!['’\w])", models.vocabulary.decode(whole.target[start:stop]))
        if word and drop >= _LEAST_DROP and re.search(language.noun, word[0]):
            found[use] = word[0]
    return found


@torch.no_grad()
def _subword_scores(models: Ensemble, examples: Collection[Example]) -> dict[Example, list[float]]:
    scores: dict[Example, list[float]] = {}
    for batch in forcing_batches(models, examples):
        predictions, tokens, _ = force(models, batch)
        scores.update(zip(batch, scores_at(predictions["tm"].log_probs, tokens).tolist(), strict=True))
    return scores
