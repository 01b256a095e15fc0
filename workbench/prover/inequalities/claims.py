"""From a claim to systems of signs: its cases, and the meaning of its fractions and roots."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from workbench.kernel.polynomials import Constraint, Formula, Junction, Poly
from workbench.kernel.terms import Claim, Term, holds
from workbench.prover.analysis.lemmas import clash, discharged, linear_clash, parts
from workbench.prover.budget import Budget
from workbench.prover.division import atoms_of
from workbench.prover.facts import Deduction, Fact
from workbench.prover.inequalities.search import ASIDE, Strategy
from workbench.prover.inequalities.signs import Reasoning, Sign, Times, degree_of
from workbench.prover.inequalities.systems import Refute, SignSystem, divided, evident, with_reciprocal, with_root

_BY_CASES = ("abs", "min", "max", "if")


def search(claim: Claim, budget: Budget, strategy: Strategy) -> dict[str, Any] | None:
    """A certificate that nobody has checked yet."""
    deduction = Deduction(budget)
    facts = [Fact(deduction.formula(holds(h)), "given", i) for i, h in enumerate(claim.hypotheses)]
    facts.append(Fact(deduction.formula(Term("not", holds(claim.goal))), "denial", urgent=True))
    end = _Cases(Reasoning(deduction), strategy).refute(facts, frozenset())
    return deduction.certificate(end) if end else None


def _flattened(facts: Sequence[Fact]) -> Iterator[Fact]:
    return (part for fact in facts for part in parts(fact))


def _is_disequality(formula: Formula) -> bool:
    match formula:
        case Junction("or", (Constraint(p, ">"), Constraint(q, ">"))):
            return not p + q
    return False


def _is_defined_by_an_equation(atom: Term) -> bool:
    """A reciprocal or a root."""
    return atom.op == "/" or (atom.op == "^" and atom.args[1].op == "num")


class _Cases:
    def __init__(self, reasoning: Reasoning, strategy: Strategy) -> None:
        self.reasoning, self.deduction, self.strategy = reasoning, reasoning.deduction, strategy

    def refute(self, facts: Sequence[Fact], explained: frozenset[int]) -> Fact | None:
        """The atoms that are `explained` have had their laws."""
        self.deduction.budget.spend(len(facts) / 4)
        last, facts = facts[-1], list(_flattened(facts))
        if end := linear_clash(self.deduction, facts):
            return end
        forks = [fact for fact in facts if isinstance(fact.formula, Junction)]
        nonzero = [fork for fork in forks if _is_disequality(fork.formula) and not fork.urgent]
        if end := self._clash(nonzero, last):
            return end
        if open_forks := [fork for fork in forks if fork not in nonzero]:
            return self._split(max(open_forks, key=lambda fork: fork.urgent), facts, explained)
        constraints = [fact for fact in facts if fact not in forks]
        if not (denied := [fact for fact in constraints if fact.urgent] or constraints[-1:]):
            return None
        atoms = self._atoms(*(fact.poly for fact in constraints))
        for atom in atoms:
            if self.deduction.atoms[atom].op in _BY_CASES and atom not in explained:
                law = self.deduction.law("meaning", self.deduction.atoms[atom], urgent=False)
                return self.refute([law, *facts], explained | {atom})
        denied = denied[-2:] if len(denied) > 1 and not denied[-2].poly + denied[-1].poly else denied[-1:]
        system = self._system([fact for fact in constraints if fact not in denied], atoms, nonzero)
        return self._contradiction(system, denied, self.strategy.refute) if system else None

    def _clash(self, nonzero: list[Fact], fact: Fact) -> Fact | None:
        return next(filter(None, (clash(self.deduction, fork, [fact]) for fork in nonzero)), None)

    def _split(self, fork: Fact, facts: Sequence[Fact], explained: frozenset[int]) -> Fact | None:
        ends = []
        for k in range(len(fork.parts)):
            end = self.refute([*(fact for fact in facts if fact is not fork), fork.case(k)], explained)
            if end is None or (fork, k) not in end.cases:
                return end
            ends.append(end)
        return fork.by_cases(ends)

    def _atoms(self, *polys: Poly) -> list[int]:
        """With those within them, the inner ones first."""
        found = set(outer := atoms_of(*polys))
        for atom in outer:
            arguments = (x for x in self.deduction.atoms[atom].args if not x.boolean)
            found.update(self._atoms(*map(self.deduction.poly, arguments)))
        return sorted(found)

    def _system(self, constraints: list[Fact], atoms: list[int], nonzero: list[Fact]) -> SignSystem | None:
        """It denies nothing yet. Each fraction and root is shown to be defined from what is known without it."""
        pending = [atom for atom in atoms if _is_defined_by_an_equation(self.deduction.atoms[atom])]
        stages = defaultdict[int | None, list[Sign]](list)  # by the last of those atoms that they have
        for fact in constraints:
            stages[max({*atoms_of(fact.poly)} & {*pending}, default=None)].append(self.reasoning.given(fact))
        system = SignSystem(self.reasoning, ASIDE.refute, self.reasoning.add([Times([])])).knowing(*stages[None])
        system = system.knowing(*self._positive_factors(system, nonzero))
        for atom in pending:
            if (law := self._law(system, atom, nonzero)) is None:
                return None
            define = with_reciprocal if self.deduction.atoms[atom].op == "/" else with_root
            system = define(system, self.reasoning.variable(atom), *law).knowing(*stages[atom])
        return system

    def _positive_factors(self, system: SignSystem, nonzero: list[Fact]) -> Iterator[Sign]:
        """Of what is not 0, and evidently not negative. Only the linear ones: they bound the variables."""
        reasoning = self.reasoning
        for fork in nonzero:
            bound = evident(system, reasoning.given(fork.case(0)).poly)
            if bound is None or bound.strict:
                continue
            if end := linear_clash(self.deduction, [bound.fact(), fork.case(1)]):
                positive = reasoning.given(fork.by_cases([fork.case(0), end]))
                for factor, _ in positive.poly.factor()[1]:
                    if degree_of(factor) == 1 and (others := evident(system, positive.poly / factor)):
                        yield divided(reasoning, positive, Times([others]))

    def _contradiction(self, system: SignSystem, denied: list[Fact], refute: Refute) -> Fact | None:
        """`denied` is an inequality; or it says that a polynomial is 0, perhaps by two inequalities."""
        signs = [*map(self.reasoning.given, denied)]
        sides = self.reasoning.sides(signs[0]) if signs[0].relation == "=" else signs
        attempts = [system.denying(side) for side in sides]
        attempts += [system.denying(sides[0]).knowing(signs[-1])] if sides[1:] else []
        ends = (method(attempt) for method in (SignSystem.contradiction, refute) for attempt in attempts)
        end = next(filter(None, ends), None)
        return end.fact() if end else None

    def _law(self, system: SignSystem, atom: int, nonzero: list[Fact]) -> list[Sign] | None:
        """What the atom's law says where it is defined."""

        def refute(undefined: Fact) -> Fact | None:
            return self._clash(nonzero, undefined) or self._contradiction(system, parts(undefined), system.aside)

        law = discharged(self.deduction.law("meaning", self.deduction.atoms[atom], urgent=False), refute)
        if law is None or not all(isinstance(part.formula, Constraint) for part in parts(law)):
            return None
        return [*map(self.reasoning.given, parts(law))]
