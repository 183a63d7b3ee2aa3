"""The report's plots, of whatever has finished. None tells its lines or marks apart by colour alone."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, ScalarFormatter

from docfuse.files import read_json
from docfuse.metrics.significance import interval
from docfuse.models.manifest import read_manifest
from docfuse.reporting.finished import Finished
from docfuse.reporting.results import means
from docfuse.search.settings import SCALES_FILE, TRIALS
from docfuse.workflow.layout import summary_of
from docfuse.workflow.plan.jobs import TrainJob
from docfuse.workflow.plan.task import ModelPlan

_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#000000", "#cc79a7", "#e69f00")
_MARKERS, _LINES = "osD^v<>PX*h", ("-", "--", ":", "-.")
_BY_DISTANCE = ("baseline", "lm_static", "lm_on_the_fly", "lm_rerank_pronouns", "bt", "doc_baseline")


@dataclass(frozen=True)
class Plot:
    title: str
    caption: str
    svg: bytes


def plots(finished: Finished) -> Iterator[Plot]:
    for name, task in finished.plan.tasks.items():
        for draw in (_grid, _cost, _distance, _curves):
            figure = Figure(figsize=(6.4, 4), layout="constrained")
            if texts := draw(figure, task, finished):
                figure.savefig(svg := io.BytesIO(), format="svg", metadata={"Date": None})
                yield Plot(
                    f"{texts[0]}: {name}{' (synthetic data)' if task.task.planted else ''}", texts[1], svg.getvalue()
                )


def _axes(figure: Figure, x: str, y: str) -> Axes:
    axes = figure.subplots()
    axes.set(xlabel=x, ylabel=y)
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def _styles() -> Iterator[dict]:
    return (
        {"color": c, "marker": m, "linestyle": s} for c, m, s in zip(cycle(_COLOURS), cycle(_MARKERS), cycle(_LINES))
    )


def _grid(figure: Figure, task: ModelPlan, finished: Finished) -> tuple[str, str] | None:
    folder = task.path(task.layout.scales, system="lm_static")
    if not finished.has(folder):
        return None
    chosen, trials = read_json(folder / SCALES_FILE)["scales"]["values"], read_json(folder / TRIALS)
    first = {
        tuple(t["scales"]["values"][1:]): (t.get("rounds") or [t])[0]
        for t in trials
        if t["scales"]["values"][0] == chosen[0]
    }
    lm, ilm = (sorted({point[side] for point in first}) for side in (0, 1))
    values = np.array([[first[x, y]["bleu"] for x in lm] for y in ilm])
    axes = _axes(figure, "LM scale", "internal LM scale")
    figure.colorbar(axes.pcolormesh(values, cmap="cividis"), label="validation BLEU")
    axes.set_xticks(np.arange(len(lm)) + 0.5, [f"{x:g}" for x in lm])
    axes.set_yticks(np.arange(len(ilm)) + 0.5, [f"{y:g}" for y in ilm])
    for (row, column), value in np.ndenumerate(values):
        colour = "black" if value > (values.max() + values.min()) / 2 else "white"
        axes.text(column + 0.5, row + 0.5, f"{value:.0f}", ha="center", va="center", size=8, color=colour)
    x, y = lm.index(chosen[1]), ilm.index(chosen[2])
    axes.plot([x, x + 1, x + 1, x, x], [y, y, y + 1, y + 1, y], color="#d55e00", linewidth=2.5, clip_on=False)
    shown = next(iter(first.values()))
    raced = any(len(trial.get("rounds", [])) > 1 for trial in trials)
    basis = (
        f" This is racing's first round, on {shown['sentences']} sentences at beam {shown['beam']}." if raced else ""
    )
    return (
        "The grid",
        f"Validation BLEU at the chosen TM scale, {chosen[0]:g}. The frame marks the chosen point.{basis}",
    )


def _cost(figure: Figure, task: ModelPlan, finished: Finished) -> tuple[str, str] | None:
    rows = []
    for name in (n for n, system in finished.plan.systems.items() if system.context.strategy != "reference"):
        translation = task.path(task.layout.translation, system=name, testset="test")
        if finished.has(translation) and (scores := finished.scores(task.name, name, "test", "bleu")):
            value, draws = means(scores)
            rows.append(
                (60 * read_json(summary_of(translation))["minutes"], value, interval(draws) or (value, value), name)
            )
    if len(rows) < 2:
        return None
    axes = _axes(figure, "seconds to translate the test set", "test BLEU")
    for (seconds, value, (low, high), name), style in zip(
        sorted(rows, key=lambda row: -row[1]), _styles(), strict=False
    ):
        axes.plot([seconds] * 2, [low, high], color=style["color"], linewidth=0.7, alpha=0.6)
        axes.plot(seconds, value, label=name, color=style["color"], marker=style["marker"], linestyle="none")
    axes.set_xlim(left=0)
    figure.legend(loc="outside right upper", frameon=False, fontsize=7)
    return (
        "Quality against cost",
        "With 95% intervals; the legend runs from the best BLEU down. Times are from single jobs, "
        "with whatever ran beside them.",
    )


def _distance(figure: Figure, task: ModelPlan, finished: Finished) -> tuple[str, str] | None:
    scores = {name: finished.scores(task.name, name, "pronouns", "contrastive_acc") for name in _BY_DISTANCE}
    groups = {name: found[0].details["breakdowns"].get("distance") for name, found in scores.items() if found}
    if not any(groups.values()):
        return None
    axes = _axes(figure, "antecedent distance in sentences", "contrastive accuracy")
    for number, ((name, group), style) in enumerate(zip(groups.items(), _styles(), strict=False)):
        share, items = (np.array([each[key] for each in group.values()]) for key in ("score", "items"))
        places = np.arange(len(group)) + 0.03 * (number - len(groups) / 2)
        axes.errorbar(places, share, 1.96 * np.sqrt(share * (100 - share) / items), label=name, **style)
        axes.set_xticks(range(len(group)), [f"{label} ({each['items']} items)" for label, each in group.items()])
    axes.set_ylim(0, 103)
    figure.legend(loc="outside right upper", frameon=False, fontsize=8)
    return "Accuracy by antecedent distance", "At the first seed, with 95% normal intervals over items."


def _curves(figure: Figure, task: ModelPlan, finished: Finished) -> tuple[str, str] | None:
    folders = [job.output for job in finished.jobs(TrainJob) if job.output.parent.parent.name == task.name]
    if not folders:
        return None
    axes = _axes(figure, "updates", "validation perplexity")
    for folder, style in zip(folders, _styles(), strict=False):
        curve = read_manifest(folder).training.curve
        points = [point.updates for point in curve], [point.perplexity for point in curve]
        axes.plot(*points, label=folder.name, markevery=max(1, len(curve) // 12), markersize=4, **style)
    axes.set_yscale("log", base=2)
    axes.yaxis.set(major_formatter=ScalarFormatter(), minor_formatter=NullFormatter())
    figure.legend(loc="outside right upper", frameon=False, fontsize=8)
    return "Training curves", "The best checkpoint of each is kept. Models of different kinds predict different things."
