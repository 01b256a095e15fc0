"""`workbench enumerate` beside natural loops in C and `lambdify` to NumPy. Needs gcc, a Unix system and AVX2.

Usage: enumeration.py [proposition | claims | FOLDER ...]. A folder holds jobs: NAME.json has the `args` of the command,
and NAME.c prints the points and violations. By default all is run, with the folders in benchmarks/grids.

Both sides are held to AVX2. Our times are those of the whole command: start-up, planning and compiling included, unless
it is said to run again. C's leave its compiling out. Times on one core are processor times; the gain from a second core
is by the clock.
"""

import compileall
import json
import os
import re
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from math import prod
from pathlib import Path
from statistics import geometric_mean
from time import perf_counter
from typing import NamedTuple

WORKBENCH = Path(sys.executable).with_name("workbench")


class Shape(NamedTuple):
    name: str
    variables: str
    low: int
    high: int
    claim: str
    assume: tuple[str, ...] = ()
    define: tuple[str, ...] = ()
    by: tuple[str, ...] = ()

    def command(self, jobs=1):
        words = ["enumerate", self.claim, "--range", f"{self.variables}={self.low}..{self.high}", "--json"]
        for flag, texts in (("--assume", self.assume), ("--define", self.define), ("--by", self.by)):
            words += [word for text in texts for word in (flag, text)]
        return [WORKBENCH, *words, "--jobs", str(jobs)]


PROPOSITION = Shape(
    "proposition", "M,N", 1, 100,
    "loc(H) >= lam(M,N,H,r) and (loc(H) = lam(M,N,H,r) iff if(M-N > H-r, b = r, if(N-M > H-r, a = r,"
    " a-r <= ceil((M-N+H-r)/2) and b-r <= ceil((N-M+H-r)/2))))",
    ("0 <= r <= a", "r <= b", "a+b <= H+r", "H <= M", "H <= N", "H > r"),
    (
        "lam(I,J,K,K0) = if(I+K0 > J+K, (K*J-K*K0+I*K0)/2, if(J+K0 > I+K, (K*I-K*K0+J*K0)/2, if(K+K0 > I+J, I*J/2,"
        " (2*(K+K0)*(I+J)-(I-J)^2-(K+K0)^2+mod(I+J+K+K0,2))/8)))",
        "loc(h) = (M*N-(M-a)*(N-b))/2 + lam(M-a,N-b,h-a-b+r,0)",
    ),
)  # fmt: skip
# The engine was tuned on these.
CLAIMS = [
    Shape("residues", "k", 1, 2 * 10**9, "mod(mod(k,1009)^2 + 3*mod(k,1009) + 7, 1009) != mod(k,13)"),
    Shape("floors", "a,b,c", 1, 1000, "floor(a/c) + floor(b/c) <= floor((a+b)/c)"),
    Shape("minima", "a,b,c,d,e,f,g", 0, 24, "min(a+b, c+d) + min(e,f)*g <= min(a+b+e*g, c+d+f*g)"),
    Shape("quadruples", "a,b,c,d", 1, 650, "mod(a*b*c*d, 12) = 0", ("a <= b <= c <= d", "a^2 + b^2 + c^2 = d^2")),
    Shape("cubes", "x,y", 1, 120_000, "4*(x^3 + y^3) >= (x+y)^3", ("y <= x",)),
    Shape("table", "a,b,c", 1, 1200, "a^2 + b^2 + c^2 >= a*b + b*c + c*a", by=("mod(a*b + c^2, 7)",)),
    Shape("ramanujan", "n", 1, 2 * 10**9, "floor(n/3) + floor((n+2)/6) + floor((n+4)/6) = floor(n/2) + floor((n+3)/6)"),
    Shape("reflection", "m,a", 1, 40_000, "mod(a^2, m) = mod((m-a)^2, m)", ("a < m",)),
    Shape("schur", "x,y,z", 1, 1200, "x^3*(x-y)*(x-z) + y^3*(y-x)*(y-z) + z^3*(z-x)*(z-y) >= 0"),
    Shape("mediant", "a,b,c,d", 1, 240, "a/b < (a+c)/(b+d) < c/d", ("a*d < b*c",)),
    Shape("dice", "a,b,c,d,e", 1, 60, "a+b+c+d+e > 2*max(a,b,c,d,e)", by=("max(a,b,c,d,e) - min(a,b,c,d,e)",)),
    Shape(
        "paths", "a,b,c,d,e,f,g", 0, 32,
        "min(a+d, b+e, a+c+e) + min(f,g) <= max(min(a,b) + f, min(d,e) + g) + abs(a-e)", ("a+b+c <= 32",),
    ),
]  # fmt: skip


class Timing(NamedTuple):
    seconds: float
    elapsed: float
    counts: tuple[int, int]
    megabytes: float


def timed(command, cache=None):
    """With an empty cache, unless one is given."""
    start = perf_counter()
    with tempfile.TemporaryDirectory() as empty:
        environment = os.environ | {"WORKBENCH_AVX2": "1", "WORKBENCH_CACHE": str(cache or empty)}
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=environment) as process:
            answer, usage = process.stdout.read().decode(), os.wait4(process.pid, 0)[2]
    peak = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    counts = re.search(r'"points": (\d+), "violations": (\d+)', answer) or re.match(r"(\d+) (\d+)", answer)
    return Timing(usage.ru_utime + usage.ru_stime, perf_counter() - start, tuple(map(int, counts.groups())), peak)


def compiled(source, folder):
    program = Path(folder, source.stem)
    subprocess.run(["gcc", "-O3", "-march=x86-64-v3", "-o", program, source, "-lm"], check=True)
    return program


def compare(shape, loops):
    ours, theirs = timed(shape.command()), timed([loops, shape.name, str(shape.high)])
    if ours.counts != theirs.counts:
        sys.exit(f"{shape.name}: we count {ours.counts}, and C counts {theirs.counts}")
    return ours, theirs


def lambdified(shape):
    """Seconds for the whole box with NumPy's 64-bit integers and floats, scaled up from a sample of it."""
    import numpy as np
    import sympy

    from workbench.notation import read_claim
    from workbench.notation.symbolic import to_sympy

    claim, scope = read_claim(shape.claim, integers=shape.variables, assume=shape.assume)
    formulas = [to_sympy(term) for term in (*claim.hypotheses, claim.goal, *map(scope.parse, shape.by))]
    function = sympy.lambdify([to_sympy(v) for v in scope.variables.values()], formulas, "numpy")
    sides, block, blocks = [shape.high - shape.low + 1] * len(scope.variables), 1 << 16, 20
    start = perf_counter()
    for i in range(blocks):
        columns = np.unravel_index(np.arange(i * block, (i + 1) * block), sides)
        for values in function(*(column + shape.low for column in columns)):
            np.count_nonzero(values)
    return (perf_counter() - start) * prod(sides) / (block * blocks)


def small_grid():
    from workbench import enumerate_claim

    def once(n):
        ranges = dict.fromkeys("MN", range(1, n + 1))
        return enumerate_claim(PROPOSITION.claim, ranges, assume=PROPOSITION.assume, define=PROPOSITION.define).seconds

    once(5)  # imports NumPy
    return once(12)


def tabulate(title, shapes, loops):
    print(f"{title:20}{'ours, s':>9}{'C, s':>9}{'ratio':>7}{'lambdify, s (scaled up)':>25}")
    ratios = []
    for shape in shapes:
        ours, theirs = compare(shape, loops)
        ratios.append(theirs.seconds / ours.seconds)
        print(f"{shape.name:20}{ours.seconds:9.2f}{theirs.seconds:9.2f}{ratios[-1]:7.2f}{lambdified(shape):25.0f}")
    summarise(ratios)


def summarise(ratios):
    print(f"  worst ratio {min(ratios):.2f}, geometric mean {geometric_mean(ratios):.2f}")


def proposition(loops):
    ours, theirs = compare(PROPOSITION, loops)
    print(f"Proposition 5.1, {ours.counts[0]:,} points, one core: {ours.seconds:.2f} s, C {theirs.seconds:.2f} s")
    print(f"  {theirs.seconds / ours.seconds:.1f} times as fast")
    one, two = (timed(PROPOSITION._replace(high=148).command(jobs)) for jobs in (1, 2))
    print(f"  two cores, {one.counts[0]:,} points: {one.elapsed / two.elapsed:.2f} times one")
    print(f"  memory: {ours.megabytes:.0f} MB, then {one.megabytes:.0f} MB on that grid")
    print(f"  with M, N <= 12, once imported: {small_grid() * 1000:.0f} ms")


def jobs(sources, folder):
    print(f"{sources.name:20}{'ours, s':>9}{'again, s':>9}{'C, s':>9}{'ratio':>7}")
    ratios = []
    for file in sorted(sources.glob("*.json")):
        command = [WORKBENCH, "enumerate", *json.loads(file.read_bytes())["args"], "--json", "--jobs", "1"]
        ours, again = (timed(command, Path(folder, f"{file.stem}.cache")) for _ in range(2))
        theirs = timed([compiled(file.with_suffix(".c"), folder)])
        if not ours.counts == again.counts == theirs.counts:
            sys.exit(f"{file.stem}: we count {ours.counts}, then {again.counts}, and C counts {theirs.counts}")
        ratios.append(theirs.seconds / ours.seconds)
        print(f"{file.stem:20}{ours.seconds:9.2f}{again.seconds:9.2f}{theirs.seconds:9.2f}{ratios[-1]:7.2f}")
    summarise(ratios)


def main():
    compileall.compile_dir(Path(find_spec("workbench").origin).parent, quiet=1)  # as pip does on installing
    here = Path(__file__).parent
    with tempfile.TemporaryDirectory() as folder:
        loops = compiled(here / "enumeration_loops.c", folder)
        for part in sys.argv[1:] or ["proposition", "claims", *sorted((here / "grids").iterdir())]:
            if part == "proposition":
                proposition(loops)
            elif part == "claims":
                tabulate("claims", CLAIMS, loops)
            else:
                jobs(Path(part), folder)


if __name__ == "__main__":
    main()
