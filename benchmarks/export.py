"""Have Lean check the three results or, given files of claims, the certificates of those that are true.

Run: python benchmarks/export.py [CLAIMS.jsonl ...], with `lean` on the path.
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from workbench import verify
from workbench.export.errors import NotExported
from workbench.export.lean.files import lean_file
from workbench.export.lean.ledgers import Proved
from workbench.kernel.ledger import Entry
from workbench.notation.claim_files import PosedClaim, read_claims
from workbench.prover import decide

THREE = ("lemma-4.4", "lemma-5.1", "proposition-5.1")
TIMEOUT = 10  # seconds for the prover, on each claim


def run(command: list[str]) -> tuple[subprocess.CompletedProcess[str], float]:
    """With its processor time."""
    before = os.times()
    done = subprocess.run(command, capture_output=True, encoding="utf-8")
    after = os.times()
    return done, after.children_user + after.children_system - before.children_user - before.children_system


def three_results(folder: Path) -> None:
    verify(*(f"rlct-nmf/{name}" for name in THREE), out=folder, formats=["sympy", "lean"])
    for program, pattern in ((sys.executable, "sympy/rlct-nmf--{}.py"), ("lean", "lean/rlct-nmf--{}.lean")):
        for name in THREE:
            done, seconds = run([program, str(folder / pattern.format(name))])
            verdict = "rejected" if done.returncode else "accepted"
            print(f"{pattern.format(name):38}{verdict} in {seconds:5.1f} s", *done.stdout.splitlines()[-1:], flush=True)
    print("Target: Lean accepts the three within 120 s.")


def claims(path: Path, folder: Path) -> None:
    rows = [json.loads(line) for line in path.read_text("utf-8").splitlines()]
    true = {row["id"] for row in rows if row["truth"] == "true"}
    posed = {id: entry.claim for id, entry in read_claims(path) if id in true and isinstance(entry, PosedClaim)}
    certificates = {id: decide(claim, TIMEOUT, example=False).certificate for id, claim in posed.items()}
    certified, exported = [id for id in posed if certificates[id]], list[Proved]()
    for id in certified:
        ledger = [Entry(posed[id], "obligation", (), posed[id].hypotheses)]
        try:
            lean_file([proved := Proved(id, id, ledger, {0: certificates[id]})], {})
            exported.append(proved)
        except NotExported as reason:
            print(f"    {id}: not exported, because {reason}")
    (file := folder / "claims.lean").write_text(lean_file(exported, {}, certified), "utf-8")
    done, seconds = run(["lean", str(file)])
    errors = re.findall(r"^.*: error.*", done.stdout, re.MULTILINE)
    verdict = f"REJECTS SOME, with {len(errors)} errors, of" if done.returncode else "accepts"
    print(f"{path.stem}: {len(certified)} certificates; Lean {verdict} {len(exported)} in {seconds:.0f} s", flush=True)
    print(*errors, sep="\n", end="\n" * bool(errors))


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        for argument in sys.argv[1:]:
            claims(Path(argument), Path(scratch))
        if not sys.argv[1:]:
            three_results(Path(scratch))
