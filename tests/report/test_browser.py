import re

import browsers
import pytest
from playwright.sync_api import expect

from workbench import Paper, verify


@pytest.fixture(scope="module")
def browser():
    with browsers.chromium() as browser:
        yield browser


@pytest.fixture
def page(browser, site):
    """It fails the test if anything is fetched from outside the report, or reaches the console."""
    page, complaints = browser.new_page(viewport=browsers.PHONE, offline=True), []
    page.set_default_timeout(10_000)
    page.on("request", lambda r: r.url.startswith((site.as_uri(), "data:")) or complaints.append(r.url))
    for event in ("console", "pageerror", "requestfailed"):
        page.on(event, lambda what: complaints.append(what))
    yield page
    page.close()
    assert not complaints


def line(page, anchor):
    return page.locator(f".line:has(#{anchor})")


def test_the_summary_fits_one_screen(page, site):
    page.set_viewport_size({"width": 1280, "height": 720})
    page.goto((site / "index.html").as_uri())
    page.evaluate("document.querySelector('.broken').remove()")  # which a sound report does not have
    box = page.locator(".overview").bounding_box()
    assert box["y"] + box["height"] <= 720


def test_the_graph_and_the_coverage_table_are_links(page, site):
    page.goto((site / "index.html").as_uri())
    page.locator("svg a", has_text="Theorem 2").click()
    page.wait_for_url("**/theorem-2.html")
    page.goto((site / "demo/index.html").as_uri())
    page.locator("#eq-4 a").click()
    page.wait_for_url("**/lemma-1.html#eq-4")
    assert line(page, "eq-4").locator(".tag").inner_text() == "(4)"


def test_the_front_page_leads_to_a_refuted_step_from_its_first_screen(page, site):
    page.goto((site / "index.html").as_uri())
    link = page.locator(".broken").get_by_role("link", name="(10)")
    expect(link).to_be_in_viewport()
    link.click()
    expect(line(page, "eq-10").get_by_text("which is false").last).to_be_in_viewport()


def test_a_link_opens_its_line(page, site):
    page.goto((site / "demo/lemma-1.html").as_uri() + "#eq-5")
    expect(line(page, "eq-5").locator("summary")).to_be_in_viewport()
    expect(line(page, "eq-5").locator(".reasons")).to_be_visible()
    line(page, "eq-4").locator(".tag").click()
    expect(line(page, "eq-4").locator(".reasons")).to_be_visible()
    line(page, "eq-4").locator(".formula").first.click()
    expect(line(page, "eq-4").locator(".reasons")).to_be_hidden()


def test_a_tall_graph_is_printed_on_one_sheet(browser, tmp_path):
    paper = Paper("p", integers="n")
    paper.lemma("0", "n = n")
    for number in range(1, 41):
        paper.lemma(str(number), "n = n").use("lemma-0")
    verify(paper, out=tmp_path, formats="html", grid=1, jobs=1)
    page = browser.new_page()
    page.goto((tmp_path / "index.html").as_uri())
    assert page.locator("svg").bounding_box()["height"] > 2000
    assert len(re.findall(rb"/Type /Page\b", page.pdf())) <= 3  # the summary, the graph and the legend


def test_a_worked_example_by_keyboard(page, site):
    page.goto((site / "demo/lemma-1.html").as_uri())
    assert page.locator(".value:visible").count() == 0
    page.locator("#example-proof summary").press("Space")
    page.locator("#example-case-1 summary").press("Space")
    at = page.locator("#example-case-1 p").text_content()
    m, n = (int(re.search(rf"{name}=(\d+)", at)[1]) for name in "mn")
    assert m > n > 1
    assert (
        line(page, "eq-5").locator(".value:visible").text_content() == f"Here m={m}, n={n}. It reads {m - n}≤{m + n}."
    )
    assert page.locator(".value:visible").count() == page.locator("#case-1 .value:visible").count()  # one point only


def test_a_line_opens_by_keyboard(page, site):
    page.goto((site / "demo/lemma-1.html").as_uri())
    assert not line(page, "eq-5").locator(".reasons").is_visible()
    line(page, "eq-5").locator("summary").press("Enter")
    assert "Certificate accepted by the kernel" in line(page, "eq-5").locator(".reasons").inner_text()


def test_a_chain_is_aligned_at_its_relations(page, site):
    page.set_viewport_size({"width": 1000, "height": 800})
    page.goto((site / "demo/lemma-1.html").as_uri())
    relations = (line(page, anchor).locator(".chain > :last-child mo").first for anchor in ("eq-4", "eq-5"))
    first, second = (relation.bounding_box()["x"] for relation in relations)
    assert first == pytest.approx(second, abs=0.5)


@pytest.mark.parametrize(
    ("scheme", "media", "light_ink"), [("light", "screen", 0), ("dark", "screen", 1), ("dark", "print", 0)]
)
def test_ink_suits_the_paper(page, site, scheme, media, light_ink):
    page.emulate_media(color_scheme=scheme, media=media)
    page.goto((site / "index.html").as_uri())
    red = int(re.search(r"\d+", page.evaluate("getComputedStyle(document.body).color"))[0])
    assert (red > 128) == light_ink
