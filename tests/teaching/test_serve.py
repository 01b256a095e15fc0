import csv
import re
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import browsers
import psutil
import pytest
from playwright.sync_api import expect
from serving import Server, Visitor

from workbench import InputError, Paper, serve, step, verify, worksheet
from workbench.teaching.live.workers import Busy, OverLimit, WatchedPool
from workbench.teaching.store import Store


def write_sheet(folder, blank="1,3"):
    paper = Paper("p", reals="x")
    with paper.lemma("1", "x^2 = 4321 x iff x = 0 or x = 4321", title="<i>Roots</i>") as lemma:
        lemma.chain("x^2 - 4000x = 321x", step("iff x^2 - 4321x = 0", "1"), step("iff x(x - 4000 - 321) = 0", "2"),
                    step("iff x = 0 or x = 4321", "3"))  # fmt: skip
    worksheet(paper, blank=blank, out=folder / "roots")
    return folder / "roots"


@pytest.fixture(scope="module")
def server(tmp_path_factory, cache):
    folder = tmp_path_factory.mktemp("served")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WORKBENCH_CACHE", str(cache))
        sheet = write_sheet(folder)
        paper = Paper("p", reals="a, x")
        paper.lemma("1", "x + a = 0 iff x = -a").chain("x + a = 0", step("iff x = -a", "1"))
        worksheet(paper, vary={"a": [17, 19]}, out=folder / "varied")
    with Server(folder, sheet, folder / "varied") as running:
        yield running


def words(html):
    return " ".join(re.sub("<[^>]*>", "", html).split())


def test_each_answer_is_typeset_and_graded(server):
    ada = Visitor(server, "roots")
    found = ada.type("Q1", "x^2 - 4321x = 0 (moving terms)")
    assert found["grade"] == "correct" and "<math>" in found["html"]
    assert ada.type("Q2", "x = 0, x = 4321")["grade"] == "correct"
    assert ada.type("Q2", "x = 1/2x")["grade"] == "unreadable"


def test_each_student_is_marked_on_their_own_variant(server):
    students = [Visitor(server, "varied") for _ in range(2)]
    numbers = [re.search(r"x\+(\d+)=0", words(student.page))[1] for student in students]
    assert sorted(numbers) == ["17", "19"]
    assert [student.type("Q1", f"x = -{numbers[0]}")["grade"] for student in students] == ["correct", "wrong"]
    assert students[0].call("POST", "feedback", {"thorough": True})["Q1"]["grade"] == "correct"


def test_no_reply_gives_a_solution_away(server):
    ada = Visitor(server, "roots")
    replies = [ada.page, *(ada.type(q, text)["html"] for q in ("Q1", "Q2") for text in ("x = 0", "x = 7", "x = x"))]
    assert "A solution has been lost" in replies[4] and not [reply for reply in replies if "4321" in words(reply)]
    for path in ("/roots/teacher/key.json", "/key.json", "/roots/../roots/teacher/work.sqlite", "/roots/solutions"):
        assert ada.request("GET", path)[0] == 404


def test_students_are_kept_apart_even_under_one_name(server):
    ada, other = Visitor(server, "roots"), Visitor(server, "roots")
    ada.call("PUT", "work", {"name": "Ada", "Q1": "mine"})
    other.call("PUT", "work", {"name": "Ada"})
    assert (ada.work, other.work) == ({"name": "Ada", "Q1": "mine"}, {"name": "Ada"})
    assert other.request("POST", "/student", {"code": "0000-0000-0000-0000-0000-0000"})[0] == 404
    other.request("POST", "/student", {"code": ada.cookie.partition("=")[2]})
    assert other.work == ada.work


def test_other_sites_cannot_call_it(server):
    ada = Visitor(server, "roots")
    assert server.url.startswith("http://127.0.0.1:")
    for headers in ({"Origin": "http://other.invalid"}, {"Origin": "null"}, {"Sec-Fetch-Site": "same-site"}):
        assert ada.request("PUT", "/roots/work", {"Q1": "theirs"}, headers)[0] == 403
    assert ada.request("GET", "/roots/work", headers={"Host": "other.invalid"})[0] == 403
    assert ada.request("POST", "/student", {}, {"Content-Type": "text/plain"})[0] == 415
    assert (
        ada.request("GET", "/roots", headers={"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "navigate"})[0] == 200
    )
    assert ada.work == {}


def test_bad_requests_are_refused_with_their_cause(server):
    ada = Visitor(server, "roots")
    for body, status in (({"Q9": "x"}, 400), ({"Q1": 3}, 400), ([], 400), ({"Q1": "x" * 10_001}, 413)):
        assert ada.request("PUT", "/roots/work", body)[0] == status
    assert "1,000 characters" in ada.type("Q1", "x+" * 600)["html"]
    assert ada.type("Q1", "x\ud800\0")["grade"] == "unreadable"


def test_what_is_typed_stays_text(server):
    ada = Visitor(server, "roots")
    assert "<i>" not in ada.page and "<b>" not in ada.type("Q1", "x = <b>1</b>")["html"]
    assert "<b>" not in Visitor(server, "pad").type("lines", r"\text{<b>} \frac{<b>}{2}")["html"]


def test_the_pad_downloads_as_a_proof_file(server):
    ada = Visitor(server, "pad")
    ada.call("PUT", "work", {"hypotheses": "x > 0, y > 0\nf(t) := t^2"})
    shown = words(ada.type("lines", "f(x + y)\n= x^2 + 2xy + y^2\n> x^2\n2x = 4\n<=> x = 2\nx^2 >= x")["html"])
    assert (shown.count("proved"), shown.count("refuted")) == (3, 1) and "which is false" in shown
    Path("scratch.py").write_text(ada.request("GET", "/pad/scratch.py")[1], encoding="utf-8")
    assert [result.verdict for result in verify("scratch.py").results.values()] == ["proved", "proved", "refuted"]


def test_work_survives_a_killed_server_and_is_marked(tmp_path, command):
    sheet = write_sheet(tmp_path)
    with Server(tmp_path, sheet) as first:
        students = [Visitor(first, "roots") for _ in range(4)]  # the last only looks
        for student, name, root in zip(
            students, ("Ada", "=1+1", "Cy"), ("x = 0 or 4321", "x = 0", "x=0"), strict=False
        ):
            student.call("PUT", "work", {"name": name, "Q2": root})
        workers = psutil.Process(first.process.pid).children()
        first.process.kill()
    psutil.wait_procs(workers, timeout=1)
    with Server(tmp_path, sheet) as second:
        assert Visitor(second, "roots", students[0].cookie).work == {"name": "Ada", "Q2": "x = 0 or 4321"}
    assert not [x for x in workers if x.is_running() and x.status() != psutil.STATUS_ZOMBIE]

    assert command("mark", sheet, "--csv", "marks.csv")[0] == 1
    marks, mistakes = (
        list(csv.reader(Path(name).read_text("utf-8-sig").splitlines())) for name in ("marks.csv", "marks-mistakes.csv")
    )
    assert marks[1:] == [
        ["Ada (#1)", "1", "1", "2", "missing", "correct"],
        ["'=1+1 (#2)", "1", "0", "2", "missing", "wrong"],
        ["Cy (#3)", "1", "0", "2", "missing", "wrong"],
    ]
    assert mistakes[1:] == [["1", "missing", "3", ""], ["2", "lost root", "2", "x = 0"]]

    write_sheet(tmp_path, blank="1")
    assert "earlier version of this sheet" in command("mark", sheet)[1]


def test_what_cannot_be_served_or_opened():
    with pytest.raises(InputError, match="write the worksheet again"):
        serve(Path(__file__).parents[1] / "released/worksheets/square.json", port=0, scratch="pad.sqlite")
    with closing(sqlite3.connect("later.sqlite")) as database:
        database.execute("PRAGMA user_version = 99")
    Path("text.sqlite").write_text("This is no database, though it is long enough to have a header." * 5)
    for name, cause in (("later.sqlite", "format 99"), ("text.sqlite", "not a database")):
        with pytest.raises(InputError, match=cause):
            Store(Path(name))


def test_a_job_past_its_limits_is_stopped_and_holds_up_nobody_else(monkeypatch):
    with closing(WatchedPool(2, seconds=0.5, wait=120, warm_up=int)) as workers, ThreadPoolExecutor() as threads:
        workers.await_start()
        endless = [threads.submit(workers.run, "ada", sum, range(10**18)) for _ in range(2)]
        assert workers.run("bo", abs, -3) == 3
        assert {type(job.exception()) for job in endless} == {Busy, OverLimit}  # she has one worker at most
        assert workers.run("ada", abs, -4) == 4
    monkeypatch.setattr("workbench.teaching.live.workers.MAX_MEGABYTES", 100)
    with closing(WatchedPool(1, seconds=600, wait=120, warm_up=int)) as workers, pytest.raises(OverLimit):
        workers.run("ada", sorted, range(10**7))


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=60_000)
    with browsers.chromium() as browser:
        yield browser


@pytest.fixture
def page(browser, server):
    """A phone in dark mode. It fails the test if anything is fetched from elsewhere, or reaches the console."""
    context, complaints = browser.new_context(viewport=browsers.PHONE, color_scheme="dark"), []
    page = context.new_page()
    page.on("request", lambda r: r.url.startswith((server.url, "data:", "blob:")) or complaints.append(r.url))
    for event in ("console", "pageerror"):
        page.on(event, lambda what: complaints.append(str(what)))
    yield page
    assert page.evaluate(browsers.OVERFLOWS) == []
    assert int(re.search(r"\d+", page.evaluate("getComputedStyle(document.body).color"))[0]) > 128
    context.close()
    assert not complaints


def test_a_sheet_by_keyboard_and_after_a_reload(page, server):
    page.goto(server.url)
    assert page.evaluate(browsers.OVERFLOWS) == []
    page.locator("main a").first.press("Enter")
    page.wait_for_load_state("networkidle")
    page.get_by_label("Your name").fill("Ada")
    for text in ("x^2 = 4321x", "x = 0 and x = 4321"):
        page.keyboard.press("Tab")
        page.keyboard.type(text)
    for _ in ("typed", "reloaded"):
        expect(page.locator("#Q1-feedback")).to_contain_text("correct")
        expect(page.locator("#Q2-feedback")).to_contain_text("'or' is meant")
        expect(page.get_by_label("Q1")).to_have_value("x^2 = 4321x")
        page.reload()


def test_the_pad_in_a_browser(page, server):
    page.goto(server.url + "pad")
    expect(page.get_by_label("Integers")).to_have_value("k, m, n")
    page.keyboard.type("(x + y)^2\n= x^2 + y^2")
    expect(page.locator(".checked.refuted")).to_contain_text("which is false")
    page.keyboard.type(" + 2xy")
    expect(page.locator(".checked.proved")).to_be_visible()
    page.keyboard.press("Tab")
    with page.expect_download() as download:
        page.keyboard.press("Enter")
    assert "x^2 + y^2 + 2*x*y" in Path(download.value.path()).read_text("utf-8")
