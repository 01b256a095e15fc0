"""Systems of polynomial equations, by Buchberger's algorithm. Each step is a line of the certificate."""

from collections import Counter
from collections.abc import Iterator
from fractions import Fraction

from workbench.kernel.polynomials import ALWAYS, Constraint, Monomial, Poly
from workbench.prover.analysis.lemmas import within
from workbench.prover.branch import Branch
from workbench.prover.division import divided, head
from workbench.prover.factors import factored
from workbench.prover.facts import Deduction, Fact, Multiple, scaled

BASIS_EFFORT = 1_500


def _normal_form(deduction: Deduction, fact: Fact, basis: list[Fact]) -> Fact:
    """The fact, with no term left that the head of an equation divides."""
    rest, multiples, count = fact.poly, list[Multiple](), -1
    while count < len(multiples):
        count = len(multiples)
        for equation in basis:
            quotient, rest = divided(rest, equation.poly)
            deduction.budget.spend((1 + len(quotient)) * (len(rest) + len(equation.poly)) / 40)
            multiples += [Multiple(-quotient, equation)] if quotient else []
    return deduction.add([scaled(fact, 1), *multiples], rest) if multiples else fact


def _common_multiple(x: Fact, y: Fact) -> Counter[int]:
    return Counter(head(x.poly)) | Counter(head(y.poly))


def _cancelled(deduction: Deduction, x: Fact, y: Fact) -> Fact:
    """The S-polynomial: the combination of two equations in which their heads cancel."""

    def raised(equation: Fact, sign: int) -> Multiple:
        top = head(equation.poly)
        missing: Monomial = tuple(sorted((_common_multiple(x, y) - Counter(top)).elements()))
        return Multiple(Poly({missing: Fraction(sign) / equation.poly[top]}), equation)

    return deduction.add([raised(x, 1), raised(y, -1)])


def _consequences(deduction: Deduction, equations: list[Fact], basis: list[Fact]) -> Iterator[Fact]:
    """Each equation as it joins the basis, until that is a Gröbner basis."""
    pairs: list[tuple[Fact, Fact]] = []
    while equations or pairs:
        pairs.sort(key=lambda pair: -_common_multiple(*pair).total())
        fact = equations.pop() if equations else _cancelled(deduction, *pairs.pop())
        if isinstance(fact.formula, Constraint):
            fact = _normal_form(deduction, fact, basis)
        if fact.formula != ALWAYS:
            yield fact
            pairs += [(fact, other) for other in basis if set(head(fact.poly)) & set(head(other.poly))]
            basis.append(fact)


def _is_progress(branch: Branch, fact: Fact) -> bool:
    """Whether other tactics can go on from an equation: it is a contradiction, linear, or a product."""
    if not isinstance(fact.formula, Constraint):
        return True
    branch.deduction.budget.spend(len(fact.poly))
    is_simple = fact.poly.degree == 1 or factored(fact.poly)[1][0][0].degree < fact.poly.degree
    return is_simple and not branch.vanishing(fact.poly) and branch.first_time(fact.formula)


def eliminate(branch: Branch) -> Fact | None:
    """A simpler equation that follows from the branch's, or an inequality that they bring to a lower degree."""
    deduction, basis = branch.deduction, list[Fact]()
    equations = sorted(branch.equations.values(), key=lambda fact: -fact.poly.degree)
    with within(deduction, BASIS_EFFORT):
        for fact in _consequences(deduction, equations, basis):
            if _is_progress(branch, fact):
                return fact
    for fact in branch.inequalities if basis else ():
        lower = _normal_form(deduction, fact, basis)
        is_lower = not isinstance(lower.formula, Constraint) or lower.poly.degree < fact.poly.degree
        if is_lower and lower.formula != ALWAYS and branch.first_time(lower.formula):
            return lower
    return None
