"""Claims about exp, log, trigonometry and binomials, beside cvc5; or, with --sums, about sums and matrices.

    python benchmarks/functions.py [--part held|rest] [--alone] [--sums] [CLAIMS.jsonl ...]

Each prover gets 3 s of processor time for a claim, so that a busy machine gives the same verdicts.
A third of each file, chosen by a hash of the ids, is `held`: of the public suites, that part was not tuned on.
"""

import argparse
import hashlib
import json
import multiprocessing
import os
import signal
import sys
from collections import Counter
from pathlib import Path

import cvc5

from workbench.kernel.terms import Term
from workbench.notation.claim_files import read_claims
from workbench.prover import decide
from workbench.prover.smtlib import Inexpressible, Script, SmtValue, _real

TIMEOUT = 3
VERDICTS = {"true": "proved", "false": "refuted", "undefined": "undefined", "vacuous": "vacuous"}
FUNCTIONS = (None, "elementary", "calculus", "combinatorial")
SUMS = ("indexed", "inner-product", "matrix", "expectation")


class Transcendental(Script):
    """With cvc5's own functions. It has no log, so that is the number whose exp is the argument."""

    def _write(self, term):
        if term.op == "pi":
            return SmtValue("real.pi", "Real")
        if term.op == "^" and term.args[1].free and self._value(term.args[1]).sort == "Real":
            return self._value(Term("exp", Term("*", term.args[1], Term("log", term.args[0]))))
        if term.op not in ("exp", "log", "sin", "cos", "atan"):
            return super()._write(term)
        x = _real(self._value(term.args[0]))
        if term.op != "log":
            return SmtValue(f"({term.op.replace('atan', 'arctan')} {x})", "Real")
        name = f"log{len(self.commands)}"
        self.commands += [f"(declare-const {name} Real)", f"(assert (=> (> {x} 0.0) (= (exp {name}) {x})))"]
        return SmtValue(name, "Real")


def cvc5_proves(claim):
    """In a process of its own, which the timer ends."""
    child = multiprocessing.get_context("fork").Process(target=ask_cvc5, args=[claim])
    child.start()
    child.join()
    return child.exitcode == 0


def ask_cvc5(claim):
    signal.signal(signal.SIGVTALRM, signal.SIG_DFL)
    signal.setitimer(signal.ITIMER_VIRTUAL, TIMEOUT)
    manager = cvc5.TermManager()
    solver = cvc5.Solver(manager)
    try:
        script = "\n".join(["(set-logic ALL)", *Transcendental(claim).commands, "(check-sat)"])
    except Inexpressible:
        sys.exit(1)
    parser, replies = cvc5.InputParser(solver), []
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, script, "claim")
    while not (command := parser.nextCommand()).isNull():
        replies += command.invoke(solver, parser.getSymbolManager()).split()
    sys.exit(replies[:1] != ["unsat"])


def ours(claim):
    def stop(*_):
        raise KeyboardInterrupt

    signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, TIMEOUT)
    try:
        return decide(claim)
    except KeyboardInterrupt:
        return None
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def timed(prover, claim, tally):
    start = sum(os.times()[:4])  # with the children's
    result = prover(claim)
    tally[prover] += sum(os.times()[:4]) - start
    return result


def measure(path, kinds, part, alone):
    tally, missed = Counter(), []
    for (name, (claim, *_)), line in zip(read_claims(path), path.read_bytes().splitlines(), strict=True):
        row, held = json.loads(line), int(hashlib.sha256(name.encode()).hexdigest(), 16) % 3 == 0
        if row.get("kind") not in kinds or part not in (None, "held" if held else "rest"):
            continue
        truth, outcome = VERDICTS[row["truth"]], timed(ours, claim, tally)
        verdict = outcome.verdict if outcome else "unknown"
        if verdict not in (truth, "unknown"):
            tally["wrong"] += 1
            print(f"  {name} is {verdict}")
        tally[truth] += 1
        tally[truth, "right"] += verdict == truth
        if truth == "proved":
            tally["certified"] += verdict == truth and outcome.evidence == "certificate"
            tally["cvc5"] += not alone and timed(cvc5_proves, claim, tally)
            missed += [name] * (verdict != truth)
    print(path.name, part or "")
    print(
        f"  proved        {tally['proved', 'right']} of {tally['proved']}", "" if alone else f"(cvc5 {tally['cvc5']})"
    )
    print(f"  certificates  {tally['certified']}")
    print(f"  refuted       {tally['refuted', 'right']} of {tally['refuted']}")
    print(f"  wrong         {tally['wrong']}")
    print(f"  seconds       {tally[ours]:.1f}", "" if alone else f"(cvc5 {tally[cvc5_proves]:.1f})")
    print(f"  open          {' '.join(missed)}", flush=True)


if __name__ == "__main__":
    options = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    options.add_argument("paths", nargs="*", type=Path, default=[Path(__file__).parent / "claims" / "functions.jsonl"])
    options.add_argument("--part", choices=["held", "rest"])
    options.add_argument("--alone", action="store_true", help="leave cvc5 out")
    options.add_argument("--sums", action="store_true", help="the claims of those kinds, which cvc5 cannot state")
    arguments = options.parse_args()
    for file in arguments.paths:
        measure(file, SUMS if arguments.sums else FUNCTIONS, arguments.part, arguments.alone or arguments.sums)
