"""The page, in Chromium."""

import pytest
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.ui import Select, WebDriverWait

from browser import opened
from docfuse.methods.running import Translator

pytestmark = pytest.mark.slow

HOSTILE = "<img src=x onerror=alert(1)>"


def texts(browser, selector):
    return [element.text for element in browser.find_elements(By.CSS_SELECTOR, selector)]


def status(browser):
    WebDriverWait(browser, 120, 0.1).until(lambda _: texts(browser, "#status") not in ([""], ["Translating…"]))
    return texts(browser, "#status")[0]


def test_a_text_is_translated_and_shown_with_its_changes(serve, monkeypatch):
    drafts = {"The lamp fell 3 times.": "Die Lampe fiel 4 Mal.", "It is old.": "Es ist alt."}
    drafts["Have you time?"] = "Haben Sie Zeit?"
    monkeypatch.setattr(
        Translator, "drafts", lambda _, requests: [[drafts[each] for each in r.source] for r in requests]
    )
    monkeypatch.setattr("docfuse.translation.repair.Repairer.repair", lambda _, attempts: attempts)
    served = serve(key="sesame")
    with opened(served.url, width=375) as browser:
        text, key = (browser.find_element(By.NAME, name) for name in ("text", "api_key"))
        text.send_keys(f"{HOSTILE}\nThe lamp fell 3 times. It is old.\nHave you time?")
        Select(browser.find_element(By.NAME, "formality")).select_by_visible_text("informal")
        key.send_keys("sesam")
        browser.find_element(By.TAG_NAME, "button").click()
        assert status(browser) == "Not translated: the API key is missing or wrong." and browser.get_log("browser")

        key.send_keys("e")
        text.send_keys(Keys.CONTROL, Keys.ENTER)
        assert status(browser) == "Translated."
        (old,), (new,) = (texts(browser, f"article:first-of-type dd {tag}") for tag in ("del", "ins"))
        lines = [HOSTILE, f"Die Lampe fiel 4 Mal. {new} ist alt.", "Hast du Zeit?"]
        assert old == "Es" and texts(browser, "#translation") == ["\n".join(lines)]
        assert texts(browser, "article h3") == ["Line 2", "Line 3"]
        assert texts(browser, "#faults li") == ["Line 2: the number 3 is lost, changed or doubled"]
        assert not browser.find_elements(By.TAG_NAME, "img") and not browser.get_log("browser")
        assert browser.execute_script("return document.documentElement.scrollWidth") <= 375
        loaded = browser.execute_script("return performance.getEntriesByType('resource').map(each => each.name)")
        assert set(loaded) == {f"{served.url}/"}

        served.close()
        text.send_keys(Keys.CONTROL, Keys.ENTER)
        assert "does not answer" in status(browser) and text.get_property("value").startswith(HOSTILE)


def test_another_pages_form_is_not_translated(served, fake, tmp_path):
    fields = "".join(f'<input name="{n}" value="{v}">' for n, v in {"q": "Go.", "source": "en", "target": "de"}.items())
    (tmp_path / "other.html").write_text(
        f'<form method="post" action="{served.url}/translate">{fields}<button>Go</button>'
    )
    with opened(tmp_path / "other.html") as browser:
        browser.find_element(By.TAG_NAME, "button").click()
        WebDriverWait(browser, 60, 0.1).until(lambda _: "other web pages may not" in browser.page_source)
    assert not fake.batches
