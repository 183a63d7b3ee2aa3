"""Noisy-channel document re-ranking (Yu et al. 2020). Choosing E_n adds to a document's score

log p_LM(E_n | earlier choices) + a log p_TM(E_n | F_n) + b log p_backward(F_n | E_n) + c |E_n|
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, NamedTuple

from pydantic import Field, NonNegativeFloat

from docfuse.files import checked, read_json, write_json
from docfuse.methods.base import BACKWARD, Method, as_translations
from docfuse.records import Record
from docfuse.search.requests import Request, Translation
from docfuse.search.settings import TRIALS, BeamSettings, BeamSize, Context, described
from docfuse.testsets.passages import Passage

if TYPE_CHECKING:
    from docfuse.methods.running import Translator
    from docfuse.search.system import System

WEIGHTS_FILE = "channel.json"


class ChannelWeights(Record):
    """The weights a, b and c of the formula above. The document LM's weight is 1."""

    forward: NonNegativeFloat = 2.5
    backward: NonNegativeFloat = 0.5
    length: float = 0.2


class ChannelTuning(Record):
    """How widely noisy-channel re-ranking searches, and the values that are tried for each of its weights."""

    candidates: BeamSize = 20
    """The number of translations of each sentence to choose from."""
    paths: BeamSize = 5
    """The size of the beam over sentences."""
    forward: Annotated[list[NonNegativeFloat], Field(min_length=1)] = [1, 2.5, 5]
    backward: Annotated[list[NonNegativeFloat], Field(min_length=1)] = [0.5, 1]
    length: Annotated[list[float], Field(min_length=1)] = [0.2, 1, 2]

    def grid(self) -> list[ChannelWeights]:
        points = product(self.forward, self.backward, self.length)
        return [ChannelWeights(forward=a, backward=b, length=c) for a, b, c in points]


class NoisyChannel(Method):
    """The document LM and a backward TM choose among the TM's best translations, a whole document at a time."""

    kind: Literal["noisy-channel"] = "noisy-channel"
    backward: str = "backward"
    """The model that translates from the target language into the source language."""
    tuning: ChannelTuning | None = None
    """By default the config's `tuning.noisy_channel`."""

    needs = {"tm", "lm"}
    helpers = {"backward": BACKWARD}
    drafts_first = True

    @property
    def sizes(self) -> ChannelTuning:
        return self.tuning or ChannelTuning()

    def search_settings(self, usual: BeamSettings) -> BeamSettings:
        return usual.model_copy(update={"beam": self.sizes.candidates})

    def tuning_sets(self) -> list[str]:
        return ["valid"]

    def lm_scores_alone(self, has_scales: bool) -> bool:
        return True

    def note(self, beam: int, valid: str) -> str:
        tried = " x ".join(f"{name} {described(getattr(self.sizes, name))}" for name in ChannelWeights.model_fields)
        sizes = f"{beam} candidates, {self.sizes.paths} paths"
        return f"Noisy channel: {sizes}; best BLEU on {valid}, over {tried}. Given references, its LM scores alone."

    def translate(self, translator: Translator, requests: Iterable[Request]) -> Iterator[list[Translation]]:
        weights = ChannelWeights()
        if folder := translator.loaded.setup.weights:
            weights = checked(ChannelWeights, read_json(folder / WEIGHTS_FILE), folder, "tune the system again")
        return map(as_translations, self._search(translator, list(requests))(weights))

    def tune(self, translator: Translator, sets: Mapping[str, list[Passage]], folder: Path) -> None:
        """Keep the weights with the best validation BLEU. In a tie, the first of them wins."""
        from docfuse.metrics.base import Segments
        from docfuse.metrics.overlap import bleu

        best, grid = self._search(translator, list(map(Request.of, sets["valid"]))), self.sizes.grid()
        references = [[line for passage in sets["valid"] for line in passage.reference]]
        texts = ([line for lines in best(each) for line in lines] for each in grid)
        scores = [bleu(Segments(text, references, languages=translator.loaded.setup.languages)).value for text in texts]
        write_json(folder / TRIALS, [{"weights": dict(w), "bleu": b} for w, b in zip(grid, scores, strict=True)])
        write_json(folder / WEIGHTS_FILE, dict(grid[scores.index(max(scores))]))

    def _search(self, translator: Translator, requests: list[Request]) -> Callable[[ChannelWeights], list[list[str]]]:
        """Find the documents' candidates once, and return a function that picks the best under any weights."""
        from docfuse.search.windows import Windows

        system, settings = translator.loaded, translator.settings
        found = lattices(system, system.helpers["backward"], settings, [request.source for request in requests])
        lm, context = line_scorer(system.judge), Windows.of(system.ensemble, settings.context).target

        def best(weights: ChannelWeights) -> list[list[str]]:
            documents = best_paths(found, lm, context, weights, self.sizes.paths)
            return [lines[request.context :] for request, lines in zip(requests, documents, strict=True)]

        return best


class Candidate(NamedTuple):
    text: str
    forward: float
    backward: float
    length: int

    def score(self, weights: ChannelWeights) -> float:
        return weights.forward * self.forward + weights.backward * self.backward + weights.length * self.length


Lattice = list[list[Candidate]]
"""The candidates for each sentence of a document."""
Lines = tuple[str, ...]
LineScorer = Callable[[Sequence[Lines]], Sequence[float]]
"""For each group of lines, the log-probability of its last line after the others."""


def lattices(tm: System, backward: System, settings: BeamSettings, documents: Sequence[Sequence[str]]) -> list[Lattice]:
    """The candidates are the TM's `beam` best. An overlong or an empty line has only one."""
    from docfuse.search.documents import Translator
    from docfuse.search.forced import make_example, sentence_scores

    translator = Translator(tm, settings.model_copy(update={"context": Context()}), keeps_all=True)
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
    """The scorer remembers its results, since they are the same under all weights."""
    from docfuse.search.forced import make_example, sentence_scores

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
