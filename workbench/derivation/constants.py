"""Constants: names that stand for one value, so that no proof may give them another.

The kernel reads a claim as true for all values of its variables. A citation about a constant is true of one value only,
and so is whatever rests on it. Three of the ledger's rules look at other values: `instance`, `induction`, `every`.
"""

from collections.abc import Iterable, Mapping, Sequence

from workbench.kernel.ledger import Entry
from workbench.kernel.terms import Claim


class ConstantMisused(ValueError):
    def __init__(self, position: int, cause: str) -> None:
        super().__init__(cause)
        self.position = position  # of the entry in its ledger


class Constants:
    """The constants of each citation and result. A result comes after those that it uses."""

    def __init__(self) -> None:
        # By id: each constant of its statement, and the paper whose citations speak of it, if it rests on any.
        self._cited_in: dict[str, dict[str, str | None]] = {}

    def of(self, id: str) -> tuple[str, ...]:
        return tuple(self._cited_in.get(id, ()))

    def add_citation(self, id: str, claim: Claim, declared: Iterable[str]) -> None:
        names = set(declared)
        with_sizes = (part.value for x in claim.variables if x.value in names for part in x.free)  # of a matrix
        self._keep(id, claim, dict.fromkeys(with_sizes, id.partition("/")[0]))

    def add_result(self, id: str, claim: Claim, declared: Iterable[str], ledger: Sequence[Entry]) -> None:
        """A result also has the constants of what it uses, whichever paper declared them. Raises ConstantMisused."""
        cited_in: dict[str, str | None] = dict.fromkeys(declared)
        for position, entry in enumerate(ledger):
            for name, paper in self._cited_in.get(entry.source, {}).items():
                other = cited_in.get(name)
                if paper and other and paper != other:
                    cause = f"the papers '{other}' and '{paper}' each cite facts about a constant {name} of their own"
                    raise ConstantMisused(position, f"{cause}: rename one, or cite them all in one paper")
                cited_in[name] = other or paper
        self._refuse_other_values(ledger, set(cited_in))
        self._keep(id, claim, cited_in)

    def _refuse_other_values(self, ledger: Sequence[Entry], constants: set[str]) -> None:
        for position, entry in enumerate(ledger):
            if entry.rule == "induction" and (name := entry.terms[0].value) in constants:
                raise ConstantMisused(position, f"{name} is a constant, so there is no induction on it")
            if entry.rule == "every" and (name := entry.claim.goal.args[0].value) in constants:
                raise ConstantMisused(position, f"{name} is a constant, so it is no index")
            if entry.rule == "instance":
                # A result of a paper in which the name is a variable can still be used at any value.
                source = ledger[entry.draws_on[0]].source if ledger[entry.draws_on[0]].rule == "import" else None
                for x, value in zip(entry.terms[::2], entry.terms[1::2], strict=True):
                    if value is not x and x.value in (self.of(source) if source else constants):
                        whose = f" of {source}" if source else ""
                        raise ConstantMisused(position, f"{x.value} is a constant{whose}: it can take no other value")

    def _keep(self, id: str, claim: Claim, cited_in: Mapping[str, str | None]) -> None:
        self._cited_in[id] = {x.value: cited_in[x.value] for x in claim.variables if x.value in cited_in}
