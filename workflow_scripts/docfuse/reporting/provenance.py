"""Where a run's results come from, as its jobs noted it."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from docfuse.reporting.finished import Finished
from docfuse.workflow.plan.stamps import read_stamp


@dataclass
class Step:
    jobs: int = 0
    seconds: float = 0
    longest: float = 0
    peak_mb: float = 0


@dataclass
class Provenance:
    steps: dict[str, Step] = field(default_factory=lambda: defaultdict(Step))
    packages: dict[str, dict[str, set[str]]] = field(default_factory=lambda: defaultdict(lambda: defaultdict(set)))
    """For each package and version, the steps that used it."""
    checksums: dict[str, str] = field(default_factory=dict)


def provenance(finished: Finished) -> Provenance:
    """Of purged results too, since their stamps are kept."""
    found, graph = Provenance(), finished.plan.graph
    for job in map(graph.jobs.__getitem__, graph.outputs):
        stamp = read_stamp(Path(job.stamp))
        if stamp and stamp.lineage == job.lineage and stamp.seconds is not None:
            step = found.steps[job.stage]
            step.jobs, step.seconds = step.jobs + 1, step.seconds + stamp.seconds
            step.longest, step.peak_mb = max(step.longest, stamp.seconds), max(step.peak_mb, stamp.peak_mb or 0)
            found.checksums |= stamp.checksums
            for package, version in stamp.packages.items():
                found.packages[package][version].add(job.stage)
    return found
