"""Proving a lemma on the side. An attempt that fails leaves no trace on the branch."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import cast

from workbench.kernel.index_laws import witness_of
from workbench.kernel.polynomials import ALWAYS, NEVER, Constraint, Formula, Junction, Poly
from workbench.kernel.sums import Index
from workbench.kernel.terms import Term, body_at, compare
from workbench.prover.analysis.lemmas import alternatives, refuted, within
from workbench.prover.branch import Branch, Closed, Fork
from workbench.prover.division import atoms_of
from workbench.prover.facts import Fact
from workbench.prover.refutation import Open, Tableau
from workbench.prover.sums.state import PROGRESS, IndexBranch, nonzero

IndexTactic = Callable[[IndexBranch], object]  # true if it has added something to the branch
Hints = Callable[[IndexBranch, Sequence[Term]], None]  # adds what is known to help, given the witnesses

LEMMA_EFFORT = 3_000


class IndexTableau(Tableau):
    """It splits what the goal brings. A disjunction from elsewhere waits until only one alternative is left."""

    def __init__(self) -> None:
        super().__init__(None, ())

    def _next(self, branch: Branch) -> Fact:
        assert isinstance(branch, IndexBranch)
        branch.deduction.budget.spend(1)
        propagate(branch)
        for fork in branch.forks:
            if fork.fact.urgent and not nonzero(fork.view):
                return _taken(branch, fork)
        if any(tactic(branch) for tactic in branch.levels[0]):
            return PROGRESS
        for fork in branch.forks:  # only a quantifier, or its denial, can give the tactics something new
            if _is_about_quantifiers(branch, fork) and not _is_met(branch, fork.view):
                return _taken(branch, fork)
        raise Open


def _taken(branch: Branch, fork: Fork) -> Fact:
    branch.forks = [other for other in branch.forks if other is not fork]
    return fork.fact


def _is_about_quantifiers(branch: IndexBranch, fork: Fork) -> bool:
    indicators = (atom for atom in fork.atoms if branch.deduction.atoms[atom].op == "indicator")
    return any(branch.truth(atom) is None for atom in indicators)


def _is_met(branch: Branch, formula: Formula) -> bool:
    """Whether a bound on the same form shows it."""
    if isinstance(formula, Junction):
        return (all if formula.kind == "and" else any)(_is_met(branch, part) for part in formula.parts)
    test = {"=": branch.vanishing, ">": branch.positive, ">=": branch.not_negative}[formula.relation]
    return bool(test(formula.poly))


def propagate(branch: IndexBranch) -> None:
    """Assume each disjunction that has one alternative left. Raises Closed."""
    changed = True
    while changed:
        branch.check()
        branch.refresh_forks()
        branch.forks = [fork for fork in branch.forks if not _is_met(branch, fork.view)]
        changed = False
        for fork in list(branch.forks):
            if (fact := _last_alternative(branch, fork)) is not None:
                _taken(branch, fork)
                fact.urgent = fork.fact.urgent
                branch.assume(fact)
                branch.check()
                changed = True


def _last_alternative(branch: IndexBranch, fork: Fork) -> Fact | None:
    branch.deduction.budget.spend(0.1)
    views = fork.view.parts if isinstance(fork.view, Junction) and fork.view.kind == "or" else (fork.view,)
    left = [view for view in views if not branch.excludes(view) and not _breaks_a_range(branch, view)]
    if len(left) > 1:
        return None
    ends, kept = [], 0
    for case in alternatives(fork.fact):
        if (end := linear_contradiction(branch, case)) is None and (kept := kept + 1) > 1:
            return None
        ends.append(end or case)
    return fork.fact.by_cases(ends)


def _breaks_a_range(branch: IndexBranch, formula: Formula) -> bool:
    """Whether it is about indices alone, and the simplex method refutes it."""
    if isinstance(formula, Junction):
        return (any if formula.kind == "and" else all)(_breaks_a_range(branch, part) for part in formula.parts)
    if not branch.is_about_indices(formula.poly) or branch.deduction.atoms[atoms_of(formula.poly)[0]].op == "indicator":
        return False
    values = branch.simplex.solution()
    if (value := sum(c * values.get(m, 0) for m, c in formula.poly.items())) == 0 or (
        value > 0 and formula.relation != "="
    ):
        return False
    trial = branch.simplex.copy()
    trial.add(Fact(formula))
    return trial.conflict(branch.deduction.budget) is not None


def linear_contradiction(branch: Branch, fact: Fact) -> Fact | None:
    """Between the branch and the fact, by the simplex method and the cases of the fact itself."""
    other = branch.copy()
    other.forks = []
    other.done -= {fact.formula, *getattr(fact.formula, "parts", ())}
    try:
        other.assume(fact)
        other.check()
        other.refresh_forks()
        for fork in other.forks:
            if fork.view == NEVER or other.excludes(fork.view):
                ends = [linear_contradiction(other, case) for case in alternatives(fork.fact)]
                if all(ends):
                    return fork.fact.by_cases(cast(list[Fact], ends))
    except Closed as closed:
        return closed.contradiction
    return None


def detach(branch: IndexBranch, implication: Fact, premise: Term) -> None:
    """Assume what the implication concludes, if cases and arithmetic show its premise."""
    denied = branch.deduction.formula(Term("not", premise))
    doubts = denied.parts if isinstance(denied, Junction) and denied.kind == "or" else (denied,)
    ends = [(refuted(branch, [case]) if case.formula in doubts else None) or case for case in alternatives(implication)]
    branch.assume(implication.by_cases(ends) if ends[1:] else implication)


def add(branch: IndexBranch, name: str, *terms: Term, urgent: bool = False) -> bool:
    """Assume an instance of a law, unless the branch has it."""
    if not branch.first_time((name, *terms)):
        return False
    fact = branch.deduction.law(name, *terms, urgent=urgent)
    branch.assume(fact)
    return fact.formula != ALWAYS


def conclude(branch: IndexBranch, name: str, *terms: Term) -> bool:
    """The same for a law that is an implication, whose premise takes cases to show, such as det(A) != 0."""
    if is_new := branch.first_time((name, *terms)):
        law = branch.deduction.law(name, *terms, urgent=False)
        detach(branch, law, branch.deduction.laws[name](*terms).args[0])
    return is_new


def any_added(attempts: Iterable[bool]) -> bool:
    """Unlike `any`, it goes on after the first attempt that adds something."""
    return sum(attempts) > 0


def prove(
    branch: IndexBranch,
    statement: Term,
    levels: Sequence[Sequence[IndexTactic]],
    effort: float = LEMMA_EFFORT,
    prepare: Callable[[IndexBranch], None] = lambda branch: None,
) -> Fact | None:
    """The statement as a fact, if each way to deny it is refuted. `prepare` adds to the branch of each."""
    deduction = branch.deduction
    wanted, either = deduction.formula(statement), deduction.law("either", statement, urgent=False)
    if wanted == ALWAYS or not levels:
        return None
    if wanted == NEVER:  # then the branch itself has to be impossible
        with within(deduction, effort):
            if contradiction := _refuted(branch, PROGRESS, levels, prepare):
                raise Closed(contradiction)
        return None
    for earlier in deduction.lemmas.get(wanted, ()):  # from another case, if it does not depend on that
        if earlier.cases <= branch.cases:
            return earlier
    own = wanted.parts if isinstance(wanted, Junction) and wanted.kind == "or" else (wanted,)
    denials = {k: either.case(k) for k, part in enumerate(either.parts) if part not in own}
    with within(deduction, effort):
        ends = [either.case(k) for k in range(len(either.parts))]
        for k, case in denials.items():
            case.urgent = True
            if (end := _refuted(branch, case, levels, prepare)) is None:
                return None
            if (either, k) not in end.cases:
                raise Closed(end)
            ends[k] = end
        fact = either.by_cases(ends)
        fact.urgent = False
        deduction.lemmas.setdefault(wanted, []).append(fact)
        return fact
    return None


def _refuted(
    branch: IndexBranch, denial: Fact, levels: Sequence[Sequence[IndexTactic]], prepare: Callable[[IndexBranch], None]
) -> Fact | None:
    other = _without_aims(branch)
    other.levels = levels
    try:
        other.assume(denial)
        prepare(other)
        return IndexTableau().refute(other, iter(()), 0)
    except Closed as closed:
        return closed.contradiction
    except Open:
        return None


def _without_aims(branch: IndexBranch) -> IndexBranch:
    """A lemma has aims of its own. The conditions of the cases around it stay."""
    other = branch.copy()
    sums = other.deduction.contractions
    for fact in other.constraints:
        if fact.urgent and any(atom in sums for atom in chain(*fact.poly)):
            other.forget(fact)
    other.forks = [fork for fork in other.forks if not fork.fact.urgent]
    other.earlier, other.goal = len(other.solved), None
    return other


def learn(branch: IndexBranch, fact: Fact | None) -> bool:
    if fact:
        branch.lemmas += 1
        branch.assume(fact)
    return fact is not None


def sum_lemma(
    branch: IndexBranch,
    over: Sequence[Index],
    summand: Poly,
    relation: str,
    levels: Sequence[Sequence[IndexTactic]] | None = None,
    hints: Hints | None = None,
) -> Fact | None:
    """That the sum is >= 0, > 0 or = 0, because each summand is."""
    deduction = branch.deduction
    total = deduction.summed(over, summand)
    statement = compare(total, relation)
    reduced = deduction.constraint(branch.reduced(deduction.poly(total)), relation)
    if reduced == ALWAYS or (isinstance(reduced, Constraint) and _is_met(branch, reduced)):
        return None

    def descend(other: IndexBranch) -> None:
        inner, witnesses, passed = total, [], set[int]()
        for _ in over:
            passed.update(atoms_of(deduction.poly(inner)))
            add(other, "sign of a sum", inner, urgent=True)
            witnesses.append(witness_of(inner))
            inner = body_at(inner, witnesses[-1])
        passed -= set(deduction.inside(atoms_of(deduction.poly(inner))))
        other.passed |= passed & deduction.contractions.keys()
        if hints:
            hints(other, witnesses)

    return prove(branch, statement, branch.levels[1:] if levels is None else levels, prepare=descend)
