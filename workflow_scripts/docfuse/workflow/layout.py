"""Where everything lies under `results/`, as patterns that rules and the plan share.

The `storage` settings turn `root`, `scratch` and `downloads` into links, so no job knows where they lead.
"""

from pathlib import Path

STATE = Path(".snakemake", "docfuse")
"""Holds locks and remembered checksums. Nothing in it is a result."""
TABLE_FORMATS = ("tsv", "md", "tex", "json")
FIGURE_FORMATS = ("svg", "pdf", "tsv", "md", "tex")


class Layout:
    def __init__(self, experiment: str) -> None:
        self.downloads = "results/_downloads"  # shared by all experiments
        self.download = self.downloads + "/{key}/{file}"
        self.comet_model = self.downloads + "/comet/{key}"

        self.root = root = f"results/{experiment}"
        task = root + "/{task}"
        self.planted = task + "/planted"
        self.planted_cohesion = task + "/planted_cohesion"
        self.testset = task + "/testsets/{testset}.jsonl"
        self.vocabulary = task + "/vocabulary"
        self.synthetic = task + "/synthetic/{corpus}.tsv"
        self.trained = task + "/trained/{model}"
        self.model = task + "/models/{model}"
        self.imported = task + "/imported/{model}"
        self.scales = task + "/scales/{system}"
        self.translation = task + "/translations/{system}/{testset}.txt"
        self.alignment = task + "/alignments/{system}/{testset}.txt"
        self.overlap = task + "/overlaps/{corpus}/{testset}.json"
        self.examples = task + "/examples/{system}/{testset}.json"
        self.score = task + "/scores/{system}/{testset}.{metric}.json"
        self.table = root + "/tables/{table}"
        self.figure = root + "/figures/figure1"
        self.report = root + "/report.html"
        self.interim_report = root + "/report_so_far.html"
        self.translated = root + "/translated"
        self.logs = root + "/logs"
        self.stamps = root + "/stamps"
        self.scores = root + "/scores.tsv"
        self.environment = root + "/checks/{environment}.packages.json"
        self.gpu = root + "/checks/{environment}.gpu.json"
        self.preflight = root + "/preflight.md"

        self.scratch = root + "/scratch"
        work = self.scratch + "/{task}"
        self.corpus = work + "/corpora/{corpus}.tsv"
        self.mix = work + "/mixes/{mix}.tsv"
        self.binary = work + "/binary/{model}"
        self.checkpoints = work + "/checkpoints/{model}"
        self.synthetic_shard = work + "/back_translation/{corpus}/{shard}.tsv"
        self.translation_shard = work + "/translation_shards/{system}/{testset}/{shard}.txt"
        self.translated_shard = work + "/translated/{shard}"
        self.grid_shard = work + "/grid_shards/{system}/{shard}.npz"
        self.grid_journal = work + "/grid_journals/{system}/{shard}"

    def log(self, pattern: str) -> str:
        name = pattern.removeprefix(self.scratch + "/").removeprefix(self.root + "/").removeprefix("results/")
        return f"{self.logs}/{name}.log"

    def stamp(self, output: Path) -> str:
        """Where the stamp of an output lies. A downloaded file has none, since its path names its content."""
        if str(output).startswith(self.root + "/"):
            return f"{self.stamps}{str(output).removeprefix(self.root)}.stamp"
        return f"{output}.stamp" if output.parent == Path(self.comet_model).parent else ""

    def is_replaceable(self, path: Path) -> bool:
        """True for a file that may be purged: it can be made again, and what was made from it still stands."""
        return str(path).startswith((self.scratch + "/", self.downloads + "/"))

    @staticmethod
    def with_summary(pattern: str) -> list[str]:
        return [pattern, str(summary_of(Path(pattern)))]


def summary_of(path: Path) -> Path:
    """The file beside an output that holds the counts and times of the job that wrote it."""
    return path.with_name(f"{path.name}.json")
