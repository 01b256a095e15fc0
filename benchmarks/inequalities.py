"""Public suites of inequalities and contest problems, beside Triple-SOS (`pip install triples`) and Z3.

    python benchmarks/inequalities.py [--part held|rest] [--alone] SUITE.jsonl ...

Each prover gets 3 s of processor time for a claim, on one thread and with its libraries loaded. The workbench's timeout
runs on that clock too, so that a busy machine gives the verdicts of an idle one. Every third line is `held`: that part
was not tuned on. Triple-SOS has no strict inequalities and no domains, so it is asked for less than the others.
"""

import argparse
import json
import multiprocessing
import os
import signal
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

time.monotonic = time.process_time
os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1", RAYON_NUM_THREADS="1")

import z3  # noqa: E402

from workbench.kernel.terms import conjuncts  # noqa: E402
from workbench.notation import read_claim  # noqa: E402
from workbench.notation.claim_files import read_claims  # noqa: E402
from workbench.notation.symbolic import to_sympy  # noqa: E402
from workbench.prover import decide  # noqa: E402
from workbench.prover.smtlib import Script  # noqa: E402

TIMEOUT = 3
WARM_UP = "(a^2 + b^2 + c^2)^2 >= 3 (a^3 b + b^3 c + c^3 a)"
RIGHT = {"true": ("certificate", "enumeration", "solver", "proved"), "false": ("refuted", "undefined")}


def workbench(claim):
    outcome = decide(claim, TIMEOUT, example=False)
    return outcome.evidence or outcome.verdict


def plain_z3(claim):
    solver = z3.Solver()
    solver.from_string("\n".join(Script(claim).commands))
    return {"unsat": "proved", "sat": "refuted"}.get(str(solver.check()), "unknown")


def triple_sos(claim):
    from triples import sum_of_squares

    def excess(comparison):
        left, right = (to_sympy(side, unfold=True).doit() for side in comparison.args)
        return right - left if "<" in comparison.op else left - right

    orders, hypotheses = ("<", "<=", ">", ">="), list(conjuncts(*claim.hypotheses))
    if claim.goal.op not in orders:
        return "unknown"
    known, equations = ([excess(h) for h in hypotheses if h.op in ops] for ops in (orders, ["="]))
    return "unknown" if sum_of_squares(excess(claim.goal), known, equations) is None else "proved"


def attempt(prover, claim):
    """The answer and the seconds, from a process of its own, which the timer ends."""

    def run():
        signal.setitimer(signal.ITIMER_PROF, TIMEOUT)
        with suppress(*() if prover is workbench else [Exception]):  # the others refuse some claims by raising
            answers.put(prover(claim))

    context, start = multiprocessing.get_context("fork"), sum(os.times()[2:4])
    answers, child = context.SimpleQueue(), context.Process(target=run)
    child.start()
    child.join()
    return "unknown" if answers.empty() else answers.get(), sum(os.times()[2:4]) - start


def measure(path, part, provers):
    lines = zip(read_claims(path), path.read_bytes().splitlines(), strict=True)
    rows = [
        (name, claim, json.loads(line)["truth"])
        for i, ((name, (claim, *_)), line) in enumerate(lines)
        if part in (None, "held" if i % 3 == 2 else "rest")
    ]
    labels = Counter(truth for *_, truth in rows)
    print(path.name, part or "")
    for prover in provers:
        answers, seconds = zip(*(attempt(prover, claim) for _, claim, _ in rows), strict=True)
        marked = [(name, truth, answer) for (name, _, truth), answer in zip(rows, answers, strict=True)]
        right = Counter(truth for _, truth, answer in marked if answer in RIGHT[truth])
        print(
            f"  {prover.__name__:10}  proved {right['true']} of {labels['true']}",
            f"({answers.count('certificate')} certificates, {answers.count('solver')} on Z3's word)"
            * (prover is workbench),
            f"refuted {right['false']} of {labels['false']}, {sum(seconds):.0f} s",
        )
        print("    against the label:", *(f"{n} ({a})" for n, t, a in marked if a not in (*RIGHT[t], "unknown")))
        if prover is workbench:
            print("    open:", *(name for name, _, answer in marked if answer == "unknown"), flush=True)


if __name__ == "__main__":
    options = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    options.add_argument("paths", nargs="+", type=Path)
    options.add_argument("--part", choices=["held", "rest"])
    options.add_argument("--alone", action="store_true", help="leave the other provers out")
    arguments = options.parse_args()
    provers = [workbench] if arguments.alone else [workbench, triple_sos, plain_z3]
    for prover in provers[:2]:
        prover(read_claim(WARM_UP)[0])
    for path in arguments.paths:
        measure(path, arguments.part, provers)
