"""What a newcomer types first."""

import sys
from importlib.metadata import version
from time import monotonic, sleep

import pytest

from workbench.cli import main
from workbench.cli.progress import progress


@pytest.mark.parametrize(
    ("words", "status", "expected"),
    [
        ([], 0, ["start a proof file", "workbench new first"]),
        (["help"], 0, ["start a proof file"]),
        (["--help"], 0, ["teach:\n  explain ", "proofs:\n  new "]),
        (["mark"], 2, ["usage: workbench mark", "required: DIR\n"]),
        (["help", "prove"], 0, ["--assume"]),
        (["--version"], 0, [f"proof-workbench {version('proof-workbench')}"]),
        (["prove", "x^2", ">=", "0"], 2, ["usage: workbench prove", "arguments: >= 0", "quotes"]),
        (["prove", "n > m", "--int", "n", "m"], 2, ["commas"]),
        (["factorize", "--components", "3"], 2, ["usage: workbench factorize", "--rank"]),
    ],
)
def test_usage(words, status, expected, capsys):
    with pytest.raises(SystemExit) as stop:
        main(words)
    output = "".join(capsys.readouterr())
    assert (stop.value.code, [text for text in expected if text not in output]) == (status, [])


def test_a_terminal_hears_of_work_that_reports_nothing(monkeypatch, capsys):
    def heard(text):
        deadline = monotonic() + 10
        while text not in capsys.readouterr().err and monotonic() < deadline:
            sleep(0.01)
        return monotonic() < deadline

    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setattr("workbench.cli.progress.QUIET", 0)
    with progress() as show:
        assert heard("working (")
        show("links", 1, 2000)
        assert heard("links: 1 of 2,000")
    assert capsys.readouterr().err.endswith(" \r")
