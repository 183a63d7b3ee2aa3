"""The one path by which the segments of every format are translated."""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from docfuse import __version__
from docfuse.corpus.sentences import PARAGRAPHS, is_paragraph
from docfuse.formats.segments import Content, Segment
from docfuse.methods.running import LoadedSystem, Translator
from docfuse.search.requests import Request
from docfuse.search.settings import BeamSettings
from docfuse.search.system import System
from docfuse.translation.alphabet import Alphabet, with_spelling
from docfuse.translation.changes import with_context_restored
from docfuse.translation.journal import Journal
from docfuse.translation.masking import Masked
from docfuse.translation.preparing import Preparer
from docfuse.translation.repair import Attempt
from docfuse.translation.sentences import Block, Done, Outcome, SentenceTranslator
from docfuse.translation.stream import MOST, groups

# Sentences in a block. Our engine refills its batch, which pays only in a large block, and it is fast.
_REFILLING, _OTHER = 5000, 400
_BATCHES = 4  # the batch drains at a block's end, so a GPU's large batch needs a larger block


@dataclass(frozen=True)
class Result:
    """A translated segment."""

    segment: Segment
    content: Content
    outcomes: Sequence[Outcome]
    """One for each of its sentences."""
    attempts: Sequence[Attempt]
    """The first search for each sentence. There are none for a segment that was taken from a journal."""


class Pipeline:
    """Protects what must not change, splits sentences, translates them, checks them, and puts the marks back."""

    def __init__(
        self,
        system: System,
        settings: BeamSettings,
        batch_size: int | None = None,
        *,
        splits: bool = True,
        keeps_all: bool = False,
        progress: Callable[[int], object] | None = None,
    ) -> None:
        self.languages = system.setup.languages if isinstance(system, LoadedSystem) else ("en", "de")
        alphabet, spelling = Alphabet(system.models.vocabulary), with_spelling(system, self.languages[1])
        self.translator = Translator(spelling, settings, batch_size, keeps_all=keeps_all, progress=progress)
        self.counts: Counter[str] = Counter()
        """What had to be cut or could not be done, by kind, apart from the faults of single sentences."""
        self._preparer = Preparer(alphabet, self.languages[0], splits, self.translator.approved)
        if isinstance(system, LoadedSystem):
            self._preparer.warn_of_protected(system.pairs.terms)
        self._sentences, self._progress = SentenceTranslator(self.translator, alphabet, self.languages), progress
        # The blocks are fixed here, since a batch may shrink later, and a resumed run must cut the same blocks.
        refills = all(scorer.refills for scorer in system.models.scorers.values())
        batch = self.translator.batch_size
        self._usual = _REFILLING if refills else max(_OTHER, 2 * batch)
        while refills and self._usual < min(_BATCHES * batch, MOST):  # doubling, so that free memory seldom matters
            self._usual *= 2
        self._documents = batch if self.translator.windows.is_chained else 0

    @property
    def identity(self) -> object:
        """All that decides the translations, as JSON. The system's files count by their sizes and times."""
        system, settings = self.translator.loaded, self.translator.settings
        named = [*dict(system.setup).values(), *dict(system.setup.models).values(), *dict(system.setup.method).values()]
        paths = [path for path in (*named, *system.setup.helpers.values()) if isinstance(path, Path)]
        files = [file.stat() for path in paths for file in (path, *sorted(path.rglob("*"))) if file.is_file()]
        records = [record.model_dump(mode="json") for record in (system.setup, system.usage, settings)]
        return [__version__, records, [(file.st_size, file.st_mtime_ns) for file in files]]

    def count(self, segments: Iterable[Segment]) -> int:
        """How many sentences there are to translate."""
        return sum(each.fixed is None for segment in segments for each in self._preparer.prepare(segment).sentences)

    def translate(
        self, segments: Iterable[Segment], journal: Journal | None = None, is_waiting: Callable[[], bool] | None = None
    ) -> Iterator[Result]:
        """Yield a result for each segment, in order. How the input is cut into blocks does not change the results."""
        begun, earlier = Request([]), deque[Masked](maxlen=self.translator.context)
        for group in groups(map(self._preparer.prepare, segments), self._usual, self._documents, is_waiting):
            done = self._block(Block(group.documents, begun, group.settled, group.following), journal)
            begun, outcomes, attempts = done.going_on, iter(done.outcomes), iter(done.attempts)
            for prepared in group.segments:
                own = []
                for masked in filter(None, (sentence.masked for sentence in prepared.sentences)):
                    outcome = next(outcomes)
                    change = outcome.change and with_context_restored(outcome.change, earlier)
                    own.append(replace(outcome, change=change))
                    earlier.append(masked)
                content = prepared.finish([outcome.layout for outcome in own])
                yield Result(prepared.segment, content, [*prepared.outcomes, *own], list(islice(attempts, len(own))))

    def _block(self, block: Block, journal: Journal | None) -> Done:
        sources = [each.source for document in block.documents for each in document if each.fixed is None]
        if done := journal and journal.find(block):
            if self._progress:
                self._progress(len(sources))
        else:
            done = self._sentences.translate(block)
            if journal:
                journal.add(block, done)
        self.counts.update(done.counts)
        if not self._preparer.splits:
            self.counts.update(PARAGRAPHS for source in sources if is_paragraph(source, self.languages[0]))
        return done
