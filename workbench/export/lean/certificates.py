"""A certificate as the arguments of Lean's `replay`: the facts that it starts from, its atoms and its lines."""

from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from textwrap import fill
from typing import Any

from workbench.export.errors import NotExported
from workbench.export.lean.fragment import plain, true
from workbench.export.lean.names import FIELD, numbered
from workbench.export.lean.printing import Preamble, Quoter
from workbench.kernel.algebra import Algebra
from workbench.kernel.certificates import Replay
from workbench.kernel.digits import rational, rational_text
from workbench.kernel.laws import LAWS, induction
from workbench.kernel.polynomials import ALWAYS, Constraint, Formula, Poly
from workbench.kernel.terms import Claim, Term

MAX_LINES = 20_000  # Lean holds about a quarter of a megabyte for each, until the certificate is checked
PAGE = 32  # lines; `lookUp` in certificates.lean has the same number
_SIGNS = {"=": ".zero", ">=": ".nonnegative", ">": ".positive"}
_WITH_LAWS = ("/", "floor", "min", "max", "abs", "if")


class Certificate:
    def __init__(self, claim: Claim, stored: Mapping[str, Any]) -> None:
        for formula in (*claim.hypotheses, claim.goal):  # the statement gives a plainer reason than its proof would
            true(formula)
        if len(stored["lines"]) > MAX_LINES:
            raise NotExported(f"one of its certificates has more than {MAX_LINES:,} lines")
        self.claim, self._lines, self._replay = claim, stored["lines"], Replay(claim, stored)
        if type(self._replay.algebra) is not Algebra:
            raise NotExported("its proof puts sums or matrices in a normal form")
        if self._replay.algebra.keeps_powers:
            raise NotExported("its proof compares powers without multiplying them out")
        self.variables = [atom for atom in self._replay.algebra.atoms if atom.operator.variable]

    @property
    def descent(self) -> tuple[Term, Term, int] | None:
        """The variable, start and step of its induction, if it uses one."""
        if not any(rule == "induction" for rule, *_ in self._lines):
            return None
        n, start, step = self._replay.descent
        return self._replay.terms[n], self._replay.terms[start], step

    def arguments(
        self, quoter: Quoter, laws: "Laws", given: Callable[[int], str], assumed: Callable[[Term], str]
    ) -> str:
        """`given` proves a hypothesis by its position, and `assumed` the hypothesis of an induction."""
        facts: dict[str, int] = {}
        lines = []
        for position, (line, derived) in enumerate(zip(self._lines, self._replay.lines, strict=True)):
            match line:
                case "given", i:
                    fact = self._fact(true(self.claim.hypotheses[i]), given(i), derived.formula, quoter)
                case ("denial",):
                    fact = self._fact(Term("not", true(self.claim.goal)), "denial", derived.formula, quoter)
                case ("induction",) if self.descent:
                    hypothesis = plain(induction(self.claim, *self.descent))
                    fact = self._fact(hypothesis, assumed(hypothesis), derived.formula, quoter)
                case "law", _, _ if derived.formula == ALWAYS:
                    fact = ".and .always trivial"
                case "law", name, rows:
                    law, proof = laws.instance(name, [self._replay.terms[row] for row in rows], quoter)
                    self._confirm(law, derived.formula)
                    fact = f".and _ ({proof})"
                case _:
                    lines.append(self._line(position, line))
                    continue
            lines.append(f".fact {facts.setdefault(fact, len(facts))}")
        pages = (f"[{', '.join(lines[i : i + PAGE])}]" for i in range(0, len(lines), PAGE))
        atoms = ", ".join(
            quoter.shared(self._key(atom, quoter), "Key") for atom in reversed(self._replay.algebra.atoms)
        )
        parts = f"({' <| '.join([*facts, '.none'])})", f"[{atoms}]", f"[{', '.join(pages)}]"
        return "\n".join(map(_wrapped, parts))

    def _fact(self, statement: Term, proof: str, formula: Formula, quoter: Quoter) -> str:
        self._confirm(statement, formula)
        return f".and {quoter.text(statement)} (unfolded% {proof})"

    def _confirm(self, statement: Term, formula: Formula) -> None:
        """Lean will read the statement as the kernel does, which has to give what the certificate counts on."""
        if self._replay.algebra.formula(statement) != formula:
            raise NotExported("Lean would take one of its formulas apart otherwise than the kernel does")

    def _key(self, atom: Term, quoter: Quoter) -> str:
        """An operator and its arguments. The kernel writes a reciprocal as 1/x, and a root as a power."""
        algebra, term = self._replay.algebra, plain(atom)
        arguments = atom.args[1:] if atom.op in ("/", "if") else atom.args[:1] if atom.op == "^" else atom.args
        polys = [_polynomial(algebra.poly(argument)) for argument in arguments]
        if atom.op == "if":
            return f".ite {_formula(algebra.formula(atom.args[0]))} {' '.join(polys)}"
        return f".app {quoter.operator(term)} [{', '.join(polys)}]"

    def _line(self, position: int, line: Any) -> str:
        def back(i: int) -> int:
            pages = position // PAGE - i // PAGE
            return pages * PAGE + PAGE - 1 - i % PAGE if pages else position - 1 - i

        match line:
            case "split", rows, relation:
                return f".split {_SIGNS[relation]} {self._poly(rows)}"
            case "consecutive", rows:
                return f".consecutive {self._poly(rows)}"
            case "part" | "case" as rule, i, k:
                return f".{rule} {back(i)} {k}"
            case "cases", i, ends:
                return f".cases {back(i)} {[*map(back, ends)]}"
            case "sum", products, multiples:
                summands = [
                    _product(rational(weight), self._poly(root), [*map(back, by)]) for weight, root, by in products
                ]
                summands += [f".multiple {self._poly(p)} {back(i)}" for p, i in multiples]
                return f".sum [{', '.join(summands)}]"
        raise NotExported(f"its proof uses the rule '{line[0]}'")

    def _poly(self, rows: list[Any]) -> str:
        return _polynomial(self._replay.poly(rows))


def _wrapped(text: str) -> str:
    return fill(text, 120, initial_indent=" " * 4, subsequent_indent=" " * 6, break_long_words=False)


def _product(weight: Fraction, root: str, lines: list[int]) -> str:
    is_one_line = weight == 1 and root == ".one" and len(lines) == 1
    return f".line {lines[0]}" if is_one_line else f".product {_rational(weight)} {root} {lines}"


def _rational(c: int | Fraction) -> str:
    above, below = map(rational_text, (c.numerator, c.denominator))
    if c.denominator == 1:
        return above if c >= 0 else f"(.ofInt ({above}))"
    return f"(mkRat ({above}) {below})"


def _polynomial(poly: Poly) -> str:
    if poly == {(): 1}:
        return ".one"
    terms = sorted((sorted(m, reverse=True), c) for m, c in poly.items())
    return f"[{', '.join(f'({_rational(c)}, {m})' for m, c in terms)}]"


def _formula(formula: Formula) -> str:
    if isinstance(formula, Constraint):
        return f"(.sign {_SIGNS[formula.relation]} {_polynomial(formula.poly)})"
    *others, text = map(_formula, formula.parts)
    for part in reversed(others):
        text = f"(.both {str(formula.kind == 'and').lower()} {part} {text})"
    return text


class Laws:
    """Lean proves each law that a file uses, once, with unknowns for its arguments."""

    def __init__(self, preamble: Preamble) -> None:
        self._preamble = preamble
        self._names: dict[str, str] = {}

    def instance(self, name: str, terms: list[Term], quoter: Quoter) -> tuple[Term, str]:
        """The law for these terms, and its proof."""
        first = plain(terms[0])
        is_root = first.op == "^" and first.args[1].value.numerator == 1
        if name != "congruence" and not (name == "meaning" and (first.op in _WITH_LAWS or is_root)):
            raise NotExported(f"its proof uses the law '{name}'")
        law = plain(LAWS[name](*terms))
        arguments = (plain(x) for term in terms for x in term.args[: 1 if term.op == "^" else None])
        holes = {x: numbered("a", i) for i, x in enumerate(dict.fromkeys(x for x in arguments if x.op != "num"), 1)}
        general = Quoter(self._preamble, holes, shares=False)
        binders = [f"({hole} : {'Statement' if x.boolean else 'Term'})" for x, hole in holes.items()]
        needs, proof = "", ["by_law"]
        if name == "meaning" and (first.op == "floor" or is_root):
            value = f"(Term.value point {general.text(first.args[0])})"
            fact = (
                f"root_spec {first.args[1].value.denominator} {value} (by decide)"
                if is_root
                else f"floor_bounds {value}"
            )
            proof = [f"have := {fact}", "revert this", "by_law"]
        if name == "meaning" and is_root:
            self._preamble.classes.add("HasRoots")
            needs = f"[HasRoots {FIELD}] "
        head = f"{needs}{{point : Point {FIELD}}} {' '.join(binders)}"
        theorem = f"{head} :\n    Statement.holds point {general.text(law)} := by\n  {'; '.join(proof)}"
        known = self._names.setdefault(theorem, numbered("law", len(self._names) + 1))
        return law, " ".join([known, *map(quoter.text, holes)])

    def theorems(self) -> Iterator[str]:
        return (f"theorem {name} {theorem}" for theorem, name in self._names.items())
