"""How long Snakemake takes to plan the whole paper."""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from docfuse import SNAKEFILE
from docfuse.files import write_json

OUTPUT = Path("results/benchmarks/planning.json")
MOST_SECONDS = 15


def dry_run(target: str) -> float:
    """Return the seconds that `snakemake -n` takes for a target, in an empty folder."""
    command = [sys.executable, "-m", "snakemake", "-n", target, "--snakefile", str(SNAKEFILE)]
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        return time.perf_counter() - start


def main() -> None:
    seconds = {target: statistics.median(dry_run(target) for _ in range(3)) for target in ("report", "table1")}
    write_json(OUTPUT, seconds)
    for target, median in seconds.items():
        print(f"snakemake -n {target}: {median:.1f} s, the median of three")
    if max(seconds.values()) >= MOST_SECONDS:
        sys.exit(f"beyond the limit of {MOST_SECONDS} s")


if __name__ == "__main__":
    main()
