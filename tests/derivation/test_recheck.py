import json
import subprocess
import sys
from copy import deepcopy
from pathlib import Path

import pytest

from workbench import Paper, recheck, verify
from workbench.cli import main
from workbench.derivation import manifest
from workbench.derivation.cache import Cache
from workbench.derivation.checker import Checker
from workbench.derivation.library import Library
from workbench.derivation.run import run
from workbench.kernel.laws import induction
from workbench.kernel.ledger import Entry, Unjustified, audit, contribution, instance
from workbench.kernel.terms import FALSE, Claim, Term, number, variable
from workbench.notation import Scope

THEOREM = "certificates/p/theorem-2.json"


def example():
    paper = Paper("p", integers="m, n")
    paper.opaque("λ(n)")
    paper.cite("half", "λ(n) = n/2", assume="n >= 0", source="A book")
    paper.lemma("1", "2 λ(n) = n", assume="n >= 0").use("half")
    with paper.theorem("2", "λ(abs(m)) >= 0") as theorem:
        theorem.case("m >= 0").use("lemma-1", n="m")
        theorem.case("m < 0").use("lemma-1", n="-m")
    paper.erratum("e", "n^2 > n")
    return paper


@pytest.fixture(scope="module")
def written():
    library = Library([example()])
    findings, judged = run(library, library.order, Checker(Cache(None), 2, 1, lambda *_: None))
    return manifest.write(findings.citations.values(), judged)


@pytest.fixture
def files(written):
    for name, content in written.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content)
    return {name: json.loads(content) for name, content in written.items()}


def forge(files):
    """Write the files with fresh digests, so that only the mathematics can object."""
    index = {key: value for key, value in files["manifest.json"].items() if key != "sha256"}
    for summary in index["citations"] + index["results"]:
        summary["sha256"] = manifest.digest(files[manifest.file_of(summary["id"])])
    for name, data in (files | {"manifest.json": index | {"sha256": manifest.digest(index)}}).items():
        Path(name).write_text(json.dumps(data))


def summary(files, id):
    return next(result for result in files["manifest.json"]["results"] if result["id"] == id)


def test_a_report_rechecks_on_the_kernel_alone():
    verify(example(), out="out")
    script = """
import sys
from workbench.cli import main
status = main(["recheck", "out"])
sys.exit(", ".join({"sympy", "z3", "numpy", "highspy", "workbench.prover"} & sys.modules.keys()) or status)"""
    done = subprocess.run([sys.executable, "-X", "utf8", "-c", script], check=True, capture_output=True)
    assert "Taken on trust:\n  p/half: λ(n) = n/2 for n >= 0 [A book]" in done.stdout.decode().replace("\r", "")


def test_layout_does_not_matter(files, capsys):
    forge(files)
    assert main(["recheck", ".", "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert (found["failed"], found["proved"], found["refuted"]) == (0, ["p/lemma-1", "p/theorem-2"], ["p/e"])


@pytest.mark.parametrize("damage", [None, b"", b"[]", b"\xff", b'{"format": 2}', b"[" * 10**5, "half", "digit"])
def test_any_damaged_file_fails(files, written, damage):
    for name, content in written.items():
        changes = {"half": content[: len(content) // 2], "digit": b"1".join(content.rsplit(b"0", 1))}
        Path(name).unlink() if damage is None else Path(name).write_bytes(changes.get(damage, damage))
        assert recheck(".").status == 1, name
        Path(name).write_bytes(content)


@pytest.mark.parametrize(
    "change",
    [
        lambda f: summary(f, "p/lemma-1").update(claim="2*λ(n) = n + 1"),
        lambda f: summary(f, "p/lemma-1").update(assume=[]),
        lambda f: summary(f, "p/lemma-1").update(verdict="unknown"),
        lambda f: summary(f, "p/theorem-2").update(cites=[]),
        lambda f: summary(f, "p/e").update(witness={"n": "2"}),
        lambda f: summary(f, "p/e").update(witness={"n": "1/2"}),
        lambda f: summary(f, "p/e").update(verdict="proved", erratum=False),
        lambda f: f["manifest.json"]["results"].reverse(),
        lambda f: f["manifest.json"]["citations"].clear(),
        lambda f: f[THEOREM]["ledger"].pop(),
        lambda f: f[THEOREM]["ledger"][-1]["draws_on"].pop(),
        lambda f: f[THEOREM]["ledger"][-2]["certificate"]["lines"].pop(),
        lambda f: f[THEOREM]["ledger"][-2].pop("certificate"),
        lambda f: f[THEOREM]["ledger"][-2].update(draws_on=[len(f[THEOREM]["ledger"]) - 1]),
    ],
)
def test_a_forgery_with_good_digests_fails(files, change):
    change(files)
    forge(files)
    assert recheck(".").status == 1


@pytest.mark.parametrize("index", ["2", "k, 1, 1, 1) + sum(j", "x"])
def test_a_statement_cannot_print_as_another(index):
    k, x = variable(index, integer=True), variable("x", integer=False)
    total = Term("sum", k, number(1), number(2), Term("+", k, x))
    paper = Paper("p", reals="x")
    paper.lemma("1", Term("=", total, Scope(reals="x").expression("3 + 2x")))
    verify(paper, out="out")
    assert "no name, or has two meanings" in recheck("out").failures[0]


def test_the_solvers_word_is_not_the_kernels(files):
    row = next(row for row in files["certificates/p/lemma-1.json"]["ledger"] if "certificate" in row)
    del row["certificate"]
    row["evidence"] = "solver"
    forge(deepcopy(files))
    assert recheck(".").status == 1
    for id in ("p/lemma-1", "p/theorem-2"):
        summary(files, id)["evidence"] = "solver"
    forge(files)
    found = recheck(".")
    assert (found.status, found.proved, len(found.unchecked)) == (3, [], 2)


SCOPE = Scope("n", "x")
N, X = SCOPE.expression("n"), SCOPE.expression("x")


def claim(*formulas):
    return Claim(tuple(map(SCOPE.formula, formulas[:-1])), SCOPE.formula(formulas[-1]))


def owed(*formulas):
    return Entry(claim(*formulas), "obligation")


STEP = Entry(Claim((induction(claim("n > 0"), N, number(0)),), SCOPE.formula("n > 0")), "obligation")


@pytest.mark.parametrize(
    "ledger",
    [
        [Entry(claim("x > 0"), "obligation", terms=(SCOPE.formula("x > 1"),))],
        [Entry(claim("x > 0"), "obligation", (0,))],
        [Entry(claim("x > 0"), "obligation", (-1,))],
        [Entry(claim("x > 0"), "import", source="known")],
        [Entry(claim("x > 0"), "wishing")],
        [owed("n^2 >= n"), Entry(claim("x^2 >= x"), "instance", (0,), (N, X))],
        [owed("x > 1", "x > 0"), Entry(claim("x > 0"), "cut", (0,))],
        [owed("x > 1", "x > 0"), owed("x > 2", "x > 1"), Entry(claim("x > 0"), "cut", (0, 1))],
        [owed("x > 1", "x > 0"), owed("x > 1 or x <= 1"), Entry(claim("x > 0"), "cut", (0, 1))],
        [owed("x = x"), Entry(claim("x > 0"), "cut", (0,))],
        [owed("x > 0 or x <= 0"), owed("x > 0", "x > 0"), Entry(claim("x > 0"), "cases", (0, 1))],
        [owed("x > 0 or x <= 0"), owed("x > 0", "x > 0"), Entry(claim("x > 0"), "cases", (0, 1, 1))],
        [owed("x > 1", "x > 0 or x > 0"), owed("x > 0", "x > 0"), Entry(claim("x > 0"), "cases", (0, 1, 1))],
        [Entry(Claim((FALSE,), FALSE), "obligation"), Entry(claim("x > 0"), "cases", (0,))],
        [owed("n - 1 > 0", "n > 0"), Entry(claim("n > 0"), "induction", (0,), (N, number(0)))],
        [STEP, Entry(claim("n > 0"), "induction", (0,), (N, number(1)))],
        [Entry(Claim((), Scope(reals="n").formula("n > 0")), "obligation"), Entry(claim("n > 0"), "obligation", (0,))],
    ],
)
def test_the_ledger_refuses_what_does_not_follow(ledger):
    with pytest.raises(Unjustified):
        audit(ledger[-1].claim, ledger, {"known": claim("x > 1", "x > 0")})


def test_the_ledger_keeps_the_conditions_of_what_it_draws_on():
    assert list(audit(claim("n > 0"), [STEP, Entry(claim("n > 0"), "induction", (0,), (N, number(0)))], {})) == [0]
    assert instance(claim("n^2 >= n"), {N: X}) == claim("floor(x) = x", "x^2 >= x")
    assert contribution(claim("x > 1", "x > 0"), [SCOPE.formula("x > 1")]) is SCOPE.formula("x > 0")
    assert contribution(claim("x > 1", "x > 0"), []).op == "implies"
