"""Noisy-channel document re-ranking (Yu et al. 2020). Choosing E_n adds to a document's score

log p_LM(E_n | earlier choices) + a log p_TM(E_n | F_n) + b log p_backward(F_n | E_n) + c |E_n|
"""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from docfuse.models.ensemble import Ensemble
from docfuse.search.documents import Request, Translator
from docfuse.search.forced import make_example, sentence_scores
from docfuse.search.settings import BeamSettings, ChannelWeights, Context
from docfuse.search.system import System, assemble
from docfuse.search.windows import Windows


class Candidate(NamedTuple):
    text: str
    forward: float
    backward: float
    length: int

    def score(self, weights: ChannelWeights) -> float:
        return weights.forward * self.forward + weights.backward * self.backward + weights.length * self.length


Lattice = list[list[Candidate]]
"""A document: each sentence's candidates."""
Lines = tuple[str, ...]
LineScorer = Callable[[Sequence[Lines]], Sequence[float]]
"""The log-probability of each last line after those before it."""


def lattices(tm: System, backward: System, settings: BeamSettings, documents: Sequence[Sequence[str]]) -> list[Lattice]:
    """The candidates are the TM's `beam` best. An overlong or an empty line has only one."""
    translator = Translator(tm, settings.model_copy(update={"context": Context(), "rerank": False}), keeps_all=True)
    sources = list(dict.fromkeys(line for document in documents for line in document))
    found: dict[str, dict[str, tuple[float, int]]] = {}
    for source, (parts,) in zip(sources, translator.search(Request([line]) for line in sources), strict=True):
        found[source] = {} if len(parts) == 1 else {translator.text(parts): (0, 0)}
        for each in parts[0].best.alternatives[: settings.beam] if len(parts) == 1 else ():
            total = each.score * (len(ids := each.sentences[0]) + 1) ** settings.length_exponent
            found[source].setdefault(tm.models.vocabulary.decode(ids), (total, len(ids)))
    pairs = [(source, text) for source, texts in found.items() for text in texts if len(texts) > 1]
    examples = [make_example(backward.models, [text], [source]) for source, text in pairs]
    back = dict(zip(pairs, sentence_scores(backward, examples), strict=True))
    candidates = {
        source: [Candidate(text, total, back.get((source, text), 0), size) for text, (total, size) in texts.items()]
        for source, texts in found.items()
    }
    return [[candidates[line] for line in document] for document in documents]


def line_scorer(lm: System) -> LineScorer:
    """It remembers its scores, which no weight changes."""
    known: dict[Lines, float] = {}

    def score(windows: Sequence[Lines]) -> list[float]:
        new = [window for window in dict.fromkeys(windows) if window not in known]
        known.update(zip(new, sentence_scores(lm, [make_example(lm.models, [""], w) for w in new]), strict=True))
        return [known[window] for window in windows]

    return score


def best_paths(
    documents: Sequence[Lattice], lm: LineScorer, context: int, weights: ChannelWeights, paths: int
) -> list[list[str]]:
    """A beam over sentences, from left to right, in all documents at once."""
    beams: list[list[tuple[float, Lines]]] = [[(0, ())] for _ in documents]
    for position in range(max(map(len, documents), default=0)):
        extended = {
            number: [
                (total + c.score(weights), (*path, c.text)) for total, path in beams[number] for c in lattice[position]
            ]
            for number, lattice in enumerate(documents)
            if position < len(lattice)
        }
        scores = iter(lm([path[-context - 1 :] for own in extended.values() for _, path in own]))
        for number, own in extended.items():
            beams[number] = _best([(total + next(scores), path) for total, path in own], context)[:paths]
    return [list(beam[0][1]) for beam in beams]


def _best(scored: Iterable[tuple[float, Lines]], context: int) -> list[tuple[float, Lines]]:
    """Paths that end alike have the same future, so only the best of them goes on."""
    kept: dict[Lines, tuple[float, Lines]] = {}
    for total, path in sorted(scored, key=lambda pair: -pair[0]):
        kept.setdefault(path[max(0, len(path) - context) :], (total, path))
    return list(kept.values())


class ChannelSearch:
    """Documents' candidates, to be searched under any weights."""

    def __init__(self, models: Ensemble, backward: System, settings: BeamSettings, requests: Sequence[Request]) -> None:
        self._requests, self._context = requests, Windows.of(models, settings.context).target
        self._lattices = lattices(assemble(models, None), backward, settings, [request.source for request in requests])
        self._lm = line_scorer(assemble(models.only("lm"), None))

    def best(self, weights: ChannelWeights, paths: int) -> list[list[str]]:
        found = best_paths(self._lattices, self._lm, self._context, weights, paths)
        return [lines[request.context :] for request, lines in zip(self._requests, found, strict=True)]
