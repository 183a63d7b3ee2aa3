"""The screen of `docfuse plan`: what some targets still need, and what that will cost."""

import logging
import os
import shlex
import textwrap
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from requests.utils import get_netrc_auth
from tabulate import tabulate

from docfuse.config.site import Storage
from docfuse.errors import UserError, unknown
from docfuse.reporting.cells import Cell
from docfuse.workflow.launch import read_config
from docfuse.workflow.overview.subset import Subset, cells_of, cheapest_subset
from docfuse.workflow.plan import NOT_APPLICABLE, Job
from docfuse.workflow.plan.estimate import BASIS, Estimator
from docfuse.workflow.plan.experiment import Plan
from docfuse.workflow.plan.graph import METRIC_OFF
from docfuse.workflow.plan.sizes import UnknownSizeError, hub_name, weight_bytes
from docfuse.workflow.site import place
from docfuse.workflow.steps.download import DownloadJob
from docfuse.workflow.steps.import_model import ImportJob
from docfuse.workflow.steps.score import FetchCometJob
from docfuse.workflow.steps.train import MiniAttentionJob, TrainJob

_WIDTH, _INDENT = 110, " " * 13
_HEADER = ["task", "jobs done", "to train", "GPU hours", "results", "scratch", "downloads"]
_UNITS = (("TB", 1e12), ("GB", 1e9), ("MB", 1e6), ("kB", 1e3))


class Outlook:
    """The jobs that some targets need."""

    def __init__(self, targets: Sequence[str], config_files: Sequence[Path], overrides: Sequence[str]) -> None:
        """The arguments are those of the command line."""
        self.targets, self.config_files, self.overrides = targets, config_files, overrides
        self.plan = plan = Plan(read_config(config_files, overrides))
        _link_existing_storage(plan)
        self.estimator = Estimator(plan.graph)
        files = [path for target in targets for path in _files_of(plan, target)]
        self.needed, self.left = list(plan.graph.ancestors(files)), self.estimator.left(files)
        self.costs = {job.output: self.estimator.cost(job) for job in self.left}
        outputs = {job.output for job in self.needed}
        self.tables = [name for name in plan.tables if plan.graph.jobs[plan.targets[name][0]].output in outputs]

    def text(self) -> str:
        title = f"What is left to do for {_listed(self.targets)}, in the experiment {self.plan.config.experiment}:"
        groups = {task: [job for job in self.needed if self._task_of(job) == task] for task in self.plan.tasks}
        rows = [self._row(task, jobs) for task, jobs in groups.items() if jobs and len(groups) > 1]
        rows.append(self._row("total", self.needed))
        parts = [
            _paragraphs("Downloads", _describe_downloads(self.left, self.plan.config.mirror)),
            _paragraphs("Logins", _logins(self.left) or ["none"]),
            _paragraphs("To train", self._models(self.left) or ["nothing"]),
            _paragraphs("Trained", self._models(filter(self.estimator.is_finished, self.needed))),
            _paragraphs("Empty cells", _gaps(cell for name in self.tables for cell in cells_of(self.plan, name))),
        ]
        subset = cheapest_subset(self.plan, self.tables, self.estimator)
        small = self._narrowed(subset) if subset else None
        if small and (row := small._row("subset", small.needed))[2:] != rows[-1][2:]:  # it costs less than the total
            rows.append(row)
            about = f"The cheapest useful subset is {subset}. It needs {'a' if _logins(small.left) else 'no'} login"
            parts += [_paragraphs("Subset", [f"{about}, and the full run reuses its work:"]), small._command()]
        table = tabulate(rows, _HEADER, colalign=["left", *["right"] * 6], disable_numparse=True)
        basis = _paragraphs("Basis", [f"{BASIS} {self._data_basis()}"])
        return "\n\n".join([title, table, "\n".join(filter(None, parts)), basis])

    def _row(self, name: str, needed: Sequence[Job]) -> list[object]:
        left = [job for job in needed if job.output in self.costs]
        costs = [self.costs[job.output] for job in left]
        hours = _hours(sum(cost.gpu_hours for cost in costs))
        disk = _bytes(sum(cost.kept_bytes for cost in costs)), _bytes(sum(cost.scratch_bytes for cost in costs))
        figures = [_at_least(figure, any(cost.unknown for cost in costs)) for figure in (hours, *disk)]
        # A download belongs to no task, so it is found from the jobs that read it.
        sizes = [size for _, size in _downloads(self.estimator.left(job.output for job in left))]
        downloads = _at_least(_bytes(sum(filter(None, sizes))), None in sizes)
        return [name, f"{len(needed) - len(left):,} of {len(needed):,}", sum(map(_trains, left)), *figures, downloads]

    def _task_of(self, job: Job) -> str:
        layout = self.plan.layout
        return str(job.output).removeprefix(f"{layout.scratch}/").removeprefix(f"{layout.root}/").partition("/")[0]

    def _models(self, jobs: Iterable[Job]) -> list[str]:
        """A line for each task, or for several tasks that have the same models."""
        models, tasks = list(filter(_trains, jobs)), dict[str, list[str]]()
        for task in self.plan.tasks:
            if names := sorted(job.output.name for job in models if self._task_of(job) == task):
                tasks.setdefault(_listed(names), []).append(task)
        return [f"{', '.join(its_tasks)}: {names}" for names, its_tasks in tasks.items()]

    def _narrowed(self, subset: Subset) -> "Outlook | None":
        """The subset is planned anew from its arguments, so its figures are those of what the user would run."""
        entries = [f"{key}=[{','.join(names)}]" for key, names in subset.settings.items()]
        logging.disable(logging.WARNING)  # it would warn of the rows that the subset is meant to leave out
        try:
            return Outlook([subset.table], self.config_files, [*self.overrides, *entries])
        except UserError:  # one of the config's own systems needs a task that the subset leaves out
            return None
        finally:
            logging.disable(logging.NOTSET)

    def _command(self) -> str:
        words = ["docfuse", "run", *self.targets, "--configfile", *map(str, self.config_files)]
        return "  " + shlex.join([*words, "--config", *self.overrides] if self.overrides else words)

    def _data_basis(self) -> str:
        origins = Counter(origin for each in self.estimator.sizes.origins.values() for origin in each)
        shares = ", ".join(f"{count} {origin}" for origin, count in origins.most_common())
        text = f"Sizes of corpora and test sets: {shares}." if shares else ""
        if names := sorted({cost.unknown for cost in self.costs.values()} - {""}):
            text += f" The jobs that read {_listed(names, 4)} cannot be estimated until the target `fetch` has run."
        return f"{text} A + marks a sum with unknown parts."


def _link_existing_storage(plan: Plan) -> None:
    """A new working directory lacks the links to results that are stored elsewhere. No link of a run is changed."""
    links = {"results": plan.layout.root, "scratch": plan.layout.scratch, "downloads": plan.layout.downloads}
    folders = {key: getattr(plan.config.storage, key) for key, link in links.items() if not os.path.lexists(link)}
    if existing := {key: folder for key, folder in folders.items() if folder and folder.is_dir()}:
        place(Storage(**existing), plan.layout)


def _files_of(plan: Plan, target: str) -> list[Path]:
    targets = plan.targets | {"report": [Path(plan.layout.report)]}
    if target in targets:
        return targets[target]
    if "/" in target and plan.job_for(Path(target)):
        return [Path(target)]
    raise unknown("target", target, map(str, plan.graph.jobs) if target.startswith(plan.layout.root) else targets)


def _trains(job: Job) -> bool:
    return isinstance(job, TrainJob | MiniAttentionJob)


def _downloads(jobs: Iterable[Job]) -> list[tuple[str, int | None]]:
    """The name of each file or model that the jobs fetch, with its bytes if they are known."""
    files, models = [], dict[str, int | None]()
    for job in jobs:
        if isinstance(job, DownloadJob):
            files.append((job.entry or job.output.name, job.download.size))
        elif isinstance(job, FetchCometJob) and not Path(job.model).exists():
            models[job.model] = None
        elif isinstance(job, ImportJob) and (name := hub_name(job)):
            models[name] = None
            with suppress(UnknownSizeError):
                models[name] = weight_bytes(job)
    return sorted([*files, *models.items()], key=lambda download: (-(download[1] or 0), download[0]))


def _describe_downloads(jobs: Iterable[Job], mirror: Path | None) -> list[str]:
    if not (downloads := _downloads(jobs)):
        return ["none"]
    lines = [_listed([f"{name} ({_bytes(size)})" for name, size in downloads if size], 5)]
    if others := [name for name, size in downloads if not size]:
        lines.append(f"size unknown: {_listed(others, 8)}")
    if folder := mirror or os.environ.get("DOCFUSE_MIRROR"):
        lines.append(f"A file that is in the mirror {folder} is copied from there instead.")
    return lines


def _logins(jobs: Iterable[Job]) -> list[str]:
    """A line for each login, which says whether it is set. It never shows the login itself."""
    needs: Counter[str] = Counter()
    for job in jobs:
        if isinstance(job, DownloadJob) and (variables := job.download.login_variables):
            is_set = all(map(os.environ.get, variables)) or get_netrc_auth(job.download.url)
            where = f"{' and '.join(variables)}, or {urlsplit(job.download.url).hostname} in ~/.netrc"
            needs[f"{where} ({'set' if is_set else 'not set'})"] += 1
    return [f"{login}, for {count} of the files" for login, count in needs.items()]


def _gaps(cells: Iterable[Cell]) -> list[str]:
    """Why cells will stay empty, where the user could change that."""
    gaps = Counter((cell.task, cell.missing) for cell in cells if cell.missing not in ("", NOT_APPLICABLE, METRIC_OFF))
    return [_listed([f"{count} of {task} ({reason})" for (task, reason), count in gaps.items()])] if gaps else []


def _paragraphs(label: str, texts: Iterable[str]) -> str:
    lines = [line for text in texts for line in textwrap.wrap(text, _WIDTH - len(_INDENT), break_on_hyphens=False)]
    return label.ljust(len(_INDENT)) + f"\n{_INDENT}".join(lines) if lines else ""


def _listed(names: Sequence[str], most: int = 14) -> str:
    return ", ".join(names) if len(names) <= most + 1 else f"{', '.join(names[:most])} and {len(names) - most} more"


def _at_least(figure: str, is_partial: bool) -> str:
    return figure if not is_partial else "unknown" if figure == "0" else f"{figure}+"


def _hours(hours: float) -> str:
    rounded = float(f"{hours:.{3 if hours >= 100 else 2}g}")
    return "<0.1" if 0 < hours < 0.1 else f"{rounded:,.10g}"


def _bytes(count: float) -> str:
    unit, size = next((unit, size) for unit, size in _UNITS if count >= size or size == 1e3)
    return f"{count / size:,.{int(count < 10 * size)}f} {unit}" if count else "0"
