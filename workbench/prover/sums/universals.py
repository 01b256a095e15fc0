"""Statements about every index, entry or outcome: their instances, and the exceptions to those that fail."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain, islice, product
from typing import NamedTuple

from workbench.kernel.indices import entry
from workbench.kernel.operators import NUMBER
from workbench.kernel.polynomials import ONE, Constraint, Junction, Poly
from workbench.kernel.sums import Index, Range
from workbench.kernel.terms import UNIT, Term, body_at, compare, conjuncts, renamed, spelled_out, unfold, variable
from workbench.kernel.theories.matrices import shaped
from workbench.prover.division import atoms_of, monomial
from workbench.prover.sums.lemmas import add, any_added
from workbench.prover.sums.state import LOOKED_UP, IndexBranch, IndexDeduction, constraints_in

MAX_INSTANCES = 40  # in one round
MAX_PLACES = 400  # at which one statement is looked at


class Universal(NamedTuple):
    """`statement` implies that the body holds wherever the indices are in their ranges."""

    statement: Term
    indices: tuple[Index, ...]
    body: Term


def universals(branch: IndexBranch) -> list[Universal]:
    deduction = branch.deduction
    found = [x for statement in branch.statements(True) for x in deduction.cached(_taken_apart, statement)]
    for atom in branch.atoms:
        if deduction.atoms[atom].op == "E" and (chance := branch.reduced(monomial(atom))) in (ONE, Poly()):
            found += _surely(deduction, atom, chance == ONE)
    return found


def _taken_apart(deduction: IndexDeduction, statement: Term) -> list[Universal]:
    return [Universal(statement, over, body) for over, body in _leaves(deduction, statement, ()) if over]


def _leaves(
    deduction: IndexDeduction, formula: Term, over: tuple[Index, ...]
) -> Iterator[tuple[tuple[Index, ...], Term]]:
    def index(offset: int, first: Term, last: Term) -> Index:
        k = renamed(variable(f"every {len(over) + offset}", integer=True), formula)
        return Index(k, (deduction.poly(first), deduction.poly(last)))

    for part in _conjuncts(formula):
        if part.op == "forall":
            k = index(0, *part.outside)
            yield from _leaves(deduction, body_at(part, k.variable), (*over, k))
        elif part.op == "each":
            i, j = (index(axis, UNIT, size) for axis, size in enumerate(shaped(part)[0].shape))
            at = (UNIT if k.range == (ONE, ONE) else k.variable for k in (i, j))
            places = tuple(at)
            body = Term(part.value, *(entry(x, *places) for x in part.args))
            yield (*over, *(k for k in (i, j) if k.range != (ONE, ONE))), body
        else:
            yield over, part
            yield from ((over, side) for side in _without_abs(part))


def _without_abs(formula: Term) -> list[Term]:
    """|x| <= c bounds x on both sides."""
    if formula.op not in ("<", "<=", ">", ">="):
        return []
    less, greater = formula.args if "<" in formula.op else formula.args[::-1]
    return [compare(x, "<=", greater) for x in (less.args[0], Term("neg", *less.args))] if less.op == "abs" else []


def _conjuncts(formula: Term) -> Iterator[Term]:
    for part in conjuncts(formula):
        longer = unfold(part, part.value.body) if part.op == "call" else spelled_out(part)
        yield from _conjuncts(longer) if longer else [part]


def _surely(deduction: IndexDeduction, atom: int, happens: bool) -> Iterator[Universal]:
    """What an event of probability 1, or 0, says of each outcome."""
    (index,), summand = deduction.contractions[atom][0][:1], deduction.contractions[atom].product
    factors = next(iter(summand))
    if len(deduction.contractions[atom].indices) == 1 and len(factors) == 1:
        event = deduction.atoms[factors[0]]
        if event.op == "if":
            outcome = Term("outcome", value="every outcome")
            statement = deduction.binder(index, event)
            test = body_at(statement, outcome).args[0]
            for part in _conjuncts(test) if happens else [Term("not", test)]:
                yield Universal(statement, (Index(outcome, index.range),), part)


def comparisons(deduction: IndexDeduction, universal: Universal) -> list[Constraint]:
    """Those that the body is a conjunction of."""
    formula = deduction.formula(universal.body)
    parts = formula.parts if isinstance(formula, Junction) and formula.kind == "and" else (formula,)
    return [part for part in parts if isinstance(part, Constraint)]


def instantiate_at(branch: IndexBranch, statement: Term, places: Sequence[Term], urgent: bool = False) -> bool:
    """Assume the statement at these places, through all of its quantifiers."""
    if statement.op == "each":
        given = iter(places)
        sizes = [branch.deduction.poly(size) for size in shaped(statement)[0].shape]
        return add(
            branch,
            "instance",
            statement,
            *(UNIT if size == ONE else next(given, UNIT) for size in sizes),
            urgent=urgent,
        )
    added = add(branch, "instance", statement, places[0], urgent=urgent)
    for part in _conjuncts(body_at(statement, places[0])) if places[1:] else ():
        added |= part.op in ("forall", "each") and instantiate_at(branch, part, places[1:], urgent)
    return added


def places(branch: IndexBranch, atoms: Sequence[int]) -> list[Term]:
    """The indices and outcomes at which the atoms look values up, and the witnesses among them."""
    deduction, found = branch.deduction, dict[Poly | Term, Term]()
    for atom in atoms:
        term = deduction.atoms[atom]
        for place in term.args[1:] if term.op in LOOKED_UP else [term] if term.op in ("witness", "gap") else ():
            key = place if place.op.endswith("outcome") else deduction.poly(place)
            if not any(x.value.startswith("#") for x in deduction.variables(key)):
                found.setdefault(key, place)
    return list(found.values())


def instantiate(branch: IndexBranch, steps: int = 0) -> bool:
    """Each instance that speaks of something which the branch speaks of."""
    relevant = branch.relevant(steps)
    if not branch.first_time(("instances", frozenset(relevant), len(known := universals(branch)))):
        return False
    search = _Places(branch, relevant)
    useful = ((universal.statement, values) for universal in known for values in search.useful(universal))
    return any_added(instantiate_at(branch, *instance) for instance in islice(dict.fromkeys(useful), MAX_INSTANCES))


def instantiate_further(branch: IndexBranch) -> bool:
    """Once more, for what the other facts speak of. That could go on for ever, so it is done once for each lemma."""
    return branch.first_time(("further", branch.lemmas, branch.earlier, len(branch.levels))) and instantiate(branch, 1)


def instantiate_broadly(branch: IndexBranch) -> bool:
    """At last, each statement about the aim's letters at every place in sight; if there is none, at its first."""
    deduction, relevant = branch.deduction, branch.relevant()
    if not branch.first_time(("broadly", branch.earlier, len(branch.levels))):
        return False
    letters, search = deduction.letters(*relevant), _Places(branch, relevant)
    instances = []
    for universal in universals(branch):
        own = deduction.letters(*deduction.cached(_patterns, universal))
        if not letters or not own.isdisjoint(letters):
            instances += [(universal.statement, values) for values in search.all(universal)]
    # Where the goal denies a universal statement, nothing about numbers is aimed at until these are.
    return any_added(instantiate_at(branch, *x, urgent=not letters) for x in islice(instances, MAX_INSTANCES))


def _patterns(deduction: IndexDeduction, universal: Universal) -> list[int]:
    """Its atoms that have most of its indices. One may be inside another, as a(k) is in log(a(k))."""
    variables = {index.variable for index in universal.indices}
    atoms = atoms_of(*(constraint.poly for constraint in constraints_in(deduction.formula(universal.body))))
    varying = [
        x for x in deduction.inside(atoms) if deduction.depends[x] & variables and deduction.is_ground(monomial(x))
    ]
    varying = [x for x in varying if deduction.atoms[x].op != "int"] or varying
    most = max((len(deduction.depends[x] & variables) for x in varying), default=0)
    return [x for x in varying if len(deduction.depends[x] & variables) == most]


def _offsets(deduction: IndexDeduction, universal: Universal) -> list[tuple[Poly, ...]]:
    """For each index k, the d for which it looks up a(k + d). It is then wanted at j - d, for a(j)."""
    inside = (deduction.atoms[atom] for atom in deduction.inside(deduction.cached(_patterns, universal)))
    looked_up = [x for term in inside if term.op in LOOKED_UP for x in term.args[1:] if x.sort == NUMBER]
    found = []
    for k in (index.variable for index in universal.indices):
        gaps = (deduction.poly(x) - deduction.poly(k) for x in looked_up if k in x.free)
        found.append(tuple(dict.fromkeys(gap for gap in gaps if k not in deduction.variables(gap))) or (Poly(),))
    return found


class _Places:
    """Where on a branch each statement is worth an instance."""

    def __init__(self, branch: IndexBranch, relevant: Sequence[int]) -> None:
        self._branch, self._deduction, self._relevant = branch, branch.deduction, set(relevant)
        self._at = places(branch, relevant)
        self._letters = self._deduction.letters(*relevant)
        self._ties = [set(atoms_of(form)) for form in branch.bounds if branch.is_about_indices(form)]
        self._candidates = cache(self._find_candidates)

    def useful(self, universal: Universal) -> Iterator[tuple[Term, ...]]:
        deduction, variables = self._deduction, [index.variable for index in universal.indices]
        patterns = [x for x in deduction.cached(_patterns, universal) if deduction.letters(x) <= self._letters]
        if not patterns:
            return
        ranges = (index.range for index in universal.indices)
        for values in islice(
            product(*map(self._candidates, ranges, deduction.cached(_offsets, universal))), MAX_PLACES
        ):
            deduction.budget.spend(0.1)
            substitution = dict(zip(variables, values, strict=True))
            images = (deduction.replaced(monomial(x), substitution) for x in patterns)
            if any(not self._relevant.isdisjoint(chain(*image)) for image in images):
                yield values

    def all(self, universal: Universal) -> Iterator[tuple[Term, ...]]:
        choices = []
        for _, span in universal.indices:
            first = [] if isinstance(span, Term) else [self._deduction.term(span[0])]
            choices.append(self._candidates(span, (Poly(),)) or first)
        return islice(product(*choices), MAX_INSTANCES)

    def _find_candidates(self, span: Range, offsets: tuple[Poly, ...]) -> list[Term]:
        if isinstance(span, Term):
            return [place for place in self._at if place.op == "witness outcome"]
        deduction, found = self._deduction, dict[Poly, Term]()
        is_fixed = not any(x.value.startswith("every") for x in deduction.variables(*span))
        for place, offset in product((x for x in self._at if x.sort == NUMBER), offsets):
            value = deduction.poly(place) - offset
            if not is_fixed or self._may_lie_in(value, *span):
                found.setdefault(value, deduction.term(value) if offset else place)
        return list(found.values())

    def _may_lie_in(self, value: Poly, first: Poly, last: Poly) -> bool:
        branch = self._branch
        value, first, last = map(branch.reduced, (value, first, last))
        if any(branch.positive(gap) if gap.degree else gap.offset > 0 for gap in (first - value, value - last)):
            return False
        if not last.degree or not any(self._deduction.atoms[atom].op in ("witness", "gap") for atom in atoms_of(value)):
            return True
        # The index of a row is no use for a column, unless something ties their sizes together.
        tied = set(atoms_of(value))
        for _ in range(2):
            tied = tied.union(*(atoms for atoms in self._ties if not atoms.isdisjoint(tied)))
        return not tied.isdisjoint(atoms_of(last))


def take_exceptions(branch: IndexBranch) -> bool:
    """A statement that fails does so somewhere."""
    denied = (x for x in branch.statements(False) if x.op in ("forall", "each", "psd", "pd"))
    return any_added(add(branch, "exception", statement, urgent=True) for statement in denied)


def substitute_indices(branch: IndexBranch) -> bool:
    """Where the branch has solved for an index or a size, so is each atom that has it inside."""
    deduction, added = branch.deduction, False
    solved = [atom for atom, _ in branch.solved if deduction.atoms[atom].op in ("int", "witness", "gap")]
    for index in solved:
        old, new = deduction.atoms[index], deduction.term(branch.reduced(monomial(index)))
        for atom in branch.relevant(1):
            term = deduction.atoms[atom]
            if term.op in (*LOOKED_UP, "sum", "prod", "E") and deduction.is_ground(monomial(atom)):
                k = renamed(variable("place", integer=True), term)
                if index in deduction.inside([atom]) and (body := _abstracted(term, old, k)) is not term:
                    added |= add(branch, "substitution", k, body, old, new)
    return added


def _abstracted(term: Term, old: Term, k: Term) -> Term:
    if term is old:
        return k
    if term.operator.variable or term.op in ("witness", "gap", "witness outcome") or not old.free <= term.free:
        return term
    first = term.op in LOOKED_UP  # whose matrix keeps its shape
    return Term(term.op, *term.args[:first], *(_abstracted(arg, old, k) for arg in term.args[first:]), value=term.value)
