"""Checking a config before any job starts: each refusal names the key and the remedy."""

import logging
import math
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, get_args

from pydantic import ValidationError

from docfuse.config.schema import Config, Task
from docfuse.config.translating import Translating
from docfuse.errors import UserError, unknown
from docfuse.methods.base import FORWARD, TARGET, Sides
from docfuse.metrics.registry import METRICS
from docfuse.models.imports import FairseqModel
from docfuse.models.manifest import CACHE, Estimate, Manifest, read_any_manifest
from docfuse.paper.built_in import FURTHER_TABLES, PAPER_SYSTEMS, TABLES
from docfuse.paper.models import LLM, MODELS, SECOND_STEPS
from docfuse.paper.systems import SystemRecord
from docfuse.paper.tables import CORPUS_ROWS, FIGURE
from docfuse.search.settings import MOST_POINTS, NO_WEIGHT, can_translate
from docfuse.sources.records import Generated
from docfuse.testsets.passages import Condition
from docfuse.testsets.registry import CONTRASTIVE
from docfuse.tuning.choices import CustomChoice, GridChoice, listed_points

_TAKEN_TASK_NAMES = {"tables", "figures", "logs", "stamps", "checks", "scratch"}
_STANDARD_TESTSETS = {"valid", "test", "pronouns", "professions", "train", "-"}


def load_config(raw: Mapping[str, Any]) -> Config:
    if "experiment" not in raw:
        raise UserError(
            "config: `experiment` is missing. A config stands alone, so name your experiment and its tasks; "
            "to adjust a shipped one, give both files: --configfile config.yaml yours.yaml"
        )
    try:
        config = Config.model_validate(dict(raw))
    except ValidationError as error:
        # A misspelt key also leaves the right one missing; the misspelling is the better message.
        problem = min(error.errors(), key=lambda item: item["type"] != "extra_forbidden")
        raise UserError(_explain(problem)) from None
    config = _without_orphaned_tables(config)
    _check_names(config)
    _check_data(config)
    named = {model for own in config.own_systems.values() for model in own.model_names()}
    for name in config.all_tasks:
        key, task = f"task_settings.{name}", config.task_settings[name]
        _check_sources(key, task)
        _check_task(key, task)
        _check_existing_models(key, task, named)
    for name, system in config.own_systems.items():
        _check_system(f"own_systems.{name}", system, config)
    if config.translate:
        _check_translating(config.translate, config)
    _warn_of_hidden_rows(config)
    return config


def _without_orphaned_tables(config: Config) -> Config:
    """A table that only accompanies another must not stop a config that was derived from this one without its task."""
    tables = dict(config.own_tables)
    for name, table in config.own_tables.items():
        missing = [c.task for c in table.columns if c.task and c.task not in config.task_settings]
        if table.built_with and missing:
            logging.getLogger(__name__).warning("config: own_tables.%s is left out: no task '%s'", name, missing[0])
            del tables[name]
    return config.model_copy(update={"own_tables": tables})


def _warn_of_hidden_rows(config: Config) -> None:
    """`systems` keeps whatever it does not list from being built, even a system or a row that the user has added."""
    rows = [row.system for table in config.own_tables.values() for row in table.rows]
    shown = {*(config.all_systems if config.systems is None else config.systems), *CORPUS_ROWS}
    if hidden := [name for name in dict.fromkeys([*rows, *config.own_systems]) if name not in shown]:
        problem = f"config: `systems` does not list {', '.join(hidden)}, so no table will have such a row"
        logging.getLogger(__name__).warning("%s; to build one, add it to `systems`, or remove that key", problem)


def _explain(problem: Mapping[str, Any]) -> str:
    path = [str(part) for part in problem["loc"] if not str(part).startswith("[")]
    if problem["type"] == "extra_forbidden":
        schema = Config.model_json_schema()
        known = _keys_at(schema, schema["$defs"], path[:-1])
        return f"config: {'.'.join(path)}: {unknown('key', path[-1], known)}"
    found = problem["input"]
    has_login = isinstance(found, str) and "@" in found
    shown = "" if has_login or isinstance(found, dict | list) else f" (found {found!r})"
    return f"config: {'.'.join(path)}: {problem['msg'].removeprefix('Value error, ')}{shown}"


def _keys_at(schema: Any, definitions: Mapping[str, Any], path: list[str]) -> set[str]:
    """The keys that the JSON schema allows at `path`."""
    if not isinstance(schema, dict):
        return set()
    if "$ref" in schema:
        return _keys_at(definitions[schema["$ref"].rsplit("/", 1)[1]], definitions, path)
    if "discriminator" in schema:
        return _keys_at({"$ref": schema["discriminator"]["mapping"][path[0]]}, definitions, path[1:])
    if choices := schema.get("anyOf") or schema.get("oneOf"):
        return {key for choice in choices for key in _keys_at(choice, definitions, path)}
    if not path:
        return set(schema.get("properties", ()))
    children = [schema.get("properties", {}).get(path[0]), *schema.get("patternProperties", {}).values()]
    children += [schema.get("items"), schema.get("additionalProperties")]
    return {key for child in children for key in _keys_at(child, definitions, path[1:])}


def _refusal(key: str, problem: object) -> UserError:
    return UserError(f"config: {key}: {problem}")


def _require_unused(key: str, names: Collection[str], taken: set[str]) -> None:
    if clash := sorted(taken.intersection(names)):
        raise _refusal(key, f"the name '{clash[0]}' is taken; choose another")


def _require(key: str, kind: str, name: str | None, known: Collection[str]) -> None:
    if name is not None and name not in known:
        raise _refusal(key, unknown(kind, name, known))


def _require_file(key: str, path: Path) -> None:
    if not path.is_file():
        raise _refusal(key, f"there is no file {path} (paths start from the working directory)")


def _check_names(config: Config) -> None:
    systems = {*config.all_systems, *CORPUS_ROWS}
    _require_unused("tasks", config.all_tasks, _TAKEN_TASK_NAMES)
    _require_unused("own_systems", config.own_systems, {*PAPER_SYSTEMS, *CORPUS_ROWS})
    targets = {*TABLES, FIGURE, "fetch", "preflight"}
    _require_unused("own_tables", config.own_tables, targets - {"table5", "table6", "table8"})
    for name in config.all_tasks:
        _require("tasks", "task", name, config.task_settings)
    for name in config.systems or []:
        _require("systems", "system", name, systems)
    for name in config.report or []:
        _require("report", "table", name, {*TABLES, *FURTHER_TABLES, *config.own_tables, FIGURE})
    testsets = _STANDARD_TESTSETS.union(*(task.testsets for task in config.task_settings.values()))
    testsets |= {f"{name}_{testset}" for name, task in config.task_settings.items() for testset in task.testsets}
    _require("ablation.testset", "test set", config.ablation.testset, testsets)
    testsets |= {f"{name}+{condition}" for name in testsets for condition in get_args(Condition)}
    for name, table in config.own_tables.items():
        for row in table.rows:
            _require(f"own_tables.{name}.rows", "system", row.system, systems)
        others = {*TABLES, *FURTHER_TABLES, *config.own_tables} - {name}
        _require(f"own_tables.{name}.built_with", "table", table.built_with, others)
        if (first := config.own_tables.get(table.built_with or "")) and first.built_with:
            raise _refusal(f"own_tables.{name}.built_with", f"that table is built with '{first.built_with}'; name that")
        key = f"own_tables.{name}.columns"
        for column in table.columns:
            _require(key, "test set", column.testset, testsets)
            if column.against and len({n.rpartition("+")[0] for n in (column.against, column.testset)} - {""}) != 1:
                raise _refusal(key, "`against` takes a set such as test+true beside test+none")
            _require(key, "test set", column.against, testsets)
            _require(key, "metric", column.metric, METRICS)


def _check_translating(settings: Translating, config: Config) -> None:
    from docfuse.formats.documents import DOCUMENT_FORMATS

    if not settings.input.is_dir():
        raise _refusal(
            "translate.input", f"there is no folder {settings.input} (paths start from the working directory)"
        )
    _require("translate.system", "system", settings.system, config.all_systems)
    _require("translate.task", "task", settings.task, config.all_tasks)
    _require("translate.format", "format", settings.format, DOCUMENT_FORMATS)
    for name in ("glossary", "approved"):
        if path := getattr(settings, name):
            _require_file(f"translate.{name}", path)


def _check_data(config: Config) -> None:
    used = {entry for task in config.task_settings.values() for entry in task.data_entries()}
    for name in used:
        _require("task_settings", "entry of `data`:", name, config.data)
    for name, entry in config.data.items():
        _require("data", "entry, which no source names:", name, used)
        if entry.path and not entry.path.exists():
            _require_file(f"data.{name}.path", entry.path)


def _check_sources(key: str, task: Task) -> None:
    if any(source.is_monolingual for source in task.parallel):
        raise _refusal(f"{key}.parallel", "parallel data needs a `source` file")
    if "valid" in task.testsets and task.testsets["valid"].is_contrastive:
        raise _refusal(f"{key}.testsets.valid", "validation needs documents, not a challenge set")
    for place, source in task.sources():
        if (pair := source.fixed_languages) and (task.source_language, task.target_language) != pair:
            raise _refusal(f"{key}.{place}", f"the {source.format} format is for tasks from {pair[0]} to {pair[1]}")
        for role, file in source.files.items():
            where = f"{key}.{place}.files.{role}"
            if isinstance(file, Path) and not file.is_dir():
                _require_file(where, file)
            elif isinstance(file, Generated):
                if task.planted is None:
                    raise UserError(f"config: {where}: a generated file needs `planted` in its task")
                _require(where, "generated file", file.generated, task.planted.files)


def _check_task(key: str, task: Task) -> None:
    if task.word_lists:
        _require_file(f"{key}.word_lists", task.word_lists)
        _ = task.words  # reading them checks them
    _require_unused(f"{key}.windows", task.windows, {*(MODELS.keys() - SECOND_STEPS), LLM, *task.models})
    for name, source in task.testsets.items():
        for other in source.joined_with:
            _require(f"{key}.testsets.{name}.joined_with", "test set", other, task.testsets)
            if (added := task.testsets[other]).joined_with or added.is_contrastive != source.is_contrastive:
                raise UserError(
                    f"config: {key}.testsets.{name}.joined_with: name a set of the same kind that joins no other"
                )
    for name in task.exclude:
        _require(f"{key}.exclude", "test set", name, task.testsets)
    if task.parallel and "valid" not in task.testsets:
        raise _refusal(f"{key}.testsets", "training needs a set named `valid`")


def _check_existing_models(key: str, task: Task, named: set[str]) -> None:
    """`named` holds the models that the config's own systems use."""
    folders = {name: model for name, model in task.models.items() if isinstance(model, Path)}
    manifests = {name: read_any_manifest(folder) for name, folder in folders.items() if name in MODELS}
    # A Hugging Face LM may have any vocabulary.
    replacing = {
        folders[name]: manifest
        for name, manifest in manifests.items()
        if not MODELS[name].vocabulary and (isinstance(manifest, Manifest) or manifest.source_language)
    }
    if len({manifest.vocabulary.fingerprint for manifest in replacing.values()}) > 1:
        raise _refusal(f"{key}.models", f"{', '.join(map(str, replacing))} differ in their vocabularies")
    for name, model in task.models.items():
        if isinstance(model, FairseqModel):
            for role, file in dict(model).items():
                if file:
                    _require_file(f"{key}.models.{name}.{role}", file)
        _require(f"{key}.models", "model, which no system of `own_systems` names either:", name, {*MODELS, LLM, *named})
        if name in MODELS:
            _check_model(f"{key}.models.{name}", name, MODELS[name].sides, task)


def _check_model(key: str, name: str, sides: Sides, task: Task) -> None:
    """A model must be of the kind, and between the languages, that its place needs."""

    def described(source: str | None, target: str) -> str:
        return f"a translation model from {source} to {target}" if source else f"a language model of {target}"

    if isinstance(model := task.models.get(name), Path):
        manifest = read_any_manifest(model)
        found = (manifest.source_language, manifest.target_language)
    elif name in task.records:
        found = task.languages(task.records[name].sides)
    else:
        return
    if found != task.languages(sides):
        raise _refusal(key, f"'{name}' is {described(*found)}; name {described(*task.languages(sides))}")


def _check_system(key: str, system: SystemRecord, config: Config) -> None:
    models = set(MODELS).union(*({*task.models, *task.windows} for task in config.task_settings.values()))
    _require(f"{key}.baseline", "system", system.baseline, config.all_systems)
    estimates = {"lm": {CACHE}, "ilm": set(get_args(Estimate))}
    places: dict[str, tuple[str | None, Sides | None]]
    places = {"tm": (system.tm, FORWARD), "lm": (system.lm, TARGET), "ilm": (system.ilm, TARGET)}
    places |= {f"method.{role}": (getattr(system.method, role), sides) for role, sides in system.method.helpers.items()}
    for role, (name, sides) in places.items():
        _require(f"{key}.{role}", "model", name, models | estimates.get(role, set()))
        for task in config.all_tasks:
            if name and sides:
                _check_model(f"{key}.{role}", name, sides, config.task_settings[task])
    for testset in system.method.tuning_sets():
        if testset != "valid" and not any(config.testset(task, testset) for task in config.all_tasks):
            raise _refusal(f"{key}.method", f"no task has a test set '{testset}'")
    for role, path in system.method:
        if isinstance(path, Path):
            _require_file(f"{key}.method.{role}", path)
    for name, path in system.steering().items():
        if isinstance(path, Path):
            _require_file(f"{key}.{name}", path)
    _check_scales(key, system, config)
    for task, files in (system.translations or {}).items():
        _require(f"{key}.translations", "task", task, config.task_settings)
        for testset, path in files.items():
            _require(f"{key}.translations.{task}", "test set", testset, config.task_settings[task].testsets)
            _require_file(f"{key}.translations.{task}.{testset}", path)


def _check_scales(key: str, system: SystemRecord, config: Config) -> None:
    if isinstance(grid := system.scales, GridChoice):
        sources = [source for task in config.all_tasks if (source := config.testset(task, grid.testset))]
        if grid.testset != "valid" and not sources:
            raise _refusal(f"{key}.scales.testset", f"no task has a test set '{grid.testset}'")
        if grid.metric == "contrastive_acc" and any(source.format not in CONTRASTIVE for source in sources):
            raise _refusal(f"{key}.scales", "contrastive accuracy needs a contrastive `testset`, such as contrapro")
    if isinstance(system.scales, CustomChoice):
        _require_file(f"{key}.scales.file", system.scales.file)
        if (count := math.prod(map(len, system.scales.parameters.values()))) > MOST_POINTS:
            raise _refusal(f"{key}.scales.parameters", f"{count:,} combinations; the limit is {MOST_POINTS:,}")
    if (points := listed_points(system.scales)) and not can_translate(points):
        raise _refusal(f"{key}.scales", NO_WEIGHT)
