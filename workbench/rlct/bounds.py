"""What is known of the threshold λ at given sizes: the closed forms of `formulas`, evaluated exactly by the kernel."""

import math
import operator
import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, reduce
from typing import Any, TypeAlias

from workbench.errors import InputError
from workbench.kernel.evaluation import evaluate
from workbench.kernel.terms import Term
from workbench.notation import NotationError, Scope
from workbench.rlct import formulas
from workbench.rlct.standing import Asymptotics, Bound, Bracket, LeadingTerms

Exact: TypeAlias = int | Fraction
Shape: TypeAlias = int | float | Fraction | str
LARGEST = 10**18  # of a size, and of the numerator and denominator of a shape

# Each is checked once all of its variables are known.
CONDITIONS = {
    "M >= 1": "the matrix needs a row",
    "N >= 1": "the matrix needs a column",
    "H >= 1": "the model needs a component",
    "H_0 >= 0": "a rank is never negative",
    "H_0 <= min(M, N)": "the non-negative rank is at most the number of rows and of columns",
    "H_0 <= H": "the model has to contain the truth",
    "r <= H_0": "the rank is at most the non-negative rank",
    "r >= min(H_0, 3)": "a non-negative matrix of rank 2 or less has the same non-negative rank (Cohen and Rothblum)",
    "r <= min(a, b)": "the rank of a product is at most that of each factor",
    "max(a, b) <= H_0": "the factors have inner dimension H_0",
    "a + b - H_0 <= r": "that is Sylvester's rank inequality",
    "n >= 1": "there has to be an observation",
    "φ_U > 0": "a Gamma distribution has a positive shape",
    "φ_V > 0": "a Gamma distribution has a positive shape",
}

POSITIVE = "the prior is positive and bounded"


@dataclass(frozen=True)
class Threshold:
    """The bounds on λ for one model, truth and prior. `lower` and `upper` are those of `ours`."""

    M: int
    N: int
    H: int
    H_0: int
    r: int | None  # the truth's rank, if it was given or H_0 settles it
    factor_ranks: tuple[int, int] | None  # likewise
    shapes: tuple[Fraction, Fraction] | None
    bounds: tuple[Bound, ...]

    def __getitem__(self, name: str) -> Fraction:
        return {bound.name: bound.value for bound in self.bounds}[name]

    @property
    def paper(self) -> Bracket:
        """What the paper establishes."""
        return Bracket.of([bound for bound in self.bounds if not bound.unrefereed])

    @property
    def ours(self) -> Bracket:
        """What follows if our own unrefereed readings are right too."""
        return Bracket.of(self.bounds)

    @property
    def lower(self) -> Fraction:
        return self.ours.lower

    @property
    def upper(self) -> Fraction:
        return self.ours.upper

    @property
    def exact(self) -> Fraction | None:
        """`ours.value`, with a warning unless the paper establishes it. `paper.value` is the settled one."""
        if self.ours.value is not None and self.ours.unrefereed:
            message = f"λ = {self.ours.value} rests on our unrefereed reading: ask for .ours.value or .paper.value"
            warnings.warn(message, stacklevel=2)
        return self.ours.value

    @property
    def paper_bound(self) -> Fraction:
        """(13) or, under a Gamma prior, (19)."""
        return self["gamma" if self.shapes else "paper"]

    @property
    def setting(self) -> str:
        rank = "" if self.r is None else f" and rank r = {self.r}"
        prior = ", under Gamma priors with shapes {} and {}".format(*self.shapes) if self.shapes else ""
        return (
            f"The truth is {self.M} × {self.N}, with non-negative rank H_0 = {self.H_0}{rank}. "
            f"The model has inner dimension H = {self.H}{prior}."
        )

    @property
    def conclusions(self) -> list[str]:
        """What the paper establishes; then what we add, if anything."""
        paper, ours = self.paper, self.ours
        sentences = [f"{'By' if paper.value is None else 'Exact, by'} the paper: λ {paper.text()}."]
        if ours.unrefereed:
            sentences.append(f"By our own reading, which is unrefereed: λ {ours.text()}.")
        if not ours.lower:
            sentences[-1] += " We have no lower bound under a shape below 1."
        elif self.r is None and ours.value is None:
            sentences[-1] += " It is the larger if the truth's rank r equals H_0."
        return sentences

    @property
    def conclusion(self) -> str:
        return " ".join(self.conclusions)

    def with_dimension(self, H: int) -> "Threshold":
        """The same truth and prior, under another model."""
        return rlct_bounds(self.M, self.N, H, self.H_0, rank=self.r, factor_ranks=self.factor_ranks, shapes=self.shapes)

    def asymptotics(self, samples: int) -> Asymptotics:
        n = whole("n", samples)
        _require({"n": n})

        def terms(bracket: Bracket) -> LeadingTerms:
            ends, L = (bracket.lower, bracket.upper), Fraction(math.log(n))
            low, high = (value("G(t, n)", t=t, n=n) for t in ends)
            least, most = (float(value("F(t, L)", t=t, L=L)) for t in ends)
            return LeadingTerms((low, high), (least, most))

        return Asymptotics(n, terms(self.paper), terms(self.ours), self.ours.unrefereed)

    def as_json(self) -> dict[str, Any]:
        return {
            **{name: getattr(self, name) for name in ("M", "N", "H", "H_0", "r", "factor_ranks")},
            "shapes": self.shapes and [str(shape) for shape in self.shapes],
            "exact": self.paper.value is not None,
            "paper": self.paper.as_json(),
            "paper_bound": str(self.paper_bound),
            "ours": self.ours.as_json(),
            **self.ours.as_json(),
            "bounds": [bound.as_json() for bound in self.bounds],
        }


def rlct_bounds(
    M: int,
    N: int,
    H: int,
    H_0: int,
    *,
    rank: int | None = None,
    factor_ranks: tuple[int, int] | None = None,
    shapes: tuple[Shape, Shape] | None = None,
) -> Threshold:
    """Bound the threshold of factorizing an M × N matrix of non-negative rank H_0 with inner dimension H.

    `rank` is the truth's ordinary rank r, and `factor_ranks` are the ranks a and b of its two positive factors.
    `shapes` are those of Gamma priors on the entries of U and of V; without them the prior is positive and bounded.
    """
    given: dict[str, Any] = {"M": M, "N": N, "H": H, "H_0": H_0} | ({} if rank is None else {"r": rank})
    sizes = {name: whole(name, size) for name, size in (given | _pair("factor_ranks", "a", "b", factor_ranks)).items()}
    gamma = {name: _shape(name, shape) for name, shape in _pair("shapes", "φ_U", "φ_V", shapes).items()}
    if 0 <= sizes["H_0"] <= 3:
        sizes.setdefault("r", sizes["H_0"])
    _require({**sizes, **gamma})
    if "a" in sizes and "r" not in sizes:
        raise InputError("the ranks of the factors are of use only with the rank r of their product: give that too")
    if sizes.get("r") == sizes["H_0"]:
        sizes["a"] = sizes["b"] = sizes["r"]
    bounds = tuple(_bounds({**sizes, **gamma}))
    prior = (gamma["φ_U"], gamma["φ_V"]) if gamma else None
    ranks = (sizes["a"], sizes["b"]) if "a" in sizes else None
    return Threshold(sizes["M"], sizes["N"], sizes["H"], sizes["H_0"], sizes.get("r"), ranks, prior, bounds)


def _bounds(point: Mapping[str, Exact]) -> Iterator[Bound]:
    def at(formula: str) -> Fraction:
        return value(formula, **{"r": 3, **point})  # the least rank that a larger H_0 allows

    shapes = [point[name] for name in ("φ_U", "φ_V") if name in point]
    truth = "the truth has interior factors" if point["H_0"] else "the truth is 0"
    positive = all(shape == 1 for shape in shapes)
    suffix = "-gamma" if shapes else ""
    least_rank = "" if "r" in point else "; r >= 3, as H_0 >= 3 implies"
    if point["H_0"] == 0:
        formula, label = ("λ_null_Gam(M, N, H, φ_U, φ_V)", 22) if shapes else ("λ_null(M, N, H)", 21)
        hypotheses = f"{truth}; {'the prior is Gamma' if shapes else POSITIVE}"
        yield Bound("zero-truth", "=", at(formula), f"Lemma 4.1, ({label})", hypotheses, f"lemma-4.1{suffix}")
    if positive and point["H"] == point["H_0"]:
        formula = "λ_MF(M, N, H, r)"
        hypotheses = f"{truth}; an interior zero has the least threshold; {POSITIVE}{least_rank}"
        if point.get("r") == point["H_0"]:
            yield Bound("true-dimension", "=", at(formula), "Theorem 3.1, for H = H_0 = r", hypotheses, "theorem-3.1")
        else:
            source = "Proposition 5.1, for H = H_0"
            yield Bound("true-dimension", ">=", at(formula), source, hypotheses, "proposition-5.1")
    if shapes:
        bound = at("λ_Gam(M, N, H, H_0, φ_U, φ_V)")
        yield Bound("gamma", "<=", bound, "Corollary 3.2, (19)", f"{truth}; the prior is Gamma", "corollary-3.2")
    if positive and point.get("a"):
        bound = at("λ_ranks(M, N, H, H_0, r, a, b)")
        hypotheses = f"{truth}, of ranks a = {point['a']} and b = {point['b']}; {POSITIVE}"
        yield Bound("known-ranks", "<=", bound, "Section 5.2, (130)", hypotheses, "equation-130")
    if positive:
        hypotheses = f"{truth}; {POSITIVE}"
        yield Bound("paper", "<=", at("λ_main(M, N, H, H_0)"), "Theorem 3.1, (13)", hypotheses, "theorem-3.1")
        yield Bound("earlier", "<=", at("λ_prev(M, N, H, H_0)"), "the earlier bound, (125)", hypotheses, "equation-128")
    if all(shape >= 1 for shape in shapes):
        source, hypotheses = "a comparison with factors of any sign", f"the prior is bounded{least_rank}"
        yield Bound("unconstrained", ">=", at("λ_MF(M, N, H, r)"), source, hypotheses, f"lower-bound{suffix}")
    if point["H_0"]:
        bound = at("λ_split(M, N, H, H_0, r, a, b)" if "a" in point else "λ_MF(M, N, H, H_0)")
        hypotheses = f"{truth}, and the prior is positive near them; the entries range over an interval [0, C]"
        yield Bound("sharper", "<=", bound, "splitting a true component", hypotheses, f"sharper-bound{suffix}")


def value(formula: str, **point: Exact) -> Fraction:
    """A formula in the definitions of `formulas`, at a point."""
    return Fraction(evaluate(_term(formula), point))


def whole(name: str, number: Any) -> int:
    if isinstance(number, bool) or not hasattr(number, "__index__"):
        raise InputError(f"{name} has to be an integer, not {number!r}")
    if abs(result := operator.index(number)) > LARGEST:
        raise InputError(f"{name} is beyond the limit of 10^18")
    return result


@cache
def _scope() -> Scope:
    return reduce(Scope.define, formulas.DEFINITIONS, Scope("M, N, H, H_0, r, a, b, n", "φ_U, φ_V, t, L"))


@cache
def _term(formula: str) -> Term:
    return _scope().parse(formula)


def _require(point: Mapping[str, Exact]) -> None:
    for condition, reason in CONDITIONS.items():
        names = {variable.value for variable in _term(condition).free}
        if names <= point.keys() and not evaluate(_term(condition), point):
            values = ", ".join(f"{name} = {point[name]}" for name in point if name in names)
            raise InputError(f"{condition} does not hold for {values}: {reason}")


def _pair(what: str, first: str, second: str, pair: Any) -> dict[str, Any]:
    if pair is None:
        return {}
    if isinstance(pair, str) or not hasattr(pair, "__len__") or len(pair) != 2:
        raise InputError(f"{what} has to be a pair ({first}, {second}), not {pair!r}")
    return dict(zip((first, second), pair, strict=True))


def _shape(name: str, shape: Shape) -> Fraction:
    """Through its text, so that 0.1 is 1/10."""
    try:
        number = evaluate(Scope().expression(str(shape)), {})
    except (NotationError, ArithmeticError):
        number = None
    if not isinstance(number, int | Fraction) or max(abs(number.numerator), number.denominator) > LARGEST:
        raise InputError(f"{name} has to be a number such as 2, 0.5 or 1/3, of at most 18 digits, not {shape!r}")
    return Fraction(number)
