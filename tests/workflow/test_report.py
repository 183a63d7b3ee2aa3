"""The demo's report, in a browser."""

import base64
import zipfile

import pytest
from selenium.webdriver import Keys
from selenium.webdriver.support.ui import Select

from browser import every, opened
from support import read_tsv


@pytest.fixture(scope="module")
def browser(experiment):
    with opened(experiment.first_run / "report.html") as browser:
        yield browser


def test_it_opens_offline_without_errors_and_draws_its_plots(browser):
    assert not browser.get_log("browser")
    assert not browser.execute_script("return performance.getEntriesByType('resource')")
    plots = dict(every(browser, "img", "[e.alt.split(':')[0], e.naturalWidth]"))
    names = {"Figure 1", "The grid", "Quality against cost", "Accuracy by antecedent distance", "Training curves"}
    assert plots.keys() == names and all(plots.values())
    assert every(browser, ".notice", "e.innerText")[0].startswith("Synthetic data")
    assert not every(browser, ".paper", "1")


def test_its_numbers_and_downloads_are_those_of_the_scores(experiment, browser):
    keys = ("task", "parallel", "mono", "system", "testset", "metric")
    scores = {" ".join(row[key] for key in keys): row for row in read_tsv(experiment.first_run / "scores.tsv")}
    cells = every(browser, "[data-cell]", "[e.dataset.cell, e.innerText]")
    assert len(cells) > 50
    for name, text in cells:
        shown = text.translate(str.maketrans("↑↓[],", "     ")).split()
        stored = [float(scores[name][key]) for key in ("value", "low", "high") if scores[name][key]]
        assert list(map(float, shown)) == pytest.approx(stored, abs=0.501 * 10 ** -len(shown[0].partition(".")[2]))
    (link,) = every(browser, "[download='planted.tsv']", "e.href")
    assert base64.b64decode(link.partition(",")[2]) == (experiment.first_run / "planted.tsv").read_bytes()


def test_the_claims_have_verdicts(browser):
    verdicts = dict(every(browser, ".claims tbody", "[e.rows[0].innerText, e.rows[1].cells[1].innerText]"))
    assert len(verdicts) == 7 and verdicts["A large LM helps more than a small one"].endswith("not run\ntarget: table6")
    assert "not run" not in verdicts["On-the-fly scales, which need no tuning, match grid search"]


def test_the_examples_can_be_browsed_by_keyboard(browser):
    def shown():
        (text,) = every(browser, "article:not([hidden])", "e.innerText")
        return text

    first = shown()
    browser.find_element("name", "next").send_keys(Keys.ENTER)
    assert shown() != first and browser.find_element("name", "place").text.startswith("2 of ")
    browser.find_element("name", "previous").send_keys(Keys.SPACE)
    assert shown() == first
    Select(browser.find_element("name", "set")).select_by_visible_text("demo, pronouns: lm_on_the_fly")
    Select(browser.find_element("name", "effect")).select_by_value("better")
    assert all(part in shown() for part in ("closer to the reference", "context", "internal LM", "scale ×"))
    (marked,) = every(browser, "article:not([hidden]) dd ins", "e.innerText")
    assert marked.lower() in ("er", "sie", "es", "ihn") and "The document LM decided" in shown()


def test_it_fits_a_phone(experiment):
    with opened(experiment.first_run / "report.html", width=360) as phone:
        assert phone.execute_script("return document.documentElement.scrollWidth") <= 360


def test_a_partial_run_has_a_report_in_which_a_corpus_line_is_text(experiment):
    line = "<script>document.title = 'run'</script>"
    task = experiment.config["task_settings"]["demo"]
    for side in ("en", "de"):
        text = (experiment.results / f"demo/planted/test.{side}").read_text()
        (experiment.folder / f"marked.{side}").write_text(text.replace(".\n", f". {line}\n") if side == "de" else text)
    models = {name: f"results/demo/demo/models/{name}" for name in ("tm", "lm", "ilm")}
    settings = {"demo": task | {"models": models, "testsets": task["testsets"] | {"test": ["marked.en", "marked.de"]}}}
    changes = {"experiment": "partial", "task_settings": settings, "report": ["table1"]}
    experiment.run("results/partial/demo/examples/lm_on_the_fly/test.json", **changes)
    experiment.run("report_so_far", **changes)
    with opened(experiment.folder / "results/partial/report_so_far.html") as partial:
        assert partial.title == "docfuse: partial" and not partial.get_log("browser")
        assert line in "".join(every(partial, "article dd", "e.textContent"))
        assert any(text.startswith("A partial run") for text in every(partial, ".notice", "e.innerText"))


def test_snakemakes_own_report_has_categories_and_captions(experiment):
    experiment.run("planted", "--report", "snakemake.zip")
    with zipfile.ZipFile(experiment.folder / "snakemake.zip") as archive:
        html = archive.read("snakemake/report.html").decode()
        assert any(name.endswith("planted.tex") for name in archive.namelist())
    assert '"Tables"' in html and "Petrick" in html
