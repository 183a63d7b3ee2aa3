"""Translate a folder of the user's documents, in shards of whole files."""

import logging
import shutil
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

from docfuse.config.schema import Config, Task
from docfuse.config.translating import PRESET, Translating
from docfuse.corpus.shards import Shard
from docfuse.errors import UserError
from docfuse.files import atomic_folder, read_json, write_json
from docfuse.formats.segments import Input
from docfuse.methods.setup import Setup
from docfuse.search.settings import BeamSettings
from docfuse.workflow.plan import NOT_APPLICABLE, Job, SystemPlan, TaskPlan, Unavailable, summary_of
from docfuse.workflow.plan.graph import Graph
from docfuse.workflow.plan.scores import at_each_seed
from docfuse.workflow.steps.join import JoinJob
from docfuse.workflow.steps.tune import plan_setup


class TranslateFilesJob(Job):
    """Translate some of a folder's files. A job that is run again goes on from its journal."""

    system: Setup
    decoding: BeamSettings
    documents: Path
    format: str | None = None
    encoding: str = "utf-8"
    split_sentences: bool = True
    strict: bool = False
    shard: Shard = Shard()

    def run(self) -> None:
        from docfuse.methods.running import load
        from docfuse.translation.pile import find_pile, journal_beside
        from docfuse.translation.pipeline import Pipeline
        from docfuse.translation.running import Run

        logging.basicConfig(format="docfuse: warning: %(message)s")
        start, faults = time.perf_counter(), Counter[str]()
        with atomic_folder(self.output) as draft:
            whole = find_pile(Input(self.documents, self.encoding, self.system.languages), draft, self.format)
            sizes = (Path(str(each.source.file)).stat().st_size + 1 for each in whole.documents)
            own = [whole.documents[index] for index in self.shard.share(sizes)]
            left_out = whole.left_out if self.shard.index == 0 else []
            pile = replace(whole, documents=own, journal=journal_beside(self.output), left_out=left_out)
            pile.check()
            if own:
                run = Run(Pipeline(load(self.system), self.decoding, splits=self.split_sentences), self.strict)
                run.translate(pile)
                faults = run.faults
        self.write_summary(start, files=len(own), faults=faults, left_out=list(map(str, left_out)))


class JoinFilesJob(JoinJob):
    """Gather the shards' files in one folder."""

    def run(self) -> None:
        with atomic_folder(self.output) as draft:
            for shard in self.shards:
                shutil.copytree(shard, draft, dirs_exist_ok=True)
        summaries = [read_json(summary_of(shard)) for shard in self.shards]
        totals = {name: sum(summary[name] for summary in summaries) for name in ("minutes", "files")}
        faults = sum((Counter(summary["faults"]) for summary in summaries), Counter[str]())
        write_json(summary_of(self.output), totals | {"faults": faults, "left_out": summaries[0]["left_out"]})
        print(f"Translated {totals['files']} files into {self.output}.")
        for kind, count in faults.items():
            print(f"Sentences with {kind}: {count}. The shards' logs name their lines.")


def plan_files(settings: Translating, config: Config, graph: Graph) -> Path:
    system = _system(settings, config, graph)
    try:
        if system.record.tm is None or system.record.translations is not None:
            raise Unavailable(NOT_APPLICABLE)
        setup = plan_setup(system).model_copy(update={"languages": system.plan.languages, **system.record.steering()})
    except Unavailable as reason:
        raise UserError(f"config: translate.system: '{system.name}' cannot translate in this task: {reason}") from None
    whole = TranslateFilesJob(
        output=Path(graph.layout.translated),
        system=setup,
        decoding=system.decoding(),
        documents=settings.input,
        **settings.model_dump(include={"format", "encoding", "split_sentences", "strict"}),
    )
    shards = system.plan.add_shards(whole, settings.shards, graph.layout.translated_shard)
    return system.plan.add_with_summary(JoinFilesJob(output=whole.output, shards=shards), same_as=whole)


def _system(settings: Translating, config: Config, graph: Graph) -> SystemPlan:
    """The system at its first seeds. A preset is planned as a task of its own, which no table shows."""
    record = settings.record(config.all_systems)
    if settings.system:
        first = at_each_seed(TaskPlan(config, settings.task or config.tasks[0], graph), settings.system)[0]
        return SystemPlan(first.plan, first.name, record, first.seeds)
    own = {"task_settings": {PRESET: Task.model_validate(settings.preset_task())}, "decoding": BeamSettings()}
    seeds = {role: values[0] for role, values in config.seeds}
    return SystemPlan(TaskPlan(config.model_copy(update=own), PRESET, graph), PRESET, record, seeds)
