"""Check a claim, or a result, at every integer point that its hypotheses and ranges leave."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial, reduce
from pathlib import Path
from time import perf_counter
from typing import TYPE_CHECKING

from workbench.enumeration.fitting import formulas
from workbench.enumeration.ranges import read_arrays
from workbench.enumeration.results import CaseRow, Enumeration, Extremum
from workbench.errors import InputError
from workbench.grid import cases
from workbench.grid.finiteness import Finite
from workbench.grid.loops import Unbounded
from workbench.grid.planning import LoopPlan, plan
from workbench.grid.question import Coordinates, GridFindings, IntegerArray, Question
from workbench.grid.reference import confirm, standing_at
from workbench.grid.running import workers
from workbench.grid.supervision import Progress, supervise
from workbench.grid.unrolling import Unrolling
from workbench.kernel.terms import TRUE, Claim, Term
from workbench.kernel.values import Point
from workbench.notation import NotationError, Scope, Source, read_claim, to_text
from workbench.notation.scope import several, within
from workbench.phrases import count

if TYPE_CHECKING:
    from workbench.prover.outcome import Verdict

MAX_JOBS = 1024
RESULT_ID = re.compile(r"[^\W\d][\w.-]+(/[\w.-]+)?")


def enumerate_claim(
    claim: Source,
    ranges: Mapping[str, range] | None = None,
    *,
    proofs: str | os.PathLike[str] | None = None,
    integers: str | Iterable[str] = (),
    reals: str | Iterable[str] = (),
    assume: str | Sequence[Source] = (),
    define: str | Sequence[str] = (),
    by: str | Sequence[Source] = (),
    branches: str | Sequence[Source] = (),
    extremes: Source | None = None,
    fit: bool = False,
    where: Source | None = None,
    on_point: Callable[[Point], object] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
    on_progress: Callable[[Progress], object] | None = None,
) -> Enumeration:
    """`claim` is a formula, or the id of a result in the file or folder `proofs`, by default the bundled ones.

    A key of `ranges` is a variable, or an array such as "q(1..8)".
    `on_point` is given, in order, each point `where` holds.
    """
    start, ranges = perf_counter(), ranges or {}
    if jobs is not None and not 1 <= jobs <= MAX_JOBS:
        raise InputError(f"the number of jobs is from 1 to {MAX_JOBS}, not {jobs}")
    if (where is None) != (on_point is None):
        raise InputError("a listing needs both `where` and `on_point`")
    arrays = read_arrays(ranges)
    like_id = isinstance(claim, str) and bool(RESULT_ID.fullmatch(claim)) and not (define and claim.isidentifier())
    if is_result := (like_id and claim not in ("true", "false")) or proofs is not None:
        stated, scope, evaluable = _result(proofs, str(claim), integers, reals, assume, define)
    else:
        ranged = [text for text in ranges if text not in arrays]
        stated, scope, evaluable = *_read(claim, ranged, arrays.values(), integers, reals, assume, define), lambda x: x

    grouped = [_option("--by", scope.parse, source) for source in several(by)]
    piecewise = [_option("--branches", scope.parse, source) for source in several(branches)]
    branchings = [cases.branches(term) for term in piecewise]
    for term, (_, paths) in zip(piecewise, branchings, strict=True):
        if len(paths) == 1:
            raise InputError(f"--branches: {to_text(term)} is no `if` or piecewise definition; give --by a condition")
    measure = None if extremes is None else _option("--extremes", scope.expression, extremes)
    listing = None if where is None else _option("--list", scope.formula, where)
    terms = [*stated.hypotheses, stated.goal, *grouped, *piecewise, *filter(None, (measure, listing))]
    used = {v.value: v for term in terms for v in sorted(term.free, key=lambda v: v.value)}
    if fit and (piecewise or len(grouped) != 1 or grouped[0].boolean):
        raise InputError("--fit needs a table with one --by, whose values are whole numbers")
    given = _checked(ranges, arrays, scope, None if stated.goal is TRUE else used)
    _refuse_structures(used, arrays.values())
    entries = {array.name: array.entries for array in arrays.values()}
    order = [*scope.variables, *used] if Scope(integers, reals).variables or is_result else [*given, *scope.variables]
    present = [name for name in dict.fromkeys([*order, *used]) if name in used or name in given]
    names = tuple(entry for name in present for entry in entries.get(name, [name]))
    ranges = {entry: values for name, values in given.items() for entry in entries.get(name, [name])}
    whole = not ranges and not is_result and all(v.op == "int" for v in used.values())
    keys = tuple(map(evaluable, (*grouped, *(index for index, _ in branchings))))
    question = Question(stated, names, keys, measure and evaluable(measure), listing and evaluable(listing))
    question = question._replace(arrays=tuple(arrays.values()), patient=True, by_case=fit and bool(measure))

    def on_listed(points: list[Coordinates]) -> None:
        for at in points:
            if on_point:
                on_point(question.point(at))

    found = GridFindings()
    if planned := _plan(question, ranges):
        with workers(planned, jobs, scheduler) as pool:
            found = supervise(planned, pool, checkpoint, on_listed, on_progress)
    confirm(question, found)  # against all the hypotheses, those that became loops too

    verdict, note = _judge(question, planned, found, whole)
    notes = [note] if note else []
    notes += _outside(question)
    if verdict in ("proved", "vacuous") and names and not Scope(integers, reals).variables:
        notes.append(f"Nothing was declared, so these were taken as integers: {', '.join(names)}.")
    if measure and found.points and not found.least:
        notes.append(f"{to_text(measure)} has no extremes: it is undefined at every point.")
    least, greatest = (e and Extremum(e.value, question.point(e.at)) for e in (found.least, found.greatest))
    return Enumeration(
        verdict=verdict,
        variables=names,
        points=found.points,
        violations=found.violations,
        undecided=found.undecided,
        witness=_point(question, found.witness),
        example=_point(question, found.example),
        columns=(*map(to_text, grouped), *(f"branch of {to_text(term)}" for term in piecewise)),
        cases=tuple(_rows(question, found, [paths for _, paths in branchings])),
        minimum=least,
        maximum=greatest,
        seconds=perf_counter() - start,
        notes=tuple(notes),
        counting=stated.goal is TRUE,
        formulas=formulas(question, found) if fit else {},
    )


def _point(question: Question, at: Coordinates | None) -> Point | None:
    return None if at is None else question.point(at)


def _outside(question: Question) -> list[str]:
    """An index that is off by one would otherwise pass unnoticed."""
    unrolling = Unrolling(question)
    if question.arrays and unrolling.question() and unrolling.outside:
        return [f"An array is 0 outside its indices, as in {min(unrolling.outside)}."]
    return []


def _plan(question: Question, ranges: Mapping[str, range]) -> LoopPlan | None:
    try:
        return plan(question, ranges)
    except Unbounded as error:
        sides = {question.names[v]: error.sides[v] for v in error.culprits()}
        gaps = ", ".join(f"{name} has no {side}" for name, side in sides.items())
        remedy = f"Give a range, such as --range {','.join(sides)}=0..100"
        raise InputError(f"the grid is not seen to be finite: {gaps}. {remedy}") from None


def _option(flag: str, read: Callable[[Source], Term], source: Source) -> Term:
    with within(flag):
        return read(source)


def _read(
    goal: Source,
    ranged: list[str],
    arrays: Iterable[IntegerArray],
    integers: str | Iterable[str],
    reals: str | Iterable[str],
    assume: str | Sequence[Source],
    define: str | Sequence[str],
) -> tuple[Claim, Scope]:
    """A name with a range is an integer unless it is declared real. With no declarations, so is every name."""
    declared = Scope(integers, reals).variables
    real = [name for name, v in declared.items() if v.op == "real"]
    names = [name for name in (*declared, *Scope(ranged).variables) if name not in real]
    heads = [f"{array.name}({', '.join(f'i_{i}' for i in range(len(array.indices)))})" for array in arrays]
    read = partial(read_claim, goal, assume=assume, define=define, sequence=heads)
    try:
        if names or real or heads:
            return read(integers=names, reals=real)
    except NotationError:
        if declared:
            raise
    return read(integers=[*names, *_undeclared(goal, assume, define, heads)])


def _undeclared(
    goal: Source, assume: str | Sequence[Source], define: str | Sequence[str], heads: list[str]
) -> list[str]:
    if not heads:
        return list(read_claim(goal, assume=assume, define=define)[1].variables)
    scope = reduce(Scope.define, [define] if isinstance(define, str) else define, Scope(implicit=True, sequence=heads))
    written = Claim(
        tuple(_option("--assume", scope.formula, source) for source in several(assume)), scope.formula(goal)
    )
    return [x.value for x in written.variables if x.op == "real"]


def _result(
    proofs: str | os.PathLike[str] | None,
    id: str,
    integers: str | Iterable[str],
    reals: str | Iterable[str],
    assume: str | Sequence[Source],
    define: str | Sequence[str],
) -> tuple[Claim, Scope, Callable[[Term], Term]]:
    """The claim, its names, and a function that computes a term's opaque quantities as the claim's are computed."""
    from workbench.derivation.loading import load

    if proofs is None and id.endswith(".py"):
        raise InputError(f"give the id of a result after its file, as in: {id} lemma-1")
    library = load([id] if proofs is None else [Path(proofs)])[0]
    claim, scope = library.claim(id)
    scope = reduce(Scope.define, [define] if isinstance(define, str) else define, scope.declare(integers, reals))

    def evaluable(term: Term) -> Term:
        if (concrete := library.equations.concrete(Claim((), term))) is None:
            raise InputError(f"{to_text(term)} cannot be evaluated: no citation gives an equation for its quantities")
        conditions = [condition for condition in concrete.claim.hypotheses if condition not in claim.hypotheses]
        return cases.only_where(Term("and", *conditions), concrete.claim.goal) if conditions else concrete.claim.goal

    extra = (evaluable(_option("--assume", scope.formula, source)) for source in several(assume))
    return claim._replace(hypotheses=(*claim.hypotheses, *extra)), scope, evaluable


def _checked(
    ranges: Mapping[str, range], arrays: Mapping[str, IntegerArray], scope: Scope, used: Mapping[str, Term] | None
) -> dict[str, range]:
    """The ranges under the names that the formulas use. In counting, they need not use any."""
    checked = {}
    for text, values in ranges.items():
        if not isinstance(values, range) or not values:
            raise InputError(f"the range of {text} is {'empty' if isinstance(values, range) else 'no Python range'}")
        name = arrays[text].name if text in arrays else _option("--range", scope.expression, text).value
        if name not in (scope.variables if used is None else used):
            raise InputError(f"{text} has a range, but no formula mentions it")
        if name in checked:
            raise InputError(f"{text} has two ranges")
        checked[name] = values
    return checked


def _refuse_structures(used: Mapping[str, Term], arrays: Iterable[IntegerArray]) -> None:
    ranks = {array.name: len(array.indices) for array in arrays}
    for name, x in used.items():
        rank = x.args[0].value if x.op == "sequence" else 0 if x.op in ("int", "real") else None
        if rank is None:
            raise InputError(f"{name} is no number and no sequence, so it has no place on a grid")
        if rank != ranks.get(name, 0):
            example = f"{name}({', '.join(['1..5'] * int(rank))})" if rank else name
            raise InputError(f"{name} has {count(int(rank), 'index', 'indices')}: write --range '{example}=0..9'")


def _judge(question: Question, plan: LoopPlan | None, found: GridFindings, whole: bool) -> tuple[Verdict, str]:
    """`whole` says that nothing but the claim's own hypotheses has confined its variables."""
    claim = question.claim
    if found.witness is not None:
        if (fate := standing_at(question, found.witness, True)) is None:
            return "unknown", "The first violation is too large for the kernel's evaluator to confirm."
        return "undefined" if fate == "undefined" else "refuted", ""
    if found.undecided:
        return "unknown", "Exact arithmetic could not decide every point."
    if whole:
        from workbench.prover import certify

        if certify(Claim(claim.hypotheses, Finite(plan).bounds)) is not None:
            return "proved" if found.points else "vacuous", ""
    if not found.points:
        return "unknown", "No point of the grid meets the hypotheses."
    return "tested", "No certificate was found that the loops lose no point." if whole else ""


def _rows(question: Question, found: GridFindings, branchings: Sequence[Sequence[cases.Branch]]) -> Iterable[CaseRow]:
    plain = len(question.by) - len(branchings)
    labels = [[to_text(Term("and", *path)) for path in paths] for paths in branchings]
    for key in cases.all_keys(question.by, found.cases) if question.by else ():
        chosen = (None if i is None else texts[int(i)] for i, texts in zip(key[plain:], labels, strict=True))
        points, violations, example = found.cases.get(key, (0, 0, None))
        ends = found.case_extremes.get(key, (None, None))
        yield CaseRow((*key[:plain], *chosen), points, violations, _point(question, example), *ends)
