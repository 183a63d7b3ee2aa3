"""Join the results of a job that was cut into shards."""

from collections import Counter
from dataclasses import asdict
from pathlib import Path

from docfuse.corpus.documents import load_documents, write_documents
from docfuse.files import atomic, read_json, write_json
from docfuse.workflow.plan import Job, TaskPlan, summary_of


class JoinJob(Job):
    """The base class of the jobs that join shards, in their order, and sum up their summaries."""

    shards: list[Path]

    def named_inputs(self) -> list[tuple[Path, tuple[str, ...]]]:
        return [(path, ("shards",)) for shard in self.shards for path in (shard, summary_of(shard))]


class JoinSyntheticJob(JoinJob):
    """Join back-translated shards, in their order, into synthetic documents."""

    step = "join"

    def run(self) -> None:
        size = write_documents(self.output, (document for path in self.shards for document in load_documents(path)))
        minutes = sum(read_json(summary_of(path))["minutes"] for path in self.shards)
        write_json(summary_of(self.output), {"minutes": minutes, **asdict(size)})


def plan_synthetic(plan: TaskPlan, whole: Job, corpus: str) -> Path:
    """Cut a job that writes synthetic documents into shards, and join their results. Only `mono` needs several."""
    count = plan.task.back_translation.shards if corpus == "mono" else 1
    shards = plan.add_shards(whole, count, plan.layout.synthetic_shard, corpus=whole.output.stem)
    return plan.add_with_summary(JoinSyntheticJob(output=whole.output, shards=shards), same_as=whole)


class JoinTranslationJob(JoinJob):
    """Join a test set's translated shards, in their order."""

    def run(self) -> None:
        with atomic(self.output) as draft:
            draft.write_bytes(b"".join(path.read_bytes() for path in self.shards))
        summaries = [read_json(summary_of(path)) for path in self.shards]
        totals = {
            "minutes": sum(summary["minutes"] for summary in summaries),
            "cut": sum((Counter(summary["cut"]) for summary in summaries), Counter[str]()),
            "device": ", ".join(sorted({summary["device"] for summary in summaries})),
            "changed": [record for summary in summaries for record in summary.get("changed", ())],
        }
        write_json(summary_of(self.output), totals)
