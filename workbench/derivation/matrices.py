"""Matrices in a paper, and the results and errata that are stated about them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from copy import copy
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Unpack

from workbench.derivation.drafts import Draft, ProofError, Reading, walk
from workbench.derivation.entries import entry_name
from workbench.derivation.proof import Proof, at, caller
from workbench.errors import InputError
from workbench.kernel.terms import Term
from workbench.notation.points import exact

if TYPE_CHECKING:
    from workbench.derivation.findings import ErratumKind
    from workbench.derivation.paper import Names, Options, Paper, Statement


class Matrices:
    """Names with shapes, beside the paper's own. Formulas that are given to its methods are read as matrices."""

    def __init__(self, paper: Paper, integers: Names, reals: Names, shapes: Mapping[str, str]) -> None:
        scope = paper.scope.declare(integers, reals)
        if taken := [name for name in shapes if name in scope.variables]:
            raise InputError(f"'{taken[0]}' is already a number")
        self._paper = copy(paper)  # with the same lists of results and definitions, but a scope of its own
        self._paper.scope = scope = scope.declare(reals=shapes).with_matrices()
        self._shapes = {scope.expression(name): self._shape(shape) for name, shape in shapes.items()}

    def _shape(self, text: str) -> tuple[Term, Term]:
        if not isinstance(text, str) or len(sizes := text.replace(" by ", "×").split("×")) != 2:
            raise InputError(f"a shape is written 'm × n' or 'm by n', not {text!r}")
        height, width = map(self._paper.scope.expression, sizes)
        if any(x.op != "int" for x in height.free | width.free):
            raise InputError(f"the sizes in '{text}' have to be made of integer variables")
        return height, width

    def define(self, definition: str, *, label: str | None = None, why: str = "") -> None:
        """Name a formula, as in `"R = Y ⊘ A X^T"` or `"f(X) = X^T X"`."""
        self._paper.define(definition, label=label, why=why)

    def result(
        self,
        name: str,
        statement: str,
        *,
        at: Mapping[str, int] | None = None,
        instances: Callable[[], Iterable[Mapping[str, Any]]] | None = None,
        **options: Unpack[Options],
    ) -> Proof:
        """An identity for all sizes; or any claim, with symbolic entries `at` these sizes, or at exact `instances`."""
        if at is not None and instances is not None:
            raise ProofError(caller(), "give 'at' or 'instances', not both")
        if instances is not None and not (callable(instances) and options.get("sizes")):
            raise ProofError(caller(), "'instances' is a function that yields them, and 'sizes' says which they are")
        if at:
            options["sizes"] = ", ".join(f"{size} = {n}" for size, n in at.items()) + ", with symbolic entries"
        proof = self._paper.result(name, statement, **options)
        self._read(self._paper.drafts[-1], at, instances)
        return proof

    def erratum(
        self,
        name: str,
        statement: str,
        *,
        witness: Mapping[str, Any],
        repair: str | Proof | None = None,
        kind: ErratumKind = "error",
        **options: Unpack[Statement],
    ) -> None:
        """A claim that fails at the witness, where a matrix is a list of rows. Its shape gives its sizes values."""
        self._paper.erratum(name, statement, repair=repair, kind=kind, **options)
        draft = self._paper.drafts[-1]
        with at(draft.place):
            sizes, draft.witness = self._point(witness, draft)
        self._read(draft, sizes, None)

    def _point(self, witness: Mapping[str, Any], draft: Draft) -> tuple[dict[str, int], dict[str, Any]]:
        sizes, entries = dict[str, Any](), dict[str, Any]()
        for name, value in witness.items():
            if (x := draft.scope.expression(name)) not in self._shapes:
                (sizes if x.op == "int" else entries)[x.value] = value
                continue
            if not isinstance(value, list) or {len(row) if isinstance(row, list) else 0 for row in value} & {0}:
                raise InputError(f"the witness gives {name} as a list of rows, such as [[1, 2], [3, '1/4']]")
            for size, n in [(self._shapes[x][0], len(value)), *((self._shapes[x][1], len(row)) for row in value)]:
                if (sizes.setdefault(size.value, n) if size.op == "int" else size.value or n) != n:
                    raise InputError(f"the witness gives {name} a shape that does not fit")
            entries |= {entry_name(x.value, i, j): e for i, row in enumerate(value) for j, e in enumerate(row)}
        return sizes, {name: exact(name, value) for name, value in entries.items()}

    def _read(self, draft: Draft, at: Mapping[str, int] | None, instances: Any) -> None:
        for name, n in (at or {}).items():
            if getattr(draft.scope.variables.get(name), "op", "") != "int" or type(n) is not int:
                raise ProofError(draft.place, f"'{name} = {n}' has to give an integer variable a whole number")
        draft.reading = Reading(self._shapes, at, instances)


def narrowed(draft: Draft) -> Draft:
    """With only the matrices that the result speaks of. Refuses the steps that its kind of check does not have."""
    if (reading := draft.reading) is None:
        return draft
    terms, kinds = [*draft.claim.hypotheses, draft.claim.goal], ["fact", "let", "chain", "link"]
    for line in walk(draft.lines):
        if line.kind not in kinds and (line.kind != "use" or reading.at is None):
            raise ProofError(line.place, "among matrices a step is a fact, a chain or a let, or at stated sizes a use")
        terms += [*line.terms, *(line.use.values.values() if line.use else ())]
    free = frozenset[Term]().union(*(term.free for term in terms))
    shapes = {x: shape for x, shape in reading.shapes.items() if x in free}
    return replace(draft, reading=replace(reading, shapes=shapes))
