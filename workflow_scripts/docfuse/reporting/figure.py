"""Figure 1: the distribution of the LM scales that were learned for each subword."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from docfuse.files import atomic, write_text
from docfuse.reporting.escaping import latex_text, markdown_text
from docfuse.reporting.plots import labelled_axes
from docfuse.reporting.writers import tsv
from docfuse.subwords.casing import SPACE

# The subwords that the paper points out, and the same pronouns with a capital letter.
MARKED = ("▁er", "▁sie", "▁es", "▁Er", "▁Sie", "▁Es", "in", "▁Lehrer")
_LATEX_FLOAT = (Path(__file__).parent / "templates" / "figure.tex").read_text()


def _draw(scales: Mapping[str, float], subject: str) -> Figure:
    figure = Figure(figsize=(6.4, 3.8), layout="constrained")
    axes = labelled_axes(figure, "learned LM scale", "subwords")
    axes.set_title(subject, parse_math=False)
    if not scales:
        return figure
    bins = np.histogram_bin_edges(list(scales.values()), 40).tolist()
    for starts, label, line in ((True, "begins a word", "-"), (False, "continues a word", "--")):
        values = [value for piece, value in scales.items() if piece.startswith(SPACE) == starts]
        axes.hist(values, bins, histtype="step", label=label, linestyle=line, linewidth=1.5)
    marked = sorted((piece for piece in MARKED if piece in scales), key=scales.__getitem__)
    for rank, piece in enumerate(marked):
        height = 0.72 - 0.07 * rank
        axes.axvline(scales[piece], ymax=height, color="0.4", linewidth=0.6)
        place, backing = axes.get_xaxis_transform(), {"color": "white", "pad": 1}
        axes.text(scales[piece], height, piece.replace(SPACE, "_"), transform=place, bbox=backing, va="bottom")
    axes.legend(frameon=False, loc="upper left")
    return figure


def write_figure(stem: Path, scales: Mapping[str, float], subject: str) -> None:
    """Write the picture as SVG and PDF, its data as TSV, and Markdown and LaTeX that include it."""
    figure = _draw(scales, subject)
    caption = f"Learned LM scales of the target subwords in the text they were learned on, {subject}"
    for suffix in ("svg", "pdf"):
        with atomic(Path(f"{stem}.{suffix}")) as draft:
            figure.savefig(draft, format=suffix)
    write_text(Path(f"{stem}.tsv"), tsv(pd.DataFrame(scales.items(), columns=["subword", "scale"])))
    write_text(Path(f"{stem}.md"), f"![Figure 1]({stem.name}.svg)\n\nFigure 1: {markdown_text(caption)}\n")
    write_text(Path(f"{stem}.tex"), _LATEX_FLOAT % (stem.name, latex_text(caption), stem.name))
