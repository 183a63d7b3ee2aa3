"""Headless Chromium without a network."""

import os
import shutil
from contextlib import contextmanager

import pytest
from selenium import webdriver

_FLAGS = ["headless", "disable-gpu", "disable-quic", "no-first-run", "disable-sync", "disable-component-update"]
_FLAGS += ["disable-background-networking", "host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]


@contextmanager
def opened(page, width=1280):
    program, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (program and driver):
        pytest.skip("needs chromium and chromedriver")
    options = webdriver.ChromeOptions()
    options.binary_location = program
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    for flag in _FLAGS + ["no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as browser:
        resize(browser, width)
        browser.get(page if isinstance(page, str) else page.absolute().as_uri())
        yield browser


def every(browser, selector, expression):
    """The value of a JavaScript expression for each element `e` that the selector finds."""
    return browser.execute_script(f"return [...document.querySelectorAll({selector!r})].map(e => {expression})")


def resize(browser, width):
    screen = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)


@contextmanager
def on_a4(browser):
    """Lay the page out as for printing, 180 mm wide."""
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": "print"})
    browser.execute_cdp_cmd("Emulation.setScrollbarsHidden", {"hidden": True})
    resize(browser, 680)
    yield
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": ""})


def beyond_the_edge(browser):
    """The text of the cells that are cut off at the right."""
    is_cut = "e.getBoundingClientRect().right > document.documentElement.clientWidth + 1"
    return list(filter(None, every(browser, "th, td", f"e.checkVisibility() && {is_cut} && e.innerText")))
