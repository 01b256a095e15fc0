"""Every example in the manual runs, and prints what the manual says."""

import re
import shlex
from pathlib import Path

import pytest

from workbench.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w*)( [^\n]+)?\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def run_session(session, capsys):
    for command, *expected in (entry.splitlines() for entry in session.replace("\\\n", " ").split("$ workbench ")[1:]):
        capsys.readouterr()
        status = main(shlex.split(command))
        output = "".join(capsys.readouterr())
        assert status != 70, output
        assert status != 2 or any(line.startswith("error:") for line in expected), output
        for line in filter(str.strip, expected):
            pattern = ".*".join(re.escape(" ".join(part.split())) for part in line.split("..."))
            assert re.search(pattern, " ".join(output.split())), f"{command}: {line!r} is not in\n{output}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, tmp_path, monkeypatch, capsys):
    """A block whose fence names a file, as in ```python title="paper.py", is saved under that name and not run."""
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "example"}
    for language, title, code in BLOCK.findall(page.read_text(encoding="utf-8")):
        if title:
            Path(title.split('"')[1]).write_text(code, encoding="utf-8")
        elif language == "python":
            exec(compile(code, str(page), "exec"), namespace)
        elif language == "console":
            run_session(code, capsys)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", page.read_text(encoding="utf-8")))
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
