"""Read a validation, test or challenge set, and derive the sets of the context ablation from it."""

import sys
from collections import Counter
from pathlib import Path

from docfuse.corpus.documents import sample
from docfuse.errors import UserError
from docfuse.sources.records import EvaluationSource
from docfuse.sources.testsets import read_passages
from docfuse.testsets.passages import (
    Condition,
    as_items,
    load_passages,
    shuffle_context,
    under_condition,
    write_passages,
)
from docfuse.workflow.plan import NOT_SUPPLIED, Job, TaskPlan, Unavailable
from docfuse.workflow.steps.download import with_local_files


class TestsetJob(Job):
    """Read a validation, test or challenge set. Nothing is dropped from it."""

    source: EvaluationSource
    languages: tuple[str, str] = ("en", "de")

    def outside_data(self) -> list[Path]:
        return list(self.source.paths.values())

    def run(self) -> None:
        source, repairs = self.source, Counter[str]()
        passages = read_passages(source, repairs, self.languages)
        if source.without_sample:
            # Comparing texts also removes the repeats of a held-out item.
            taken = {(*p.source_context, *p.source) for p in sample(passages, source.without_sample, source.seed)}
            if not (passages := [p for p in passages if (*p.source_context, *p.source) not in taken]):
                raise UserError(f"nothing is left for {self.output}; lower its `without_sample`")
        if source.sample:
            passages = sample(passages, source.sample, source.seed)
        if source.shuffle_context:
            passages = shuffle_context(passages, source.seed)
        write_passages(self.output, passages)
        print(f"{len(passages)} passages; repairs: {dict(repairs)}", file=sys.stderr)


def plan_testset(plan: TaskPlan, name: str) -> Path:
    if (given := plan.config.testset(plan.name, name)) is None:
        raise Unavailable(NOT_SUPPLIED)
    if (output := plan.path(plan.layout.testset, testset=name)) in plan.graph.jobs:
        return output
    base, condition = plan.config.ablated(plan.name, name)
    if condition:
        testset, items, context = plan_testset(plan, base), plan.config.ablation.items, plan.task.context
        job = AblationJob(output=output, testset=testset, condition=condition, items=items, context=context)
        return plan.graph.add(job)
    source = with_local_files(plan, given).model_copy(update={"shards": 1})  # only decoding is sharded
    return plan.graph.add(TestsetJob(output=output, source=source, languages=plan.languages))


def plan_whole_testset(plan: TaskPlan, name: str) -> Path:
    """The set without sampling, for exclusion: a sample must not let the rest into training, or retrain anything."""
    plain = {"sample": None, "seed": 1, "shuffle_context": False, "shards": 1, "without_sample": 0}
    source = with_local_files(plan, plan.task.testsets[name]).model_copy(update=plain)
    output = plan.path(plan.layout.testset, testset=f"{name}+whole")
    return plan.graph.add(TestsetJob(output=output, source=source, languages=plan.languages))


class AblationJob(Job):
    """Draw a sample of a test set's sentences, and give them true, shuffled, fixed or no context."""

    testset: Path
    condition: Condition
    items: int
    context: int

    def run(self) -> None:
        if not (items := sample(as_items(load_passages(self.testset), self.context), self.items, seed=1)):
            raise UserError(f"no sentence of {self.testset} has context; name another set as `ablation.testset`")
        write_passages(self.output, under_condition(items, self.condition))
