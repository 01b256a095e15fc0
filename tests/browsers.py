"""Real browsers, and what they find wrong with a page on a phone."""

import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright
from selenium import webdriver

PHONE = {"width": 390, "height": 800}
OVERFLOWS = Path(__file__).with_name("overflows.js").read_text(encoding="utf-8")


def program(*names):
    """The first of them that is installed."""
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(f"{names[0]} is not installed")


@contextmanager
def chromium():
    executable = program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=executable)


@contextmanager
def firefox():
    """As wide as a phone. Playwright drives only its own build of Firefox, so Selenium drives this one."""
    options = webdriver.FirefoxOptions()
    options.binary_location, options.enable_bidi = program("firefox", "firefox-esr"), True
    options.add_argument("-headless")
    with webdriver.Firefox(options, webdriver.FirefoxService(program("geckodriver"))) as driver:
        driver.browsing_context.set_viewport(context=driver.current_window_handle, viewport=PHONE)
        yield driver
