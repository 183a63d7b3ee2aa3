"""Train a model with fairseq, or resume it, and export its best checkpoint."""

from importlib.metadata import version
from pathlib import Path

from docfuse.corpus.documents import count_sentences
from docfuse.experiment.jobs import TrainJob
from docfuse.files import fingerprint, read_json
from docfuse.models.folder import save_model
from docfuse.models.manifest import Manifest, Training
from docfuse.subwords.vocabulary import Vocabulary
from docfuse.training.arguments import Run
from docfuse.training.binary import SUMMARY
from docfuse.training.export import convert_weights
from docfuse.training.trainer import BEST, load_checkpoint, read_curve, train, updates_of


def run(job: TrainJob) -> None:
    data, recipe = read_json(job.data / SUMMARY), job.recipe
    if job.recipe_is_for:
        growth = data["train"] / count_sentences(job.recipe_is_for)
        recipe = recipe.model_copy(update={"updates": round(recipe.updates * growth)})
    # Other data or settings get another folder, so a stale checkpoint is never resumed.
    key = fingerprint([job.version, data["sha256"], recipe.model_dump(), job.seed])
    checkpoints = Path(job.checkpoints) / key
    translates = job.source_language is not None
    train(Run(job.data, checkpoints, recipe, translates, job.seed), name=str(job.output))

    best, curve = load_checkpoint(checkpoints / BEST), read_curve(checkpoints)
    vocabulary, architecture = Vocabulary.load(job.vocabulary), recipe.architecture(translates)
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
    )
    save_model(job.output, manifest, vocabulary, convert_weights(best["model"], architecture))
