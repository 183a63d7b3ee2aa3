"""What tables and the report must say about how their figures were made."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import yaml

from docfuse.config.schema import Config
from docfuse.metrics.registry import METRICS
from docfuse.models.imports import HuggingFaceModel
from docfuse.paper.models import MODELS
from docfuse.paper.systems import SystemRecord
from docfuse.reporting.cells import Cell, rows_named
from docfuse.sources.records import Download, File, Generated, Named
from docfuse.workflow.plan import SystemPlan
from docfuse.workflow.plan.scales_notes import scales_note

NOTES = yaml.safe_load(Path(__file__).with_name("notes.yaml").read_bytes())
RowSystems = Mapping[int, Sequence[SystemPlan]]
"""By the number of a row, its system in each task where it has scores, at each choice of seeds."""


def table_notes(config: Config, rows: Sequence[Sequence[Cell]], systems: RowSystems) -> list[str]:
    shown = [cell for row in rows for cell in row if cell.scores]
    notes = [*_samples(config, shown), *_copies(config, shown), *_by_row(config, systems), *_metrics(shown)]
    notes += _models(config, [own[0].record for own in systems.values()], shown)
    if any(cell.row.label.endswith("(oracle)") for cell in shown):
        notes.append("An oracle reads the reference's earlier sentences, which no real system has.")
    if config.systems is not None:
        notes.append("Only the systems that the config selects are shown.")
    return list(dict.fromkeys(notes))


def _by_row(config: Config, systems: RowSystems) -> Iterator[str]:
    """The notes on how systems were tuned and run. Each names the rows that it is true of."""
    documents, rows = config.tuning.documents, defaultdict(list)
    data = f"a sample of {documents} validation documents" if documents else "the validation set"
    for number, (system, *_) in systems.items():
        record, search = system.record, system.decoding()
        if record.translations is not None:
            rows["Translations made outside this experiment."].append(number)
            continue
        notes = [scales_note(system), record.method.note(search.beam, data)]
        notes += [f"Searched at the precision {search.precision}."] * (search.precision != "fp32")
        notes += [NOTES["shuffled"]] * record.shuffle_context
        for note in filter(None, notes):
            rows[note].append(number)
    return (f"{rows_named(numbers)}. {note}" for note, numbers in rows.items())


def _samples(config: Config, cells: Sequence[Cell]) -> Iterator[str]:
    for cell in cells:
        source, (name, condition) = config.testset(cell.task, cell.testset), config.ablated(cell.task, cell.testset)
        for part in [name, *source.joined_with] if source else ():
            if (own := config.testset(cell.task, part)) and own.sample:
                where = f"{cell.task}, {name}" + (f", its part {part}" if part != name else "")
                yield f"{where}: a sample of {own.sample} {own.unit} (seed {own.seed})."
        if source and source.without_sample:
            yield f"{cell.task}, {cell.testset}: without a sample of {source.without_sample}, which is held out."
        if source and source.format == "mt-geneval" and cell.metric == "contrastive_acc":
            yield f"{cell.task}, {cell.testset}: the target context is the baseline's translation of the source's."
        if condition:
            most = config.task_settings[cell.task].context
            is_whole = source and source.format == "contrastive"  # a user's own items may have any amount of context
            yield (
                f"Sets named “+true” and so on: a sample of at most {config.ablation.items} sentences that have "
                "context, each translated after its true context, another's, the same for all, or none."
            ) + ("" if is_whole else f" That is at most {most} sentences, also for an LM that reads more.")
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
                yield f"{name}: the model “{role}” is {model.label or model.huggingface}."
        if built := [record for model in used if (record := task.records.get(model or "")) and record.design]:
            text = "back-translated" if built[0].uses_back_translation else "parallel"
            trained = "frozen" if task.architectures.frozen else "unfrozen"
            yield f"{name}: " + NOTES[trained].format(text=text, reach=task.architectures.reach, context=task.context)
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
    for task in config.all_tasks:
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


def _metrics(cells: Sequence[Cell]) -> Iterator[str]:
    for cell in cells:
        metric = METRICS[cell.metric]
        if cell.metric in NOTES["metrics"]:
            yield NOTES["metrics"][cell.metric]
        elif metric.aligned:
            yield NOTES["aligned"]
        elif cell.testset == "train" or (cell.testset == "valid" and metric.kind != "fact"):
            yield NOTES["testsets"][cell.testset]
