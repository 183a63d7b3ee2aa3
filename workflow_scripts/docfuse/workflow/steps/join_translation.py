"""Join a test set's translated shards, in their order."""

from collections import Counter

from docfuse.files import atomic, read_json, write_json
from docfuse.workflow.layout import summary_of
from docfuse.workflow.plan.jobs import JoinJob


def run(job: JoinJob) -> None:
    with atomic(job.output) as draft:
        draft.write_bytes(b"".join(path.read_bytes() for path in job.shards))
    summaries = [read_json(summary_of(path)) for path in job.shards]
    totals = {
        "minutes": sum(summary["minutes"] for summary in summaries),
        "cut": sum((Counter(summary["cut"]) for summary in summaries), Counter[str]()),
        "device": ", ".join(sorted({summary["device"] for summary in summaries})),
    }
    write_json(summary_of(job.output), totals)
