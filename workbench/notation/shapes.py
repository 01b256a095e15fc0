"""What the shapes in a claim come to: which sizes have to be at least 0, and whether they fit together."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache

from workbench.kernel.algebra import Algebra
from workbench.kernel.domains import domain
from workbench.kernel.evaluation import Undefined, evaluate
from workbench.kernel.numbers import Undecided
from workbench.kernel.operators import MATRIX
from workbench.kernel.terms import ZERO, Claim, Term, compare, conjuncts, minus, number, substitute, subterms, unfold
from workbench.kernel.values import MAX_ENTRIES, Point
from workbench.notation.errors import NotationError
from workbench.notation.overloading import written
from workbench.notation.text import to_text

_SIZED = ("matrix", "identity", "zeros", "ones")


def matrix_parts(*terms: Term) -> Iterator[Term]:
    """The subterms that have to do with matrices, those of the definitions that they call among them."""
    pending, seen = [term for term in terms if term.has_matrices], set[Term]()
    for top in pending:
        for term in subterms(top):
            if term.has_matrices and term not in seen:
                seen.add(term)
                yield term
                if term.op == "call" and term.value.body:
                    pending += [unfold(term, term.value.body), unfold(term, term.value.domain)]


def sizes_in(*terms: Term) -> list[Term]:
    """Those that are written and depend on the variables of the terms, but on no matrix."""
    free = frozenset[Term]().union(*(term.free for term in terms))
    sized = (part for part in matrix_parts(*terms) if part.op in _SIZED)
    sizes = dict.fromkeys(size for part in sized for size in part.args)
    return [size for size in sizes if size.free and size.free <= free and not size.has_matrices]


def size_conditions(claim: Claim) -> tuple[Term, ...]:
    """That each size is at least 0, unless a hypothesis says as much. A claim about matrices speaks of no others."""
    sizes = sizes_in(*claim.hypotheses, claim.goal)
    if any(x.op != "int" for size in sizes for x in size.free):
        raise NotationError("a size is a whole number, at least 0, or a formula in integer variables")
    bounded = {_bounded_below(part) for part in conjuncts(*claim.hypotheses)}
    needed = {size for x in claim.variables if x.op == "matrix" for size in x.shape}
    for part in conjuncts(*claim.hypotheses, claim.goal):
        needed |= _unguarded_sizes(part.args[0] if part.op == "defined" else part)
    return tuple(compare(size, ">=", ZERO) for size in sizes if size in needed and size not in bounded)


@lru_cache(maxsize=1 << 12)
def _unguarded_sizes(term: Term) -> frozenset[Term]:
    """Those without which the term has no value. Behind a guard, a size may be negative while the claim is false."""
    if not term.has_matrices or term.op == "defined":
        return frozenset()
    parts = term.args[:1] if term.op in ("and", "or", "implies", "if") else term.args
    if term.operator.unrolled:  # the range may be empty, and its index is not the claim's variable of that name
        parts = term.outside
    elif term.op == "call":
        parts += (unfold(term, term.value.body or ZERO), unfold(term, term.value.domain))
    return frozenset(term.args if term.op in _SIZED else ()).union(*map(_unguarded_sizes, parts))


def fixed_sizes(claim: Claim, at: Mapping[str, int], variables: Mapping[str, Term]) -> tuple[Term, ...]:
    """The hypotheses that give the variables these values, which have to give each of the claim's matrices a shape."""
    for name, n in at.items():
        if name not in variables or variables[name].op != "int" or type(n) is not int:
            raise NotationError(f"'{name} = {n}' has to give an integer variable a whole number")
    for part in matrix_parts(*claim.hypotheses, claim.goal):
        if part.op in _SIZED and set(claim.variables) >= (lengths := part.shape.rows.free | part.shape.columns.free):
            if missing := sorted(x.value for x in lengths if x.value not in at and x.op == "int"):
                raise NotationError(f"the size {missing[0]} needs a value")
            with suppress(Undefined, Undecided, KeyError):
                m, n = (evaluate(size, at) for size in part.shape)
                if min(m, n) < 0 or m * n > MAX_ENTRIES:
                    raise NotationError(f"a matrix has 0 to {MAX_ENTRIES:,} entries, and cannot be {m} × {n}")
    return tuple(compare(variables[name], "=", number(n)) for name, n in at.items())


def _bounded_below(formula: Term) -> Term | None:
    """x, if the formula sets it at or above a numeral."""
    if formula.op in ("=", ">=", ">", "<=", "<"):
        x, bound = reversed(formula.args) if "<" in formula.op else formula.args
        if bound.op == "num" and bound.value >= 0:
            return x
    return None


def refuse_misfits(claim: Claim, at: Point | None = None) -> None:
    """A hypothesis whose shapes do not fit would quietly confine the claim to the sizes at which they do."""
    if not claim.has_matrices:
        return
    values = {n: number(at[n.value]) for n in claim.variables if n.op == "int"} if at else {}
    for equation in (part for part in conjuncts(*claim.hypotheses) if part.op == "=" and not part.has_matrices):
        sides = [substitute(side, values) for side in equation.args]
        for n, value in (sides, sides[::-1]):
            if n.op == "int" and n not in value.free:
                values = {m: substitute(size, {n: value}) for m, size in values.items()} | {n: value}
                break
    algebra, free = Algebra(), set(claim.variables)
    for formula in (*claim.hypotheses, claim.goal):
        for part, m, n in _equal_sizes(formula):
            with suppress(Undecided):
                gap = algebra.poly(substitute(minus(m, n), values)) if m.free | n.free <= free else None
                if gap:
                    raise NotationError(f"the shapes in {to_text(part)} do not fit: {_shapes(part, values)}")


@lru_cache(maxsize=1 << 10)
def _equal_sizes(formula: Term) -> list[tuple[Term, Term, Term]]:
    """Each part with two sizes that it needs to be equal, where they do not depend on the entries of a matrix."""
    found = []
    for part in matrix_parts(formula):
        if part.operator.of_entries or part.op == "unequal":
            equations = (c for c in conjuncts(domain(part)) if c.op == "=" and not c.has_matrices)
            found += [(part, c.args[0], c.args[1]) for c in equations if c.args[0].op != "floor"]
    return found


def _shapes(term: Term, values: Mapping[Term, Term]) -> str:
    operands = [x for x in written(term)[1] if x.sort == MATRIX or term.op in ("above", "beside", "inner")]
    return ", ".join(" × ".join(to_text(substitute(size, values)) for size in x.shape) for x in operands)
