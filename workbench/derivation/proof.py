"""The steps of a proof, as an author writes them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Self, TypeAlias, TypeVar

from workbench.derivation.drafts import Draft, Line, ProofError, Use
from workbench.derivation.findings import Citation, Kind
from workbench.derivation.labels import refuse_formula
from workbench.derivation.recording import calling_frame, current
from workbench.errors import InputError
from workbench.kernel.laws import induction
from workbench.kernel.terms import Claim, Term, unfold
from workbench.notation import Scope
from workbench.notation.overloading import applied
from workbench.notation.shapes import refuse_misfits
from workbench.notation.text import operands
from workbench.phrases import hint

if TYPE_CHECKING:
    from workbench.notation import Source

T = TypeVar("T")
Reason: TypeAlias = "Source | Line | Block"
Reasons: TypeAlias = "Reason | Iterable[Reason] | None"

_SPELLINGS = {"==": "=", "≠": "!=", "≤": "<=", "≦": "<=", "≥": ">=", "≧": ">=", "⇔": "iff", "⟺": "iff", "<=>": "iff"}
_SPELLINGS |= {"⇒": "implies", "⟹": "implies", "=>": "implies"}
_SPELLINGS |= {r"\le": "<=", r"\leq": "<=", r"\leqq": "<=", r"\ge": ">=", r"\geq": ">=", r"\geqq": ">="}
_SPELLINGS |= {r"\ne": "!=", r"\neq": "!=", r"\iff": "iff", r"\implies": "implies"}
_RELATION = re.compile(
    r"\s*(\\(?:[lg]eq?q?|neq?|iff|implies)(?![a-zA-Z])|iff\b|implies\b|<=>|=>|[<>=!]=|[<>=≠≤≦≥≧⇔⟺⇒⟹])"
)
_LABEL = re.compile(r"\(?[\d.]+[a-z']?\)?")  # no formula looks like this


def caller() -> str:
    """The file and line from which the proof API was called."""
    frame = calling_frame()
    return place(frame.f_code.co_filename, frame.f_lineno) if frame else "unknown"


def place(file: str, line: int | None) -> str:
    path = Path(file)
    return f"{path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path}:{line}"


@contextmanager
def at(where: str) -> Iterator[str]:
    """Give the place to any complaint about the input."""
    try:
        yield where
    except ProofError:
        raise
    except InputError as error:
        raise ProofError(where, error) from None


def several(items: T | Iterable[T]) -> list[T]:
    many = isinstance(items, Iterable) and not isinstance(items, str | Citation)
    return list(items) if many else [items]  # type: ignore[arg-type, list-item]


def prose(text: object, what: str = "why") -> str:
    if not isinstance(text, str):
        raise InputError(f"'{what}' is text, not {type(text).__name__}")
    return " ".join(text.split())


def label_text(label: object) -> str | None:
    return None if label is None else prose(str(label) if type(label) is int else label, "label")


def newest(scope: Scope) -> Term:
    """A call of the scope's last definition, at its own parameters."""
    return scope.call(list(scope.definitions)[-1])


def meaning(source: Source, scope: Scope) -> Term:
    """What a `use` may give a variable: a number, a matrix, or the name of a sequence or a random variable."""
    named = scope.variables.get(source.strip()) if isinstance(source, str) else None
    return named if named and named.op in ("sequence", "random") else scope.expression(source)


@dataclass(eq=False)
class PendingLink:
    """A line for a chain, not yet read."""

    line: str | tuple[str, Source]
    label: str | None
    why: str
    by: Reasons
    place: str
    chained: bool = False


def step(line: str | tuple[str, Source], label: str | None = None, *, why: str = "", by: Reasons = None) -> PendingLink:
    """The next line of a chain: `"<= 2 x y"`, or `("<=", expression)` for a SymPy expression."""
    link = PendingLink(line, label, why, by, caller())
    current().loose[link] = None
    return link


class Block:
    """A run of steps: the proof of a result, or one case of it.

    Each step may draw on the hypotheses, the conditions of the cases around it and the steps before it. One that
    names its reasons with `by` (labels, steps or formulas) has to follow from those alone.
    """

    def __init__(self, draft: Draft, scope: Scope, labels: dict[str, Line], cases: tuple[Line, ...] = ()) -> None:
        """`cases` are those around it, its own last."""
        self._draft, self._scope, self._labels, self._cases = draft, scope, labels, cases
        self._lines = cases[-1].children if cases else draft.lines
        self._open = False
        self._latest: Block | None = None

    def __enter__(self) -> Self:
        self._open = True
        return self

    def __exit__(self, *error: object) -> None:
        self._open = False

    def fact(self, formula: Source, label: str | None = None, *, why: str = "", by: Reasons = None) -> Line:
        """A formula that holds here."""
        with at(caller()) as where:
            return self._write(self._new("fact", (self._scope.formula(formula),), where, label, why, by))

    def let(self, *definitions: Source, label: str | None = None, why: str = "") -> Line:
        """Name some formulas, as in `"s = a - r"` or `Eq(s, a - r)`, for the rest of this block."""
        with at(caller()) as where:
            equations = []
            for text in definitions:
                self._scope = self._scope.define(text)
                definition = (call := newest(self._scope)).value
                if definition.shown or definition.body is None:
                    raise InputError(f"'{definition.name}' has parameters: give it to the paper's define()")
                equations.append(applied("iff" if call.boolean else "=", call, unfold(call, definition.body)))
            return self._write(self._new("let", tuple(equations), where, label, why))

    def chain(self, first: Source, *links: PendingLink | str, label: str | None = None, why: str = "") -> Line:
        """A calculation: its first line, then a `step` (or just its text) for each line after it."""
        for given in (first, *links):  # before anything can fail, so that one mistake is not reported again as another
            if isinstance(given, PendingLink):
                given.chained = True
                current().loose.pop(given, None)
        with at(caller()) as where:
            left = self._scope.parse(first)
            if not links:
                raise InputError("a chain needs a step after its first line")
            chain = self._new("chain", (left,), where, label, why)
        for written in links:
            link = written if isinstance(written, PendingLink) else PendingLink(written, None, "", None, where)
            with at(link.place):
                relation = self._link(left, link.line)
                chain.children.append(self._new("link", (relation,), link.place, link.label, link.why, link.by))
                left = operands(relation)[1]
        return self._write(chain)

    def case(self, condition: Source, label: str | None = None, *, why: str = "") -> Block:
        """One case of a split. Neighbouring cases have to cover everything between them."""
        return self._under("case", condition, label, why)

    def impossible(self, condition: Source, label: str | None = None, *, why: str = "", by: Reasons = None) -> Line:
        """A case of a split that cannot occur."""
        with at(caller()) as where:
            return self._write(self._new("impossible", (self._scope.formula(condition),), where, label, why, by))

    def suppose(self, condition: Source, label: str | None = None, *, why: str = "") -> Block:
        """Steps under a further condition, with nothing said of where it fails."""
        return self._under("suppose", condition, label, why)

    def thus(self, formula: Source, label: str | None = None, *, why: str = "") -> Line:
        """A formula that holds in each of the cases just before it; or, after a `suppose`, for all of its indices."""
        with at(caller()) as where:
            return self._write(self._new("thus", (self._scope.formula(formula),), where, label, why))

    def use(
        self,
        target: str | Proof | Citation,
        label: str | None = None,
        /,
        *,
        why: str = "",
        by: Reasons = None,
        **values: Source,
    ) -> Line:
        """Bring in another result or a citation, and owe its hypotheses. `values` substitutes for its variables."""
        with at(caller()) as where:
            if label is None and "label" in values:
                label = label_text(values.pop("label"))
            name = target.id if isinstance(target, Proof | Citation) else prose(target, "target")
            line = self._new("use", (), where, label, why, by)
            id = name if "/" in name else f"{self._draft.id.partition('/')[0]}/{name}"
            line.use = Use(id, {x: meaning(value, self._scope) for x, value in values.items()}, self._scope)
            return self._write(line)

    def _under(self, kind: Kind, condition: Source, label: str | None, why: str) -> Block:
        with at(caller()) as where:
            line = self._write(self._new(kind, (self._scope.formula(condition),), where, label, why))
            self._latest = Block(self._draft, self._scope, self._labels, (*self._cases, line))
            return self._latest

    def _link(self, left: Term, line: str | tuple[str, Source]) -> Term:
        match line:
            case str() if found := _RELATION.match(line):
                right: Source = line[found.end() :].strip()
                right = f"${right}$" if found[1].startswith("\\") else right  # then all of the line is LaTeX
            case (str(relation), right) if found := _RELATION.fullmatch(relation.strip()):
                pass
            case _:
                raise InputError(f"a step of a chain starts with =, <, <=, >, >=, !=, iff or implies: {line!r}")
        op = _SPELLINGS.get(found[1], found[1])
        if left.boolean != (op in ("iff", "implies")):
            raise InputError(f"'{op}' cannot follow {'a truth value: use iff' if left.boolean else 'a number'}")
        return applied(op, left, self._scope.formula(right) if left.boolean else self._scope.expression(right))

    def _new(
        self, kind: Kind, terms: tuple[Term, ...], where: str, label: str | None, why: str, by: Reasons = None
    ) -> Line:
        reasons = None if by is None else tuple(map(self._reason, several(by)))
        conditions = (*self._draft.claim.hypotheses, *(case.terms[0] for case in self._cases))
        for term in (term for term in terms if term.has_matrices):
            refuse_misfits(Claim(conditions, Term("defined", term)))
        line = Line(kind, terms, where, label_text(label), prose(why), reasons)
        if line.label and kind not in ("chain", "let"):  # whose labels are given by keyword only
            refuse_formula(line.label, self._scope)
        if line.label and self._labels.setdefault(line.label, line) is not line:
            raise InputError(f"duplicate label '{line.label}', first used at {self._labels[line.label].place}")
        return line

    def _write(self, line: Line) -> Line:
        if self._latest and self._latest._open:
            inner = self._lines[-1].place
            raise ProofError(
                line.place, f"this step is inside the case at {inner}, but is called on the block around it"
            )
        self._lines.append(line)
        return line

    def _reason(self, reason: Reason) -> Line | Term:
        if isinstance(reason, Block):
            if not reason._cases:
                raise InputError("a result is no reason until it is brought in with use()")
            return reason._cases[-1]
        if isinstance(reason, Line):
            return reason
        name = str(reason) if isinstance(reason, str | int) else None
        if name in self._labels:
            return self._labels[name]
        try:
            return self._scope.formula(reason)
        except InputError:
            if name and (_LABEL.fullmatch(name) or not re.search(r"[<>=≤≥≠]|\w\(", name)):
                raise InputError(f"no earlier step is labelled '{name}'{hint(name, self._labels)}") from None
            raise


class Proof(Block):
    """The proof of a result. Its statement has to follow from its steps."""

    @property
    def id(self) -> str:
        return self._draft.id

    def induction(self, variable: Source, start: Source = 0, label: str | None = None, *, why: str = "") -> Line:
        """From here on, assume the result at `variable - 1`, wherever that is at least `start`."""
        with at(caller()) as where:
            if any(line.kind == "induction" for line in self._lines):
                raise InputError("a proof has one induction: make the inner one a lemma")
            n, first = self._scope.expression(variable), self._scope.expression(start)
            if n.op != "int" or n in first.free:
                raise InputError("induction needs an integer variable, and a start that does not depend on it")
            if any(n in x.free for x in self._draft.claim.variables if x is not n):
                raise InputError(f"{n.value} is the size of a matrix, so there is no induction on it")
            terms = (n, first, induction(self._draft.claim, n, first))
            return self._write(self._new("induction", terms, where, label, why))
