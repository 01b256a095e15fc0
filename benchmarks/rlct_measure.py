"""The measured threshold against the exact one, through the command line.

python benchmarks/rlct_measure.py [--seed S]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from fractions import Fraction
from itertools import product
from time import perf_counter

SIZES = [(4, 4, 1, 1), (4, 4, 2, 1), (4, 4, 3, 1), (5, 5, 4, 2), (6, 4, 4, 1), (4, 4, 3, 0)]
SIZES += [(M, N, H_0 + spare, H_0) for M, N, H_0, spare in product((3, 5), (3, 5), (1, 2), (0, 1, 2))]


def rlct(*words, environment=None):
    start = perf_counter()
    command = [sys.executable, "-m", "workbench", "rlct", *map(str, words), "--json"]
    output = subprocess.run(command, stdout=subprocess.PIPE, env=environment, check=False).stdout
    return json.loads(output), perf_counter() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seed", type=int, default=0)
    seed = parser.parse_args().seed
    errors, times = [], []
    with tempfile.TemporaryDirectory() as cache:
        environment = os.environ | {"NUMBA_CACHE_DIR": cache}
        first = rlct(5, 5, 4, 2, "--measure", environment=environment)[1]
        print("| M, N, H, H_0 | (13) | exact | measured | error | seconds |\n|---|---|---|---|---|---|")
        for sizes in SIZES:
            found, seconds = rlct(*sizes, "--measure", "--seed", seed, environment=environment)
            exact, measured = Fraction(found["upper"]), found["measured"]
            errors.append(float("inf") if measured is None else abs(measured / exact - 1))
            times.append(seconds)
            shown = f"{measured:.3f} ± {found['measurement']['standard_error']:.3f}" if measured else "not mixed"
            cells = str(sizes)[1:-1], found["paper_bound"], exact, shown, f"{errors[-1]:.1%}", f"{seconds:.1f}"
            print("|", " | ".join(map(str, cells)), "|")
    print(f"\nlargest error: {max(errors):.1%} (target: within 5%)")
    print(f"longest run: {max(times):.1f} s; the first, which compiles: {first:.1f} s (target: under 10 s)")
    print(f"bounds alone: {min(rlct(5, 5, 4, 2)[1] for _ in range(5)):.2f} s")


if __name__ == "__main__":
    main()
