"""A table as TSV, Markdown and LaTeX."""

from docfuse.reporting.escaping import latex_text, markdown_text
from docfuse.reporting.scores import long_form
from docfuse.reporting.table import Entry, Table

_HEADINGS = ["parallel", "mono", "system"]
_ARROWS = {"↑": r"$^\uparrow$", "↓": r"$^\downarrow$", "": ""}


def _heading(row: list[Entry]) -> list[str]:
    heading = row[0].cell.row
    return [heading.parallel, heading.mono, heading.label]


def tsv(table: Table) -> str:
    """One row for each cell, with the columns of scores.tsv."""
    return long_form((entry.cell, entry.result) for row in table.rows for entry in row)


def markdown_table(header: list[str], body: list[list[str]]) -> list[str]:
    """Columns are padded, so that it also reads well in a terminal."""
    widths = [max(map(len, column)) for column in zip(header, *body, strict=True)]
    return [
        "| " + " | ".join(field.ljust(width) for field, width in zip(row, widths, strict=True)) + " |"
        for row in (header, ["-" * width for width in widths], *body)
    ]


def markdown(table: Table) -> str:
    def text(entry: Entry) -> str:
        value = f"**{entry.text}**" if entry.best else entry.text
        return " ".join(filter(None, [value + entry.mark, entry.spread and f"± {entry.spread}", entry.interval]))

    header = [*_HEADINGS, *(markdown_text(" ".join(column)) for column in table.columns)]
    body = [[*map(markdown_text, _heading(row)), *map(text, row)] for row in table.rows]
    notes = [f"- {markdown_text(note)}" for note in table.notes]
    return "\n".join([f"**{markdown_text(table.caption)}**", "", *markdown_table(header, body), "", *notes, ""])


def latex(table: Table) -> str:
    """A float for \\input, which needs the packages booktabs and graphicx."""

    def text(entry: Entry) -> str:
        value = (rf"\textbf{{{entry.text}}}" if entry.best else entry.text) + _ARROWS[entry.mark]
        spread = entry.spread and rf"$\pm$ {entry.spread}"
        return " ".join(filter(None, [value, spread, entry.interval and rf"{{\scriptsize {entry.interval}}}"]))

    def line(fields: list[str]) -> str:
        return " & ".join(fields) + r" \\"

    lines = [
        r"% Needs \usepackage{booktabs,graphicx}; some accented letters also \usepackage[T1]{fontenc}",
        r"\begin{table*}\centering",
        rf"\caption{{{latex_text(table.caption)}}}",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{lll{'r' * len(table.columns)}}}",
        r"\toprule",
        line(["", "", "", *(latex_text(place) for place, _ in table.columns)]),
        line([*_HEADINGS, *(latex_text(metric) for _, metric in table.columns)]),
        r"\midrule",
        *(line([*map(latex_text, _heading(row)), *map(text, row)]) for row in table.rows),
        r"\bottomrule",
        r"\end{tabular}}",
        rf"\par\smallskip{{\footnotesize\raggedright {latex_text(' '.join(table.notes))}\par}}",
        r"\end{table*}",
    ]
    return "\n".join(lines) + "\n"
