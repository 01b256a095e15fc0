import signal
import subprocess
import sys
from pathlib import Path
from threading import Timer

import pytest

from workbench import new, watch


@pytest.mark.skipif(sys.platform == "win32", reason="a test cannot send Ctrl-C to one process there")
def test_a_session(monkeypatch):
    monkeypatch.setenv("WORKBENCH_CACHE", "cache")
    path = new("mine")
    good = path.read_text()
    process = subprocess.Popen(
        [sys.executable, "-m", "workbench", "verify", "mine.py", "--watch", "--format", "md"],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a job in the background ignores it
    )
    limit = Timer(90, process.kill)
    limit.start()

    def save(text):
        """As editors do, by replacing the file. Gives what the next run prints."""
        if text is not None:
            Path("draft").write_text(text)
            Path("draft").replace(path)
        output = ""
        while "Watching" not in output:
            line = process.stdout.readline()
            assert line, output
            output += line
        return output

    def cached():
        return {file: file.stat().st_mtime_ns for file in Path("cache").rglob("*") if file.is_file()}

    try:
        assert "1 proved" in save(None)
        first = cached()
        assert "error: mine.py:" in save(good + "(") and Path("reports/index.md").exists()
        assert "step (2) is refuted" in save(good.replace('+ 2"', '+ 3"'))
        later = cached()
        assert "1 proved" in save(good)
        # Only the report and the manifest are written again: no claim is decided twice.
        assert cached().keys() == later.keys() and sum(cached()[file] != first[file] for file in first) <= 2
        process.send_signal(signal.SIGINT)
        assert (process.stdout.read(), process.wait()) == ("", 0)
    finally:
        limit.cancel()
        process.kill()
        process.communicate()


def test_a_change_during_a_run_is_not_lost_and_other_files_do_not_count():
    path = new("proofs/deep/mine")
    changes = watch("proofs")
    assert next(changes) == []
    Path("proofs/notes.txt").write_text("no proof")
    path.write_text("")
    assert next(changes) == [path.resolve()]


@pytest.mark.parametrize("target", ["missing.py", "folder"])
def test_what_is_missing_is_not_waited_for(command, target):
    assert command("verify", target, "--watch")[0] == 2
