"""How large an experiment's corpora, test sets and existing models are, or will be once they have been fetched."""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

import yaml

from docfuse.files import read_json
from docfuse.formats import read_named
from docfuse.models.imports import HuggingFaceModel
from docfuse.models.manifest import PretrainedManifest, read_any_manifest
from docfuse.sources.records import Source
from docfuse.testsets.passages import Passage, load_passages
from docfuse.testsets.registry import SUITES
from docfuse.workflow.plan import Job, summary_of
from docfuse.workflow.plan.contents import Selection
from docfuse.workflow.plan.graph import Graph
from docfuse.workflow.steps.corpus import CorpusJob
from docfuse.workflow.steps.download import DownloadJob, GenerateJob
from docfuse.workflow.steps.import_model import ImportJob
from docfuse.workflow.steps.testset import AblationJob, TestsetJob

_KNOWN = yaml.safe_load(Path(__file__).with_name("known_sizes.yaml").read_bytes())
_MOST_READ = 8_000_000  # bytes of a source's text; reading more would take over a second
# For text that is not read. Documents, sentences and words are about as long as in newstest2018.
_DOCUMENT_SENTENCES, _SENTENCE_WORDS, _WORD_BYTES, _COMPRESSION = 25, 18, 7, 3
_COMPRESSED = (".gz", ".tgz", ".zip", ".xz", ".bz2", ".zst")
_USUAL_VOCABULARY = 32_000
COUNTED, PUBLISHED, FROM_BYTES = "counted", "known in advance", "judged by bytes"


class UnknownSizeError(Exception):
    """Raised with the name of a file or model whose size cannot be known before it has been fetched."""


class Size(NamedTuple):
    documents: float
    """Or challenge items."""
    sentences: float
    """With those of the items' context."""
    words: float
    """Of the target side."""

    def part(self, documents: float | None, skip: float = 0) -> "Size":
        """The size of that many average documents, or of all that are left after `skip`."""
        left = max(self.documents - skip, 0)
        share = min(left if documents is None else documents, left) / (self.documents or 1)
        return Size(*(share * count for count in self))

    def as_items(self, context: int) -> "Size":
        """The size once each sentence has become an item with its context."""
        return Size(self.sentences, self.sentences * (1 + context), self.words)


class Sizes:
    """Measures what a finished job has written. For the other jobs it goes by their sources, and needs no network."""

    def __init__(self, graph: Graph, is_finished: Callable[[Job], bool]) -> None:
        self._jobs, self._is_finished = graph.jobs, is_finished
        self._sources: dict[str, Size] = {}
        self.corpus, self.testset = cache(self._corpus), cache(self._testset)
        self.origins: dict[Path, set[str]] = {}
        """Where the size of each corpus and test set that was asked for comes from."""

    def _corpus(self, path: Path) -> tuple[float, float]:
        """The sentences and bytes of a cleaned corpus."""
        job = self._jobs[path]
        assert isinstance(job, CorpusJob)
        if self._is_finished(job):
            self.origins[job.output] = {COUNTED}
            return read_json(summary_of(job.output))["sentences"], job.output.stat().st_size
        whole = _total(self._source(job, source) for source in job.sources)
        start, end = job.selection
        size = whole.part(None if end is None else min(end - start, whole.documents / job.every), start)
        sentences = max(min(job.max_sentences or size.sentences, size.sentences), 1)
        return sentences, sentences * whole.words / (whole.sentences or 1) * _WORD_BYTES * job.sides

    def _testset(self, path: Path) -> Size:
        job = self._jobs[path]
        assert isinstance(job, TestsetJob | AblationJob)
        if self._is_finished(job):
            self.origins[path] = {COUNTED}
            return _count(load_passages(path))
        if isinstance(job, AblationJob):
            size, maker = self.testset(job.testset), self._jobs[job.testset]
            has_items = isinstance(maker, TestsetJob) and (maker.source.is_contrastive or maker.source.containing)
            size = (size if has_items else size.as_items(job.context)).part(job.items)
            return size._replace(sentences=size.documents) if job.condition == "none" else size
        source = job.source
        size = self._source(job, source).part(len(source.documents) if source.documents else None)
        size = size.as_items(source.context) if source.containing else size
        return _total([size.part(source.sample, source.without_sample), *map(self.testset, job.joined)])

    def _source(self, job: CorpusJob | TestsetJob, source: Source) -> Size:
        paths, known = set(source.paths.values()), _KNOWN["sources"].get(source.format, {})
        origins = self.origins.setdefault(job.output, set())
        if name := next((name for name in (*source.members.values(), *(p.name for p in paths)) if name in known), None):
            origin, size = PUBLISHED, Size(*known[name])
        elif planted := next(filter(None, map(self._planted, paths)), None):
            origin, size = COUNTED, planted
        elif (text := sum(map(self._text_bytes, paths))) <= _MOST_READ and all(path.exists() for path in paths):
            origin, size = COUNTED, self._read(source, job.languages)
        else:
            words = text / _WORD_BYTES / (1 if source.is_monolingual else 2)
            origin, size = (
                FROM_BYTES,
                Size(words / _SENTENCE_WORDS / _DOCUMENT_SENTENCES, words / _SENTENCE_WORDS, words),
            )
        origins.add(origin)
        return size.part(source.take, source.skip)

    def _planted(self, path: Path) -> Size | None:
        maker = self._jobs.get(path)
        return Size(*maker.sizes.size_of(path.name)) if isinstance(maker, GenerateJob) else None

    def _text_bytes(self, path: Path) -> float:
        if path.exists():
            return sum(_unpacked(file, file.stat().st_size) for file in _files(path))
        maker = self._jobs[path]
        assert isinstance(maker, DownloadJob)
        if maker.download.size is None:
            raise UnknownSizeError(maker.entry or path.name)
        return _unpacked(path, maker.download.size)

    def _read(self, source: Source, languages: tuple[str, str]) -> Size:
        """Count a whole source. A config often cuts several sets from one file, which is read once."""
        key = source.model_dump_json(include=set(Source.model_fields) - {"skip", "take"}) + str(languages)
        if key not in self._sources:
            reading = source.reading(Counter(), languages)
            if source.is_contrastive:
                self._sources[key] = _count(SUITES[source.format].read(reading))
            else:
                self._sources[key] = _count(Passage.of(document) for _, document in read_named(source.format, reading))
        return self._sources[key]

    def parameters(self, model: Path) -> int:
        """The parameters of a model that the experiment does not train. Of a foreign one, this is an upper bound."""
        if job := self._pending_import(model):
            return weight_bytes(job) // 2
        if isinstance(manifest := read_any_manifest(model), PretrainedManifest):
            return manifest.weight_bytes // 2
        return manifest.parameters

    def vocabulary(self, model: Path) -> int:
        if job := self._pending_import(model):
            return _KNOWN["models"].get(hub_name(job), (0, _USUAL_VOCABULARY))[1]
        return len(read_any_manifest(model).vocabulary.pieces)

    def _pending_import(self, model: Path) -> ImportJob | None:
        job = self._jobs.get(model)
        return job if isinstance(job, ImportJob) and not self._is_finished(job) else None


def hub_name(job: ImportJob) -> str | None:
    """The model's name on Hugging Face, if the job has to download it."""
    return job.model.huggingface if isinstance(job.model, HuggingFaceModel) and not job.inputs() else None


def weight_bytes(job: ImportJob) -> int:
    if (name := hub_name(job)) is None:
        return sum(file.stat().st_size for path in job.inputs() for file in _files(path))
    if name not in _KNOWN["models"]:
        raise UnknownSizeError(name)
    return _KNOWN["models"][name][0]


def _files(path: Path) -> Iterable[Path]:
    return Selection(str(path)).files().values()


def _unpacked(path: Path, size: int) -> int:
    return size * (_COMPRESSION if path.suffix.lower() in _COMPRESSED else 1)


def _count(passages: Iterable[Passage]) -> Size:
    return _total(
        Size(1, len(each.source_context) + len(each.source), sum(len(line.split()) for line in each.reference))
        for each in passages
    )


def _total(sizes: Iterable[Size]) -> Size:
    return Size(*map(sum, zip(Size(0, 0, 0), *sizes, strict=True)))
