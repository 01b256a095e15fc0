import re
import shutil

import pytest
from playwright.sync_api import sync_playwright

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def page(browser, site):
    """It fails the test if anything is fetched from outside the report, or reaches the console."""
    page, complaints = browser.new_page(viewport={"width": 390, "height": 800}, offline=True), []
    page.set_default_timeout(10_000)
    page.on("request", lambda r: r.url.startswith((site.as_uri(), "data:")) or complaints.append(r.url))
    for event in ("console", "pageerror", "requestfailed"):
        page.on(event, lambda what: complaints.append(what))
    yield page
    page.close()
    assert not complaints


def test_nothing_overflows_on_a_phone(page, site):
    for file in sorted(site.rglob("*.html")):
        page.goto(file.as_uri())
        page.evaluate("for (const x of document.querySelectorAll('details, input')) x.open = x.checked = true")
        assert page.evaluate("document.fonts.ready.then(() => document.documentElement.scrollWidth)") <= 390, file.name


def test_the_summary_fits_one_screen(page, site):
    page.set_viewport_size({"width": 1280, "height": 720})
    page.goto((site / "index.html").as_uri())
    box = page.locator(".overview").bounding_box()
    assert box["y"] + box["height"] <= 720


def test_the_graph_and_the_coverage_table_are_links(page, site):
    page.goto((site / "index.html").as_uri())
    page.locator("svg a", has_text="Theorem 2").click()
    page.wait_for_url("**/theorem-2.html")
    page.goto((site / "demo/index.html").as_uri())
    page.locator("#eq-4 a").click()
    page.wait_for_url("**/lemma-1.html#eq-4")
    assert page.locator(":target .tag").inner_text() == "(4)"


def test_a_worked_example_by_keyboard(page, site):
    page.goto((site / "demo/lemma-1.html").as_uri())
    assert page.locator(".value:visible").count() == 0
    page.locator("#example-case-1").press("Space")
    at = page.locator("#case-1 > label").text_content()
    m, n = (int(re.search(rf"{name}=(\d+)", at)[1]) for name in "mn")
    assert m > n > 1
    assert page.locator("#eq-5 .value:visible").text_content() == f"{m - n}≤{m + n}"
    assert page.locator("#eq-6a .value:visible").count() == 0


def test_a_line_opens_by_keyboard(page, site):
    page.goto((site / "demo/lemma-1.html").as_uri())
    assert not page.locator("#eq-5 .reasons").is_visible()
    page.locator("#eq-5 summary").press("Enter")
    assert "Certificate accepted by the kernel" in page.locator("#eq-5 .reasons").inner_text()


def test_a_chain_is_aligned_at_its_relations(page, site):
    page.set_viewport_size({"width": 1000, "height": 800})
    page.goto((site / "demo/lemma-1.html").as_uri())
    first, second = (page.locator(f"#eq-{n} .chain > :last-child mo").first.bounding_box()["x"] for n in (4, 5))
    assert first == pytest.approx(second, abs=0.5)


@pytest.mark.parametrize(
    ("scheme", "media", "light_ink"), [("light", "screen", 0), ("dark", "screen", 1), ("dark", "print", 0)]
)
def test_ink_suits_the_paper(page, site, scheme, media, light_ink):
    page.emulate_media(color_scheme=scheme, media=media)
    page.goto((site / "index.html").as_uri())
    red = int(re.search(r"\d+", page.evaluate("getComputedStyle(document.body).color"))[0])
    assert (red > 128) == light_ink
