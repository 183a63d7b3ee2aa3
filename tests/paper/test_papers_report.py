"""The report and the LaTeX of all the paper's tables and tasks, with two seeds. The scores are made up."""

import copy
import re

import pytest
from lxml import html
from snakemake.utils import update_config

import miniature
from browser import beyond_the_edge, on_a4, opened
from docfuse.config.validation import load_config
from docfuse.paper.built_in import TABLES
from docfuse.paper.published import published_scores
from docfuse.workflow.overview.report import report_text
from docfuse.workflow.plan.experiment import Plan
from supplied import downloaded, supply_tables, take_as_finished, typeset


@pytest.fixture(scope="module")
def report(paper):
    update_config(config := copy.deepcopy(miniature.PAPER), paper.overrides | {"seeds": {"lm": [1, 2]}})
    with pytest.MonkeyPatch.context() as patch:
        take_as_finished(patch, paper.folder)
        supply_tables(plan := Plan(load_config(config)), *TABLES)
        (path := paper.folder / "report.html").write_text(report_text(plan))
    return path


def test_every_published_figure_stands_beside_a_cell_and_no_claim_waits_for_a_target(report):
    page = html.fromstring(report.read_text())
    public = [table for table, (task, *_) in published_scores() if task != "ecommerce"]
    assert len(page.xpath("//small[@class='paper']")) == len(public)
    assert "target" not in page.xpath("string(//table[@class='claims'])")


def test_no_column_is_cut_on_a_desktop_or_on_a4(report):
    with opened(report) as browser:
        assert beyond_the_edge(browser) == []
        with on_a4(browser):
            assert beyond_the_edge(browser) == []


def test_every_table_fits_a_papers_page_with_all_its_scores(report, tmp_path):
    page = html.fromstring(report.read_text())
    log, text = typeset(tmp_path, "\n".join(downloaded(page, f"{name}.tex") for name in TABLES))
    assert "Warning" not in log and "Overfull" not in log
    intervals = r"\[\d+\.\d+, +\d+\.\d+\]"
    assert len(re.findall(intervals, text)) == len(re.findall(intervals, page.xpath("string(//h2[@id='tables']/..)")))
