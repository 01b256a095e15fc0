"""Checkpoints of the first release still resume, and no integer is too long to be saved or printed."""

import json
import shutil
from pathlib import Path

import pytest

from workbench import enumerate_claim
from workbench.cli import main
from workbench.grid import running

# The files in this folder were written by version 0.1.0, in runs that were interrupted. Never write them anew.
RELEASED = Path(__file__).parent / "checkpoints"
JOBS = {
    "listing": {
        "claim": "sqrt(n) != 50",
        "ranges": {"n": range(3000)},
        "by": ["mod(n, 3)/2", "even(n)", "1/mod(n, 2)"],
        "where": "mod(n, 70) = 0",
        "extremes": "1/n",
    },
    "definitions": {
        "claim": "f(a, b) <= sum(k, 1, b, k) + abs(a - c)",
        "ranges": {"c": range(1, 31)},
        "assume": ["0 <= a <= b", "b <= c"],
        "define": ["f(x, y) = if(x > y - 3, floor(x y/2) + 2, min(x, y)^2) for x >= 0"],
        "branches": ["f(a, b)"],
    },
    "reordered": {
        "claim": "even(a b)",
        "ranges": {"c": range(1, 1201)},
        "assume": ["1 <= a <= b <= c", "a^2 + b^2 = c^2 + 1"],
        "extremes": "c - b",
    },
    "branches": {
        "claim": "if(x > y, x z, y^2) >= w",
        "ranges": {"w": range(9), "x": range(900), "y": range(900), "z": range(30)},
    },
}
ZEROS = "0" * 4998  # Python's `str` and `int` stop at 4,300 digits


def answer(job, **options):
    listed = []
    found = enumerate_claim(**job, **options, on_point=listed.append if "where" in job else None, jobs=1)
    return found.as_json() | {"seconds": None, "listed": listed}


def interrupt(job, checkpoint, monkeypatch):
    """Leave a checkpoint with a third of the work done, or a little more."""

    def stop(progress):
        if progress.fraction > 1 / 3:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("workbench.grid.supervision.monotonic", iter(range(10**9)).__next__)
        patch.setattr(running.Run, "_target", property(lambda run: run.plan.steps // 200 + 1, lambda *_: None), False)
        answer(job, checkpoint=checkpoint, on_progress=stop)


def saved(checkpoint):
    state = json.loads(checkpoint.read_bytes())["state"]
    return state["counts"][0], state["remaining"]


@pytest.mark.parametrize("name", JOBS)
def test_a_checkpoint_of_the_first_release_resumes(name, tmp_path):
    checkpoint = shutil.copytree(RELEASED, tmp_path / "copy") / f"{name}.json"
    points, remaining = saved(checkpoint)
    whole = answer(JOBS[name])
    assert remaining and 0 < points < whole["points"]
    assert answer(JOBS[name], checkpoint=checkpoint) == whole


def test_a_run_among_huge_integers_resumes(tmp_path, monkeypatch):
    start, checkpoint = -(10**5000), tmp_path / "run.json"
    job = {
        "claim": "mod(a, 7) != 3",
        "ranges": {"a": range(start, start + 600)},
        "by": ["10^5000 mod(a, 3)", "mod(a, 2)/10^5000"],
        "where": "mod(a, 50) = 0",
        "extremes": "a/3",
    }
    interrupt(job, checkpoint, monkeypatch)
    points, remaining = saved(checkpoint)
    assert remaining and 0 < points < 600
    resumed = answer(job, checkpoint=checkpoint)
    assert resumed == answer(job)
    assert resumed["listed"] == [{"a": start + n} for n in range(0, 600, 50)]
    assert resumed["violations"] == sum((start + n) % 7 == 3 for n in range(600))


@pytest.mark.parametrize("style", [[], ["--csv"], ["--json"]])
@pytest.mark.parametrize(
    "words",
    [
        ["a >= 0", "--range", "a=1..3", "--by", "10^5000 a + 2"],
        ["a < 10^5000 + 2", "--range", "a=10^5000..10^5000+3"],
        ["a > 0", "--range", "a=10^5000..10^5000+3", "--by", "mod(a, 4)"],
        ["a > 0", "--range", "a=10^5000..10^5000+2", "--extremes", "mod(a, 4)"],
        ["a > 0", "--int", "a", "--assume", "10^5000 <= a <= 10^5000 + 2", "--list", "even(a)"],
    ],
)
def test_huge_integers_are_printed_in_full(words, style, tmp_path, capsys):
    for _ in range(2):  # the second time, from the checkpoint
        assert main(["enumerate", *words, *style, "--checkpoint", str(tmp_path / "run.json")]) in (0, 1, 3)
        assert f"1{ZEROS}02" in capsys.readouterr().out


def test_a_refusal_names_a_huge_point(capsys):
    assert main(["enumerate", "a > 0", "--range", "a=10^5000+2..10^5000+3", "--by", "sqrt(mod(a, 4))"]) == 2
    assert f"a = 1{ZEROS}02" in capsys.readouterr().err
