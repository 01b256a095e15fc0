"""What an audit says of each link."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

from workbench.audit.rules import Rule
from workbench.kernel.terms import Claim, Term
from workbench.notation import to_text

Status = Literal["wrong", "confirmed", "unconfirmed", "skipped"]
STATUSES: tuple[Status, ...] = ("wrong", "confirmed", "unconfirmed", "skipped")


class Assumption(NamedTuple):
    """A definition, a hypothesis or an earlier equation, from the prose or from a comment."""

    term: Term
    line: int
    text: str

    def __str__(self) -> str:
        return f"{self.text} (line {self.line})"


@dataclass(frozen=True)
class Finding:
    status: Status
    reason: str
    file: Path = Path()
    line: int = 0  # of the relation; for a wrong link, of the slip if that could be placed
    cell: int | None = None  # in a notebook, whose reader sees no lines
    left: str = ""  # LaTeX, with macros expanded
    relation: str = ""
    right: str = ""
    evidence: str | None = None  # of a confirmed link: "expansion", "digits", "sympy", "numerics", or the prover's
    rule: Rule | None = None  # of a link that fails: the rule of thumb that decided
    assumptions: tuple[Assumption, ...] = ()  # that the status rests on
    witness: Mapping[str, str] | None = None
    values: tuple[str, str] | None = None  # of the two sides at the witness
    difference: Term | None = None  # left less right
    suggestion: tuple[str, str] | None = None  # a piece of the source, and what would be right in its place
    term: Term | None = None  # the link as it was read, if the notation can say it
    read: Term | None = None  # likewise, with the operations that only documents have
    claim: Claim | None = None  # what was proved, where that is a reduced form of the link
    given: tuple[Term, ...] = ()  # the definitions and hypotheses under which it was judged
    displayed: bool = False  # rather than in running text
    repeats: bool = False  # it points at the same slip as the link before it
    continues: int | None = field(default=None, repr=False)  # the index of the link that ends in its left side

    def as_json(self) -> dict[str, Any]:
        plain = ("line", "status", "reason", "witness", "left", "relation", "right", "displayed", "evidence", "values")
        return {
            "file": str(self.file),
            "cell": self.cell,
            **{name: getattr(self, name) for name in plain},
            "rule": self.rule and self.rule.label,
            "assumptions": [{"text": x.text, "line": x.line} for x in self.assumptions],
            "difference": self.difference and to_text(self.difference),
            "suggestion": self.suggestion and dict(zip(("old", "new"), self.suggestion, strict=True)),
        }

    @property
    def is_warning(self) -> bool:
        """Whether it is true, but looks like a slip."""
        return self.rule is Rule.HIDDEN_SLIP

    @property
    def counterexample(self) -> str:
        point = ", ".join(f"{name} {'' if x.startswith('≈') else '= '}{x}" for name, x in (self.witness or {}).items())
        sides = "the left side is {} and the right side is {}".format(*self.values) if self.values else "it fails"
        return f"at {point}, {sides}" if point else sides * bool(self.values)

    def details(self) -> list[str]:
        """For a wrong link: the counterexample, the difference and the suggestion, a line each."""
        lines = [self.counterexample] * bool(self.counterexample)
        if self.difference:
            lines.append(f"left - right = {to_text(self.difference)}")
        if self.suggestion:
            lines.append("it would hold with  {1}  in place of  {0}".format(*self.suggestion))
        if self.rule:
            lines.append(f"rule {self.rule.label}: {self.rule.value}")
        return lines


@dataclass(frozen=True)
class Audit:
    path: Path
    links: tuple[Finding, ...]
    notes: tuple[str, ...]  # about what was not read

    def __repr__(self) -> str:
        return f"<Audit of {self.path}, {self.summary}>"

    @property
    def counts(self) -> dict[Status, int]:
        return {status: sum(link.status == status for link in self.links) for status in STATUSES}

    @property
    def summary(self) -> str:
        counts = ", ".join(f"{count} {status}" for status, count in self.counts.items())
        return f"{len(self.links)} link{'s' * (len(self.links) != 1)}: {counts}"

    @property
    def status(self) -> int:
        """The command's exit status."""
        return int(self.counts["wrong"] > 0)

    def as_json(self) -> dict[str, Any]:
        return {"links": [link.as_json() for link in self.links], "counts": self.counts, "notes": list(self.notes)}
