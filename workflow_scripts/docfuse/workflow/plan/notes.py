"""What tables and the report must say about how their figures were made."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path

from docfuse.config.schema import Config, Tuning
from docfuse.metrics.registry import METRICS
from docfuse.models.imports import HuggingFaceModel
from docfuse.paper import systems
from docfuse.paper.models import MODELS
from docfuse.reporting.cells import Cell
from docfuse.search.settings import TENTHS, Grid, races
from docfuse.sources.records import Download, File, Generated, Named


def table_notes(config: Config, records: Sequence[systems.SystemRecord], cells: Sequence[Cell]) -> list[str]:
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


def _models(config: Config, records: Sequence[systems.SystemRecord], cells: Sequence[Cell]) -> Iterator[str]:
    used = {name for record in records for name in (record.tm, record.lm, record.ilm)}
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


def _values(values: Sequence[float]) -> str:
    if list(values) == TENTHS:
        return "{0, 0.1, ..., 1}"
    return "{" + ", ".join(f"{value:g}" for value in values) + "}"


def _grid(grid: Grid) -> str:
    return f"TM {_values(grid.tm)} x LM {_values(grid.lm)} x ILM {_values(grid.ilm)}"


def _mode(tuning: Tuning, points: int) -> str:
    return f"in racing mode (seed {tuning.seed})" if races(tuning.mode, points) else "in exact mode"


def _tuning(config: Config, records: Sequence[systems.SystemRecord]) -> Iterator[str]:
    tuning = config.tuning
    data = f"a sample of {tuning.documents} validation documents" if tuning.documents else "the validation set"
    for record in records:
        method, beam = record.scales, record.beam or tuning.beam or config.decoding.beam
        where = f"best BLEU on {data} at beam {beam}"
        if isinstance(method, systems.GridSearch) and (method.testset, method.metric) != ("valid", "bleu"):
            where = f"best {METRICS[method.metric].label} on the set `{method.testset}`"
        if isinstance(method, systems.GridSearch) and method.points:
            yield f"{record.label or 'Static scales'}: {where}, over {', '.join(map(_values, method.points))}."
        elif isinstance(method, systems.GridSearch) and method.restricted:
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
        elif isinstance(method, systems.NoisyChannel):
            channel = tuning.noisy_channel
            tried = " x ".join(
                f"{name} {_values(getattr(channel, name))}" for name in ("forward", "backward", "length")
            )
            sizes = f"{record.beam or channel.candidates} candidates, {channel.paths} paths"
            yield f"Noisy channel: {sizes}; best BLEU on {data}, over {tried}. Given references, its LM scores alone."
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
        elif cell.metric == "building_minutes":
            yield (
                "Building: the time of every job that a system needs beyond the baseline's model, such as training, "
                "back-translation and tuning. Times are from this run's machine, with whatever ran beside them. "
                "A training that was resumed counts only its last part."
            )
        elif cell.metric == "context_gain":
            yield "Log-probability gain: of the reference with its own context over none, in nats a sentence."
        elif METRICS[cell.metric].aligned:
            yield "Word alignments are sampled by eflomal, whose own chance the intervals do not cover."
        elif cell.metric in ("rc", "lc"):
            yield "RC, LC and term consistency read no reference, and a translation that repeats itself scores high."
        elif cell.testset == "train":
            yield "After cleaning, and without the monolingual documents that are held out for learning scales."
        elif cell.testset == "valid" and METRICS[cell.metric].kind != "fact":
            yield "Checkpoints and some scales are chosen on the validation set, so its scores flatter them."
