"""Made-up results in place of an experiment's, so that tables and the report can be tested without training."""

import base64
import shutil
import subprocess
import zlib

import numpy as np
import pytest

from docfuse.metrics.registry import METRICS
from docfuse.metrics.score import Score
from docfuse.workflow.overview.finished import Finished

_DRAWS = 40


def take_as_finished(monkeypatch, folder):
    """Work in `folder`, where a result stands without the results that it would have been made from."""
    monkeypatch.chdir(folder)
    monkeypatch.setattr(Finished, "has", lambda _, path: path.exists())


def supply(plan, path, value=None):
    """Store a score. Without a `value`, it follows from the path."""
    random, metric = np.random.default_rng(zlib.crc32(bytes(path))), METRICS[path.suffixes[-2][1:]]
    value = random.uniform(20, 90) if value is None else value
    draws = [] if metric.kind == "fact" else np.minimum(value + random.normal(0, 0.2, _DRAWS), 100).tolist()
    rest = {"unit": "documents" * bool(draws), "details": {"breakdowns": {}}, "lineage": plan.graph.lineage(path)}
    Score(value=value, resampled=draws, **rest).save(path)


def table_job(plan, name):
    return plan.graph.jobs[plan.targets[name][0]]


def supply_tables(plan, *names):
    cells = (cell for name in names for row in table_job(plan, name).rows for cell in row)
    for path in {path for cell in cells for path in cell.scores}:
        supply(plan, path)


def downloaded(page, name):
    """The content of a download in a parsed report."""
    (link,) = page.xpath(f"//a[@download='{name}']/@href")
    return base64.b64decode(link.partition(",")[2]).decode()


def typeset(folder, body):
    """Set LaTeX in two columns on A4, as ACL does. Return pdflatex's log and the text of the pages."""
    if not (shutil.which("pdflatex") and shutil.which("pdftotext")):
        pytest.skip("needs pdflatex and pdftotext")
    head = r"\documentclass[11pt,a4paper,twocolumn]{article}\usepackage[margin=25mm]{geometry}"
    head += r"\usepackage{booktabs,graphicx}\extrafloats{50}\begin{document}"
    (folder / "main.tex").write_text(f"{head}\n{body}\n\\end{{document}}\n")
    options = {"cwd": folder, "input": "", "text": True, "errors": "replace", "capture_output": True}
    for _ in range(2):  # the second pass resolves references
        result = subprocess.run(["pdflatex", "-halt-on-error", "main.tex"], **options)
        assert result.returncode == 0, result.stdout
    return result.stdout, subprocess.run(["pdftotext", "-layout", "main.pdf", "-"], check=True, **options).stdout
