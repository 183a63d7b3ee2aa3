"""Where everything lies under `results/<experiment>/`, as patterns that rules and the plan share."""

from pathlib import Path

TABLE_FORMATS = ("tsv", "md", "tex", "json")
FIGURE_FORMATS = ("svg", "pdf", "tsv", "md", "tex")


class Layout:
    def __init__(self, experiment: str) -> None:
        self.root = root = f"results/{experiment}"
        task = root + "/{task}"
        self.download = "results/_downloads/{checksum}/{file}"  # shared by all experiments
        self.planted = task + "/planted"
        self.corpus = task + "/corpora/{corpus}.tsv"
        self.testset = task + "/testsets/{testset}.jsonl"
        self.vocabulary = task + "/vocabulary"
        self.shard = task + "/back_translation/{corpus}/{shard}.tsv"
        self.synthetic = task + "/synthetic/{corpus}.tsv"
        self.mix = task + "/mixes/{mix}.tsv"
        self.binary = task + "/binary/{model}"
        self.checkpoints = task + "/checkpoints/{model}"
        self.model = task + "/models/{model}"
        self.scales = task + "/scales/{system}"
        self.translation = task + "/translations/{system}/{testset}.txt"
        self.score = task + "/scores/{system}/{testset}.{metric}.json"
        self.table = root + "/tables/{table}"
        self.figure = root + "/figures/figure1"
        self.report = root + "/report.html"
        self.scores = root + "/scores.tsv"

    def log(self, pattern: str) -> str:
        return f"{self.root}/logs/{pattern.removeprefix(self.root + '/').removeprefix('results/')}.log"

    @staticmethod
    def with_summary(pattern: str) -> list[str]:
        return [pattern, str(summary_of(Path(pattern)))]


def summary_of(path: Path) -> Path:
    """The counts and times of the step that wrote a file or folder."""
    return path.with_name(f"{path.name}.json")
