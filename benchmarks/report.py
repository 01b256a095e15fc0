"""How the time to render a report grows with its proof, and whether a long page stays usable.

Usage: python benchmarks/report.py
"""

import pickle
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter

from workbench import Paper, step, verify
from workbench.derivation.findings import Findings, flatten
from workbench.files import publish
from workbench.report import render

# Each timing is in a new process, so that it pays for its imports and finds no formula already typeset.
RENDER = """
import pickle, sys, time
findings = pickle.load(sys.stdin.buffer)
start = time.perf_counter()
from workbench.report import render
render(findings, ["html", "md"])
print(time.perf_counter() - start)
"""


def synthetic(steps: int) -> Findings:
    """One result of about that many steps, all different, in cases of ten."""
    paper = Paper("long", integers="m, n")
    lemma = paper.lemma("1", "m + n >= 0", assume=["m >= 0", "n >= 0"])
    for case in range(steps // 10):
        with lemma.suppose(f"m + {case} >= n") as block:
            for k in range(3 * case + 1, 3 * case + 4):
                block.chain(
                    f"(m + {k})(n + {k})",
                    step(f"= m n + {k}(m + n) + {k * k}", f"{k}a"),
                    step(f"= (2 m n + {2 * k} m + {2 * k} n + {2 * k * k})/2", f"{k}b"),
                    step(f">= {k * k}", f"{k}c", by=["m >= 0", "n >= 0"]),
                )
    return verify(paper, grid=3, cache=False)


def seconds(findings: Findings) -> float:
    data = pickle.dumps(findings)
    return min(float(subprocess.check_output([sys.executable, "-c", RENDER], input=data)) for _ in range(3))


def size(findings: Findings) -> int:
    return sum(line.kind != "chain" for result in findings.results.values() for line in flatten(result.steps))


def browse(findings: Findings, chromium: str) -> None:
    from playwright.sync_api import sync_playwright

    painted = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as driver:
        publish(folder, render(findings, ["html"]))
        file, page = Path(folder, "long/lemma-1.html"), driver.chromium.launch(executable_path=chromium).new_page()
        start = perf_counter()
        page.goto(file.as_uri())
        page.evaluate(painted)
        print(f"its page, {file.stat().st_size / 1e6:.1f} MB, loads in {perf_counter() - start:.2f} s")
        for action, selector in (
            ("a line opens", "details:has(> #eq-300b) > summary"),
            ("an example shows", "#example-case-100"),
        ):
            page.evaluate(f"document.querySelector('{selector}').scrollIntoView(); {painted}")
            start = perf_counter()
            page.evaluate(f"document.querySelector('{selector}').click(); {painted}")
            print(f"{action} in {perf_counter() - start:.2f} s")


def main() -> None:
    short, long = synthetic(200), synthetic(2000)
    quick, slow = seconds(short), seconds(long)
    print(f"{size(short)} steps render in {quick:.2f} s")
    print(f"{size(long)} steps render in {slow:.2f} s: {slow / quick:.1f} times as long (target: at most 12)")
    if chromium := shutil.which("chromium"):
        browse(long, chromium)
    bundled = verify()
    print(f"the bundled proofs, {size(bundled)} steps, render in {seconds(bundled):.2f} s")


if __name__ == "__main__":
    main()
