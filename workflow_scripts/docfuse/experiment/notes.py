"""What tables and the report must say about how their figures were made."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path

from docfuse.corpus.sources import Download, File, Generated, Named
from docfuse.experiment import systems
from docfuse.experiment.config import Config, Tuning
from docfuse.experiment.jobs import Cell
from docfuse.metrics.registry import METRICS
from docfuse.search.settings import TENTHS, Grid, races


def table_notes(config: Config, records: Sequence[systems.SystemRecord], cells: Sequence[Cell]) -> list[str]:
    shown = [cell for cell in cells if cell.scores]
    notes = [*_samples(config, shown), *_copies(config, shown), *_tuning(config, records), *_metrics(shown)]
    if config.decoding.precision != "fp32":
        notes.append(f"Translations are searched at the precision `{config.decoding.precision}`.")
    if config.systems is not None:
        notes.append("Only the systems that the config selects are shown.")
    return list(dict.fromkeys(notes))


def _samples(config: Config, cells: Sequence[Cell]) -> Iterator[str]:
    for cell in cells:
        source = config.task_settings[cell.task].testsets.get(cell.testset)
        if source and source.sample:
            unit = "items" if source.is_contrastive else "documents"
            yield f"{cell.task}, {cell.testset}: a sample of {source.sample} {unit} (seed {source.seed})."
        if source and source.shuffle_context:
            yield f"{cell.task}, {cell.testset}: each item has another item's context."
        if source and source.format == "opus-moses" and any(name.count("/") == 1 for name in source.documents or ()):
            yield f"{cell.task}: films are chosen by their rank within a year, which is a guess at the paper's ids."


def _copies(config: Config, cells: Sequence[Cell]) -> Iterator[str]:
    for task in dict.fromkeys(cell.task for cell in cells):
        entries = {name: config.data[name] for name in config.task_settings[task].data_entries()}
        if copies := [name for name, entry in entries.items() if entry.path and entry.url]:
            yield f"{task}: read from local copies, which are not verified: {', '.join(copies)}."


def origins(config: Config) -> Iterator[tuple[str, str, str]]:
    """Each file's task, the key of its source, and where it comes from."""
    for task in config.tasks:
        for key, source in config.task_settings[task].sources():
            yield from dict.fromkeys((task, key, _origin(config, file)) for file in source.files.values())


def _origin(config: Config, file: File) -> str:
    if isinstance(file, Generated):
        return "generated"
    entry = config.data[file.data] if isinstance(file, Named) else file
    if isinstance(entry, Path):
        return f"local file {entry}"
    if not isinstance(entry, Download) and entry.path:
        return f"local copy {entry.path}" + (f", in place of {entry.url}" if entry.url else "")
    if entry.url is None:
        return "not supplied"
    return f"{entry.url} ({'checksum verified' if entry.sha256 or entry.md5 else 'no checksum known'})"


def _values(values: Sequence[float]) -> str:
    return "{" + ", ".join(f"{value:g}" for value in values) + "}"


def _grid(grid: Grid) -> str:
    return f"TM {_values(grid.tm)} x LM {_values(grid.lm)} x ILM {_values(grid.ilm)}"


def _mode(tuning: Tuning, points: int) -> str:
    return f"in racing mode (seed {tuning.seed})" if races(tuning.mode, points) else "in exact mode"


def _tuning(config: Config, records: Sequence[systems.SystemRecord]) -> Iterator[str]:
    tuning = config.tuning
    data = f"a sample of {tuning.documents} validation documents" if tuning.documents else "the validation set"
    where = f"best BLEU on {data} at beam {tuning.beam or config.decoding.beam}"
    for record in records:
        method = record.scales
        if isinstance(method, systems.GridSearch) and method.restricted:
            values = tuning.restricted_grid
            yield f"Restricted static scale: {where}, over {_values(values)}, {_mode(tuning, len(values))}."
        elif isinstance(method, systems.GridSearch):
            points = len(tuning.grid.points(record.lm is not None, record.ilm is not None))
            mode = _mode(tuning, points)
            yield f"Static scales, {points} points: {where}, over {_grid(tuning.grid)}, {mode}."
        elif isinstance(method, systems.OnTheFly) and not method.restricted:
            yield f"Unrestricted on-the-fly scales: over {_grid(tuning.on_the_fly_unrestricted)}."
        elif isinstance(method, systems.OnTheFly) and tuning.on_the_fly != TENTHS:
            yield f"On-the-fly scale: over {_values(tuning.on_the_fly)}."
        elif isinstance(method, systems.Custom):
            tried = " x ".join(f"{name} {values}" for name, values in method.parameters.items())
            mode = _mode(tuning, math.prod(map(len, method.parameters.values())))
            yield f"Parameters of {method.name}: {where}, over {tried or 'one setting'}, {mode}."


def _metrics(cells: Sequence[Cell]) -> Iterator[str]:
    for cell in cells:
        if cell.metric == "gender_acc":
            yield "Gender accuracy counts an empty or unrelated translation as right: read it with its BLEU."
        elif cell.metric == "preparation_minutes":
            yield (
                "Times are measured on the machine of this run, without loading the models. Learning includes "
                "back-translating the held-out documents."
            )
        elif cell.testset == "train":
            yield "After cleaning, and without the monolingual documents that are held out for learning scales."
        elif cell.testset == "valid" and METRICS[cell.metric].kind != "fact":
            yield "Checkpoints and some scales are chosen on the validation set, so its scores flatter them."
