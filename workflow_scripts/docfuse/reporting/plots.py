"""Draws the report's plots. Lines and points differ in shape as well as in colour."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, ScalarFormatter

from docfuse.files import read_json
from docfuse.metrics.significance import interval
from docfuse.models.manifest import read_manifest
from docfuse.reporting.results import TaskResults, means
from docfuse.search.settings import SCALES_FILE, TRIALS

_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#000000", "#cc79a7", "#e69f00")
_MARKERS, _LINES = "osD^v<>PX*h", ("-", "--", ":", "-.")
_BY_DISTANCE = ("baseline", "lm_static", "lm_on_the_fly", "lm_rerank_pronouns", "bt", "doc_baseline")


@dataclass(frozen=True)
class Plot:
    title: str
    caption: str
    svg: bytes


def plots(task: TaskResults) -> Iterator[Plot]:
    """The plots whose results exist. Each drawing function returns its caption, or None if it has nothing to draw."""
    for title, draw in _PLOTS.items():
        figure = Figure(figsize=(6.4, 4), layout="constrained")
        if caption := draw(figure, task):
            figure.savefig(svg := io.BytesIO(), format="svg", metadata={"Date": None})
            yield Plot(f"{title}: {task.name}{' (synthetic data)' if task.synthetic else ''}", caption, svg.getvalue())


def labelled_axes(figure: Figure, x: str, y: str) -> Axes:
    axes = figure.add_subplot(xlabel=x, ylabel=y)
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def _styles() -> Iterator[dict]:
    for colour, marker, line in zip(cycle(_COLOURS), cycle(_MARKERS), cycle(_LINES)):
        yield {"color": colour, "marker": marker, "linestyle": line}


def _grid(figure: Figure, task: TaskResults) -> str | None:
    if not task.grid:
        return None
    (tm, lm, ilm), trials = read_json(task.grid / SCALES_FILE)["scales"]["values"], read_json(task.grid / TRIALS)
    # In racing mode, only the first round has a score for every point.
    first_round = {tuple(trial["scales"]["values"]): (trial.get("rounds") or [trial])[0] for trial in trials}
    points = pd.DataFrame.from_dict(first_round, orient="index").loc[tm]  # indexed by LM and internal LM scale
    bleu = points.bleu.unstack(0)
    axes = labelled_axes(figure, "LM scale", "internal LM scale")
    figure.colorbar(axes.pcolormesh(bleu, cmap="cividis"), label="validation BLEU")
    for axis, scales in ((axes.xaxis, bleu.columns), (axes.yaxis, bleu.index)):
        axis.set_ticks(np.arange(len(scales)) + 0.5, [f"{scale:g}" for scale in scales])
    for (y, x), value in np.ndenumerate(bleu):
        colour = "black" if value > (points.bleu.max() + points.bleu.min()) / 2 else "white"
        axes.text(x + 0.5, y + 0.5, f"{value:.0f}", ha="center", va="center", size=8, color=colour)
    x, y = bleu.columns.get_loc(lm), bleu.index.get_loc(ilm)
    axes.plot([x, x + 1, x + 1, x, x], [y, y, y + 1, y + 1, y], color="#d55e00", linewidth=2.5, clip_on=False)
    caption = f"Validation BLEU at the chosen TM scale, {tm:g}. The frame marks the chosen point."
    if any(len(trial.get("rounds", [])) > 1 for trial in trials):
        sentences, beam = points.sentences.iloc[0], points.beam.iloc[0]
        caption += f" This is racing's first round, on {sentences} sentences at beam {beam}."
    return caption


def _cost(figure: Figure, task: TaskResults) -> str | None:
    bleu = {system: means(scores) for system in task.minutes if (scores := task.scores(system, "test", "bleu"))}
    if len(bleu) < 2:
        return None
    axes = labelled_axes(figure, "seconds to translate the test set", "test BLEU")
    for system, style in zip(sorted(bleu, key=lambda name: -bleu[name][0]), _styles(), strict=False):
        seconds, (value, draws) = 60 * task.minutes[system], bleu[system]
        axes.plot([seconds] * 2, interval(draws) or (value, value), color=style["color"], linewidth=0.7, alpha=0.6)
        axes.plot(seconds, value, label=system, color=style["color"], marker=style["marker"], linestyle="none")
    axes.set_xlim(left=0)
    figure.legend(loc="outside right upper", frameon=False, fontsize=7)
    return "Lines are 95% intervals, and the legend is sorted by BLEU. Each time was taken once, beside other jobs."


def _distance(figure: Figure, task: TaskResults) -> str | None:
    scores = {name: task.scores(name, "pronouns", "contrastive_acc") for name in _BY_DISTANCE}
    groups = {name: found[0].details["breakdowns"].get("distance") for name, found in scores.items() if found}
    if not any(groups.values()):
        return None
    axes = labelled_axes(figure, "antecedent distance in sentences", "contrastive accuracy")
    for number, ((name, group), style) in enumerate(zip(groups.items(), _styles(), strict=False)):
        share, items = (np.array([each[key] for each in group.values()]) for key in ("score", "items"))
        places = np.arange(len(group)) + 0.03 * (number - len(groups) / 2)
        axes.errorbar(places, share, 1.96 * np.sqrt(share * (100 - share) / items), label=name, **style)
        axes.set_xticks(range(len(group)), [f"{label} ({each['items']} items)" for label, each in group.items()])
    axes.set_ylim(0, 103)
    figure.legend(loc="outside right upper", frameon=False, fontsize=8)
    return "The scores are those of the first seed. Bars are 95% normal intervals over the items."


def _curves(figure: Figure, task: TaskResults) -> str | None:
    if not task.models:
        return None
    axes = labelled_axes(figure, "updates", "validation perplexity")
    for folder, style in zip(task.models, _styles(), strict=False):
        curve = read_manifest(folder).training.curve
        points = [point.updates for point in curve], [point.perplexity for point in curve]
        axes.plot(*points, label=folder.name, markevery=max(1, len(curve) // 12), markersize=4, **style)
    axes.set_yscale("log", base=2)
    axes.yaxis.set(major_formatter=ScalarFormatter(), minor_formatter=NullFormatter())
    figure.legend(loc="outside right upper", frameon=False, fontsize=8)
    return "Each model keeps its best checkpoint. Perplexities of different kinds of model are not comparable."


_PLOTS = {
    "The grid": _grid,
    "Quality against cost": _cost,
    "Accuracy by antecedent distance": _distance,
    "Training curves": _curves,
}
