"""Instances of the kernel's laws for factorials, binomials, divisors and primes."""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import permutations

from workbench.kernel.evaluation import Undefined, evaluate
from workbench.kernel.numbers import Undecided, whole
from workbench.kernel.polynomials import ONE, Poly, constant
from workbench.kernel.terms import ZERO, Term, number
from workbench.kernel.theories.discrete import MAX_PRIME_BITS, PROVED_BELOW
from workbench.prover.branch import Branch
from workbench.prover.division import divided
from workbench.prover.factors import factored
from workbench.prover.facts import Fact
from workbench.prover.functions import Law, first_new, is_exponential, is_simplified, shift_between

SMALL_PRIMES = (2, 3, 5)
MAX_FACTOR = 2**15  # how far the search for factors of p - 1 goes
MAX_ROOTS = 200  # that are tried for a primitive one
_OPS = ("factorial", "binomial", "gcd", "lcm", "indicator")


def relate_integer_functions(branch: Branch) -> Fact | None:
    terms = [term for term in (branch.deduction.atoms[atom] for atom in branch.atoms) if term.op in _OPS]
    sources = (_pascal, _factorials, _divisors, _primes) if terms else ()
    return first_new(branch, (law for source in sources for law in source(branch, terms)))


def alternate(branch: Branch) -> Fact | None:
    """A power of -1 is a matter of parity."""
    deduction = branch.deduction
    powers = filter(is_exponential, (deduction.atoms[atom] for atom in branch.atoms))
    return first_new(branch, (Law("alternation", x.args[1:]) for x in powers if deduction.poly(x.args[0]) == -ONE))


def sieve(branch: Branch) -> Fact | None:
    """A prime is 2 or else odd, and 3 or else no multiple of 3."""
    atoms = (branch.deduction.atoms[atom] for atom in branch.atoms)
    primes = [x.args[0].args[0] for x in atoms if x.op == "indicator" and x.args[0].op == "isprime" and x.free]
    quotients = ((p, number(d), Term("floor", Term("/", p, number(d)))) for d in SMALL_PRIMES[:2] for p in primes)
    return first_new(branch, (Law("prime-factors", terms) for terms in quotients))


def pair_floors(branch: Branch) -> Fact | None:
    """A ceiling is its floor, or one more. The algebra writes it as -floor(-x)."""
    deduction = branch.deduction
    floors = {deduction.poly(x.args[0]): x for x in (deduction.atoms[atom] for atom in branch.atoms) if x.op == "floor"}
    for x in (x for x in floors if x.degree > 1 and -x in floors):
        both = deduction.poly(floors[x]) + deduction.poly(floors[-x])
        for gap in (both, both + ONE):
            if branch.reduced(gap).degree and branch.first_time(("ceiling", gap)):
                return deduction.split(gap, "=")
    return None


def _pascal(branch: Branch, terms: list[Term]) -> Iterator[Law]:
    """Where all three binomials are there, the rule saves the cases at the ends of a row."""
    binomials = {
        tuple(branch.reduced(branch.deduction.poly(arg)) for arg in x.args): x for x in terms if x.op == "binomial"
    }
    for (n, k), x in binomials.items():
        if (n - ONE, k - ONE) in binomials and (n - ONE, k) in binomials:
            yield Law("pascal", x.args)


def _factorials(branch: Branch, terms: list[Term]) -> Iterator[Law]:
    """Each binomial becomes factorials, and each factorial a multiple of one that is a few steps below it."""
    factorials = [term for term in terms if term.op == "factorial"]
    for x, y in permutations(factorials, 2):
        if (shift_between(branch, *x.args, *y.args) or 0) > 0:
            yield Law("factorials", (x,))
    for n, k in (term.args for term in terms if term.op == "binomial" and term.free):
        top, bottom = map(branch.deduction.poly, (n, k))
        rewritten = (branch.reduced(top), branch.reduced(bottom)) != (top, bottom)
        if not (rewritten and is_simplified(branch, n) and is_simplified(branch, k)):  # or else another stands for it
            yield Law("factorials", (Term("binomial", n, n if bottom == top else k if bottom else ZERO),))


def _divisors(branch: Branch, terms: list[Term]) -> Iterator[Law]:
    deduction = branch.deduction
    pairs = [term for term in terms if len(term.args) == 2 and term.free]
    yield from (Law("gcd-lcm", term.args) for term in pairs if term.op == "lcm")
    for term in (term for term in pairs if term.op == "gcd"):
        a, b = map(deduction.poly, term.args)
        if (common := _common_factor(a, b)) != ONE:
            yield Law(
                "common-factor", tuple(map(deduction.term, (divided(a, common)[0], divided(b, common)[0], common)))
            )
        elif b.degree:
            quotient = _whole_quotient(a, b)
            if quotient or not a.degree or _whole_quotient(b, a) or sum(x.op == "gcd" for x in terms) > 1:
                yield Law("euclid", (*term.args, deduction.term(quotient)))
        elif b:
            yield Law("euclid", (*term.args, Term("floor", Term("/", *term.args))))


def _whole_quotient(a: Poly, b: Poly) -> Poly:
    return Poly({m: int(c) for m, c in divided(a, b)[0].items() if int(c)})


def _common_factor(a: Poly, b: Poly) -> Poly:
    if not (a and b):
        return a or b or ONE
    of_b = dict(factored(b)[1])
    common = ONE
    for factor, n in factored(a)[1]:
        common = common * factor ** min(n, of_b.get(factor, 0))
    return common


def _primes(branch: Branch, terms: list[Term]) -> Iterator[Law]:
    deduction = branch.deduction
    for (p,) in (term.args[0].args for term in terms if term.op == "indicator" and term.args[0].op == "isprime"):
        if not p.free:
            yield from _lucas(branch, p) if branch.first_time(("lucas", p)) else ()
            continue
        poly = deduction.poly(p)
        if not (value := branch.reduced(poly)).degree:
            yield from _at_value(branch, p, int(value.offset))
        content, factors = factored(poly)
        for factor in (constant(content), *(factor for factor, _ in factors)):
            if factor not in (ONE, -ONE, poly, -poly):
                yield Law("prime-factors", (p, deduction.term(factor), deduction.term(divided(poly, factor)[0])))
        floors = [deduction.atoms[atom] for atom in branch.atoms if deduction.atoms[atom].op == "floor"]
        moduli = [c.denominator for term in floors for c in deduction.poly(term.args[0]).values()]
        for d in (d for d in SMALL_PRIMES if any(modulus % d == 0 for modulus in moduli)):
            yield Law("prime-factors", (p, number(d), Term("floor", Term("/", p, number(d)))))


def _at_value(branch: Branch, p: Term, n: int) -> Iterator[Law]:
    """On a branch where p is n."""
    if not branch.positive(branch.deduction.poly(Term("indicator", Term("isprime", p)))):
        yield Law("equal-primes", (p, number(n)))
    elif divisor := next((d for d in range(2, min(n, MAX_FACTOR)) if n % d == 0), None):
        yield Law("prime-factors", (p, number(divisor), number(n // divisor)))


def _lucas(branch: Branch, p: Term) -> Iterator[Law]:
    """For a number that Miller's test cannot show to be prime. Each factor comes back here in its turn."""
    with suppress(Undefined, Undecided):
        n = whole(evaluate(p, {})) or 0
        if n >= PROVED_BELOW and n.bit_length() <= MAX_PRIME_BITS // 4 and (found := _primitive_root(n)):
            yield Law("lucas", (p, *map(number, found)))


@lru_cache(maxsize=64)
def _primitive_root(n: int) -> list[int]:
    """One modulo n, followed by the prime factors of n - 1; or nothing."""
    from sympy import factorint, isprime

    powers = factorint(n - 1, limit=MAX_FACTOR) if isprime(n) else {}
    for a in range(2, MAX_ROOTS) if powers and all(map(isprime, powers)) else ():
        if all(pow(a, (n - 1) // q, n) != 1 for q in powers):
            return [a, *(int(q) for q, k in powers.items() for _ in range(k))]
    return []
