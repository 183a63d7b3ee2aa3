"""Planning one task's data and models. Each method registers its job, and what that needs, and gives its path."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from docfuse.config.schema import Config
from docfuse.corpus.planted.generator import FILES
from docfuse.corpus.shards import Shard
from docfuse.models.imports import HuggingFaceModel
from docfuse.paper.models import BACKWARD, FORWARD, LLM, MIXES, MODELS, ROUND_TRIP, TARGET, ModelRecord
from docfuse.search.settings import BeamSettings
from docfuse.sources.records import Download, File, Generated, Named, Source
from docfuse.workflow.layout import Layout, summary_of
from docfuse.workflow.plan import jobs
from docfuse.workflow.plan.graph import NOT_APPLICABLE, NOT_SUPPLIED, Graph, Unavailable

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
        self, whole: jobs.BackTranslateJob | jobs.RoundTripJob | jobs.DecodeJob, count: int, pattern: str, **names: str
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
        if model not in self.task.records or model in self.task.models:
            return set()
        record = self.task.records[model]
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
            every=1 if name == "parallel" else task.held_out_every,
        )
        return self.add_with_summary(job)

    def parallel_documents(self) -> Path:
        if not self.task.parallel_has_documents:
            raise Unavailable(NOT_APPLICABLE)
        return self.corpus("parallel")

    def testset(self, name: str) -> Path:
        if (given := self.config.testset(self.name, name)) is None:
            raise Unavailable(NOT_SUPPLIED)
        if (output := self.path(self.layout.testset, testset=name)) in self.graph.jobs:
            return output
        base, condition = self.config.ablated(self.name, name)
        if condition:
            sizes: dict[str, Any] = {"items": self.config.ablation.items, "context": self.task.context}
            return self.graph.add(
                jobs.AblationJob(output=output, testset=self.testset(base), condition=condition, **sizes)
            )
        source = self._local(given).model_copy(update={"shards": 1})  # no matter to reading it
        return self.graph.add(jobs.TestsetJob(output=output, source=source, languages=self.languages))

    def _whole_testset(self, name: str) -> Path:
        """Without sampling, so that a sample neither lets the rest into training nor retrains anything."""
        plain = {"sample": None, "seed": 1, "shuffle_context": False, "shards": 1, "without_sample": 0}
        source = self._local(self.task.testsets[name]).model_copy(update=plain)
        output = self.path(self.layout.testset, testset=f"{name}+whole")
        return self.graph.add(jobs.TestsetJob(output=output, source=source, languages=self.languages))

    def existing(self, name: str) -> Path:
        if name not in self.task.models:
            raise Unavailable(NOT_SUPPLIED)  # or it is another task's
        if isinstance(model := self.task.models[name], Path):
            return model
        if isinstance(model, HuggingFaceModel):
            if model.huggingface is None:
                raise Unavailable(f"no access to {model.label or name}")
            model = model.model_copy(update={"label": None})
        sides = MODELS[name].sides if name in MODELS else TARGET if name == LLM else None
        job = jobs.ImportJob(
            output=self.path(self.layout.imported, model=name),
            model=model,
            languages=(self.languages[1], self.languages[0]) if sides == BACKWARD else self.languages,
            translates=None if sides is None else len(sides) == 2,
        )
        return self.graph.add(job)

    def is_from_hugging_face(self, name: str | None) -> bool:
        return isinstance(self.task.models.get(name or ""), HuggingFaceModel)

    def crosses_vocabularies(self, tm: str | None, lm: str | None) -> bool:
        """As far as the config shows: a folder's vocabulary is known only when it is read."""
        if not (tm and lm and self.is_from_hugging_face(lm)) or isinstance(self.task.models.get(tm), Path):
            return False
        return tm in self.task.models or tm not in MODELS or self.vocabulary(MODELS[tm]) != self.existing(lm)

    def vocabulary(self, record: ModelRecord | None = None) -> Path:
        """An existing model in the place of one of ours decides the vocabulary of the others; an LLM does so last."""
        if record and record.vocabulary:
            return self.existing(record.vocabulary)
        replaced = sorted(name for name in self.task.models.keys() & MODELS if not MODELS[name].vocabulary)
        if replaced:
            return self.existing(min(replaced, key=self._precedence))
        output, settings = self.path(self.layout.vocabulary), self.task.vocabulary
        return self.graph.add(jobs.VocabularyJob(output=output, corpus=self.corpus("parallel"), settings=settings))

    def _precedence(self, name: str) -> tuple[bool, int]:
        """Model folders share one vocabulary; an imported model may have its own, so the TM's counts first."""
        is_imported, sides = not isinstance(self.task.models[name], Path), MODELS[name].sides
        ranks: dict[tuple[int, ...], int] = {FORWARD: -1, BACKWARD: 1} if is_imported else {}
        return self.is_from_hugging_face(name) and sides == TARGET, ranks.get(sides, 0)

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

    def round_trip(self, corpus: str, run: Run) -> Path:
        """Another number of shards would only draw other samples, so it reruns nothing."""
        name = self.seeded(f"{corpus}+{ROUND_TRIP}", self.roles("backward") | self.roles("tm"), run)
        output = self.path(self.layout.synthetic, corpus=name)
        whole = jobs.RoundTripJob(
            output=output, model=self.model("tm", run), corpus=self.synthetic(corpus, run), **dict(self.task.round_trip)
        )
        count = self.task.back_translation.shards if corpus == "mono" else 1
        shards = self.shards(whole, count, self.layout.synthetic_shard, corpus=name)
        return self.add_with_summary(jobs.JoinJob(output=output, shards=shards), same_as=whole)

    def _training_text(self, name: str, run: Run, with_context: bool = False) -> Path:
        if name == ROUND_TRIP:
            return self.round_trip("mono", run)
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
        if name in self.task.models or not (record := self.task.records.get(name)):
            return self.existing(name)
        if self.is_from_hugging_face(record.parent):
            raise Unavailable(NOT_APPLICABLE)
        seeded = self.seeded(name, self.roles(name), run)
        if seeded not in self._models:
            plan = self._mini_attention if record.parent else self._training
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
        record = self.task.records[name]
        languages = self.task.languages(record.sides)
        return jobs.TrainJob(
            output=output,
            data=self._binary(name, record, run),
            vocabulary=self.vocabulary(record),
            recipe=getattr(self.task.recipes, record.recipe),
            recipe_is_for=summary_of(self.corpus("parallel"))
            if MIXES.keys() & {*record.documents, *record.sentences}
            else None,
            seed=run[record.role],
            source_language=languages[0],
            target_language=languages[1],
            context=self._context(record),
            window=record.window,
            checkpoints=str(self.path(self.layout.checkpoints, model=output.name)),
            trained=str(self.path(self.layout.trained, model=output.name)),
        )

    def _context(self, record: ModelRecord) -> int:
        return record.window.source if record.window else self.task.context if record.documents else 0

    def _binary(self, name: str, record: ModelRecord, run: Run) -> Path:
        roles = self.roles("backward") if record.uses_back_translation else set()
        if ROUND_TRIP in record.documents:
            roles, valid = roles | self.roles("tm"), self.round_trip("held_out", run)
        else:
            valid = (
                self.testset("valid")
                if self.task.parallel or "valid" in self.task.testsets
                else self.corpus("held_out")
            )
        # A document LM can do without the parallel data's target side.
        sentences = [text for text in record.sentences if self.task.parallel or not record.documents]
        job = jobs.BinariseJob(
            output=self.path(self.layout.binary, model=self.seeded(name, roles, run)),
            vocabulary=self.vocabulary(record),
            documents=[self._training_text(text, run, with_context=True) for text in record.documents],
            sentences=[self._training_text(text, run) for text in sentences],
            no_larger_than=self.corpus(record.no_larger_than) if record.no_larger_than else None,
            valid=valid,
            sides=record.sides,
            context=self._context(record),
            window=record.window,
            max_positions=getattr(self.task.recipes, record.recipe).max_positions,
            shard_examples=self.task.shard_examples,
        )
        return self.graph.add(job)
