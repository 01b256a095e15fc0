"""A paper: its variables, definitions, citations, results and errata."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from copy import copy
from itertools import islice
from typing import TYPE_CHECKING, Any, Literal, Unpack, get_args

from workbench.derivation.drafts import Draft, Instances
from workbench.derivation.figures import read_figure, read_table
from workbench.derivation.findings import Citation, CountTable, Defined, ErratumKind, Figure
from workbench.derivation.proof import Proof, at, caller, label_text, newest, prose, several
from workbench.derivation.recording import RecordedStep, current
from workbench.errors import InputError
from workbench.kernel.terms import Claim, Definition, unfold
from workbench.kernel.values import Point
from workbench.notation import Scope
from workbench.notation.declarations import PLURALS, Names, Structures, listed, name_text
from workbench.notation.points import read_point
from workbench.notation.shapes import fixed_sizes, refuse_misfits, size_conditions

if TYPE_CHECKING:
    from workbench.notation import Source

MAX_EQUATIONS = 10_000


class StatementOptions(Structures, total=False):
    """What may accompany any statement."""

    assume: Source | Iterable[Source]
    integers: Names  # variables of its own, beside the paper's
    reals: Names
    title: str
    label: str
    why: str
    ours: bool  # not the paper's: a result that goes beyond it, or a citation that is our own reading


class ResultOptions(StatementOptions, total=False):
    expect: Literal["proved", "tested", "unknown"]
    sizes: str  # such as "2 × 2", if the statement is a general claim written out at those sizes only
    at: Mapping[str, int]  # sizes at which a claim about matrices is checked, with symbolic entries
    instances: Instances  # exact points at which it is checked, in place of a proof


class Paper:
    """The results of one paper. Each has the id `paper/name`."""

    def __init__(
        self,
        id: str,
        title: str = "",
        *,
        integers: Names = (),
        reals: Names = (),
        constants: Names = (),
        source: str = "",
        why: str = "",
        equations: Iterable[int] = (),
        **structures: Unpack[Structures],
    ) -> None:
        """`constants` stand for one value each, which no `use` can change. They are real, unless among `integers`.

        `equations` has the number of each of the paper's equations, so that the report can show the gaps.
        `sequence`, `vector`, `matrix` and `random` declare the variables that are no plain numbers. `symbols`
        declares SymPy's symbols of any sort. The assumptions of a symbol that is declared here or in a statement are
        hypotheses of each statement that has it.
        """
        with at(caller()) as self.place:
            self.id, self.scope = _name(id), Scope(integers, reals, **structures)
            self.constants = tuple(dict.fromkeys(listed(constants)))
            self.scope = self.scope.declare_constants(constants)
            self.title, self.source, self.why = prose(title, "title") or id, prose(source, "source"), prose(why)
            self.equations = _numbers(equations)
        self.figures: list[tuple[Figure | CountTable, str]] = []  # each with its place
        self.supports: list[tuple[str, str]] = []  # the ids that citations name, each with its place
        self.definitions: list[Defined] = []
        self.quantities: list[tuple[Definition, str, str]] = []  # each opaque one, whose it is, and its place
        self.citations: list[Citation] = []
        self.drafts: list[Draft] = []
        self.loose_steps: list[RecordedStep] = []  # those that were in no chain when it was given to `verify`
        self._places: dict[str, str] = {}
        self._whole: Paper | None = None
        current().add_paper(self)

    @property
    def whole(self) -> Paper:
        """The paper itself, also when asked of what `matrices` returned."""
        return self._whole or self

    def define(
        self, definition: Source, *, domain: Source | None = None, label: str | None = None, why: str = ""
    ) -> None:
        """Name a formula, as in `"f(x) = x^2"` or `"c = a + b"`. Each use owes that it lies in the domain."""
        with at(caller()):
            self._introduce(self.scope.define(definition, domain), label, why)

    def opaque(
        self,
        name: Source,
        *,
        arguments: Names = (),
        domain: Source | None = None,
        of: str | None = None,
        label: str | None = None,
        why: str = "",
    ) -> None:
        """A quantity known only through citations: `"λ(M, N)"`, or a bare `"λ"` that depends on `arguments`.

        `of` is the id of another paper whose quantity this is.
        """
        with at(caller()) as where:
            self._introduce(self.scope.opaque(name, domain, arguments=arguments), label, why)
            self.quantities.append((newest(self.scope).value, of or self.id, where))

    def matrices(self, *, integers: Names = (), reals: Names = (), **shapes: str) -> Paper:
        """The same paper with further names that have shapes, as in `A="m × n"`, for what is stated on it."""
        with at(caller()):
            part = copy(self)  # with the same lists of results and definitions, but a scope of its own
            part.scope = self.scope.declare(integers, reals, matrix=shapes).with_matrices()
            part._whole = self.whole
            return part

    def cite(
        self, name: str, statement: Source, *, source: str, support: Names = (), **options: Unpack[StatementOptions]
    ) -> Citation:
        """A fact taken on trust, for all values that meet its hypotheses. `support` names results that bear on it."""
        with at(caller()) as where:
            if not prose(source, "source"):
                raise InputError("a citation needs a source")
            draft = self._state(name, statement, where, options)
            ids = tuple(
                self._result_id(result, "support") for result in ([support] if isinstance(support, str) else support)
            )
            self.supports += [(id, where) for id in ids]
            constants = tuple(x.value for x in draft.claim.variables if x.value in self.constants)
            citation = Citation(
                draft.id, draft.title, *draft.claim, prose(source), draft.label, draft.why, draft.ours, ids, constants
            )
            refuse_misfits(draft.claim)
            self.citations.append(citation)
            return citation

    def result(self, name: str, statement: Source, **options: Unpack[ResultOptions]) -> Proof:
        """State a result, and return its proof for the steps to be written into."""
        with at(caller()) as where:
            fixed, instances = options.pop("at", None), options.pop("instances", None)
            fixed = {name_text(size): n for size, n in fixed.items()} if isinstance(fixed, Mapping) else fixed
            sizes = prose(options.pop("sizes", ""), "sizes")
            if fixed is not None and instances is not None:
                raise InputError("give 'at' or 'instances', not both")
            if instances is not None and not (callable(instances) and sizes):
                raise InputError("'instances' is a function that yields them, and 'sizes' says which they are")
            if fixed:
                sizes = ", ".join(f"{size} = {n}" for size, n in fixed.items()) + ", with symbolic entries"
            expected = options.pop("expect", "tested" if sizes else "proved")
            if expected not in ("proved", "tested", "unknown"):
                raise InputError(
                    f"'expect' is proved, tested or unknown, not {expected!r}; a false claim is an erratum"
                )
            draft = self._state(name, statement, where, options, fixed)
            refuse_misfits(draft.claim)
            draft.expected, draft.sizes, draft.instances = expected, sizes, instances
            self.drafts.append(draft)
            return Proof(draft, draft.scope, {})

    def lemma(self, number: str, statement: Source, **options: Unpack[ResultOptions]) -> Proof:
        return self.result(f"lemma-{number}", statement, **options)

    def proposition(self, number: str, statement: Source, **options: Unpack[ResultOptions]) -> Proof:
        return self.result(f"proposition-{number}", statement, **options)

    def theorem(self, number: str, statement: Source, **options: Unpack[ResultOptions]) -> Proof:
        return self.result(f"theorem-{number}", statement, **options)

    def corollary(self, number: str, statement: Source, **options: Unpack[ResultOptions]) -> Proof:
        return self.result(f"corollary-{number}", statement, **options)

    def erratum(
        self,
        name: str,
        statement: Source,
        *,
        witness: Mapping[Any, Any] | None = None,
        repair: str | Proof | None = None,
        kind: ErratumKind = "error",
        **options: Unpack[StatementOptions],
    ) -> None:
        """Keep a claim as printed. It has to fail: at `witness` if one is given, or else wherever the checker finds.

        `kind` says what the failure means: an "error", an unstated "hypothesis", a "conjecture" settled, or a "remark".
        """
        with at(caller()) as where:
            if kind not in get_args(ErratumKind):
                raise InputError(f"the 'kind' of an erratum is one of {', '.join(get_args(ErratumKind))}, not {kind!r}")
            draft = self._state(name, statement, where, options)
            draft.kind = kind
            draft.erratum, draft.witness = True, None if witness is None else _point(witness, draft)
            refuse_misfits(draft.claim, draft.witness)  # as printed, its shapes may fit only at the witness
            if repair is not None:
                draft.repair = self._result_id(repair, "repair")
            self.drafts.append(draft)

    def figure(
        self,
        caption: str,
        series: Mapping[str, Source],
        *,
        over: Mapping[str, range],
        fixed: Mapping[str, Source] | None = None,
        axes: Source | Iterable[Source] | None = None,
        assume: Source | Iterable[Source] = (),
        integers: Names = (),
        result: str | Proof | None = None,
    ) -> None:
        """Draw conditions as regions over two variables, or numbers as curves over one. `fixed` fixes the others."""
        with at(caller()) as where:
            scope, shown = self.scope.declare(integers, ()), None if axes is None else several(axes)
            target = None if result is None else self._result_id(result, "result")
            figure = read_figure(scope, caption, series, over, fixed or {}, shown, several(assume), target)
            self.figures.append((figure, where))

    def table(
        self,
        caption: str,
        cases: Mapping[str, Source],
        condition: Source,
        *,
        over: Mapping[str, range],
        assume: Source | Iterable[Source] = (),
        result: str | Proof | None = None,
    ) -> None:
        """Count the points of a grid in each case, and those of them at which the condition holds."""
        with at(caller()) as where:
            target = None if result is None else self._result_id(result, "result")
            self.figures.append(
                (read_table(self.scope, caption, cases, condition, over, several(assume), target), where)
            )

    def _result_id(self, result: str | Proof, what: str) -> str:
        name = result.id if isinstance(result, Proof) else prose(result, what)
        return name if "/" in name else f"{self.id}/{name}"

    def _introduce(self, scope: Scope, label: str | None, why: str) -> None:
        definition = (call := newest(scope)).value
        formula = definition.body and unfold(call, definition.body)
        self.definitions.append(Defined(call, formula, unfold(call, definition.domain), label_text(label), prose(why)))
        self.scope = scope

    def _state(
        self, name: str, statement: Source, where: str, options: StatementOptions, at: Mapping[str, int] | None = None
    ) -> Draft:
        known = StatementOptions.__annotations__
        if unknown := sorted(options.keys() - known.keys() - PLURALS.keys()):
            raise InputError(f"there is no option '{unknown[0]}'; there are {', '.join(known)}")
        if (key := _name(name).casefold()) in self._places:  # ids become file names
            raise InputError(f"duplicate id '{self.id}/{name}', first used at {self._places[key]}")
        structures: Any = {
            key: value for key, value in options.items() if key in (*Structures.__annotations__, *PLURALS)
        }
        scope = self.scope.declare(options.get("integers", ()), options.get("reals", ()), **structures)
        hypotheses, goal = tuple(map(scope.formula, several(options.get("assume", ())))), scope.formula(statement)
        assumed = scope.assumed_of(Claim(hypotheses, goal))
        hypotheses += assumed
        implied = () if at is None else fixed_sizes(Claim(hypotheses, goal), at, scope.variables)
        implied += size_conditions(Claim((*hypotheses, *implied), goal))
        claim = Claim((*hypotheses, *implied), goal)
        title = prose(options.get("title", name[0].upper() + name[1:].replace("-", " ")), "title")
        label, why = label_text(options.get("label")), prose(options.get("why", ""))
        if assumed:
            why = f"{why} The assumptions of its SymPy symbols are among its hypotheses.".lstrip()
        self._places[key] = where
        id, ours = f"{self.id}/{name}", bool(options.get("ours"))
        return Draft(
            id, title, claim, scope, where, label, why, ours=ours, constants=self.constants, implied=len(implied)
        )


def _numbers(equations: Iterable[int]) -> tuple[int, ...]:
    numbers = tuple(islice(equations, MAX_EQUATIONS + 1)) if isinstance(equations, Iterable) else (-1,)
    if len(numbers) > MAX_EQUATIONS or not all(type(number) is int and number >= 0 for number in numbers):
        raise InputError(f"'equations' is up to {MAX_EQUATIONS:,} whole numbers, such as range(1, 175)")
    return numbers


def _name(text: str) -> str:
    if not isinstance(text, str) or not re.fullmatch(r"\w([\w.-]{0,98}\w)?", text):
        raise InputError(f"an id is up to 100 letters, digits, dots and hyphens, such as 'lemma-4.4', not {text!r}")
    return text


def _point(witness: Mapping[Any, Any], draft: Draft) -> Point:
    """Keys with brackets, such as "λ(1, 2)", give an opaque function its values. A matrix gives its sizes theirs."""
    needed = [x.value for x in draft.claim.variables]
    point = (
        read_point(witness, (*draft.scope.variables.values(), *draft.claim.variables))
        if isinstance(witness, Mapping)
        else {}
    )
    functions = {name for name in point if name not in draft.scope.variables and isinstance(point[name], Mapping)}
    spare = point.keys() - {*needed, *functions}
    # One dictionary of matrices often serves several errata.
    if {*needed} - point.keys() or (spare and not draft.claim.has_matrices):
        raise InputError(f"the witness has to give values to exactly these variables: {', '.join(needed)}")
    matrices = [x.value for x in draft.claim.variables if x.op == "matrix"]
    return {name: point[name] for name in (*matrices, *point) if name not in spare}
