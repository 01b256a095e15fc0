"""Which letters are random. The prover gets the kernel's expectation; samples are taken over three outcomes."""

from collections.abc import Callable, Iterator
from functools import partial

from workbench.audit.interpret.operations import CALCULUS, MOMENTS, kind_of, label_of, operations_in
from workbench.audit.interpret.terms import rebuilt
from workbench.audit.reduce.steps import UNCHANGED, Irreducible, Reduction
from workbench.kernel.terms import ZERO, Claim, Term, minus, number, substitute, subterms, variable
from workbench.notation.vocabulary import DISTRIBUTION, OUTCOME

_SIXTHS = (1, 2, 3)  # the probabilities of the outcomes
_OFTEN_RANDOM = "xyzεϵξ"  # beside capitals, and estimators with their hats
_OFTEN_CONSTANT = "abcdkmnptαβγθλμσ"


def over_outcomes(link: Term, is_random: Callable[[str], bool]) -> Iterator[Reduction]:
    """A failure shows little, since the text may have said that the variables are independent, or have mean 0."""
    moments = [part for part in subterms(link) if kind_of(part) in MOMENTS]
    if not moments:
        yield UNCHANGED
        return
    distribution, *others = set(map(_distribution, moments))
    if others or not operations_in(link) <= MOMENTS:
        return
    outside = rebuilt(link, lambda part: ZERO if kind_of(part) else part).free
    inside = {x for part in moments for x in part.free if x.op == "real" and x.value not in ("e", "π")}
    customary = {x for x in inside if x.value[0].isupper() or x.value[0] in _OFTEN_RANDOM}
    customary |= {x for x in inside if "_hat" in x.value or is_random(x.value) or x.value[0] in distribution}
    customary |= {x for x in inside if "(" in x.value}  # p(x|z) is known only by its name
    # A letter that never leaves the expectations is constant only by custom.
    unknown = {x for x in inside - outside if x.value[0] not in _OFTEN_CONSTANT}
    random = customary | unknown if customary else inside - outside
    members = [
        part for part in subterms(*moments) if part.op == "call" and not kind_of(part) and not part.free & random
    ]
    if random and not random & outside and not members:
        general = Claim((), rebuilt(substitute(link, {x: _drawn(x) for x in random}), _in_the_kernel))
        sampled = partial(rebuilt, change=partial(_sampled, random=random))
        yield Reduction(sampled, f"random {', '.join(sorted(x.value for x in random))}", refutes=False, general=general)


def has_a_moving_distribution(link: Term) -> bool:
    """Whether the subscript of an expectation has a letter by which the link differentiates, integrates or sums."""
    parts = list(subterms(link))
    moving = {str(part.args[0].value) for part in parts if part.operator.unrolled or kind_of(part) in CALCULUS}
    return any(x in _distribution(part) for part in parts if kind_of(part) in MOMENTS for x in moving)


def _distribution(moment: Term) -> str:
    """As its subscript names it."""
    return label_of(moment).replace(r"\sim", "~")


def _drawn(x: Term) -> Term:
    return Term("drawn", Term("random", value=x.value), OUTCOME)


def _in_the_kernel(term: Term) -> Term:
    return Term(str(kind), OUTCOME, DISTRIBUTION, *term.args) if (kind := kind_of(term)) else term


def _sampled(term: Term, random: set[Term]) -> Term:
    def mean(body: Term) -> Term:
        outcomes = ({x: variable(f"{x.value}(ω_{k})", integer=False) for x in random} for k in _SIXTHS)
        summands = (Term("*", number(k), substitute(body, at)) for k, at in zip(_SIXTHS, outcomes, strict=True))
        return Term("/", Term("+", *summands), number(6))

    match kind_of(term):
        case None:
            return term
        case "E":
            return mean(term.args[0])
        case "Var" | "Cov":
            return mean(Term("*", *(minus(x, mean(x)) for x in (term.args[0], term.args[-1]))))
    raise Irreducible("an operation under an expectation")
