"""A paper as its author wrote it: parsed, but not yet checked."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from workbench.derivation.findings import ErratumKind, Kind
from workbench.errors import InputError
from workbench.kernel.terms import Claim, Term
from workbench.kernel.values import Point
from workbench.prover.outcome import Verdict

if TYPE_CHECKING:
    from workbench.notation import Scope

CASES = ("case", "impossible")  # neighbouring lines of these kinds make one split
Instances = Callable[[], Iterable[Mapping[str, Any]]]


class ProofError(InputError):
    """A mistake in a proof file. The message starts with its file and line."""

    def __init__(self, place: str, cause: object) -> None:
        super().__init__(f"{place}: {cause}")


@dataclass(eq=False)
class Line:
    """One step of a proof. `findings.Kind` says what `terms` holds."""

    kind: Kind
    terms: tuple[Term, ...]
    place: str
    label: str | None = None
    why: str = ""
    by: tuple[Line | Term, ...] | None = None  # None: whatever is known at this point
    children: list[Line] = field(default_factory=list)
    use: Use | None = None


@dataclass(frozen=True)
class Use:
    target: str  # an id
    values: dict[str, Term]
    scope: Scope  # gives the target's other variables their values, by name


@dataclass(eq=False)
class Draft:
    """A result or an erratum."""

    id: str
    title: str
    claim: Claim
    scope: Scope
    place: str
    label: str | None
    why: str
    lines: list[Line] = field(default_factory=list)
    expected: Verdict = "proved"
    erratum: bool = False
    witness: Point | None = None
    repair: str | None = None
    ours: bool = False
    sizes: str = ""
    implied: int = 0  # how many of its hypotheses, the last ones, come from its shapes and from `at`
    instances: Instances | None = None  # if it is only to be tried at these
    kind: ErratumKind | None = None  # of an erratum
    constants: tuple[str, ...] = ()  # those that its paper declares


def walk(lines: list[Line]) -> Iterator[Line]:
    for line in lines:
        yield line
        yield from walk(line.children)
