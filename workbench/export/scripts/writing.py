"""A result as a script. Each assertion is tried as it is written, to find the strongest check that SymPy can make."""

import ast
import inspect
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from textwrap import fill, indent
from typing import Any

import sympy

from workbench.derivation.findings import Findings, Result, Step, flatten
from workbench.derivation.opaque import Equations, opaque_calls
from workbench.export.errors import NotExported
from workbench.export.scripts import checks
from workbench.export.scripts.layout import wrapped
from workbench.export.scripts.source import PythonWriter
from workbench.kernel.terms import COMPARISONS, Claim, Definition, Term, conjuncts, number
from workbench.prover.differences import difference

WIDTH = 120
MAX_REACH, MAX_POINTS = 6, 500
MAX_TRIED = 4_000  # points that meet the hypotheses on the variables so far

_INEQUALITIES = {">=": "at_least", ">": "above", "<=": "at_most", "<": "below"}
_GUIDE = """\
Run this file with Python. It needs only SymPy, and stops at the first step that fails.

equal               SymPy expands the difference of the two sides to 0, if need be by equations that came before.
equivalent          Likewise for two comparisons, whose sides have the same difference.
at_least, at_most,  SymPy expands the difference of the sides to the sum of the products in square brackets.
above, below        The signs of the factors, and that a strict inequality is strict, are checked on the grid.
on_grid             Checked only at the points of a small grid, exactly.

SymPy cannot decide which branch of a definition a case selects, or which remainder a floor leaves. The grid says
which occur, and SymPy expands each of those. Where formulas are defined is not checked here, nor are the results and
citations that this one uses proved.
"""


def script(result: Result, findings: Findings) -> str:
    """Raises NotExported."""
    return _Script(result, findings).text()


class _Script:
    def __init__(self, result: Result, findings: Findings) -> None:
        self._result, self._findings, self._source = result, findings, PythonWriter()
        citations = [findings.citations[id] for id in result.cites]
        if any(citation.constants for citation in citations):
            raise NotExported("it cites something of a constant")
        self._equations, self._steps = Equations.cited_in(citations), list(flatten(result.steps))
        self._namespace: dict[str, Any] = {**vars(sympy), **vars(checks)}
        self._local: set[Definition] = set()  # those that a `let` names
        self._declared = 0

    def text(self) -> str:
        result, source = self._result, self._source
        terms = [term for step in self._steps if step.kind != "induction" for term in step.terms]
        variables = Claim((*result.claim.hypotheses, *terms), result.statement).variables
        if any(term.has_matrices for term in (*terms, *result.claim.hypotheses)):
            raise NotExported("it has matrices")
        source.declare(variables)
        hypotheses = [self._formula(h) for h in conjuncts(*result.claim.hypotheses)]
        self._run(start := self._start(variables, hypotheses))
        self._check: checks.Walk = self._namespace["check"]
        count = f"assert check.has_points({self._reached()})"
        steps = list(self._block(result.steps))
        shared = (self._definition(d) for d in source.definitions if d not in self._local)
        body = [*self._symbols(), "", *shared, "", "# The grid, and the hypotheses.", start, count, "", *steps]
        used = ast.parse(copied := inspect.getsource(checks))
        imports = "\n".join(ast.unparse(node) for node in used.body if isinstance(node, ast.Import | ast.ImportFrom))
        own = sorted(source.imports - {alias.name for node in used.body for alias in getattr(node, "names", ())})
        code = "\n".join(wrapped(line, WIDTH - 4) for part in body for line in part.split("\n"))
        return "\n".join(
            [
                _comment(f"{result.title} ({result.id}), checked with SymPy."),
                indent("\n" + _GUIDE, "# ", lambda _: True).replace("# \n", "#\n"),
                imports,
                f"from sympy import {', '.join(own)}\n\n",
                "def proof():",
                indent(re.sub(r"(?<=:\n)\n+|(?<=\n\n)\n+", "", code), "    "),
                "    print(check.summary())\n\n",
                f"# {checks.__doc__}\n",
                copied[copied.index("BY_SYMPY") :],
                '\nif __name__ == "__main__":\n    proof()\n',
            ]
        )

    def _formula(self, term: Term) -> str:
        """Its source. What it names is declared, so that it can be run."""
        text = self._source.text(self._concrete(term))
        self._run("\n".join(self._symbols()))
        for definition in self._source.definitions[self._declared :]:
            self._run(self._source.declaration(definition))
        self._declared = len(self._source.definitions)
        return text

    def _concrete(self, term: Term) -> Term:
        if not (concrete := self._equations.concrete(Claim((), term))):
            raise NotExported("no citation gives a formula for its opaque quantities")
        return concrete.claim.goal

    def _run(self, code: str) -> None:
        exec(code, self._namespace)  # nothing of the author's is in it but names, and those as identifiers

    def _symbols(self) -> Iterator[str]:
        for integer, sort in ((True, "integer"), (False, "real")):
            if names := [self._source.name(x) for x, its in self._source.variables.items() if its == integer]:
                yield f'{", ".join(names)} = symbols("{" ".join(names)}", {sort}=True)'

    def _definition(self, definition: Definition) -> str:
        terms = [term for step in self._steps for term in step.terms]
        is_cited = any(call.value.name == definition.name for call in opaque_calls(*terms))
        labels = (d.label for p in self._findings.papers for d in p.definitions if d.call.value == definition)
        label = "Taken on trust, from the citations." if is_cited else (found := next(labels, None)) and f"({found})"
        lines = [*([_comment(label)] if label else ()), self._source.declaration(definition)]
        return "\n".join(["", *lines, ""] if definition.shown else lines)

    def _start(self, variables: Sequence[Term], hypotheses: list[str]) -> str:
        """The largest grid that is still small, and the examples that the run found for the cases."""
        self._run("\n".join(self._symbols()))
        conditions = eval(f"[{', '.join(hypotheses)}]", self._namespace)
        chosen = self._ranges(variables, 0)
        for reach in range(1, MAX_REACH + 1):
            ranges = self._ranges(variables, reach)
            sizes = (len(points) for points in checks.meeting(eval(ranges, self._namespace), conditions))
            if any((count := size) > MAX_TRIED for size in sizes) or count > MAX_POINTS:
                break
            chosen = ranges
        examples = [self._result.example, *(step.example for step in self._steps if step.kind in ("case", "suppose"))]
        rows = ([point.get(x.value, 0) for x in variables] for point in examples if point)
        rational = (row for row in rows if all(isinstance(value, int | Fraction) for value in row))
        also = dict.fromkeys(f"[{', '.join(self._source.text(number(value)) for value in row)}]" for row in rational)
        return f"check = Walk({', '.join([chosen, *hypotheses])}, also=[{', '.join(also)}])"

    def _ranges(self, variables: Sequence[Term], reach: int) -> str:
        whole = f"range({-reach}, {reach + 1})"
        self._source.imports.add("Rational")
        values = {"int": whole, "real": f"[Rational(i, 2) for i in {whole}]"}
        return "{" + ", ".join(f"{self._source.name(x.value)}: {values[x.op]}" for x in variables) + "}"

    def _reached(self) -> int:
        if not self._check.here:
            raise NotExported("the script's grid has no point in one of its cases")
        return len(self._check.here)

    def _block(self, steps: Sequence[Step]) -> Iterator[str]:
        for step in steps:
            if step.target:
                used = self._findings.results.get(step.target) or self._findings.citations[step.target]
                yield _comment(f"Using: {used.title}.")
            if step.why and step.kind not in ("case", "suppose"):
                yield _comment(step.why)
            match step.kind:
                case "chain":
                    yield from self._block(step.children)
                case "let":
                    yield from map(self._let, step.terms)
                case "case" | "suppose":
                    yield from self._case(step)
                case "induction":
                    yield "# The induction hypothesis is not needed on the grid."
                case "impossible":
                    yield self._assertion(step, Term("not", step.terms[0]))
                case _:
                    yield self._assertion(step, step.terms[0])

    def _let(self, equation: Term) -> str:
        self._formula(call := equation.args[0])
        self._local.add(definition := self._concrete(call).value)
        return self._source.declaration(definition)

    def _case(self, step: Step) -> Iterator[str]:
        condition = self._formula(step.terms[0])
        with self._check.case(eval(condition, self._namespace)):
            yield ""
            if heading := ". ".join(filter(None, [step.label, step.why])):
                yield _comment(heading)
            yield f"with check.case({condition}, points={self._reached()}):"
            lines = list(self._block(step.children))
            is_empty = all(line.lstrip().startswith("#") for line in lines)
            yield from (indent(line, "    ") for line in [*lines, *["pass"] * is_empty])

    def _assertion(self, step: Step, formula: Term) -> str:
        unnumbered = {"cover": "all cases", "conclusion": "statement"}.get(step.kind, "")
        label = unnumbered or re.sub(r"^\d.*", r"(\g<0>)", step.label or "")
        parts = [self._strongest(step, part) for part in conjuncts(formula)]
        return f"assert check.step({', '.join([_literal(label), *parts])})"

    def _strongest(self, step: Step, formula: Term) -> str:
        for attempt in self._attempts(step, formula):
            # SymPy raises all of these for what it cannot decide, or has already collapsed.
            with suppress(checks.Disagreement, AttributeError, TypeError, ValueError, sympy.BasePolynomialError):
                self._run(attempt)
                return attempt
        raise NotExported(f"SymPy cannot confirm {step.name} on the script's grid")

    def _attempts(self, step: Step, formula: Term) -> Iterator[str]:
        def call(method: str, *more: str) -> str:
            return f"check.{method}({', '.join([*map(self._formula, formula.args), *more])})"

        if formula.op == "=":
            yield call("equal")
        if formula.op == "iff" and formula.args[0].op == formula.args[1].op in COMPARISONS:
            yield call("equivalent")
        if formula.op in _INEQUALITIES:
            for total in _sums(step, formula):
                products = (", ".join(map(self._formula, _factors(term))) for term in _summands(total))
                yield call(_INEQUALITIES[formula.op], *(f"[{product}]" for product in products))
        yield f"check.on_grid({self._formula(formula)})"


def _sums(step: Step, inequality: Term) -> Iterator[Term]:
    """What the step's certificates make of the difference of its sides."""
    for check in step.checks:
        for identity in (identity for identity in check.identities if identity.facts):
            if found := difference(check.claim._replace(goal=inequality), identity._replace(cases=())):
                yield found.equation.args[1]


def _summands(total: Term) -> tuple[Term, ...]:
    return total.args if total.op == "+" else (total,)


def _factors(product: Term) -> list[Term]:
    if product.op == "/" and product.args[1].op == "num":
        return [number(1 / product.args[1].value), *_factors(product.args[0])]
    return list(product.args) if product.op == "*" else [product]


def _comment(text: str) -> str:
    return fill("".join(filter(str.isprintable, text)), 100, initial_indent="# ", subsequent_indent="# ")


def _literal(label: str) -> str:
    """A label is only shown, so whatever could upset the code or its layout is left out."""
    is_number = re.fullmatch(r"\([\w.]+\)", label)
    return '"' + (label if is_number else re.sub(r"[^\w.-]+", " ", label).strip()) + '"'
