"""What the kernel knows of the operators beyond polynomial arithmetic, as formulas.

Laws speak of *total* values, in which an undefined quotient, root, power or sum counts as 0. A term's total value
is its value wherever it is defined, and `definedness` says where that is.
"""

from collections.abc import Callable
from functools import lru_cache

from workbench.kernel.evaluation import evaluate
from workbench.kernel.terms import TRUE, Claim, Term, holds, is_integer, number, substitute, unfold

ZERO, UNIT = number(0), number(1)


def _all(*formulas: Term) -> Term:
    parts = [formula for formula in dict.fromkeys(formulas) if formula is not TRUE]
    return parts[0] if len(parts) == 1 else Term("and", *parts)


def _when(condition: Term, *formulas: Term) -> Term:
    return TRUE if _all(*formulas) is TRUE else Term("implies", condition, _all(*formulas))


def _is(x: Term, relation: str, y: Term = ZERO) -> Term:
    return Term(relation, x, y)


@lru_cache(maxsize=1 << 14)
def definedness(term: Term) -> Term:
    """A formula whose total value says whether `evaluate` gives the term a value."""
    op, args = term.op, term.args
    if op in ("and", "or", "implies"):
        rest = TRUE
        for arg in reversed(args):
            rest = _all(definedness(arg), _when(Term("not", arg) if op == "or" else arg, rest))
        return rest
    if op == "if":
        test, then, otherwise = args
        return _all(definedness(test), _when(test, definedness(then)), _when(Term("not", test), definedness(otherwise)))
    if op == "sum":
        # gap(sum) is the first index at which the summand is undefined, or an integer out of range if there is none.
        index, low, high, body = args
        gap = Term("gap", term)
        summand = _when(_all(_is(low, "<=", gap), _is(gap, "<=", high)), definedness(substitute(body, {index: gap})))
        return _all(definedness(low), definedness(high), is_integer(low), is_integer(high), summand)
    return TRUE if op in ("defined", "gap") else _all(*map(definedness, args), domain(term))


def domain(term: Term) -> Term:
    """Where an operator that needs all of its arguments is defined, given that they are."""
    match term.op, term.args:
        case "/" | "mod", [_, y]:
            return _all(*(_is(x, "!=") for x in factors(y) if x.op != "num" or not x.value))
        case "sqrt", [x]:
            return _is(x, ">=")
        case "^", [b, e] if not (e.op == "num" and e.value >= 0 and e.value.denominator == 1):
            return _all(Term("or", _is(b, "!="), _is(e, ">=")), Term("or", _is(b, ">="), is_integer(e)))
        case "even" | "odd", [x]:
            return is_integer(x)
        case "call", _:
            inside = unfold(term, term.value.domain)
            return _all(definedness(inside), inside, definedness(unfold(term, term.value.body or ZERO)))
    return TRUE


def factors(term: Term) -> list[Term]:
    """Terms whose product is the term, as far as it is written as one."""
    if term.op == "^" and term.args[1].op == "num" and term.args[1].value in (2, 3, 4):
        return [term.args[0]] * int(term.args[1].value)
    return [factor for arg in term.args for factor in factors(arg)] if term.op == "*" else [term]


def _meaning(term: Term) -> Term:
    """What pins down the value of a term that is no polynomial in its arguments."""
    match term.op, term.args:
        case "if", [test, then, otherwise]:
            return Term("if", test, _is(term, "=", then), _is(term, "=", otherwise))
        case "min" | "max", [*xs]:
            bounds = (_is(term, "<=" if term.op == "min" else ">=", x) for x in xs)
            return _all(*bounds, Term("or", *(_is(term, "=", x) for x in xs)))
        case "abs", [x]:
            cases = Term("if", _is(x, ">="), _is(term, "=", x), _is(term, "=", Term("neg", x)))
            return _all(_is(term, ">=", x), _is(term, ">=", Term("neg", x)), cases)
        case "floor", [x]:
            return _all(_is(term, "<=", x), _is(x, "<", Term("+", term, UNIT)))
        case "/", [x, y]:
            return _when(_is(y, "!="), _is(Term("*", term, y), "=", x))
        case "^", [b, e] if e.op == "num" and e.value.numerator == 1:
            raised = Term("^", term, number(e.value.denominator))
            return _when(_is(b, ">="), _is(term, ">="), _is(raised, "=", b))
        case "^", [b, e]:
            above = Term("iff", _is(b, ">", UNIT), _is(e, ">"))
            apart = _all(_is(b, ">"), _is(b, "!=", UNIT), _is(e, "!="))
            return _all(
                _when(_is(b, ">"), _is(term, ">")),
                _when(_is(b, ">="), _is(term, ">=")),
                _when(_all(is_integer(b), is_integer(e), _is(e, ">=")), is_integer(term)),
                _when(apart, Term("if", above, _is(term, ">", UNIT), _is(term, "<", UNIT))),
                _when(Term("or", _is(b, "=", UNIT), _is(e, "=")), _is(term, "=", UNIT)),
                _when(_all(_is(b, "="), _is(e, ">")), _is(term, "=")),
            )
        case "sum", [index, low, high, body]:
            shorter = Term("sum", index, low, Term("+", high, number(-1)), body)
            last = _is(term, "=", Term("+", shorter, substitute(body, {index: high})))
            proper = _all(definedness(high), is_integer(low), is_integer(high))
            return _when(proper, Term("if", _is(high, "<", low), _is(term, "="), last))
    return TRUE


def _congruence(x: Term, y: Term) -> Term:
    function = x.op in ("floor", "^") or (x.op == "call" and x.value.body is None)
    if not function or (x.op, x.value) != (y.op, y.value):
        return TRUE
    return _when(_all(*(_is(a, "=", b) for a, b in zip(x.args, y.args, strict=True))), _is(x, "=", y))


def _product(whole: Term, x: Term, y: Term) -> Term:
    return _when(_all(domain(x), domain(y)), _is(whole, "=", Term("*", x, y)))


def _tower(b: Term, m: Term, n: Term) -> Term:
    proper = Term("or", _is(b, ">"), _all(is_integer(m), is_integer(n), _is(b, "!=")))
    return _when(proper, _is(Term("^", Term("^", b, m), n), "=", Term("^", b, Term("*", m, n))))


def _telescope(total: Term, antidifference: Term) -> Term:
    """If each summand is F(k) - F(k - 1), the sum is F(high) - F(low - 1)."""
    if total.op != "sum":
        return TRUE
    k, low, high, body = total.args

    def rise(first: Term, last: Term) -> Term:
        before = substitute(antidifference, {k: Term("+", first, number(-1))})
        return Term("+", substitute(antidifference, {k: last}), Term("neg", before))

    # A sum is defined only if each summand is: that is how to say "for all k".
    each = Term("sum", k, low, high, Term("if", _is(body, "=", rise(k, k)), ZERO, Term("/", UNIT, ZERO)))
    return _when(_all(definedness(each), _is(Term("+", high, UNIT), ">=", low)), _is(total, "=", rise(low, high)))


def _summand(total: Term, j: Term) -> Term:
    """A sum that is defined has each of its summands defined."""
    if total.op != "sum":
        return TRUE
    k, low, high, body = total.args
    within = _all(holds(is_integer(j)), _is(low, "<=", j), _is(j, "<=", high))
    return _when(_all(definedness(total), within), definedness(substitute(body, {k: j})))


# Each law holds for any terms whatever.
LAWS: dict[str, Callable[..., Term]] = {
    "meaning": _meaning,
    "value": lambda x: _is(x, "=", number(evaluate(x, {}))),  # or fails, unless x is a rational constant
    "congruence": _congruence,
    "exponent-sum": lambda b, m, n: _product(Term("^", b, Term("+", m, n)), Term("^", b, m), Term("^", b, n)),
    "tower": _tower,
    "summand": _summand,
    "telescope": _telescope,
    "base-product": lambda a, b, n: _product(Term("^", Term("*", a, b), n), Term("^", a, n), Term("^", b, n)),
}


def induction(claim: Claim, n: Term, start: Term, step: int = 1) -> Term:
    """The claim at n - step, if that is at least `start`. One such hypothesis may be added to the claim itself.

    From any counterexample, step down while that gives another one at or above `start`. The last meets it.
    """
    if n.op != "int" or n in start.free or not isinstance(step, int) or step < 1:
        raise ValueError("induction needs an integer variable, a start that does not depend on it and a positive step")
    earlier = {n: Term("+", n, Term("neg", number(step)))}
    reached = _all(*map(holds, (_is(earlier[n], ">=", start), *(substitute(h, earlier) for h in claim.hypotheses))))
    return Term("implies", reached, holds(substitute(claim.goal, earlier)))
