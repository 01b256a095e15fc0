"""What the prover says of a claim."""

from dataclasses import dataclass, field
from typing import Any, Literal

from workbench.kernel.certificates import Replay
from workbench.kernel.values import Point

Verdict = Literal["proved", "refuted", "undefined", "vacuous", "tested", "unknown", "cited"]
Evidence = Literal["certificate", "enumeration", "solver"]


@dataclass(frozen=True)
class Outcome:
    verdict: Verdict
    evidence: Evidence | None = None
    witness: Point | None = None  # where the claim is false or undefined
    example: Point | None = None  # where the hypotheses of a proved claim hold
    certificate: dict[str, Any] | None = None  # JSON, for `kernel.certificates.check`
    used: tuple[int, ...] = ()  # the hypotheses that the proof needs, or that clash
    notes: tuple[str, ...] = ()  # for the reader: what was tried, what would help
    replay: Replay | None = field(default=None, compare=False, repr=False)  # the kernel's check of the certificate
