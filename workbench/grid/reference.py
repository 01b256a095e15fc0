"""The plain box, visited with the kernel's evaluator: slow, obvious, and the measure of every faster route."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import product

from workbench.grid.tally import Tally
from workbench.kernel.evaluation import Point, standing
from workbench.kernel.numbers import Undecided
from workbench.kernel.terms import Claim


def survey(claims: Sequence[Claim], ranges: Mapping[str, range]) -> list[Tally]:
    """Each claim's tally over all the variables that `ranges` names. Real variables take the integer values too."""
    return [_visit(claim, ranges) for claim in claims]


def _visit(claim: Claim, ranges: Mapping[str, range]) -> Tally:
    counts = Counter[str]()
    witness: Point | None = None
    example: Point | None = None
    for values in product(*map(sorted, ranges.values())):
        point = dict(zip(ranges, values, strict=True))
        try:
            found = standing(claim, point)
        except Undecided:
            counts["undecided"] += 1
            continue
        counts[found] += 1
        if example is None and found != "outside":
            example = point
        if witness is None and found in ("false", "undefined"):
            witness = point
    violations = counts["false"] + counts["undefined"]
    return Tally(counts["true"] + violations, violations, witness, example, counts["undecided"])
