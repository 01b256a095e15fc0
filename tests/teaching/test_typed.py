"""Answers as students type them get a teacher's grade."""

import re
from pathlib import Path

import pytest

from workbench import mark, worksheet

HERE = Path(__file__).parent
SECTIONS = re.findall(r"^\[(\S+) (\d+)\]\n((?:.+\n)+)", (HERE / "answers.txt").read_text("utf-8"), re.MULTILINE)


@pytest.mark.parametrize(("result", "blank", "rows"), SECTIONS, ids=[f"{x[0]}-{x[1]}" for x in SECTIONS])
def test_grades(result, blank, rows):
    worksheet(*[HERE / "course.py"] * result.startswith("course"), result, blank=blank)
    differences = []
    for label, answer in (row.split(" | ", 1) for row in rows.splitlines()):
        grade, _, mistake = label.partition(": ")
        Path("answers.txt").write_text(f"Q1: {answer}", encoding="utf-8")
        (found,) = mark("worksheet", "answers.txt").marks
        if found.grade != grade or mistake not in ("", found.mistake):
            differences.append(f"{answer} is {label}, not {found}")
    assert not differences, "\n".join(differences)
