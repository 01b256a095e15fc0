"""Every example in the manual runs, and prints what the manual says. So do those of the released manual."""

import io
import re
import shlex
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import pytest

from workbench.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
RELEASED = sorted((ROOT / "tests/released/docs").glob("*.md"))
BLOCK = re.compile(r"^```(\w*)( [^\n]+)?\n(.*?)^```$", re.MULTILINE | re.DOTALL)
STATUS = re.compile(r" +# exit status (\d+)$", re.MULTILINE)


def blocks(page):
    return BLOCK.findall(page.read_text(encoding="utf-8"))


def no_longer_covered(released, current):
    """A released page's blocks, up to the last that the manual has dropped or changed: it may need those before it."""
    changed = [position for position, block in enumerate(released) if block not in current]
    if any(released[position][1] for position in changed):  # a file, which any later block may read
        return released
    return released[: max(changed, default=-1) + 1]


def examples():
    current = [(language, title, STATUS.sub("", code)) for page in PAGES for language, title, code in blocks(page)]
    for page in PAGES:
        yield pytest.param(page, blocks(page), id=page.name)
    for page in RELEASED:
        if remaining := no_longer_covered(blocks(page), current):
            yield pytest.param(page, remaining, id=f"released-{page.name}")


def first_missing(lines, output):
    """The first line that does not come after those before it. Spacing is ignored, and "..." stands for anything."""
    rest = " ".join(output.split())
    for line in lines:
        for part in line.split("..."):
            if (text := " ".join(part.split())) not in rest:
                return line
            rest = rest[rest.index(text) + len(text) :]
    return None


def run_session(session, usual_statuses=(0,)):
    """A command that exits with another status says so in a comment."""
    for command, *expected in (entry.splitlines() for entry in session.replace("\\\n", " ").split("$ workbench ")[1:]):
        with redirect_stdout(terminal := io.StringIO()), redirect_stderr(terminal):
            status = main(shlex.split(STATUS.sub("", command)))
        output, stated = terminal.getvalue(), STATUS.search(command)
        assert status in ([int(stated[1])] if stated else usual_statuses), f"{command}: exit status {status}\n{output}"
        assert (line := first_missing(expected, output)) is None, (
            f"{command}: {line!r} is not in its place in\n{output}"
        )


@pytest.mark.parametrize(("page", "shown"), list(examples()))
def test_examples(page, shown, tmp_path, monkeypatch):
    """A block whose fence names a file, as in ```python title="paper.py", is saved under that name and not run."""
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "example"}
    for language, title, code in shown:
        if title:
            Path(title.split('"')[1]).write_text(code, encoding="utf-8")
        elif language == "python":
            exec(compile(code, str(page), "exec"), namespace)
        elif language == "console":
            run_session(code, (0, 1, 3) if page in RELEASED else (0,))  # the released manual states none


@pytest.mark.parametrize(
    ("session", "complaint"),
    [
        ('$ workbench prove "x > 1"\nrefuted', "exit status 1"),
        ('$ workbench prove "x = x"  # exit status 1\nproved', "exit status 0"),
        ('$ workbench prove "x = x"\nNothing was declared\nproved', "not in its place"),
        ('$ workbench prove "x = x"\nproved\nproved', "not in its place"),
    ],
)
def test_a_wrong_status_or_order_fails(session, complaint):
    with pytest.raises(AssertionError, match=complaint):
        run_session(session)


def test_a_released_example_runs_once_the_manual_has_lost_it():
    page = file, first, second = [("text", ' title="a.txt"', "1"), ("python", "", "x = 1"), ("python", "", "x + 1")]
    assert RELEASED and all(map(blocks, RELEASED))
    assert no_longer_covered(page, page) == []
    assert no_longer_covered(page, [file, second]) == [file, first]
    assert no_longer_covered(page, [file, first]) == no_longer_covered(page, [first, second]) == page


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_no_merge_is_left_unfinished(page):
    assert re.findall(r"^(?:<{7}|>{7}) .*", page.read_text(encoding="utf-8"), re.MULTILINE) == []


def anchors(page):
    """Those of its headings, as GitHub makes them."""
    headings = re.findall(r"^#+ (.+)$", BLOCK.sub("", page.read_text(encoding="utf-8")), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", page.read_text(encoding="utf-8")))
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
    places = re.findall(r"\]\((\w+\.md|docs/\w+\.md)?#([^)]+)", prose)
    assert [(file, name) for file, name in places if name not in anchors(page.parent / (file or page.name))] == []
