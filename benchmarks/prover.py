"""`workbench prove --file` beside plain Z3, with the same limit on each claim.

    python benchmarks/prover.py [CLAIMS.jsonl ...]

Z3 gets what `--smtlib` writes: integer claims stay among the integers, and definedness is part of the goal.
Our time is the whole command's, start-up included; Z3's is that of its `check` calls alone.
"""

import json
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import z3

from workbench.notation.claim_files import read_claims
from workbench.prover.smtlib import Inexpressible, Script

TIMEOUT = 3
CLAIMS = Path(__file__).parents[1] / "tests" / "prover" / "claims"
TARGETS = {"closed-forms": 18, "outside": 79}
VERDICTS = {"true": "proved", "false": "refuted", "undefined": "undefined", "vacuous": "vacuous"}


def ours(path):
    command = [sys.executable, "-m", "workbench", "prove", "--file", path, "--timeout", str(TIMEOUT), "--json"]
    start = time.perf_counter()
    lines = subprocess.run(command, capture_output=True, text=True, check=False).stdout.splitlines()
    return [json.loads(line) for line in lines], time.perf_counter() - start


def plain_z3(path):
    replies, seconds = [], 0.0
    for _, (claim, *_) in read_claims(path):
        solver = z3.Solver(ctx=z3.Context())
        solver.set(timeout=1000 * TIMEOUT)
        try:
            solver.from_string("\n".join(Script(claim).commands))
        except Inexpressible:
            replies.append("unknown")
            continue
        start = time.perf_counter()
        replies.append(str(solver.check()))
        seconds += time.perf_counter() - start
    return replies, seconds


def main(paths):
    totals = Counter()
    for path in paths:
        truths = [VERDICTS[json.loads(line)["truth"]] for line in path.read_bytes().splitlines()]
        (answers, seconds), (replies, z3_seconds) = ours(path), plain_z3(path)
        right = Counter(t for t, answer in zip(truths, answers, strict=True) if answer["verdict"] == t)
        wrong = sum(answer["verdict"] not in (t, "unknown") for t, answer in zip(truths, answers, strict=True))
        certified = sum((answer["verdict"], answer["evidence"]) == ("proved", "certificate") for answer in answers)
        z3_right = Counter(zip(truths, replies, strict=True))
        target = f", target {TARGETS[path.stem]}" if path.stem in TARGETS else ""
        print(path.name)
        print(
            f"  proved        {right['proved']} of {truths.count('proved')} (Z3 {z3_right['proved', 'unsat']}{target})"
        )
        print(f"  refuted       {right['refuted']} of {truths.count('refuted')} (Z3 {z3_right['refuted', 'sat']})")
        print(f"  wrong         {wrong} (target 0)")
        print(f"  certificates  {certified / max(right['proved'], 1):.0%} of the proofs (target 80%)")
        print(f"  seconds       {seconds:.1f} (Z3 {z3_seconds:.1f})", flush=True)
        totals.update(ours=seconds, z3=z3_seconds)
    print(f"total time: {totals['ours'] / totals['z3']:.2f} of Z3's (target 0.5)")


if __name__ == "__main__":
    main([Path(name) for name in sys.argv[1:]] or sorted(CLAIMS.glob("*.jsonl")))
