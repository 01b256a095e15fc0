"""Notebooks, PreTeXt and reStructuredText, and macros from another file."""

import json

import pytest

from workbench import InputError, audit_file
from workbench.cli import main

TRUE, SLIP = "(y+1)^2 = y^2 + 2y + 1", "(y+4)(y-1) = y^2 + 3y + 4"
CELLS = [
    {"cell_type": "code", "source": [f"# ${SLIP}$\n"]},
    {"cell_type": "markdown", "source": [f"Né ${TRUE}$\n", "$$\n", f"\\left{SLIP[:4]}\\right{SLIP[4:]}\n", "$$"]},
]
PRETEXT = f"""<?xml version="1.0"?>
<section><p>For $5, or 10%: <c>{SLIP}</c> <m>{TRUE}</m></p>
<!-- <m>{SLIP}</m> -->
<p><md><mrow>{SLIP.replace("=", chr(92) + "amp =")}</mrow></md></p></section>
"""
RST = f"""Title
=====

For $5: ``{SLIP}`` and :math:`{TRUE}`::

   :math:`{SLIP}`

.. theorem:: A name

   .. math::
      :label: one

      {SLIP}
"""


@pytest.mark.parametrize(
    ("suffix", "text"), [(".ipynb", json.dumps({"cells": CELLS}, indent=1)), (".ptx", PRETEXT), (".rst", RST)]
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_links_are_found_at_their_lines_and_code_is_passed_over(audited, suffix, text, newline):
    true, slip = audited(text.replace("\n", newline), suffix)
    lines = text.split("\n")
    assert (true.status, slip.status) == ("confirmed", "wrong")
    assert TRUE in lines[true.line - 1]
    assert slip.line == max(number for number, line in enumerate(lines, 1) if "3y + 4" in line)


@pytest.mark.parametrize("indent", [1, None])
def test_a_finding_in_a_notebook_names_its_cell(tmp_path, capsys, indent):
    cells = [*CELLS, {"cell_type": "markdown", "source": []}, {"cell_type": "markdown", "source": f"${TRUE}$"}]
    (path := tmp_path / "notes.ipynb").write_text(json.dumps({"cells": cells}, indent=indent))
    assert [link["cell"] for link in audit_file(path).as_json()["links"]] == [2, 2, 4]
    assert main(["audit", str(path), "--out", str(tmp_path)]) == 1
    assert "(cell 2)" in capsys.readouterr().out and "cell 2" in (tmp_path / "audit.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("suffix", "layout"),
    [(".tex", "{}\n${}$"), (".md", "{}\n\n${}$"), (".ptx", "{}\n<m>{}</m>"), (".rst", "{}\n\n:math:`{}`")],
)
def test_the_comment_that_is_advised_works_in_that_format(tmp_path, capsys, suffix, layout):
    (path := tmp_path / f"notes{suffix}").write_text(layout.format("", "|t| = t"))
    assert main(["audit", str(path)]) == 0
    path.write_text(layout.format(capsys.readouterr().err.split("such as")[1].strip(), "|t| = t"))
    assert [link.status for link in audit_file(path).links] == ["confirmed"]


@pytest.mark.parametrize(("suffix", "cause"), [(".ipynb", "no notebook"), (".ptx", "not well-formed XML.*line 1")])
def test_a_broken_file_is_an_error(audited, suffix, cause):
    with pytest.raises(InputError, match=cause):
        audited("<p>{", suffix)


def test_rst_reads_no_other_file(tmp_path, audited):
    (tmp_path / "other.rst").write_text(f":math:`{SLIP}`")
    assert audited(f".. include:: {tmp_path / 'other.rst'}\n", ".rst") == ()


def test_a_chapter_finds_its_macros(tmp_path):
    (tmp_path / "parts").mkdir()
    (chapter := tmp_path / "parts" / "one.tex").write_text(r"\includegraphics{plot} $\sq{y+1} = y^2 + 2y + 1$")
    (macros := tmp_path / "macros.tex").write_text(r"\newcommand{\sq}[1]{(#1)^2}")
    alone = audit_file(chapter)
    assert alone.links[0].status == "unconfirmed"
    assert [note.split(": ")[-1] for note in alone.notes] == [r"\sq"]
    assert audit_file(chapter, preamble=macros).links[0].status == "confirmed"
    (tmp_path / "book.tex").write_text(r"\documentclass{book} \input{macros} $1 = 1$ \include{parts/one}")
    assert [link.status for link in audit_file(chapter).links] == ["confirmed"]
