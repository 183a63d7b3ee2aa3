"""Grid search on validation BLEU (section 3.1), exact or racing. Ties go to the references' likelihood.

Both are a series of rounds, each of which scores some points on some sentences. Exact mode has only the last.
"""

import shutil
from collections.abc import Callable, Iterable, Sequence
from dataclasses import astuple, dataclass, field
from itertools import product
from pathlib import Path

import numpy as np

from docfuse.corpus.documents import sample
from docfuse.corpus.shards import Shard
from docfuse.files import checksum, fingerprint
from docfuse.metrics.overlap import bleu_of, sacrebleu_for
from docfuse.models.ensemble import load_ensemble
from docfuse.models.locations import Models
from docfuse.models.manifest import Usage
from docfuse.search.documents import Translator
from docfuse.search.settings import Scales
from docfuse.testsets.passages import Passage
from docfuse.tuning import racing
from docfuse.tuning.candidates import Candidates
from docfuse.tuning.choices import CustomChoice, GridPlan
from docfuse.tuning.sheet import Block, Entry, Journal, Sheet


@dataclass
class Trial:
    scales: Scales
    bleu: float | None = None
    """The BLEU on all sentences; None for a point that racing dropped."""
    log_likelihood: float | None = None
    """Measured only for the points that tie for the best BLEU."""
    rounds: list[dict[str, float]] = field(default_factory=list)
    """The `sentences`, `beam` and `bleu` of each round that it took part in."""


class GridSearch:
    def __init__(
        self,
        models: Models,
        plan: GridPlan,
        passages: Sequence[Passage],
        journals: Path | None = None,
        device: str = "auto",
        progress: Callable[[str], None] = lambda message: None,
        usage: Usage | None = None,
        translator: type[Translator] = Translator,
    ) -> None:
        """Whatever is decoded is saved under `journals`, so that the same search can go on after an interruption."""
        sacrebleu_for(plan.target_language)  # a missing tokeniser is reported before anything is decoded
        passages = sample(passages, plan.documents or len(passages), seed=1)
        self.models = load_ensemble(models.tm, models.lm, models.ilm, device, usage)
        self.candidates = Candidates(self.models, plan, passages, translator)
        self.sheet, self._progress = Sheet(), progress
        lengths = [len(passage.source) for passage in passages]
        self.rounds = [racing.Round(list(enumerate(lengths)), plan.decoding.beam, plan.points)]
        if plan.rounds > 1:
            self.rounds = racing.rounds(lengths, plan.points, plan.decoding.beam, plan.seed)
        self.journal = Journal(journals / _identity(models, usage, plan, passages)) if journals else None
        self._positions = None if isinstance(plan.candidates, CustomChoice) else racing.grid_positions(plan.candidates)
        self._entrants = [list(range(plan.points))]

    def add(self, blocks: Iterable[Block]) -> None:
        """Take in the statistics that other jobs have decoded."""
        for block in blocks:
            self.sheet.add(block)

    def resume(self) -> None:
        """Take in all that earlier attempts saved in the journal."""
        self.add(self.journal.blocks() if self.journal else [])

    def run_shard(self, number: int, shard: Shard) -> Block:
        """Decode one job's part of a round: all points on some documents, or some points on a long one."""
        entries = self._share(number, shard)
        noted = self.journal.blocks() if self.journal else []
        self.add(earlier := [block for block in noted if set(entries).issuperset(block.entries)])
        return Block.joined([*earlier, *self.decode(entries, number)])

    def run_due_shard(self, shard: Shard) -> int:
        """For jobs that share a journal: decode a part of the first unfinished round, and return its number."""
        open_rounds = (n for n in range(len(self.rounds)) if not all(entry in self.sheet for entry in self._entries(n)))
        number = next(open_rounds, len(self.rounds) - 1)
        self.decode(self._share(number, shard), number)
        return number

    def choose(self) -> tuple[Trial, list[Trial]]:
        """Decode whatever is still missing, and return the best trial and the list of all trials."""
        trials = [Trial(scales) for scales in self.candidates.scales]
        for number, round_ in enumerate(self.rounds):
            self.decode(self._entries(number), number)
            bleu = {point: self.bleu(round_, point) for point in self._points(number)}
            for point, score in bleu.items():
                trials[point].rounds.append({"sentences": round_.sentences, "beam": round_.beam, "bleu": score})
        for point, score in bleu.items():
            trials[point].bleu = score
        if len(tied := self._leaders(round_, list(bleu))) == 1:
            return trials[tied[0]], trials
        likelihoods = dict(zip(tied, self.candidates.likelihoods(round_.sample, tied), strict=True))
        for point, likelihood in likelihoods.items():
            trials[point].log_likelihood = likelihood
        return trials[max(tied, key=likelihoods.__getitem__)], trials

    def _leaders(self, round_: racing.Round, points: list[int]) -> list[int]:
        """The points that tie for the best BLEU."""
        bleu = {point: self.bleu(round_, point) for point in points}
        highest = max(bleu.values())
        return [point for point in points if bleu[point] >= highest - racing.TIE]

    def bleu(self, round_: racing.Round, point: int) -> float:
        return bleu_of(self.sheet.statistics(round_.beam, round_.sample, point).sum(axis=0, dtype=float))

    def decode(self, entries: Sequence[Entry], number: int) -> list[Block]:
        """Decode the entries that the sheet lacks. `number` is the number of their round."""
        missing, blocks = [entry for entry in entries if entry not in self.sheet], []
        total, points = sum(entry.sentences for entry in missing), len({entry.point for entry in entries})
        stage = f"round {number + 1} of {len(self.rounds)}, " if len(self.rounds) > 1 else ""
        for part in self.candidates.blocks(missing):
            blocks.append(block := self.candidates.decode(part))
            self.sheet.add(block)
            if self.journal:
                self.journal.add(block)
            self._progress(f"{stage}{points} points: {sum(len(b.statistics) for b in blocks)}/{total} translations")
        return blocks

    def forget(self) -> None:
        """Delete the journal. Call this once the result is stored."""
        if self.journal:
            shutil.rmtree(self.journal.folder, ignore_errors=True)

    def _points(self, number: int) -> list[int]:
        while (last := len(self._entrants) - 1) < number:
            self.decode(self._entries(last), last)
            self._entrants.append(self._going_on(last))
        return self._entrants[number]

    def _going_on(self, number: int) -> list[int]:
        """The points of the round after this one, which must have been decoded."""
        points, round_, most = self._entrants[number], self.rounds[number], self.rounds[number + 1].most
        grid = self._positions
        if most is None:
            joining = [] if grid is None else racing.neighbours(grid, self._leaders(round_, points))
            return sorted({*points, *joining})
        statistics = np.array([self.sheet.statistics(round_.beam, round_.sample, p) for p in points], float)
        positions = None if grid is None or number < racing.SPREADING_ROUNDS else grid[points]
        return [points[place] for place in racing.survivors(statistics, most, positions)]

    def _entries(self, number: int) -> list[Entry]:
        """The entries that a round needs and the round before it did not."""
        round_, points = self.rounds[number], self._points(number)
        before: set[tuple[tuple[int, int], int]] = set()
        if number and self.rounds[number - 1].beam == round_.beam:
            before = set(product(self.rounds[number - 1].sample, self._entrants[number - 1]))
        pairs = (pair for pair in product(round_.sample, points) if pair not in before)
        return [Entry(round_.beam, *part, point) for part, point in pairs]

    def _share(self, number: int, shard: Shard) -> list[Entry]:
        entries = self._entries(number)
        return [entries[index] for index in shard.share(entry.sentences for entry in entries)]


def _contents(model: Path) -> list[object]:
    """What identifies a model: its files' checksums, the size of a file too large to read, or its hub name."""
    files = sorted(file for file in model.rglob("*") if file.is_file())
    found = [size if (size := file.stat().st_size) > 2**30 else checksum("sha256", file) for file in files]
    return [*found] or [str(model)]


def _identity(models: Models, usage: Usage | None, plan: GridPlan, passages: Sequence[Passage]) -> str:
    """A fingerprint of the content of everything that a point's statistics depend on."""
    contents = [_contents(m) if isinstance(m, Path) else m for _, m in models]
    rule = checksum("sha256", plan.candidates.file) if isinstance(plan.candidates, CustomChoice) else None
    settings = {k: value for k, value in plan.identity().items() if k in ("candidates", "decoding", "target_language")}
    told = usage and usage.identity() | usage.given
    return fingerprint([contents, told, rule, settings, list(map(astuple, passages))])
