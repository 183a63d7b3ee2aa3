"""Planning one task's data and models. Each method registers its job, and what that needs, and gives its path."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TypeVar

from docfuse.corpus.planted.generator import FILES
from docfuse.corpus.shards import Shard
from docfuse.corpus.sources import Download, File, Generated, Named, Source
from docfuse.experiment import jobs
from docfuse.experiment.config import Config
from docfuse.experiment.graph import NOT_APPLICABLE, NOT_SUPPLIED, Graph, Unavailable
from docfuse.experiment.layout import Layout, summary_of
from docfuse.experiment.models import MIXES, MODELS, ModelRecord
from docfuse.search.settings import BeamSettings

Run = Mapping[str, int]
"""A seed for each role."""
S = TypeVar("S", bound=Source)


class ModelPlan:
    def __init__(self, config: Config, name: str, layout: Layout, graph: Graph) -> None:
        self.config, self.name, self.layout, self.graph = config, name, layout, graph
        self.task = config.task_settings[name]
        self.languages = (self.task.source_language, self.task.target_language)
        self._models: dict[str, Path] = {}

    def path(self, pattern: str, **names: str) -> Path:
        return Path(pattern.format(task=self.name, **names))

    def add_with_summary(self, job: jobs.Job, same_as: jobs.Job | None = None) -> Path:
        return self.graph.add(job, [job.output, summary_of(job.output)], same_as)

    def shards(
        self, whole: jobs.BackTranslateJob | jobs.DecodeJob, count: int, pattern: str, **names: str
    ) -> list[Path]:
        """The job cut between documents."""
        parts = ({"output": self.path(pattern, shard=str(part), **names), "shard": part} for part in Shard.all(count))
        return [self.add_with_summary(whole.model_copy(update=part)) for part in parts]

    def seeded(self, name: str, roles: Iterable[str], run: Run) -> str:
        """First seeds leave a name as it is, so adding a seed renames nothing."""
        later = [role for role in sorted(roles) if run[role] != getattr(self.config.seeds, role)[0]]
        return name + "".join(f".{role}{run[role]}" for role in later)

    def roles(self, model: str | None) -> set[str]:
        """The roles whose seeds a model depends on."""
        if model not in MODELS or model in self.task.models:
            return set()
        record = MODELS[model]
        backward = self.roles("backward") if record.uses_back_translation else set()
        return {record.role} | backward | self.roles(record.parent)

    def _download(self, download: Download, entry: str | None = None) -> Path:
        output = self.path(self.layout.download, key=download.key, file=download.file_name)
        return self.graph.add(jobs.DownloadJob(output=output, download=download, entry=entry))

    def _file(self, file: File) -> Path:
        if isinstance(file, Named):
            entry = self.config.data[file.data]
            if not (entry.path or entry.url):
                raise Unavailable(NOT_SUPPLIED)
            return entry.path or self._download(Download(**entry.model_dump(exclude={"path"})), file.data)
        if isinstance(file, Download):
            return self._download(file)
        if isinstance(file, Generated) and self.task.planted:
            folder = self.path(self.layout.planted)
            self.graph.add(jobs.GenerateJob(output=folder, sizes=self.task.planted), [folder / n for n in FILES])
            return folder / file.generated
        assert isinstance(file, Path)
        return file

    def _local(self, source: S) -> S:
        return source.model_copy(update={"files": {role: self._file(f) for role, f in source.files.items()}})

    def corpus(self, name: str) -> Path:
        """`parallel`, `mono` or `held_out`."""
        task = self.task
        sources = task.parallel if name == "parallel" else task.mono
        if not sources or (name == "held_out" and not task.held_out):
            raise Unavailable(NOT_SUPPLIED)
        if (output := self.path(self.layout.corpus, corpus=name)) in self.graph.jobs:
            return output
        job = jobs.CorpusJob(
            output=output,
            sources=[self._local(source) for source in sources],
            languages=self.languages,
            sides=2 if name == "parallel" else 1,
            cleaning=task.cleaning,
            exclude=[self._whole_testset(testset) for testset in task.exclude],
            max_sentences=task.max_mono_sentences if name == "mono" else None,
            selection={"parallel": (0, None), "mono": (task.held_out, None), "held_out": (0, task.held_out)}[name],
        )
        return self.add_with_summary(job)

    def parallel_documents(self) -> Path:
        if not self.task.parallel_has_documents:
            raise Unavailable(NOT_APPLICABLE)
        return self.corpus("parallel")

    def testset(self, name: str) -> Path:
        if name not in self.task.testsets:
            raise Unavailable(NOT_SUPPLIED)
        if (output := self.path(self.layout.testset, testset=name)) in self.graph.jobs:
            return output
        source = self._local(self.task.testsets[name]).model_copy(update={"shards": 1})  # no matter to reading it
        return self.graph.add(jobs.TestsetJob(output=output, source=source, languages=self.languages))

    def _whole_testset(self, name: str) -> Path:
        """Without sampling, so that a sample neither lets the rest into training nor retrains anything."""
        plain = {"sample": None, "seed": 1, "shuffle_context": False, "shards": 1}
        source = self._local(self.task.testsets[name]).model_copy(update=plain)
        output = self.path(self.layout.testset, testset=f"{name}+whole")
        return self.graph.add(jobs.TestsetJob(output=output, source=source, languages=self.languages))

    def vocabulary(self) -> Path:
        """An existing model in the place of one of ours decides the vocabulary of the others."""
        if replaced := sorted(self.task.models.keys() & MODELS):
            return self.task.models[replaced[0]]
        output, settings = self.path(self.layout.vocabulary), self.task.vocabulary
        return self.graph.add(jobs.VocabularyJob(output=output, corpus=self.corpus("parallel"), settings=settings))

    def synthetic(self, corpus: str, run: Run) -> Path:
        """Back-translated `mono` or `held_out`. It ignores `decoding`, so that changing it retrains nothing."""
        settings = self.task.back_translation
        name = self.seeded(corpus, self.roles("backward"), run)
        count, limit = (settings.shards, settings.max_sentences) if corpus == "mono" else (1, None)
        if (output := self.path(self.layout.synthetic, corpus=name)) in self.graph.jobs:
            return output
        whole = jobs.BackTranslateJob(
            output=output,
            model=self.model("backward", run),
            corpus=self.corpus(corpus),
            max_sentences=limit,
            decoding=BeamSettings(beam=settings.beam, precision=settings.precision),
        )
        shards = self.shards(whole, count, self.layout.synthetic_shard, corpus=name)
        return self.add_with_summary(jobs.JoinJob(output=output, shards=shards), same_as=whole)

    def _training_text(self, name: str, run: Run, with_context: bool = False) -> Path:
        if name not in MIXES:
            return self.parallel_documents() if name == "parallel" and with_context else self.corpus(name)
        authentic_as, synthetic_as = MIXES[name]
        job = jobs.MixJob(
            output=self.path(self.layout.mix, mix=self.seeded(name, self.roles("backward"), run)),
            authentic=self._training_text("parallel", run, with_context=authentic_as == "documents"),
            authentic_as=authentic_as,
            synthetic=self.synthetic("mono", run),
            synthetic_as=synthetic_as,
        )
        return self.graph.add(job)

    def model(self, name: str, run: Run) -> Path:
        if name in self.task.models:
            return self.task.models[name]
        if name not in MODELS:
            raise Unavailable(NOT_SUPPLIED)  # another task's existing model
        seeded = self.seeded(name, self.roles(name), run)
        if seeded not in self._models:
            plan = self._mini_attention if MODELS[name].parent else self._training
            self._models[seeded] = self.graph.add(plan(name, self.path(self.layout.model, model=seeded), run))
        return self._models[seeded]

    def _mini_attention(self, name: str, output: Path, run: Run) -> jobs.Job:
        record = MODELS[name]
        return jobs.MiniAttentionJob(
            output=output,
            tm=self.model(str(record.parent), run),
            corpus=self.corpus(record.sentences[0]),
            valid=self.testset("valid"),
            fitting=self.config.tuning.mini_self_attention,
            label_smoothing=self.task.recipes.ilm.label_smoothing,
            seed=run[record.role],
        )

    def _training(self, name: str, output: Path, run: Run) -> jobs.Job:
        record = MODELS[name]
        languages = self.task.languages(record.sides)
        return jobs.TrainJob(
            output=output,
            data=self._binary(name, record, run),
            vocabulary=self.vocabulary(),
            recipe=getattr(self.task.recipes, record.recipe),
            recipe_is_for=summary_of(self.corpus("parallel")) if record.uses_back_translation else None,
            seed=run[record.role],
            source_language=languages[0],
            target_language=languages[1],
            context=self.task.context if record.documents else 0,
            checkpoints=str(self.path(self.layout.checkpoints, model=output.name)),
            trained=str(self.path(self.layout.trained, model=output.name)),
        )

    def _binary(self, name: str, record: ModelRecord, run: Run) -> Path:
        roles = self.roles("backward") if record.uses_back_translation else ()
        job = jobs.BinariseJob(
            output=self.path(self.layout.binary, model=self.seeded(name, roles, run)),
            vocabulary=self.vocabulary(),
            documents=[self._training_text(text, run, with_context=True) for text in record.documents],
            sentences=[self._training_text(text, run) for text in record.sentences],
            no_larger_than=self.corpus(record.no_larger_than) if record.no_larger_than else None,
            valid=self.testset("valid"),
            sides=record.sides,
            context=self.task.context if record.documents else 0,
            max_positions=getattr(self.task.recipes, record.recipe).max_positions,
            shard_examples=self.task.shard_examples,
        )
        return self.graph.add(job)
