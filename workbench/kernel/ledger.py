"""How claims add up to a result.

A ledger is a list of entries. Each is a claim that follows by one rule from earlier entries, so all of them are true
once every obligation is met and every import is true.
"""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from workbench.kernel.domains import same_shape
from workbench.kernel.laws import induction
from workbench.kernel.terms import FALSE, Claim, Term, all_of, holds, is_integer, substitute
from workbench.kernel.theories.indexed import in_range, whole_range
from workbench.kernel.theories.logic import stands_for


class Unjustified(ValueError):
    """An entry does not follow by the rule that it names."""


class Entry(NamedTuple):
    """
    obligation  its goal follows from `terms`, which are among its hypotheses, and from the entries it draws on
    import      it is the result or citation `source`
    instance    it is an earlier entry, with `terms` (variable, value, variable, value, ...) substituted
    cut         it is the first entry it draws on, less the hypotheses that the others prove
    cases       the first entry it draws on is a disjunction, and the others give its goal in each case
    induction   it is an earlier entry, less the induction hypothesis for `terms` (variable, first value)
    every       a `forall`: the first entry it draws on has its bounds whole, and the second is its body in the range
    """

    claim: Claim
    rule: Literal["obligation", "import", "instance", "cut", "cases", "induction", "every"]
    draws_on: tuple[int, ...] = ()
    terms: tuple[Term, ...] = ()
    source: str = ""


def cited(claim: Claim) -> Claim:
    """A citation is believed only where it is defined; whoever uses it has to show that it is."""
    return Claim((*claim.hypotheses, Term("defined", claim.goal)), claim.goal)


def instance(claim: Claim, values: Mapping[Term, Term]) -> Claim:
    """The claim at other values, each of which has to fit its variable."""
    if not all(x.operator.variable and stands_for(value, x) for x, value in values.items()):
        raise Unjustified("a substitution replaces each variable by a value of its sort")
    fits = (_fits(x, values) for x in values if x.op in ("int", "real", "matrix"))
    return Claim((*fits, *(substitute(h, values) for h in claim.hypotheses)), substitute(claim.goal, values))


def _fits(x: Term, values: Mapping[Term, Term]) -> Term:
    """That the value for x is defined; and whole for an integer, or of its shape for a matrix."""
    if x.op == "int":
        return is_integer(values[x])
    return all_of(Term("defined", values[x]), same_shape(values[x], *(substitute(size, values) for size in x.shape)))


def contribution(earlier: Claim, hypotheses: Sequence[Term]) -> Term:
    """What a true claim tells us where the hypotheses hold."""
    extra = [holds(h) for h in earlier.hypotheses if h not in hypotheses]
    return Term("implies", Term("and", *extra), earlier.goal) if extra else earlier.goal


def obligation(entry: Entry, ledger: Sequence[Entry]) -> Claim:
    """What an obligation has to prove."""
    facts = (contribution(ledger[i].claim, entry.claim.hypotheses) for i in entry.draws_on)
    return Claim((*entry.terms, *facts), entry.claim.goal)


def audit(claim: Claim, ledger: Sequence[Entry], known: Mapping[str, Claim]) -> dict[int, Claim]:
    """The obligations, by position, on which the ledger proves the claim from what is known. Raises Unjustified."""
    if not ledger or ledger[-1].claim != claim:
        raise Unjustified("the last entry is not the statement")
    for position, entry in enumerate(ledger):
        if not all(0 <= i < position for i in entry.draws_on):
            raise Unjustified(f"entry {position} draws on one that does not come before it")
        if not _follows(entry, [ledger[i].claim for i in entry.draws_on], known):
            raise Unjustified(f"entry {position} does not follow by the rule '{entry.rule}'")
    owed = {i: obligation(entry, ledger) for i, entry in enumerate(ledger) if entry.rule == "obligation"}
    for position, (hypotheses, goal) in owed.items():
        free = goal.free.union(*(h.free for h in hypotheses))
        if len({x.value for x in free}) < len(free):
            raise Unjustified(f"entry {position} has one name for two variables")
    return owed


def _follows(entry: Entry, earlier: list[Claim], known: Mapping[str, Claim]) -> bool:
    hypotheses, goal = entry.claim

    def within(other: Claim, *more: Term) -> bool:
        return {*other.hypotheses} <= {*hypotheses, *more}

    if not all(formula.boolean for formula in (*hypotheses, goal)):
        return False
    match entry.rule, earlier, entry.terms:
        case "obligation", _, needed:
            return {*needed} <= {*hypotheses}
        case "import", [], []:
            return known.get(entry.source) == entry.claim
        case "instance", [general], pairs if len(pairs) % 2 == 0:
            return instance(general, dict(zip(pairs[::2], pairs[1::2], strict=True))) == entry.claim
        case "cut", [main, *lemmas], []:
            proved = [part for _, fact in lemmas for part in (fact.args if fact.op == "and" else [fact])]
            return all(map(within, lemmas)) and within(main, *proved) and main.goal is goal
        case "cases", [cover, *branches], [] if cover.goal.op == "or" and len(cover.goal.args) == len(branches):
            cases = zip(cover.goal.args, branches, strict=True)
            return within(cover) and all(within(b, condition) and b.goal in (goal, FALSE) for condition, b in cases)
        case "induction", [step], [n, start]:
            return within(step, induction(entry.claim, n, start)) and step.goal is goal
        case "every", [bounds, each], [] if is_arbitrary(goal, hypotheses):
            k, body = goal.args[0], goal.args[-1]
            has_whole_bounds = within(bounds) and bounds.goal is whole_range(goal)
            return has_whole_bounds and within(each, in_range(goal, k)) and each.goal is body
    return False


def is_arbitrary(goal: Term, hypotheses: Sequence[Term]) -> bool:
    """Whether it is a `forall` whose index is free to vary: it is in no hypothesis, no bound and no matrix's shape."""
    if goal.op != "forall":
        return False
    k, body = goal.args[0], goal.args[-1]
    return not any(k in term.free for term in (*hypotheses, *goal.outside, *(body.free - {k})))
