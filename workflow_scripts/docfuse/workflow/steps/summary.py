"""What a timed step leaves beside its output, for Table 4."""

import time
from pathlib import Path

from docfuse.files import write_json
from docfuse.workflow.layout import summary_of


def write_summary(output: Path, start: float, **entries: object) -> None:
    """`start` is `time.perf_counter()` from when the models were loaded."""
    write_json(summary_of(output), {"minutes": (time.perf_counter() - start) / 60, **entries})
