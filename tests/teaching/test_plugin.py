import os
import subprocess
import sys
from pathlib import Path

from workbench import new

ONLY_OURS = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTEST_PLUGINS": "workbench.pytest_plugin"}


def pytest(*words, environment=ONLY_OURS):
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-v", *words], capture_output=True, text=True, env=os.environ | environment
    )
    return done.returncode, done.stdout


def test_a_test_for_each_result():
    new("good")
    bad = new("bad")
    bad.write_text(bad.read_text().replace('+ 2"', '+ 3"'))
    Path("other.py").write_text("raise SystemExit('Paper() was not asked for')")
    status, output = pytest("--workbench", "good.py", "--workbench", "bad.py", environment={})  # by its entry point
    assert status == 1 and "good/lemma-1 PASSED" in output and "bad/lemma-1 FAILED" in output
    assert "bad.py:11: step (2) is refuted" in output and "1 failed, 1 passed" in output


def test_files_named_in_the_configuration():
    new("proofs/one")
    new("proofs/two")
    Path("pytest.ini").write_text("[pytest]\nworkbench_proofs = proofs")
    status, output = pytest("-k", "two")
    assert status == 0 and "1 passed, 1 deselected" in output


def test_a_mistake_in_a_file_fails_the_run():
    Path("broken.py").write_text("\npaper = (")
    status, output = pytest("--workbench", "broken.py")
    assert status == 2 and "broken.py:2" in output


def test_other_runs_load_and_collect_nothing():
    Path("paper.py").write_text("raise SystemExit('Paper() was not asked for')")
    Path("test_theirs.py").write_text(
        "import sys\n"
        "def test_it():\n"
        "    assert {m for m in sys.modules if m.startswith('workbench')} == {'workbench', 'workbench.pytest_plugin'}"
    )
    status, output = pytest()
    assert status == 0 and "1 passed" in output
