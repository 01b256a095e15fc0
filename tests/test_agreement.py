"""One language: the commands say the same of the same formula."""

from random import Random

from random_terms import PIECEWISE, M, N, expression

from workbench import Paper, audit_file, enumerate_claim, prove, verify
from workbench.kernel.terms import Term
from workbench.notation import to_latex, to_text

OPERATORS = [*PIECEWISE, "/", "mod", "sqrt", "sum"]
BOX = ["-3 <= m <= 3", "-3 <= n <= 3"]


def relations(count):
    """About half are true wherever they are defined, since their sides differ only in order or by a square."""
    random = Random(0)
    for _ in range(count):
        x, y, z = (expression(random, 2, OPERATORS, (M, N)) for _ in range(3))
        if random.random() < 0.3:
            x = Term(random.choice(["exp", "cosh", "atan"]), Term("min", x, M))
        yield random.choice(
            [
                Term("=", Term("*", x, Term("+", y, z)), Term("+", Term("*", z, x), Term("*", x, y))),
                Term("<=", x, Term("+", x, Term("*", y, y))),
                Term(random.choice(["=", "<="]), x, y),
                Term("=", Term("+", x, y), Term("+", z, x)),
            ]
        )


def test_prove_verify_enumerate_and_audit_agree(tmp_path, count=40):
    formulas = list(relations(count))
    paper = Paper("p", integers="m, n")
    for i, formula in enumerate(formulas):
        paper.result(f"r{i}", to_text(formula), assume=BOX)
    results = verify(paper, cache=False, grid=3).results
    seen = set()
    for i, formula in enumerate(formulas):
        text = to_text(formula)
        counted = enumerate_claim(text, integers="m, n", assume=BOX, jobs=1)
        verdicts = {prove(text, integers="m, n", assume=BOX, timeout=2).verdict, results[f"p/r{i}"].verdict}
        # A claim may be false at one point and undefined at another.
        holds = {
            verdict == "proved" for verdict in (*verdicts, counted.verdict) if verdict not in ("unknown", "tested")
        }
        assert len(holds) == 1, (text, verdicts, counted.verdict)

        document = tmp_path / "paper.tex"
        comments = "".join(f"% workbench: {line}\n" for line in ("int m, n", *(f"assume {h}" for h in BOX)))
        document.write_text(f"{comments}\\[ {to_latex(formula)} \\]\n", encoding="utf-8")
        (status,) = {link.status for link in audit_file(document).links}
        # The audit judges a link only where its sides have values.
        false = enumerate_claim(text, integers="m, n", assume=[*BOX, f"defined({text})"], jobs=1).violations
        assert status != ("confirmed" if false else "wrong"), text
        seen |= {*holds, status}
    assert seen >= {True, False, "confirmed", "wrong"}
