"""What a certificate about sums and matrices does, in a sentence."""

from typing import Any

from workbench.kernel.terms import Claim
from workbench.report.parts import Paragraph
from workbench.report.prose import series

_DETERMINANTS = "takes determinants apart"
_MOVES = {  # by the law that shows it
    "shift": "shifts an index",
    "split": "splits a sum in two",
    "product below": "bounds each factor of a product by an exponential",
    "spectrum": "passes to the eigenvalues",
    "cholesky": "writes a definite matrix as a product of a matrix and its transpose",
    "instance": "uses what is known of every index",
    "inverse": "uses that a matrix times its inverse is the identity",
    "cancellation": "multiplies by an invertible matrix",
    "quadratic form": "uses the sign of a definite matrix’s quadratic form",
    "det of product": _DETERMINANTS,
    "det of multiple": _DETERMINANTS,
    "det of blocks": _DETERMINANTS,
    "tangent": "bounds a function by its tangent",
    "sign of a sum": "compares sums term by term",
}


def in_indices(certificate: dict[str, Any], claim: Claim) -> Paragraph:
    used = {line[1] for line in certificate["lines"] if line[0] == "law"}
    moves = list(dict.fromkeys(move for law, move in _MOVES.items() if law in used))
    moves += ["argues by induction"] * bool(certificate.get("induction"))
    if any(x.op == "random" for x in claim.variables):
        opening, scope = "With each expectation written as a weighted sum over outcomes", "the distribution"
    elif claim.has_matrices:
        opening, scope = "Written in indices and multiplied out", "the sizes"
    else:
        opening, scope = "With the sums multiplied out", "their lengths"
    if not moves:
        return Paragraph(f"{opening}, the step is a matter of arithmetic, whatever {scope}.")
    return Paragraph((f"{opening}, the step holds whatever {scope}. The certificate ", series(moves), "."))
