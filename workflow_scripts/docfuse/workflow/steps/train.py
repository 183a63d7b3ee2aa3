"""Train a model with fairseq, or resume it, export its best checkpoint, and delete the checkpoints."""

import shutil
from importlib.metadata import version
from pathlib import Path

from docfuse.files import fingerprint, link_folder, read_json
from docfuse.models.fairseq.weights import convert_weights
from docfuse.models.manifest import WEIGHTS, Manifest, Training
from docfuse.models.native.folder import save_model
from docfuse.subwords.vocabulary import MANIFEST, SUBWORD_MODEL, Vocabulary
from docfuse.training.arguments import TrainingSetup
from docfuse.training.binary import SUMMARY, shard_folders
from docfuse.training.checkpoints import BEST, load_checkpoint, updates_of
from docfuse.training.trainer import available_hardware, read_curve, train
from docfuse.workflow.plan.jobs import TrainJob


def run(job: TrainJob) -> None:
    data = read_json(job.data / SUMMARY)
    recipe = job.recipe.for_corpus(data["train"])
    if job.recipe_is_for:
        growth = data["train"] / read_json(job.recipe_is_for)["sentences"]
        recipe = recipe.model_copy(update={"updates": round(recipe.updates * growth)})
    # Other data or settings get other folders, so a stale checkpoint is never resumed.
    described = [
        job.source_language,
        job.target_language,
        job.context,
        Vocabulary.load(job.vocabulary).table.fingerprint,
        *([job.window.model_dump()] if job.window else []),
    ]
    key = fingerprint([job.version, data["sha256"], recipe.model_dump(), job.seed, described])
    checkpoints, finished = Path(job.checkpoints) / key, Path(job.trained) / key
    if all((finished / name).exists() for name in (MANIFEST, SUBWORD_MODEL, WEIGHTS)):
        print(f"{job.output}: already trained")
    else:
        plan = TrainingSetup(
            shard_folders(job.data, data["shards"]), checkpoints, recipe, job.source_language is not None, job.seed
        )
        train(plan, str(job.output), available_hardware())
        _export(job, plan, finished)
    link_folder(finished, job.output)
    shutil.rmtree(checkpoints, ignore_errors=True)


def _export(job: TrainJob, plan: TrainingSetup, folder: Path) -> None:
    checkpoints, recipe = plan.checkpoints, plan.recipe
    best, curve = load_checkpoint(checkpoints / BEST), read_curve(checkpoints)
    vocabulary, architecture = Vocabulary.load(job.vocabulary), recipe.architecture(plan.translates)
    manifest = Manifest(
        source_language=job.source_language,
        target_language=job.target_language,
        context=job.context,
        architecture=architecture,
        training=Training(
            seed=job.seed,
            label_smoothing=recipe.label_smoothing,
            curve=curve,
            best=next((point for point in curve if point.updates == updates_of(best)), None),
            versions={name: version(name) for name in ("fairseq", "torch")},
        ),
        vocabulary=vocabulary.table,
        window=job.window,
    )
    save_model(folder, manifest, vocabulary, convert_weights(best["model"], architecture))
