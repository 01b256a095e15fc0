"""Functions of whole numbers: factorials, binomials, divisors and primes."""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from workbench.kernel.evaluation import evaluate
from workbench.kernel.numbers import MAX_BITS, Number, Undecided, whole
from workbench.kernel.operators import NUMBER, TRUTH, Operator, declare
from workbench.kernel.terms import TRUE, UNIT, ZERO, Term, all_of, compare, is_integer, minus, number, when
from workbench.kernel.theories.arithmetic import whole_arguments

# No composite number below the limit passes Miller's test to all of these bases (Sorenson and Webster, 2017).
BASES = (2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41)
PROVED_BELOW = 3_317_044_064_679_887_385_961_981
MAX_PRIME_BITS = 4_096


def _of_integers(function: Callable[..., Any]) -> Callable[..., Any]:
    def value(*xs: Number) -> Any:
        integers = [whole(x) for x in xs]
        return None if None in integers else function(*integers)

    return value


def _within_limit(factors: int, largest: int) -> None:
    if factors * largest.bit_length() > MAX_BITS:
        raise Undecided(f"a number of more than {MAX_BITS} bits")


def _factorial(n: int) -> int | None:
    if n < 0:
        return None
    _within_limit(n, n)
    return math.factorial(n)


def _binomial(n: int, k: int) -> int | None:
    if n < 0:
        return None
    if not 0 <= k <= n:
        return 0
    _within_limit(min(k, n - k), n)
    return math.comb(n, k)


def _of_a_count(term: Term) -> Term:
    return all_of(whole_arguments(term), compare(term.args[0], ">="))


def _factorial_laws(term: Term) -> Term:
    """It is a product of positive integers, with n among them unless n is 0."""
    return when(_of_a_count(term), compare(term, ">=", UNIT), compare(term, ">=", term.args[0]))


def by_factorials(term: Term) -> Term:
    """n! from (n - 1)!, and a binomial from three factorials, which cancel at the ends of a row."""
    if term.op not in ("factorial", "binomial"):
        return TRUE
    n, k = term.args[0], term.args[-1]
    if term.op == "factorial":
        step = compare(term, "=", Term("*", n, Term("factorial", minus(n, UNIT))))
        return when(_of_a_count(term), Term("if", compare(n, "="), compare(term, "=", UNIT), step))
    if k in (ZERO, n):
        return when(_of_a_count(term), compare(term, "=", UNIT))
    quotient = Term("/", Term("factorial", n), Term("*", Term("factorial", k), Term("factorial", minus(n, k))))
    return when(all_of(whole_arguments(term), compare(k, ">="), compare(k, "<=", n)), compare(term, "=", quotient))


def pascal(n: Term, k: Term) -> Term:
    """A subset holds the last of n things, or it does not."""
    fewer = (Term("binomial", minus(n, UNIT), j) for j in (minus(k, UNIT), k))
    rule = compare(Term("binomial", n, k), "=", Term("+", *fewer))
    return when(all_of(is_integer(n), is_integer(k), compare(n, ">=", UNIT)), rule)


def stirling_bounds(n: Term) -> tuple[Term, Term]:
    """log(n!) lies between these: Stirling's formula, with the bounds that Robbins (1955) gave for its error."""
    root = Term("/", Term("+", *(Term("log", x) for x in (number(2), Term("pi"), n))), number(2))
    formula, twelve_n = Term("+", root, Term("*", n, minus(Term("log", n), UNIT))), Term("*", number(12), n)
    return Term("+", formula, Term("/", UNIT, Term("+", twelve_n, UNIT))), Term("+", formula, Term("/", UNIT, twelve_n))


def stirling(n: Term) -> Term:
    (low, high), exact = stirling_bounds(n), Term("log", Term("factorial", n))
    return when(all_of(is_integer(n), compare(n, ">=", UNIT)), compare(low, "<", exact), compare(exact, "<", high))


def _binomial_laws(term: Term) -> Term:
    """It counts the subsets of size k, of which there are some just if k is from 0 to n."""
    n, k = term.args
    possible = all_of(compare(k, ">="), compare(k, "<=", n))
    return when(_of_a_count(term), Term("if", possible, compare(term, ">=", UNIT), compare(term, "=")))


def _gcd_laws(term: Term) -> Term:
    """It is 0 if all of the numbers are, and otherwise a positive divisor of each."""
    zeros = all_of(*(compare(x, "=") for x in term.args))
    divides = all_of(compare(term, ">=", UNIT), *(is_integer(Term("/", x, term)) for x in term.args))
    return when(whole_arguments(term), Term("if", zeros, compare(term, "="), divides))


def euclid(a: Term, b: Term, q: Term) -> Term:
    """a and b have the same common divisors as b and a - q b."""
    return when(
        all_of(*map(is_integer, (a, b, q))), compare(Term("gcd", a, b), "=", Term("gcd", b, minus(a, Term("*", q, b))))
    )


def common_factor(a: Term, b: Term, c: Term) -> Term:
    """Each prime's exponent in a gcd is the lesser of two, and c adds the same to both."""
    scaled = Term("gcd", Term("*", c, a), Term("*", c, b))
    return when(all_of(*map(is_integer, (a, b, c))), compare(scaled, "=", Term("*", Term("abs", c), Term("gcd", a, b))))


def gcd_times_lcm(a: Term, b: Term) -> Term:
    """The lesser and the greater of two exponents add up to their sum."""
    product = compare(Term("*", Term("gcd", a, b), Term("lcm", a, b)), "=", Term("abs", Term("*", a, b)))
    return when(all_of(is_integer(a), is_integer(b)), product)


def _lcm_laws(term: Term) -> Term:
    """It is 0 if one of the numbers is, and otherwise a positive multiple of each."""
    zero = Term("or", *(compare(x, "=") for x in term.args))
    multiple = all_of(compare(term, ">=", UNIT), *(is_integer(Term("/", term, x)) for x in term.args))
    return when(whole_arguments(term), Term("if", zero, compare(term, "="), multiple))


def is_prime(n: int) -> bool:
    if n < 2 or any(n % base == 0 for base in BASES):
        return n in BASES
    bases = BASES if n.bit_length() <= MAX_PRIME_BITS // 4 else BASES[:2]  # far above PROVED_BELOW, where each is slow
    if n.bit_length() <= MAX_PRIME_BITS and not all(_passes_miller(n, base) for base in bases):
        return False
    if n >= PROVED_BELOW:
        raise Undecided("a number that may be prime, but is too large to be shown so")
    return True


@lru_cache(maxsize=64)
def _passes_miller(n: int, base: int) -> bool:
    """Every odd prime does: modulo a prime, 1 has no square roots but 1 and -1."""
    twos = ((n - 1) & (1 - n)).bit_length() - 1
    x = pow(base, (n - 1) >> twos, n)
    if x == 1:
        return True
    for _ in range(twos):
        if x == n - 1:
            return True
        x = x * x % n
    return False


def prime_factors(p: Term, a: Term, b: Term) -> Term:
    """If a prime is a product of two integers, one of them is 1 or -1."""
    product = all_of(Term("isprime", p), is_integer(a), is_integer(b), compare(p, "=", Term("*", a, b)))
    return when(product, Term("or", *(compare(x, "=", number(unit)) for x in (a, b) for unit in (1, -1))))


def equal_primes(p: Term, q: Term) -> Term:
    """Being prime is a matter of a number's value."""
    return when(compare(p, "=", q), Term("iff", Term("isprime", p), Term("isprime", q)))


def lucas(p: Term, root: Term, *factors: Term) -> Term:
    """Lucas's test, on constants: a number of order p - 1 modulo p leaves no residue but 0 without an inverse.

    That is the root's order if the factors of p - 1 are prime, and leaving out any one gives a power other than 1.
    """
    n, a, *qs = (whole(evaluate(term, {})) or 0 for term in (p, root, *factors))
    if not 2 < n < 1 << MAX_PRIME_BITS or min(qs, default=0) < 2 or math.prod(qs) != n - 1:
        raise ValueError("Lucas's test needs the factors of the number before a prime")
    if pow(a, n - 1, n) != 1 or any(pow(a, (n - 1) // q, n) == 1 for q in set(qs)):
        raise ValueError("Lucas's test needs a primitive root")
    return when(all_of(*(Term("isprime", q) for q in factors)), Term("isprime", p))


def _function(name: str, arguments: str, value: Callable[..., Any], **fields: Any) -> Operator:
    return Operator(name, arguments, NUMBER, value=_of_integers(value), integer=True, **fields)


declare(
    _function("factorial", "n", _factorial, domain=_of_a_count, laws=_factorial_laws),
    _function("binomial", "nn", _binomial, domain=_of_a_count, laws=_binomial_laws),
    _function("gcd", "nn+", math.gcd, domain=whole_arguments, laws=_gcd_laws),
    _function("lcm", "nn+", math.lcm, domain=whole_arguments, laws=_lcm_laws),
    Operator(
        "isprime",
        "n",
        TRUTH,
        value=_of_integers(is_prime),
        domain=whole_arguments,
        laws=lambda term: when(term, compare(term.args[0], ">", UNIT)),  # by definition
    ),
)

LAWS: dict[str, Callable[..., Term]] = {
    "factorials": by_factorials,
    "pascal": pascal,
    "stirling": stirling,
    "euclid": euclid,
    "common-factor": common_factor,
    "gcd-lcm": gcd_times_lcm,
    "prime-factors": prime_factors,
    "equal-primes": equal_primes,
    "lucas": lucas,
}
