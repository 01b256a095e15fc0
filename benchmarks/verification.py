"""Time `workbench verify` on three results and on all the bundled proofs, in multiples of importing SymPy.

Run: python benchmarks/verification.py
"""

import compileall
import os
import subprocess
import sys
import sysconfig
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter, sleep

import workbench

COMMAND = str(Path(sysconfig.get_path("scripts")) / "workbench")
ALL = [COMMAND, "verify", "--no-cache"]
PAPERS = [COMMAND, "verify", "rlct-nmf", "smnmf", "tutorial"]
THREE = [COMMAND, "verify", "rlct-nmf/lemma-4.4", "rlct-nmf/lemma-5.1", "rlct-nmf/proposition-5.1"]


def seconds(command: list[str], folder: str, repeats: int) -> float:
    times = []
    for _ in range(repeats):
        start = perf_counter()
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        times.append(perf_counter() - start)
    return median(times)


def megabytes(command: list[str], folder: str) -> float:
    """The most memory that the command and its workers hold together."""
    import psutil

    process, peak = psutil.Popen(command, cwd=folder, stdout=subprocess.DEVNULL), 0
    while process.poll() is None:
        try:
            peak = max(peak, sum(p.memory_info().rss for p in [process, *process.children(recursive=True)]))
        except psutil.NoSuchProcess:
            continue
        sleep(0.02)
    return peak / 1e6


def main() -> None:
    compileall.compile_dir(Path(workbench.__file__).parent, quiet=1)
    with TemporaryDirectory() as folder:
        os.environ["WORKBENCH_CACHE"] = str(Path(folder, "cache"))
        unit = seconds([sys.executable, "-c", "import sympy"], folder, 7)
        print(f"{'import sympy':24}{unit:6.2f} s")
        for command in (THREE, PAPERS, ALL[:2]):
            seconds(command, folder, 1)  # fills the cache
        for name, command, repeats, target in [
            ("three results, uncached", [*THREE, "--no-cache"], 3, 15),
            ("three results, cached", THREE, 5, 3),
            ("two papers, uncached", [*PAPERS, "--no-cache"], 3, 20),
            ("two papers, cached", PAPERS, 5, 3),
            ("all proofs, uncached", ALL, 3, None),
            ("all proofs, cached", ALL[:2], 5, None),
            ("--help", [COMMAND, "--help"], 7, 0.5),
            ("recheck of all", [COMMAND, "recheck", "reports"], 3, None),
        ]:
            taken = seconds(command, folder, repeats)
            print(f"{name:24}{taken:6.2f} s {taken / unit:6.2f} times", f"(target: at most {target})" if target else "")
        print(f"{'memory, all uncached':24}{megabytes(ALL, folder):6.0f} MB (target: under 500)")


if __name__ == "__main__":
    main()
