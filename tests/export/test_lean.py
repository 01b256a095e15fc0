"""Lean accepts what is exported, and rejects it once a statement is false."""

import re
import shutil
import subprocess

import pytest

from workbench import Paper, verify
from workbench.cli import main
from workbench.rlct import formulas

needs_lean = pytest.mark.skipif(not shutil.which("lean"), reason="Lean is not installed")
STANDARD_AXIOMS = "depends on axioms: [propext, Classical.choice, Quot.sound]"


def exported(paper, name, folder):
    assert verify(paper, out=folder, formats="lean", grid=2, jobs=1).status == 0
    text = (folder / "lean" / f"{paper.id}--{name}.lean").read_text("utf-8")
    assert not re.search(r"sorry|axiom|native_decide|Mathlib", text)
    return text


def assert_accepted_until_false(text, folder, *changes):
    """One run, since Lean takes seconds over the checker: the file, and then its statement with each change."""
    statement = text[text.rindex("theorem Results.") :]
    name = statement.split()[1]
    text += f"#print axioms {name}\n"
    ends = [text.count("\n")]
    for count, (old, new) in enumerate(changes):
        assert old in " ".join(statement.split())
        text += re.sub(r"\s+".join(map(re.escape, old.split())), new, statement, count=1).replace(name, f"false{count}")
        ends.append(text.count("\n"))
    (folder / "proof.lean").write_text(text, "utf-8")
    output = subprocess.run(["lean", "proof.lean"], cwd=folder, capture_output=True, encoding="utf-8").stdout
    errors = [int(line) for line in re.findall(r"^proof.lean:(\d+):\d+: (?:error|warning)", output, re.MULTILINE)]
    assert {sum(line > end for end in ends) for line in errors} == set(range(1, len(ends))), output
    assert STANDARD_AXIOMS in " ".join(output.split())


def every_kind():
    paper = Paper("kinds", integers="n, m", reals="x, y, at, root")
    paper.define("K = y + 1")
    paper.define("f(t) = 1/t for t > 0")
    paper.define("one = 1")
    paper.define("small(t) iff abs(t) <= one")
    paper.opaque("λ(t)")
    paper.opaque("g(t)")
    paper.define("twice(t) = 2 λ(t)")
    paper.cite("half", "λ(n) = n/2", assume="n >= 0", source="A book -/ with `odd` /- marks")
    paper.cite("rising", "g(n) >= g(n - 1) + 1 and g(0) = 0", source="Another")
    paper.result("quotients", "f(x) + x >= 2 and x^(-2) x^2 = (1/(x y)) x y", assume=["x > 0", "y != 0"])
    paper.result("floors", "floor(n/2) + ceil(n/2) = n and mod(3n + 1, 3) = 1 and (even(n) or odd(n))")
    paper.result("roots", "sqrt(x) sqrt(x) = x and (x^(1/3))^3 = x", assume="x >= 0")
    paper.result("extremes", "min(x, y, at) <= max(at, x) and min(at, y, x) = min(x, y, at)")
    paper.result("names", "small(root) implies root K^2 <= K^2", title="-/ end /- Workbench")
    paper.result("congruent", "g(x) = g(y)", assume="x = y")
    with paper.result("induction", "g(n) >= n", assume="n >= 0") as proof:
        proof.induction("n", 0)
        proof.use("rising")
    with paper.result("all", "twice(m) = m and g(m) >= m and f(1/x) + 1/x >= 2", assume=["m >= 0", "x > 0"]) as proof:
        proof.use("half", n="m")
        proof.use("induction", n="m")
        proof.use("quotients", x="1/x", y="x")
        proof.use("floors", n="2m + 1")
        for name in ("roots", "extremes", "names"):
            proof.use(name)
        proof.use("congruent", y="x")
        proof.case("m = 0").fact("twice(m) = 0", "1")
        proof.case("m > 0").fact("twice(m) > 0", "2")
        proof.impossible("m < 0")
    return paper


@needs_lean
def test_each_kind_of_step_and_operator(tmp_path):
    text = exported(every_kind(), "all", tmp_path)
    assert "(m : Int) (x : 𝕂)" in text and "(«kinds/half» : ∀ (n : Int), n ≥ 0 → «λ» n = n / 2)" in text
    assert_accepted_until_false(text, tmp_path, ("≥ 2 :=", "≥ 3 :="), ("(h₁ : m ≥ 0)", "(h₁ : m ≥ -1)"))


@needs_lean
def test_proposition_5_1_as_one_goal(tmp_path):
    paper = Paper("one", integers="M, N, H, r, a, b")
    paper.define(formulas.MATRIX_FACTORIZATION)
    paper.define(formulas.WITH_EMPTY_MATRICES)
    paper.define("λ = (M N - (M - a)(N - b))/2 + λ_tilde(M - a, N - b, H - a - b + r, 0)")
    paper.result(
        "goal",
        """λ >= λ_MF(M, N, H, r) and (λ = λ_MF(M, N, H, r) iff if(M - N > H - r, b = r, if(N - M > H - r, a = r,
        a - r <= ceil((M - N + H - r)/2) and b - r <= ceil((N - M + H - r)/2))))""",
        assume=["0 <= r <= a", "r <= b", "a + b <= H + r", "H <= M", "H <= N", "H > r"],
    )
    assert_accepted_until_false(exported(paper, "goal", tmp_path), tmp_path, ("≥ «λ_MF»", "> «λ_MF»"))


@needs_lean
def test_a_certificate_does_not_prove_a_claim_that_was_changed_throughout(tmp_path):
    paper = Paper("forged", reals="x")
    paper.result("square", "x^2 + 77 >= 2x")
    text = exported(paper, "square", tmp_path)
    (tmp_path / "proof.lean").write_text(text.replace("77", "0"), "utf-8")
    done = subprocess.run(["lean", "proof.lean"], cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert done.returncode == 1 and "`decide` proved that the proposition" in done.stdout


def test_what_is_not_exported_is_listed_with_its_reason(tmp_path, capsys):
    (tmp_path / "proof.py").write_text(
        "from workbench import Paper\n"
        "paper = Paper('p', integers='n', reals='x')\n"
        "paper.result('square', 'x^2 >= 0')\n"
        "paper.result('exp', 'exp(x) > 0')\n"
        "paper.result('power', '2^n > 0')\n"
        "paper.result('false', 'x > 0')\n"
        "paper.matrices(A='n × n').result('trace', 'tr(A) = tr(A^T)')\n"
        "paper.result('user', 'x + 1 > x').use('exp')\n",
        "utf-8",
    )
    assert main(["verify", str(tmp_path / "proof.py"), "--format", "md,lean", "--out", str(tmp_path / "out")]) == 1
    listed = (tmp_path / "out/lean/not-exported.txt").read_text("utf-8").splitlines()
    assert listed == [
        "p/exp: not exported, because it has 'exp'.",
        "p/power: not exported, because it has a variable in an exponent.",
        "p/false: not exported, because it is refuted.",
        "p/trace: not exported, because it has matrices.",
        "p/user: not exported, because it uses p/exp, and it has 'exp'.",
    ]
    assert all(line in capsys.readouterr().out for line in listed[:1])
    assert "[Lean](../lean/p--square.lean)" in (tmp_path / "out/p/square.md").read_text("utf-8")
    assert "Lean" not in (tmp_path / "out/p/exp.md").read_text("utf-8")
