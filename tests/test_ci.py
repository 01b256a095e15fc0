"""The check that makes `.ci/run` fail on a skipped test."""

import subprocess
import sys
from pathlib import Path

import pytest

CHECK = Path(__file__).parents[1] / ".ci" / "skipped.py"


@pytest.mark.parametrize(
    ("source", "status"),
    [
        ("def test_it(): pass", 0),
        ("def test_it(): pytest.skip('no browser')", 1),
        ("pytest.importorskip('no_such_module')", 1),
    ],
)
def test_a_skip_is_a_failure(tmp_path, source, status):
    (tmp_path / "test_sample.py").write_text(f"import pytest\n{source}\n")
    subprocess.run([sys.executable, "-m", "pytest", "--junitxml=tests.xml"], cwd=tmp_path, capture_output=True)
    done = subprocess.run([sys.executable, CHECK, "tests.xml"], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, "were skipped" in done.stderr) == (status, bool(status))
