"""What a newcomer types first."""

from importlib.metadata import version

import pytest

from workbench.cli import main


@pytest.mark.parametrize(
    ("words", "status", "expected"),
    [
        ([], 0, ["start a proof file", "workbench new first"]),
        (["help"], 0, ["start a proof file"]),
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
