"""From a proof as written to the ledger of what it owes."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import groupby
from math import inf

from workbench.derivation.drafts import CASES, Draft, Line, ProofError, Use, walk
from workbench.derivation.entrywise import Entrywise
from workbench.derivation.proof import at, meaning
from workbench.errors import InputError
from workbench.kernel.ledger import Entry, Unjustified, instance, is_arbitrary
from workbench.kernel.terms import FALSE, TRUE, Claim, Term, opaque_names, variable
from workbench.kernel.theories.indexed import in_range, whole_range
from workbench.notation.shapes import size_conditions

RECENT = 100  # steps that a first attempt at the next one sees


@dataclass
class Move:
    """A line, with its share of the ledger."""

    line: Line
    claim: Claim  # what it says under the hypotheses and conditions alone, for the grid
    entries: range
    children: list[Move] = field(default_factory=list)
    substitution: dict[Term, Term] = field(default_factory=dict)
    inside: Claim | None = None  # of a case: a claim whose grid points are those of the case
    owed: tuple[Term, ...] = ()  # of a use: the hypotheses that it has to meet


@dataclass
class _Context:
    """What is known at a point of the proof."""

    conditions: tuple[Term, ...]  # the result's hypotheses, and those of the cases around
    facts: list[int]
    induction: tuple[Term, ...] = ()
    split: _Split | None = None  # if the last thing that happened here was one
    before_suppose: list[int] | None = None  # if it was a `suppose`: the facts known when that began

    @property
    def assumed(self) -> tuple[Term, ...]:
        return self.conditions + self.induction

    def under(self, condition: Term) -> _Context:
        return _Context((*self.conditions, condition), list(self.facts), self.induction)


@dataclass
class _Split:
    cover: int
    branches: list[_Context | int]  # an impossible case is the entry that says so
    before: list[int]  # the facts known when it began


class Plan:
    """A result's ledger, in which each obligation draws on everything that it may use."""

    def __init__(self, draft: Draft, known: Mapping[str, Claim]) -> None:
        """`known` is what the ledger may import, by id."""
        self.draft, self._known = draft, known
        self.ledger: list[Entry] = []
        self.origin: dict[int, Line] = {}  # of each entry that later steps may draw on
        self._gives: dict[Line, list[int]] = {}  # the entries that naming a line as a reason brings in
        induction = next((line.terms for line in draft.lines if line.kind == "induction"), None)
        self.hypothesis = induction[2] if induction else None  # the one that induction adds
        self._has_matrices = draft.claim.has_matrices or any(t.has_matrices for x in walk(draft.lines) for t in x.terms)
        context = _Context(draft.claim.hypotheses, [])
        self.moves = self._block(draft.lines, context)
        first = len(self.ledger)
        last = self._show(draft.claim.goal, context)
        if induction:
            self._add(Entry(draft.claim, "induction", (last,), induction[:2]))
        conclusion = Line("conclusion", (draft.claim.goal,), draft.place, draft.label)
        self.moves.append(Move(conclusion, draft.claim, range(first, len(self.ledger))))

    def walk(self, moves: Sequence[Move] | None = None) -> Iterator[Move]:
        for move in self.moves if moves is None else moves:
            yield move
            yield from self.walk(move.children)

    def shortlist(self, entry: Entry) -> Entry:
        """An obligation without the older steps of a long proof, which would make each step dearer than the last."""
        older = [i for i in entry.draws_on[:-RECENT] if self.ledger[i].rule != "obligation"]
        return entry._replace(draws_on=(*older, *entry.draws_on[-RECENT:]))

    def _add(self, entry: Entry) -> int:
        self.ledger.append(entry)
        return len(self.ledger) - 1

    def _block(self, lines: list[Line], context: _Context) -> list[Move]:
        moves = []
        for is_split, group in groupby(lines, lambda line: line.kind in CASES):
            if is_split:
                moves += self._split(list(group), context)
            else:
                for line in group:
                    before = list(context.facts) if line.kind == "suppose" else None
                    moves.append(self._step(line, context))
                    context.split, context.before_suppose = None, before
        return moves

    def _owe(self, goal: Term, context: _Context, line: Line | None = None, also: tuple[Term, ...] = ()) -> int:
        """Add an obligation. If the line names its reasons, it gets those and `also`, and nothing else."""
        needs, facts = list(context.assumed), context.facts
        if line and line.by is not None:
            needs, facts = [*also, *(_about_sizes(context) if self._has_matrices else ())], []
            for reason in line.by:
                if isinstance(reason, Term) and reason in context.assumed:
                    needs.append(reason)
                elif isinstance(reason, Term):
                    facts.append(self._owe(reason, context))
                elif reason in self._gives:
                    facts += self._gives[reason]
                elif reason.kind in ("case", "suppose") and reason.terms[0] in context.assumed:
                    needs.append(reason.terms[0])
                else:
                    raise ProofError(line.place, f"the step at {reason.place} does not come before this one")
                if isinstance(reason, Line) and reason.kind == "induction":
                    needs += context.induction
        claim = Claim(context.assumed, goal)
        return self._add(Entry(claim, "obligation", tuple(dict.fromkeys(facts)), tuple(dict.fromkeys(needs))))

    def _learn(self, entry: int, line: Line, context: _Context) -> None:
        context.facts.append(entry)
        self.origin[entry], self._gives[line] = line, [entry]

    def _step(self, line: Line, context: _Context) -> Move:
        first, goal = len(self.ledger), TRUE
        sized = _with_new_sizes(context, line)
        match line.kind:
            case "fact" | "link":
                self._learn(self._owe(goal := line.terms[0], sized, line), line, context)
            case "let":
                self._owe(goal := Term("and", *line.terms), sized)
                self._gives[line] = []  # a name is its formula: there is nothing more to know
            case "thus":
                self._learn(self._thus(goal := line.terms[0], context, line.place), line, context)
            case "induction":
                context.induction, self._gives[line] = line.terms[2:], []
                self._owe(goal := Term("defined", line.terms[1]), context)
            case "chain":
                return self._chain(line, context)
            case "use" if line.use:
                return self._use(line, line.use, context)
            case "suppose":
                move, inner = self._branch(line, context)
                context.facts = inner.facts
                return move
        return Move(line, Claim(sized.conditions, goal), range(first, len(self.ledger)))

    def _thus(self, goal: Term, context: _Context, place: str) -> int:
        """It sums up the steps just before it, which are then forgotten."""
        if context.split is not None:
            entry, context.facts = self._show(goal, context), context.split.before
        elif context.before_suppose is not None and goal.op == "forall":
            if not is_arbitrary(goal, context.assumed):
                raise ProofError(place, f"{goal.args[0].value} is not free to vary here: give the index another name")
            entry, context.facts = self._for_all(goal, context, self._owe), context.before_suppose
        else:
            cause = "the cases that it sums up or, with a forall, after the 'suppose' that puts its index in range"
            raise ProofError(place, f"'thus' has to come straight after {cause}")
        return entry

    def _for_all(self, goal: Term, context: _Context, show: Callable[[Term, _Context], int], depth: float = inf) -> int:
        """Have the body of a `forall` shown at indices of which only their ranges are known."""
        if not depth or not is_arbitrary(goal, context.assumed):
            return show(goal, context)
        whole = self._add(Entry(Claim(context.assumed, whole_range(goal)), "obligation", (), _about_sizes(context)))
        each = self._for_all(goal.args[-1], context.under(in_range(goal, goal.args[0])), show, depth - 1)
        return self._add(Entry(Claim(context.assumed, goal), "every", (whole, each)))

    def _chain(self, line: Line, context: _Context) -> Move:
        links, so_far = [], list[int]()
        for link in line.children:
            links.append(self._step(link, context))
            so_far = self._gives[link] = so_far + self._gives[link]  # a line's number stands for the chain up to it
        self._gives[line] = so_far
        return Move(line, Claim(context.conditions, TRUE), range(0), links)

    def _use(self, line: Line, use: Use, context: _Context) -> Move:
        first, general = len(self.ledger), self._known[use.target]
        with at(line.place):
            values = _substitution(use, general)
            spread = Entrywise(values)
            source = self._add(Entry(general, "import", source=use.target))
            if (each := spread.at_each_entry(context.assumed)) is not None:
                cuts, owed = self._cuts(source, each, context, line)
            else:
                constants = (variable(name, integer=False) for name in self.draft.constants)
                taken = (*context.assumed, *general.hypotheses, *constants)
                statement, at_any = spread.at_any_entry(general.goal, taken)
                cuts = [self._for_all(statement, context, partial(self._cut_at, source, at_any, line), depth=2)]
        entry, goal = cuts[0], self.ledger[cuts[0]].claim.goal
        if spread.matrices:  # what is shown is one formula, and that is proved from the entries like any other
            owed, goal = tuple(map(spread.lifted, general.hypotheses)), spread.lifted(general.goal)
            entry = self._owe(goal, context, line)  # the entries of an empty matrix do not show that it is defined
            self.ledger[entry] = self.ledger[entry]._replace(draws_on=(*self.ledger[entry].draws_on, *cuts))
        self._learn(entry, line, context)
        claim, entries = Claim(context.conditions, Term("and", *owed, goal)), range(first, len(self.ledger))
        changed = {x: value for x, value in values.items() if value is not x}
        return Move(replace(line, terms=(goal,)), claim, entries, substitution=changed, owed=owed)

    def _cuts(
        self, source: int, each: Sequence[Mapping[Term, Term]], context: _Context, line: Line
    ) -> tuple[list[int], tuple[Term, ...]]:
        """The entries that state a result at each of these values, and the hypotheses that are owed for them."""
        instances = [self._instance(source, values) for values in each]
        hypotheses = (h for i in instances for h in self.ledger[i].claim.hypotheses)
        owed = tuple(dict.fromkeys(h for h in hypotheses if h not in context.assumed))
        paid = self._owe(Term("and", *owed), context, line)
        goals = {i: self.ledger[i].claim.goal for i in instances}
        return [self._add(Entry(Claim(context.assumed, goal), "cut", (i, paid))) for i, goal in goals.items()], owed

    def _cut_at(self, source: int, values: Mapping[Term, Term], line: Line, _: Term, context: _Context) -> int:
        return self._cuts(source, [values], context, line)[0][0]

    def _instance(self, source: int, values: Mapping[Term, Term]) -> int:
        if not values:
            return source
        try:
            claim = instance(self.ledger[source].claim, values)
        except (Unjustified, ValueError):
            raise InputError("each variable of a result takes a value of its own sort") from None
        return self._add(Entry(claim, "instance", (source,), tuple(term for pair in values.items() for term in pair)))

    def _branch(self, line: Line, context: _Context) -> tuple[Move, _Context]:
        """A condition is shown to be defined before it is assumed, so that it drops no point unseen."""
        first, (condition,) = len(self.ledger), line.terms
        claim = Claim(context.conditions, Term("defined", condition))
        self._owe(claim.goal, context)
        inner = context.under(condition)
        if line.kind == "impossible":
            self._learn(self._owe(FALSE, inner, line, also=(condition,)), line, inner)
            return Move(line, claim._replace(goal=Term("not", condition)), range(first, len(self.ledger))), inner
        move = Move(line, claim, range(first, len(self.ledger)), inside=Claim(inner.conditions, TRUE))
        move.children = self._block(line.children, inner)
        self._gives[line] = inner.facts[len(context.facts) :]
        return move, inner

    def _split(self, lines: list[Line], context: _Context) -> list[Move]:
        moves, inners = zip(*(self._branch(line, context) for line in lines), strict=True)
        either = Term("or", *(line.terms[0] for line in lines))
        cover = self._owe(either, context)
        branches = [
            inner.facts[-1] if line.kind == "impossible" else inner for line, inner in zip(lines, inners, strict=True)
        ]
        context.split = _Split(cover, branches, context.facts)
        context.facts = list(dict.fromkeys(fact for inner in inners for fact in inner.facts))
        covered = Line("cover", (either,), lines[-1].place)
        return [*moves, Move(covered, Claim(context.conditions, either), range(cover, cover + 1))]

    def _show(self, goal: Term, context: _Context) -> int:
        """Owe the goal in each case of the split that has just ended, if there is one."""
        if context.split is None:
            return self._owe(goal, context)
        shown = [b if isinstance(b, int) else self._show(goal, b) for b in context.split.branches]
        return self._add(Entry(Claim(context.assumed, goal), "cases", (context.split.cover, *shown)))


def _about_sizes(context: _Context) -> tuple[Term, ...]:
    """What is assumed of integers alone. Nobody names as a reason that the shapes fit."""
    return tuple(h for h in context.assumed if not h.has_matrices and all(x.op == "int" for x in h.free))


def _with_new_sizes(context: _Context, line: Line) -> _Context:
    """A step may bring in a matrix whose size nothing has mentioned. Like a statement, it takes that for a size."""
    if line.kind not in ("fact", "link", "let") or not any(term.has_matrices for term in line.terms):
        return context
    mentioned = frozenset[Term]().union(*(h.free for h in context.assumed))
    conditions = size_conditions(Claim(context.assumed, Term("and", *line.terms)))
    return replace(context, conditions=(*context.conditions, *(c for c in conditions if not c.free <= mentioned)))


def _substitution(use: Use, general: Claim) -> dict[Term, Term]:
    """The values that change. A variable that is given none is the one of its name here; a size, that of its matrix."""
    variables = {x.value: x for x in general.variables if x.op != "distribution"}
    if unknown := sorted(use.values.keys() - variables.keys()):
        raise InputError(f"{use.target} has no variable {unknown[0]}; it has {', '.join(variables)}")
    if namesakes := [name for name in opaque_names(general) if name in use.scope.variables]:
        raise InputError(f"'{namesakes[0]}' is opaque in {use.target}, and a variable here: rename one")
    values = {variables[name]: value for name, value in use.values.items()}
    for name, x in sorted(variables.items(), key=lambda item: item[1].op != "matrix"):
        try:
            value = values[x] = values.get(x) or meaning(name, use.scope)
        except InputError:
            raise InputError(f"say what {name} of {use.target} stands for here: {name}=...") from None
        for size, given in zip(x.shape, value.shape, strict=True) if x.op == "matrix" else ():
            if size.op == "int":
                values.setdefault(size, given)
    changed = {x for x, value in values.items() if value is not x}
    return {x: values[x] for x in variables.values() if x.free & changed}
