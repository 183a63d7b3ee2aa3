"""Join a test set's translated shards, in their order."""

from collections import Counter

from docfuse.files import atomic, read_json, write_json
from docfuse.workflow.plan import summary_of
from docfuse.workflow.steps.join import JoinJob


class JoinTranslationJob(JoinJob):
    def run(self) -> None:
        with atomic(self.output) as draft:
            draft.write_bytes(b"".join(path.read_bytes() for path in self.shards))
        summaries = [read_json(summary_of(path)) for path in self.shards]
        totals = {
            "minutes": sum(summary["minutes"] for summary in summaries),
            "cut": sum((Counter(summary["cut"]) for summary in summaries), Counter[str]()),
            "device": ", ".join(sorted({summary["device"] for summary in summaries})),
        }
        write_json(summary_of(self.output), totals)
