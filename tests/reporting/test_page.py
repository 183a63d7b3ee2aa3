"""The report of a partial run with two seeds, in a browser. Its results are made up, so nothing is trained."""

from pathlib import Path

import pytest
import torch
from selenium.webdriver.support.ui import Select

from browser import beyond_the_edge, every, on_a4, opened, resize
from docfuse.config.validation import load_config
from docfuse.files import write_text
from docfuse.reporting.changes import changes_file
from docfuse.reporting.comparison import compare
from docfuse.reporting.examples import Change, Examples
from docfuse.workflow.overview.report import report_text
from docfuse.workflow.plan.experiment import Plan
from supplied import supply_tables, take_as_finished
from support import shipped

pytestmark = pytest.mark.slow
PIECES = ["▁Da", "▁er", "▁sie", "▁ist", "<b>"]


def change(tm, lm, ilm, scales=(1, 0.5, 0.5), effect="better"):
    """An example in which fusion wrote "sie" for "er". Each model's argument is its logit for "sie"."""
    log_probs = torch.tensor([[0, 0, logit, 0, 0] for logit in (tm, lm, ilm)], dtype=torch.double).log_softmax(1)
    fused = (torch.tensor([scales[0], scales[1], -scales[2]], dtype=torch.double) @ log_probs).log_softmax(0)

    def version(*ids):
        models = [dict(zip(("tm", "lm", "ilm"), log_probs[:, n].tolist(), strict=True)) for n in ids]
        scored = zip(ids, models, strict=True)
        subwords = [{"piece": PIECES[n], "score": fused[n], "models": own, "scales": scales} for n, own in scored]
        return {"text": " ".join(PIECES[n].strip("▁") for n in ids), "subwords": subwords}

    versions = {"baseline": version(0, 1, 3, 4), "fused": version(0, 2, 3, 4)}
    return Change(effect=effect, chrf=5, context=[], source="As it is", reference="Da sie ist", **versions)


@pytest.mark.parametrize(
    ("logits", "decider"), [((-1, 6, 1), "lm"), ((-1, 1, -4), "ilm"), ((2, 1, 0), "tm"), ((-3, 2, 0), None)]
)
def test_the_pulls_add_up_to_the_lead_and_the_strongest_decides(logits, decider):
    comparison = compare(change(*logits))
    assert list(comparison.pulls.values()) == pytest.approx([logits[0], logits[1] / 2, -logits[2] / 2])
    assert comparison.lead == pytest.approx(sum(comparison.pulls.values())) and comparison.decider == decider


def test_the_normaliser_is_the_denominator_of_equation_1():
    example = change(-1, 6, 1)
    subwords = {each.piece: each.models for each in (*example.baseline.subwords, *example.fused.subwords)}
    numerators = torch.tensor([own["tm"] + own["lm"] / 2 - own["ilm"] / 2 for own in subwords.values()])
    assert [line.normaliser for line in compare(example).lines] == pytest.approx([numerators.logsumexp(0).item()] * 7)


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        take_as_finished(patch, folder := tmp_path_factory.mktemp("report"))
        config = shipped("demo") | {"seeds": {"tm": [1, 2]}, "report": ["table2", "rivals", "table3", "table4"]}
        plan = Plan(load_config(config))
        supply_tables(plan, "table2", "rivals")
        for system, logits in {"lm_on_the_fly": (-1, 6, 1), "lm_static": (-1, 1, -4)}.items():
            changes = [change(*logits), change(*logits, effect="worse"), change(*logits, effect="worse")]
            if system == "lm_static":  # as under a user's rule
                changes[0] = Change.model_validate_json(changes[0].model_dump_json().replace("[1.0,0.5,0.5]", "null"))
            examples = Examples(sentences=9, counts={"better": 1, "worse": 2, "neutral": 0}, changes=changes)
            write_text(Path(f"results/demo/demo/examples/{system}/test.json"), examples.model_dump_json())
        write_text(folder / "report.html", report_text(plan))
    return folder / "report.html"


@pytest.fixture(scope="module")
def window(report):
    with opened(report) as browser:
        yield browser


@pytest.fixture
def browser(window, report):
    resize(window, 1280)
    window.get("about:blank")
    window.get(report.as_uri())
    yield window
    assert not window.get_log("browser")


def test_on_a_phone_a_rows_name_and_baseline_stay_in_sight(browser):
    resize(browser, 375)
    assert browser.execute_script("return document.documentElement.scrollWidth") <= 375
    assert max(every(browser, ".scroll", "(e.scrollLeft = 1000, e.scrollLeft)")) > 100
    is_out = "e.getBoundingClientRect().left < 0 || e.getBoundingClientRect().right > 200"
    assert not list(filter(None, every(browser, ".scroll th[scope=row]", f"({is_out}) && e.innerText")))
    names = [" ".join(name.split()) for name in every(browser, ".scores th[scope=row]", "e.innerText")]
    assert names[9] == "10 + LM: static parallel sent, mono doc, vs. 9"


def test_on_a4_no_column_is_cut(browser):
    every(browser, "details", "e.open = true")
    with on_a4(browser):
        assert beyond_the_edge(browser) == []


@pytest.mark.parametrize("width", [375, 1280])
def test_every_section_can_be_reached_from_every_other(browser, width):
    resize(browser, width)
    for link in reversed(browser.find_elements("css selector", "nav.sections a")):
        (bar,) = every(browser, "nav.sections", "e.getBoundingClientRect()")
        assert bar["top"] >= 0
        link.click()
        (bar,), (heading,) = (every(browser, s, "e.getBoundingClientRect()") for s in ("nav.sections", "h2:target"))
        assert bar["top"] == 0 and bar["bottom"] <= heading["top"] < 900


def test_the_terms_and_the_names_of_systems_are_explained(browser):
    terms = {term for names in every(browser, ".terms dt", "e.innerText") for term in names.split(", ")}
    assert {"sent", "doc", "TM", "LM", "ILM", "racing", "vs."} <= terms
    names = dict(every(browser, "[aria-label=Systems] tbody tr", "[e.cells[0].innerText, e.cells[1].innerText]"))
    assert names["doc_baseline"] == "document-level baseline"


def test_a_partial_run_names_what_finishes_it(browser):
    assert "A partial run. 19 of" in every(browser, ".notice", "e.innerText")[-1]
    assert "Not run: the target “table3” fills these cells." in every(browser, ".notes li", "e.innerText")


def test_an_example_lines_up_both_translations_and_names_the_model_that_decided(browser):
    card = "article:not([hidden])"
    assert every(browser, f"{card} .decider strong", "e.innerText") == ["The document LM decided."]
    assert every(browser, f"{card} > .scroll :is(del, ins)", "e.tagName + e.innerText") == ["DEL_er", "INS_sie"]
    lines = every(browser, f"{card} details tbody tr", "[...e.cells].map(cell => cell.textContent.replace('−', '-'))")
    assert [line[0].split()[0] for line in lines] == ["_Da", "_er", "_sie", "_ist", "_ist", "<b>", "<b>"]
    for _, score, *terms, normaliser in lines:
        tm, lm, ilm = (float(scale) * float(value) for scale, value in (term.split("×") for term in terms))
        assert float(score) == pytest.approx(tm + lm - ilm - float(normaliser), abs=0.02)


@pytest.mark.parametrize("detour", ["another page", "a section", "reloading"])
def test_after_back_the_menus_and_the_card_agree(browser, detour):
    def state():
        (card,) = every(browser, "article:not([hidden])", "[e.dataset.set, e.dataset.effect]")
        *menus, place = every(browser, "select, output", "e.value")
        assert menus == card
        return *menus, place

    Select(browser.find_element("name", "set")).select_by_visible_text("demo, test: lm_static")
    Select(browser.find_element("name", "effect")).select_by_value("worse")
    browser.find_element("name", "next").click()
    if detour == "a section":
        browser.find_element("link text", "Examples").click()
        Select(browser.find_element("name", "effect")).select_by_value("better")
        assert state() == ("demo, test: lm_static", "better", "1 of 1")
    elif detour == "another page":
        browser.get("about:blank")
    browser.refresh() if detour == "reloading" else browser.back()
    assert state() == ("demo, test: lm_static", "worse", "2 of 2")


def test_the_page_of_changes_allows_no_script(browser, tmp_path):
    with changes_file(page := tmp_path / "changes.html"):
        pass
    page.write_text(page.read_text().replace("<main>", "<main><script>document.title = 'ran'</script>"))
    browser.get(page.as_uri())
    assert browser.title == "docfuse: what context changed"
    assert "Content Security Policy" in browser.get_log("browser")[0]["message"]
