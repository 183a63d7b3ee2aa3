"""Train a model: a transformer with fairseq, or the mini self-attention estimate of a TM's internal LM."""

import shutil
from importlib.metadata import version
from pathlib import Path

from docfuse.corpus.documents import load_documents, sample
from docfuse.files import checksum, fingerprint, link_folder, read_json
from docfuse.models.contextual import DESIGNS
from docfuse.models.manifest import WEIGHTS, Manifest, Parts, Training, Window, read_any_manifest, read_manifest
from docfuse.paper.models import MIXES, MODELS
from docfuse.subwords.vocabulary import MANIFEST, SUBWORD_MODEL, Vocabulary
from docfuse.testsets.passages import load_passages
from docfuse.training.binary import SUMMARY, shard_folders
from docfuse.training.recipes import Fitting, Recipe
from docfuse.workflow.plan import NOT_APPLICABLE, Job, Seeds, TaskPlan, Unavailable, summary_of
from docfuse.workflow.steps.back_translate import plan_back_translation
from docfuse.workflow.steps.binarise import plan_binary
from docfuse.workflow.steps.corpus import plan_corpus
from docfuse.workflow.steps.import_model import plan_import
from docfuse.workflow.steps.testset import plan_testset
from docfuse.workflow.steps.vocabulary import plan_vocabulary

_MOST_SENTENCES = 1_000_000  # held in memory
_START = "start"  # the model folder among the checkpoints from which a second step goes on


class TrainJob(Job):
    """Train a model with fairseq, or resume it, export its best checkpoint, and delete the checkpoints."""

    data: Path
    vocabulary: Path
    recipe: Recipe
    recipe_is_for: Path | None
    """The summary of a corpus. If the data is N times as large as that, training is N times as long (section 6.2)."""
    seed: int
    source_language: str | None
    target_language: str
    context: int
    checkpoints: str
    trained: str
    """Where finished models are also kept. Snakemake would delete an output, so this and `checkpoints` are none."""
    window: Window | None = None
    synthetic: Path | None = None
    """The summary of the synthetic corpus, if the data's size is to be that of both corpora without oversampling."""
    start: Path | None = None
    """The sentence-level TM with whose weights training begins."""
    parts: Parts | None = None
    frozen: bool = False
    """Whether only the `parts` are trained."""

    def run(self) -> None:
        from docfuse.training.arguments import TrainingSetup
        from docfuse.training.second_step import write_start
        from docfuse.training.trainer import available_hardware, train

        data = read_json(self.data / SUMMARY)
        recipe = self.recipe.for_corpus(data["train"])
        if self.recipe_is_for:
            authentic = read_json(self.recipe_is_for)["sentences"]
            size = authentic + read_json(self.synthetic)["sentences"] if self.synthetic else data["train"]
            recipe = recipe.model_copy(update={"updates": round(recipe.updates * (size / authentic))})
        # Other data or settings get other folders, so a stale checkpoint is never resumed.
        vocabulary = Vocabulary.load(self.vocabulary).table.fingerprint
        described: list[object] = [self.source_language, self.target_language, self.context, vocabulary]
        described += [self.window.identity()] if self.window else []
        if self.start:
            described += [checksum("sha256", self.start / WEIGHTS), self.parts and self.parts.identity(), self.frozen]
        key = fingerprint([self.version, data["sha256"], recipe.identity(), self.seed, described])
        checkpoints, finished = Path(self.checkpoints) / key, Path(self.trained) / key
        if all((finished / name).exists() for name in (MANIFEST, SUBWORD_MODEL, WEIGHTS)):
            print(f"{self.output}: already trained")
        else:
            shards, translates = shard_folders(self.data, data["shards"]), self.source_language is not None
            start = checkpoints / _START if self.start else None
            if self.start and start:
                write_start(start, self.start, self.manifest(recipe))
            setup = TrainingSetup(shards, checkpoints, recipe, translates, self.seed, start, self.frozen)
            train(setup, str(self.output), available_hardware())
            _export(self, recipe, checkpoints, finished)
        link_folder(finished, self.output)
        shutil.rmtree(checkpoints, ignore_errors=True)

    def manifest(self, recipe: Recipe) -> Manifest:
        """The description of the model before its training."""
        return Manifest(
            source_language=self.source_language,
            target_language=self.target_language,
            context=self.context,
            architecture=recipe.architecture(self.source_language is not None),
            training=Training(seed=self.seed, label_smoothing=recipe.label_smoothing),
            vocabulary=Vocabulary.load(self.vocabulary).table,
            window=self.window,
            parts=self.parts,
        )


def plan_model(plan: TaskPlan, name: str, seeds: Seeds) -> Path:
    if name in plan.task.models or not (record := plan.task.records.get(name)):
        return plan_import(plan, name)
    output = plan.path(plan.layout.model, model=plan.seeded(name, plan.roles(name), seeds))
    if output in plan.graph.jobs:
        return output
    return (plan_mini_attention if record.parent else _plan_training)(plan, name, output, seeds)


def _plan_training(plan: TaskPlan, name: str, output: Path, seeds: Seeds) -> Path:
    record = plan.task.records[name]
    source_language, target_language = plan.task.languages(record.sides)
    usual = plan.task.context if record.documents and not record.design else 0
    context, recipe = record.window.source if record.window else usual, getattr(plan.task.recipes, record.recipe)
    if recipe.warm_start and not _can_go_on(plan):
        raise Unavailable(NOT_APPLICABLE)
    design = DESIGNS[record.design] if record.design else None
    chosen = plan.task.context if design and design.chooses else None
    learns_from_a_mix = MIXES.keys() & {*record.documents, *record.sentences}
    counts_once = learns_from_a_mix and not plan.task.back_translation.count_copies
    job = TrainJob(
        output=output,
        data=plan_binary(plan, name, context, seeds),
        vocabulary=plan_vocabulary(plan, record),
        recipe=recipe,
        recipe_is_for=summary_of(plan_corpus(plan, "parallel")) if learns_from_a_mix else None,
        synthetic=summary_of(plan_back_translation(plan, "mono", seeds)) if counts_once else None,
        seed=seeds[record.role],
        source_language=source_language,
        target_language=target_language,
        context=context,
        window=record.window,
        start=plan.model("tm", seeds) if recipe.warm_start else None,
        parts=Parts(design=record.design, chosen=chosen) if record.design else None,
        frozen=bool(design and design.has_gate and plan.task.architectures.frozen),
        checkpoints=str(plan.path(plan.layout.checkpoints, model=output.name)),
        trained=str(plan.path(plan.layout.trained, model=output.name)),
    )
    return plan.graph.add(job)


def _can_go_on(plan: TaskPlan) -> bool:
    """False if the task's `tm` is an existing model that training cannot begin with."""
    if isinstance(folder := plan.task.models.get("tm"), Path):
        return isinstance(manifest := read_any_manifest(folder), Manifest) and manifest.is_sentence_level
    return not plan.is_from_hugging_face("tm")


def _export(job: TrainJob, recipe: Recipe, checkpoints: Path, folder: Path) -> None:
    """Write the best checkpoint as a model folder."""
    from docfuse.models.fairseq.weights import convert_weights
    from docfuse.models.native.folder import save_model
    from docfuse.training.checkpoints import BEST, load_checkpoint, updates_of
    from docfuse.training.second_step import stored_weights
    from docfuse.training.trainer import read_curve

    best, curve = load_checkpoint(checkpoints / BEST), read_curve(checkpoints)
    manifest = read_manifest(checkpoints / _START) if job.start else job.manifest(recipe)
    outcome = {
        "curve": curve,
        "best": next((point for point in curve if point.updates == updates_of(best)), None),
        "versions": {name: version(name) for name in ("fairseq", "torch")},
    }
    manifest = manifest.model_copy(update={"training": manifest.training.model_copy(update=outcome)})
    weights = stored_weights(best["model"]) if job.start else convert_weights(best["model"], manifest.architecture)
    save_model(folder, manifest, Vocabulary.load(job.vocabulary), weights)


class MiniAttentionJob(Job):
    """Make the mini self-attention estimate of a TM's internal LM."""

    tm: Path
    corpus: Path
    valid: Path
    fitting: Fitting
    label_smoothing: float
    seed: int

    def run(self) -> None:
        import torch

        from docfuse.models.device import choose_device
        from docfuse.models.native.folder import load_model, save_model
        from docfuse.tuning.mini_attention import train_estimate

        torch.manual_seed(self.seed)
        targets = (segment[-1] for document in load_documents(self.corpus) for segment in document)
        valid = [sentence for passage in load_passages(self.valid) for sentence in passage.reference]
        training = Training(seed=self.seed, label_smoothing=self.label_smoothing, versions={"torch": torch.__version__})
        tm = load_model(self.tm, choose_device())
        model = train_estimate(tm, sample(targets, _MOST_SENTENCES, self.seed), valid, self.fitting, training)
        save_model(self.output, model.manifest, model.vocabulary, model.network.cpu().state_dict())


def plan_mini_attention(plan: TaskPlan, name: str, output: Path, seeds: Seeds) -> Path:
    record = MODELS[name]
    if plan.is_from_hugging_face(record.parent):
        raise Unavailable(NOT_APPLICABLE)
    job = MiniAttentionJob(
        output=output,
        tm=plan.model(str(record.parent), seeds),
        corpus=plan_corpus(plan, record.sentences[0]),
        valid=plan_testset(plan, "valid"),
        fitting=plan.config.tuning.mini_self_attention.beside(plan.task.recipes.tm),
        label_smoothing=plan.task.recipes.ilm.label_smoothing,
        seed=seeds[record.role],
    )
    return plan.graph.add(job)
