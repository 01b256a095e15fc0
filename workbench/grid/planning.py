"""The choice of loop order and of engine. It decides how long a visit takes, never what it finds."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from ctypes import c_bool
from math import prod
from typing import Literal, NamedTuple, Protocol

from workbench.errors import InputError
from workbench.grid import trees
from workbench.grid.confining import further_rows
from workbench.grid.inequalities import Row, between, separate
from workbench.grid.loops import MAX_MASKED, Box, Estimate, Layout, Loops, Polyhedron, Unbounded
from workbench.grid.lowering import Lowering
from workbench.grid.orders import best_order, instructions
from workbench.grid.program import FOLDS, Unsupported, needed
from workbench.grid.question import GridFindings, Question
from workbench.grid.reference import Reference
from workbench.grid.solving import solve
from workbench.grid.unrolling import Unrolling
from workbench.kernel.terms import Claim, Term, everything, number, subterms, variable

MAX_VARIABLES = 40
MAX_STEPS = 1 << 61  # counts are 64-bit
FEW_POINTS = 100  # the kernel has evaluated these before a program could be built
WORTH_COMPILING = 10**8  # operations that NumPy does while LLVM is loaded and compiles
WORTH_PRUNING = 10**9  # operations that compiled code does while NumPy is loaded and samples
SECONDS_PER_CYCLE = 3e-10

Route = Literal["reference", "arrays", "native"]
_SECONDS_PER_OPERATION = {"reference": 3e-6, "arrays": 5e-10, "native": 5e-12}


class Engine(Protocol):
    def visit(self, box: Box, stop: c_bool) -> GridFindings | None:
        """None if it was told to stop, or if the box has too many points to list."""


class LoopPlan(NamedTuple):
    """All that a worker needs. The question keeps only the hypotheses that the loops do not ensure."""

    question: Question
    loops: Loops
    layout: Layout
    route: Route
    steps: int  # estimated
    operations: int  # in one step
    considered: tuple[Loops, ...] = ()  # orders by which a checkpoint may know the grid; new ones use the first

    @property
    def seconds(self) -> float:
        """A guess for one core, good to an order of magnitude."""
        return self.steps * self.operations * _SECONDS_PER_OPERATION[self.route]

    def steps_in(self, box: Box, walks: int) -> int:
        """An estimate for a part of the grid."""
        if self.layout.pruned:
            return trees.sampler(self.question, self.loops).tree(box, 16 * walks).steps
        return self.loops.estimate(box, walks).steps

    def engine(self) -> Engine:
        if self.route == "reference":
            return Reference(self.question, self.loops)
        if self.route == "native":
            from workbench.grid.native import Native

            with suppress(Unsupported, RecursionError):  # the interpreter takes any width and any depth
                return Native(self.question, self.loops, self.layout)
        from workbench.grid.arrays import Arrays

        lowering = Lowering(self.question.names, self.loops)
        program, lowered = lowering.program, lowering.question(self.question)
        lowered = solve(program, self.loops, lowered) if self.layout.pruned else lowered
        return Arrays(program, self.loops, [(self.question, lowered)])


def constrain(question: Question, ranges: Mapping[str, range]) -> tuple[frozenset[Row], Question]:
    """The rows that hypotheses and ranges give, and the question with the hypotheses that are left."""
    names = question.names
    if (count := len(names) - sum(len(array.entries) for array in question.arrays)) > MAX_VARIABLES:
        raise InputError(f"a grid has at most {MAX_VARIABLES} variables, and this one has {count}")
    if question.arrays:
        question = Unrolling(question).question()
    rows, rest = separate(question.claim.hypotheses, names)
    for index, name in enumerate(names):
        if (values := ranges.get(name)) is not None:
            low, high = sorted((values[0], values[-1])) if values else (1, 0)
            rows = rows.union(between(index, low, high, len(names)))
            if abs(values.step) != 1:
                residue = Term("mod", variable(name, integer=True), number(values.step))
                rest += (Term("=", residue, number(low % values.step)),)
    return rows, question._replace(claim=Claim(rest, question.claim.goal))


def plan(question: Question, ranges: Mapping[str, range]) -> LoopPlan | None:
    """None if there is no point to visit. Raises Unbounded unless hypotheses and ranges bound every variable."""
    rows, question = constrain(question, ranges)
    entries = {question.names.index(name) for array in question.arrays for name in array.entries}
    while True:  # each round gives some variable another end
        polyhedron = Polyhedron(rows, len(question.names))
        try:
            box = polyhedron.box(entries)
        except Unbounded as unbounded:
            further = further_rows(question.claim.hypotheses, question.names, unbounded)
            if not question.patient or rows == (rows := rows.union(further)):
                raise
        else:
            return None if box is None else arrange(question, polyhedron, box)


def arrange(question: Question, polyhedron: Polyhedron, box: Box) -> LoopPlan:
    order: Sequence[int] = range(len(box))
    loops = polyhedron.loops(order, box)
    estimate = loops.estimate(box, 32)
    if estimate.steps > FEW_POINTS * max(estimate.points, 1) and not (
        question.listing or question.arrays
    ):  # mostly dead ends
        narrow_first = polyhedron.loops(sorted(order, key=lambda v: box[v][1] - box[v][0]), box)
        if (other := narrow_first.estimate(box, 32)).steps < estimate.steps:
            loops, estimate = narrow_first, other

    terms = [*question.claim.hypotheses, question.claim.goal, *question.by, question.measure, question.listing]
    size = len(list(subterms(*filter(None, terms))))
    chosen = LoopPlan(question, loops, Layout(len(box)), "reference", estimate.steps, size, (loops,))
    few = prod(high - low + 1 for low, high in box) <= FEW_POINTS and not (question.patient and _has_loops(terms))
    if box and not few:
        with suppress(Unsupported):
            chosen = _lowered(chosen, polyhedron, estimate)
        # Sampling needs NumPy, and would cost the small grids of `verify` and `prove` more than it could save.
        if question.patient and (question.arrays or chosen.steps * chosen.operations > WORTH_PRUNING):
            chosen = _pruned(chosen, polyhedron)
    if chosen.steps > MAX_STEPS:
        digits = len(str(min(chosen.steps, 10**1000))) - 1
        raise InputError(f"the grid has 10^{digits} points or more, which no machine can visit; narrow the ranges")
    return chosen


def _has_loops(terms: Sequence[Term | None]) -> bool:
    return any(term.operator.unrolled for term in everything(*filter(None, terms)))


def _lowered(slow: LoopPlan, polyhedron: Polyhedron, estimate: Estimate) -> LoopPlan:
    question, loops = slow.question, slow.loops
    nodes = needed(Lowering(question.names, loops).question(question).roots)
    operations = sum(max(1, node.bits // 32) ** 2 * instructions(node) for node in nodes)
    fast = slow._replace(route="arrays", operations=operations)
    if fast.steps * fast.operations < WORTH_COMPILING:
        return fast
    fast = fast._replace(route="native")
    # A listing is streamed in lexicographic order. Beside a fold at every point, queueing them all costs little.
    folding = any(node.op in FOLDS and node.level == len(loops.box) for node in nodes)
    if question.listing or question.arrays or folding or not estimate.samples or fast.steps > MAX_STEPS:
        return fast
    ordered, layout = best_order(polyhedron, loops, nodes, estimate.samples)
    return fast._replace(loops=ordered, layout=layout, considered=(loops, ordered))


def _pruned(whole: LoopPlan, polyhedron: Polyhedron) -> LoopPlan:
    """The plan that uses the other hypotheses too, if they spare most of the steps."""
    question = whole.question
    if not question.arrays and (whole.route == "reference" or not question.claim.hypotheses):
        return whole
    options = [tree for loops in _orders(whole, polyhedron) if (tree := trees.grown(question, loops))]
    if not options:
        return whole
    if whole.route == "reference":
        return whole._replace(layout=whole.layout._replace(pruned=True), steps=options[0].steps)
    layout, cycles, tree = min(((*tree.best_layout(), tree) for tree in options), key=lambda option: option[1])
    if not question.arrays and tree.steps > whole.steps / 3:
        return whole
    if tree.kept[-1] and tree.steps * whole.operations < WORTH_COMPILING / 10:  # if the sample did not die out
        return whole._replace(route="arrays", loops=tree.loops, layout=Layout(0, pruned=True), steps=tree.steps)
    operations = int(cycles * SECONDS_PER_CYCLE / _SECONDS_PER_OPERATION["native"] / tree.steps) + 1
    return whole._replace(route="native", loops=tree.loops, layout=layout, steps=tree.steps, operations=operations)


def _orders(whole: LoopPlan, polyhedron: Polyhedron) -> Iterator[Loops]:
    """As the variables are named, and with each one that a hypothesis may be solved for put last."""
    question, box = whole.question, whole.loops.box
    yield polyhedron.loops(range(len(box)), box)
    if question.listing or whole.route == "reference":
        return
    unknowns = {x.value for hypothesis in question.claim.hypotheses for x in hypothesis.free}
    for v, name in enumerate(question.names[:-1]):
        if name in unknowns and box[v][1] - box[v][0] >= MAX_MASKED:
            yield polyhedron.loops([*range(v), *range(v + 1, len(box)), v], box)
