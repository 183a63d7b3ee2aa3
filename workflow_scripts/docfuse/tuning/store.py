"""Writing a scales folder."""

import shutil
from pathlib import Path

from docfuse.files import write_json
from docfuse.models.ensemble import Ensemble
from docfuse.search.settings import SCALES_FILE, TRIALS, CustomScales, Scales, ScalesFile
from docfuse.tuning.grid import Trial


def write_scales(folder: Path, scales: Scales, models: Ensemble) -> None:
    """Write the scales file, which also records the kinds of model and the vocabulary that the scales are for."""
    if isinstance(scales, CustomScales):
        # With a copy of the user's rule, the folder stays whole when the original moves or changes.
        shutil.copyfile(scales.file, folder / "rule.py")
        scales = scales.model_copy(update={"file": Path("rule.py")})
    stored = ScalesFile(scales=scales, vocabulary=models.vocabulary.table.fingerprint, models=models.kinds)
    write_json(folder / SCALES_FILE, stored.model_dump(mode="json"))


def write_trials(folder: Path, trials: list[Trial]) -> None:
    """Write every point that a grid search tried, with its score."""
    write_json(folder / TRIALS, [{**vars(trial), "scales": trial.scales.model_dump(mode="json")} for trial in trials])
