"""A model of the total values that laws speak of, written apart from `Algebra`."""

from workbench.kernel import numbers
from workbench.kernel.evaluation import RELATIONS, Evaluation, Undefined
from workbench.kernel.numbers import Undecided
from workbench.kernel.operators import NUMBER
from workbench.kernel.polynomials import Constraint
from workbench.kernel.terms import body_at, number, unfold


class Total(Evaluation):
    """An undefined number counts as 0, and a quantifier says whether it stops. A matrix stays undefined."""

    def __init__(self, point, bound=None):
        super().__init__(point)
        self.bound = bound or {}
        self._known = dict(self.bound)
        self.strict = Evaluation(point).binding(self.bound)

    def binding(self, values):
        return Total(self.point, self.bound | dict(values))

    def apply(self, op, *entries):
        return self.strict.apply(op, *entries)

    def _compute(self, term):
        try:
            return self._total(term)
        except Undefined:
            if term.sort not in (NUMBER, "b"):
                raise
            return False if term.boolean else 0

    def _total(self, term):
        op, args = term.op, term.args
        if op in ("defined", "diff", "grad", "differentiable"):
            return self.strict.value(term)
        if op == "call":
            return self.value(unfold(term, term.value.body))
        if op == "gap":
            return self._gap(args[0])
        if op in ("forall", "exists"):
            return (self._gap(term) in (self._range(term) or ())) == (op == "exists")
        if op in ("mod", "even", "odd"):
            x, y = self.value(args[0]), self.value(args[1]) if op == "mod" else 2
            rest = x if numbers.sign(y) == 0 else self.apply("mod", x, y)
            return rest if op == "mod" else numbers.sign(numbers.subtract(rest, int(op == "odd"))) == 0
        return super()._compute(term)

    def _range(self, binder):
        first, last = (numbers.whole(self.value(bound)) for bound in binder.outside)
        if first is not None and last is not None and last - first > 30:
            raise Undecided
        return None if first is None or last is None else range(first, last + 1)

    def _gap(self, binder):
        for k in self._range(binder) or ():
            try:
                value = self.strict.value(body_at(binder, number(k)))
            except Undefined:
                return k
            if binder.boolean and value == (binder.op == "exists"):
                return k
        return numbers.floor(self.value(binder.outside[1])) + 1

    def of_poly(self, algebra, poly):
        atoms = {atom: self.value(algebra.atoms[atom]) for monomial in poly for atom in monomial}
        assert all(numbers.whole(x) is not None for atom, x in atoms.items() if atom in algebra.integers)
        return numbers.total(numbers.product([c, *map(atoms.get, monomial)]) for monomial, c in poly.items())

    def truth(self, algebra, formula):
        """Of a formula that the algebra has translated."""
        if isinstance(formula, Constraint):
            return RELATIONS[formula.relation](numbers.sign(self.of_poly(algebra, formula.poly)), 0)
        return (all if formula.kind == "and" else any)(self.truth(algebra, part) for part in formula.parts)
