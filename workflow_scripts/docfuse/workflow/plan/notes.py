"""What tables and the report must say about how their figures were made."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path

import yaml

from docfuse.config.schema import Config, Tuning
from docfuse.metrics.registry import METRICS
from docfuse.models.imports import HuggingFaceModel
from docfuse.paper.models import MODELS
from docfuse.paper.systems import SystemRecord
from docfuse.reporting.cells import Cell
from docfuse.search.settings import TENTHS, Grid, described, races
from docfuse.sources.records import Download, File, Generated, Named
from docfuse.tuning.choices import CustomChoice, GridChoice, OnTheFlyChoice

NOTES = yaml.safe_load(Path(__file__).with_name("notes.yaml").read_bytes())


def table_notes(config: Config, records: Sequence[SystemRecord], cells: Sequence[Cell]) -> list[str]:
    shown = [cell for cell in cells if cell.scores]
    notes = [*_samples(config, shown), *_copies(config, shown), *_tuning(config, records), *_metrics(shown)]
    notes += _models(config, records, shown)
    if config.decoding.precision != "fp32":
        notes.append(f"Translations are searched at the precision `{config.decoding.precision}`.")
    if any(cell.row.label.endswith("(oracle)") for cell in shown):
        notes.append("An oracle reads the reference's earlier sentences, which no real system has.")
    if config.systems is not None:
        notes.append("Only the systems that the config selects are shown.")
    return list(dict.fromkeys(notes))


def _samples(config: Config, cells: Sequence[Cell]) -> Iterator[str]:
    for cell in cells:
        source, (name, condition) = config.testset(cell.task, cell.testset), config.ablated(cell.task, cell.testset)
        if source and source.sample:
            unit = "items" if source.is_contrastive else "documents"
            yield f"{cell.task}, {name}: a sample of {source.sample} {unit} (seed {source.seed})."
        if source and source.without_sample:
            yield f"{cell.task}, {cell.testset}: without a sample of {source.without_sample}, which is held out."
        if source and source.format == "mt-geneval" and cell.metric == "contrastive_acc":
            yield f"{cell.task}, {cell.testset}: the target context is the baseline's translation of the source's."
        if condition:
            yield (
                f"Sets named `+true` and so on: a sample of at most {config.ablation.items} sentences that have "
                "context, each translated after its true context, another's, the same for all, or none. "
                f"That is at most {config.task_settings[cell.task].context} sentences, also for an LM that reads more."
            )
        if source and source.shuffle_context:
            yield f"{cell.task}, {cell.testset}: each item has another item's context."
        if source and source.format == "opus-moses" and any(name.count("/") == 1 for name in source.documents or ()):
            yield f"{cell.task}: films are chosen by their rank within a year, which is a guess at the paper's ids."


def _models(config: Config, records: Sequence[SystemRecord], cells: Sequence[Cell]) -> Iterator[str]:
    used = {name for record in records for name in (record.tm, *record.model_names())}
    used |= {MODELS[name].vocabulary for name in used if name in MODELS}
    for name in dict.fromkeys(cell.task for cell in cells):
        task = config.task_settings[name]
        for role, model in task.models.items():
            if role in used and isinstance(model, HuggingFaceModel):
                yield f"{name}: the model `{role}` is {model.label or model.huggingface}."
        if "ilm" in used and task.lacks_ilm:
            estimate = "the LM without context" if task.ilm_fallback == "no-context" else "the TM with h = 0"
            yield f"{name}: with no parallel data, the internal LM is {estimate}."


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


def _grid(grid: Grid) -> str:
    return f"TM {described(grid.tm)} x LM {described(grid.lm)} x ILM {described(grid.ilm)}"


def _mode(tuning: Tuning, points: int) -> str:
    return f"in racing mode (seed {tuning.seed})" if races(tuning.mode, points) else "in exact mode"


def _tuning(config: Config, records: Sequence[SystemRecord]) -> Iterator[str]:
    tuning = config.tuning
    data = f"a sample of {tuning.documents} validation documents" if tuning.documents else "the validation set"
    for record in records:
        beam = record.beam or record.method.search_settings(config.decoding).beam
        yield from filter(None, [_scales_note(record, config, data), record.method.note(beam, data)])


def _scales_note(record: SystemRecord, config: Config, data: str) -> str | None:
    """How the system's scales were chosen, unless that is exactly as in the paper."""
    choice, tuning = record.scales, config.tuning
    where = f"best BLEU on {data} at beam {record.beam or tuning.beam or config.decoding.beam}"
    if isinstance(choice, CustomChoice):
        tried = " x ".join(f"{name} {values}" for name, values in choice.parameters.items())
        mode = _mode(tuning, math.prod(map(len, choice.parameters.values())))
        return f"Parameters of {choice.name}: {where}, over {tried or 'one setting'}, {mode}."
    if isinstance(choice, OnTheFlyChoice) and not choice.restricted:
        return f"Unrestricted on-the-fly scales: over {_grid(tuning.on_the_fly_unrestricted)}."
    if isinstance(choice, OnTheFlyChoice) and tuning.on_the_fly != TENTHS:
        return f"On-the-fly scale: over {described(tuning.on_the_fly)}."
    if not isinstance(choice, GridChoice):
        return None
    if (choice.testset, choice.metric) != ("valid", "bleu"):
        where = f"best {METRICS[choice.metric].label} on the set `{choice.testset}`"
    if choice.points:
        return f"{record.label or 'Static scales'}: {where}, over {', '.join(map(described, choice.points))}."
    if choice.restricted:
        values = tuning.restricted_grid
        return f"Restricted static scale: {where}, over {described(values)}, {_mode(tuning, len(values))}."
    points = len(tuning.grid.points(record.lm is not None, record.ilm is not None))
    return f"Static scales, {points} points: {where}, over {_grid(tuning.grid)}, {_mode(tuning, points)}."


def _metrics(cells: Sequence[Cell]) -> Iterator[str]:
    for cell in cells:
        metric = METRICS[cell.metric]
        if cell.metric in NOTES["metrics"]:
            yield NOTES["metrics"][cell.metric]
        elif metric.aligned:
            yield NOTES["aligned"]
        elif cell.testset == "train" or (cell.testset == "valid" and metric.kind != "fact"):
            yield NOTES["testsets"][cell.testset]
