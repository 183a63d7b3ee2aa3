import re
import subprocess
import sys

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from docfuse.metrics.base import mean_percent
from docfuse.metrics.score import Score
from docfuse.reporting.cells import Cell, Heading, rows_named
from docfuse.reporting.figure import write_figure
from docfuse.reporting.writers import markdown, tsv
from docfuse.workflow.steps.table import TableJob
from supplied import typeset
from support import read_tsv

HOSTILE = r"=SUM(A1) <script>alert(1)</script> 50% & _x_ | \end{table*} #{{7*7}} λ Ω ü 🦉"


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")

    def scores(*rights):
        for right in rights:
            values = [1] * right + [0] * (100 - right)
            Score.of(mean_percent(values, "sig", {}), range(100)).save(folder / f"{right}.json")
        return [folder / f"{right}.json" for right in rights]

    def row(name, **found):
        heading = Heading(id=name, parallel="sent", mono="-", system=name, label=name)
        common = {"row": heading, "task": "my_task", "testset": "test", "synthetic": True}
        return [Cell(metric="bleu", **common, **found), Cell(metric="comet", missing="metric off", **common)]

    against = {"baseline": "baseline", "baseline_scores": scores(50)}
    rows = [row("baseline", scores=scores(50)), row(HOSTILE, scores=scores(70, 80), **against)]
    rows += [row("[near]", scores=scores(51), **against), row("worse", scores=scores(30), **against)]
    TableJob(output=folder / "table1", title=HOSTILE, rows=rows, notes=[HOSTILE]).run()
    return folder


def test_tsv_has_means_spreads_tests_and_reasons(written):
    baseline, off, seeded, *_ = read_tsv(written / "table1.tsv")
    assert (baseline["value"], baseline["p_value"], baseline["mono"], baseline["data"]) == ("50", "", "-", "synthetic")
    assert (off["value"], off["note"]) == ("", "metric off")
    assert (seeded["value"], seeded["seeds"], seeded["spread"], seeded["p_value"]) == ("75", "2", "7.0711", "0.001")
    assert float(seeded["low"]) < 75 < float(seeded["high"])
    assert seeded["system"] == "'" + HOSTILE


def test_markdown_marks_the_best_and_what_is_significant(written):
    text = (written / "table1.md").read_text()
    assert all(part in text for part in ("**75.0**↑ ± 7.1 [", " 51.0 [", " 30.0↓ [", "(synthetic data)", r"\<script\>"))
    assert {line.replace(r"\|", "").count("|") for line in text.splitlines() if line.startswith("|")} == {7}


def test_latex_escapes_what_pandas_would_not(written):
    text = (written / "table1.tex").read_text()
    assert all(part in text for part in (r"\textless{}script\textgreater{}", r"\textbar{}", "{[}near{]}", "U+1F989"))


def test_text_that_looks_like_a_number_or_a_quotation_is_written_as_it_is():
    frame = pd.DataFrame({"text": ["1.0", "007", "NA", 'a"b\\', '"c', "-", "-d", "e\tf"], "value": [100.0, None] * 4})
    assert tsv(frame) == "text\tvalue\n1.0\t100\n007\t\nNA\t100\na\"b\\\t\n'\"c\t100\n-\t\n'-d\t100\ne f\t\n"
    assert [line.strip("| ") for line in markdown(frame[["text"]][:2]).splitlines()[2:]] == ["1.0", "007"]


def test_what_planning_imports_loads_neither_pandas_nor_matplotlib():
    steps = [f"steps.{name}" for name in ("table", "report", "preflight", "figure", "score")]
    imports = ", ".join(f"docfuse.workflow.{name}" for name in ("overview.finished", "overview.origin", *steps))
    program = f"import sys, {imports}; assert not {{'pandas', 'matplotlib'}} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", program], check=True)


def test_latex_numbers_and_labels_its_floats_and_explains_its_marks(written):
    write_figure(written / "figure1", {"▁er": 0.9, "▁Hut": 0.1, "in": 0.5, "=": 0.0}, "my_task $")
    assert r"\textbf{75.0}" in (written / "table1.tex").read_text()
    log, text = typeset(written, r"See \ref{tab:table1} and \ref{fig:figure1}. \input{table1}\input{figure1}")
    assert "See 1 and 1." in text and text.count("Table 1") == 1 and "Warning" not in log
    assert re.search(r"3 +\[near\] +sent +1 +51\.0", text)  # its baseline is row 1
    assert all(part in " ".join(text.split()) for part in ("Bold: the best", "Left out (metric o", "test COMET."))


def test_a_table_too_long_for_a_page_is_continued(tmp_path):
    Score.of(mean_percent([0, 1] * 20, "", {}), range(40)).save(score := tmp_path / "score.json")
    common = {"task": "t", "metric": "bleu", "synthetic": False, "scores": [score]}
    headings = [Heading(id=f"s{n}", parallel="-", mono="-", system=f"s{n}", label=f"s{n}") for n in range(30)]
    rows = [[Cell(row=heading, testset=f"set{n}", **common) for n in range(7)] for heading in headings]
    TableJob(output=tmp_path / "long", title="Long", rows=rows, notes=[]).run()
    log, text = typeset(tmp_path, r"\input{long}")
    assert "Warning" not in log and "Overfull" not in log
    assert text.count("50.0") == 30 * 7 and text.count("The notes of Table 1 apply") == 3


@given(st.sets(st.integers(1, 30), min_size=1))
def test_a_note_names_exactly_its_rows(numbers):
    spans = [list(map(int, part.split("–"))) for part in rows_named(numbers).split(" ", 1)[1].split(", ")]
    assert [number for span in spans for number in range(span[0], span[-1] + 1)] == sorted(numbers)
