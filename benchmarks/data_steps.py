"""How the data steps scale, in time and peak memory, and their rate against bare SentencePiece encoding."""

import argparse
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path
from typing import Any

from sentencepiece import SentencePieceProcessor

from benchmarks.text import write_pairs
from docfuse.config.schema import Task
from docfuse.corpus.cleaning import Cleaning
from docfuse.files import write_json
from docfuse.sources.records import TrainingSource
from docfuse.subwords.learning import VocabularySettings
from docfuse.subwords.vocabulary import SUBWORD_MODEL
from docfuse.testsets.passages import Passage, write_passages
from docfuse.workflow.plan.job import Job
from docfuse.workflow.steps import job_text
from docfuse.workflow.steps.back_translate import MixJob
from docfuse.workflow.steps.binarise import BinariseJob
from docfuse.workflow.steps.corpus import CorpusJob
from docfuse.workflow.steps.vocabulary import VocabularyJob

OUTPUT = Path("results/benchmarks/data_steps.json")
MOST_GROWTH, MOST_GB, LEAST_RATE = 12, 2, 0.7


def steps(folder: Path) -> dict[str, Job]:
    """The workflow's own jobs, with the paper's settings."""
    corpus, vocabulary, valid = folder / "corpus.tsv", folder / "vocabulary", folder / "valid.jsonl"
    write_passages(valid, [Passage(["One."], ["Eins."])])
    source = TrainingSource(format="news-commentary", files={"text": folder / "raw.tsv"})
    binary: dict[str, Any] = {"vocabulary": vocabulary, "valid": valid, "sides": (0, 1), "no_larger_than": None}
    binary |= {"max_positions": 1024, "shard_examples": Task.model_fields["shard_examples"].default}
    shapes: dict[str, Any] = {"authentic_as": "pseudo-documents", "synthetic_as": "documents"}
    return {
        "clean": CorpusJob(output=corpus, sources=[source], languages=("en", "de"), sides=2, cleaning=Cleaning()),
        "vocabulary": VocabularyJob(output=vocabulary, corpus=corpus, settings=VocabularySettings()),
        # With context, since that is the most work.
        "binarise": BinariseJob(output=folder / "binary", documents=[corpus], sentences=[], context=2, **binary),
        "shuffle and mix": MixJob(output=folder / "mix.tsv", authentic=corpus, synthetic=corpus, **shapes),
    }


def measure(job: Job) -> dict[str, float]:
    """In a process of its own, start-up included."""
    start = time.perf_counter()
    with subprocess.Popen([sys.executable, "-m", "docfuse", "step"], stdin=subprocess.PIPE, text=True) as process:
        assert process.stdin
        process.stdin.write(job_text(job))
        process.stdin.close()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{job.step} failed")
    return {"seconds": time.perf_counter() - start, "peak_gb": usage.ru_maxrss * 1024 / 1e9}


def bare_rate(folder: Path, pairs: int, threads: int) -> float:
    """Pairs a second, with the text in memory and the ids thrown away."""
    processor, seconds = SentencePieceProcessor(model_file=str(folder / "vocabulary" / SUBWORD_MODEL)), 0.0
    with (folder / "corpus.tsv").open(encoding="utf-8") as stream:
        lines = islice(stream, pairs)
        while block := [side for line in islice(lines, 5000) for side in line.rstrip("\n").split("\t")[1:]]:
            start = time.perf_counter()
            processor.encode(block, num_threads=threads)
            seconds += time.perf_counter() - start
    return pairs / seconds


def run_size(pairs: int, sample: int) -> dict[str, Any]:
    with tempfile.TemporaryDirectory(dir=OUTPUT.parent) as name:
        folder = Path(name)
        # A child's peak memory starts from its parent's, so this process stays small.
        with multiprocessing.Pool(1) as pool:
            pool.apply(write_pairs, (folder / "raw.tsv", pairs))
        measured = {step: measure(job) for step, job in steps(folder).items()}
        ours = pairs / (measured["clean"]["seconds"] + measured["binarise"]["seconds"])
        cores = len(os.sched_getaffinity(0))
        bare = {"one_thread": bare_rate(folder, sample, 1), "all_cores": bare_rate(folder, sample, cores)}
    return {"pairs": pairs, "steps": measured, "pairs_a_second": ours, "bare_pairs_a_second": bare}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hundred-thousands", type=int, default=5, metavar="N", help="of pairs in the smaller run")
    pairs = parser.parse_args().hundred_thousands * 100_000
    OUTPUT.parent.mkdir(parents=True, exist_ok=True)
    small, large = runs = [run_size(size, sample=min(pairs, 200_000)) for size in (pairs, 10 * pairs)]
    write_json(OUTPUT, {"data": "synthetic", "runs": runs})

    misses = []
    print(f"\n{'synthetic text':24}{pairs:>12,}{10 * pairs:>12,}  growth  peak GB")
    for step, first in small["steps"].items():
        second = large["steps"][step]
        growth, peak = second["seconds"] / first["seconds"], max(first["peak_gb"], second["peak_gb"])
        print(f"{step:24}{first['seconds']:10.1f} s{second['seconds']:10.1f} s{growth:8.1f}{peak:9.2f}")
        misses += [step] * (growth > MOST_GROWTH or peak >= MOST_GB)
    for run in runs:
        ours, bare = run["pairs_a_second"], run["bare_pairs_a_second"]
        against = ", ".join(
            f"{ours / rate:.2f} times SentencePiece on {name.replace('_', ' ')}" for name, rate in bare.items()
        )
        print(f"{run['pairs']:,} pairs cleaned, encoded and binarised on one core: {ours:,.0f} a second; {against}")
        misses += ["rate"] * (ours < LEAST_RATE * bare["one_thread"])
    if misses:
        sys.exit(
            f"beyond the limits ({MOST_GROWTH} times, {MOST_GB} GB, {LEAST_RATE} of the rate): {', '.join(misses)}"
        )


if __name__ == "__main__":
    main()
