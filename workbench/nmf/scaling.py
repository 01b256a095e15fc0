"""The usual ways to put samples on one scale before they are factorized."""

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import normalize

from workbench.errors import InputError
from workbench.nmf.matrices import Matrix, canonical, divided, entries, row_sizes
from workbench.nmf.missing import roughly_filled, take_out

SCALINGS = ("none", "unit", "tfidf")


def rescaled(Y: Matrix, scaling: str) -> Matrix:
    """`none`: as they are; `unit`: samples of norm 1; `tfidf`: the same, after common words have been weighed down.

    A missing entry stays missing, and a rough guess at it counts towards its sample's norm.
    """
    if scaling not in SCALINGS:
        raise InputError(f"scale has to be one of {', '.join(SCALINGS)}, not {scaling!r}")
    if scaling == "none":
        return Y
    Y = canonical(Y)
    holes = take_out(Y)
    if scaling == "tfidf":
        weights = sparse.diags_array(TfidfTransformer().fit(Y).idf_.astype(Y.dtype))
        Y = Y @ weights if holes is not None else sparse.csr_array(Y) @ weights
    if holes is None:
        return normalize(Y)
    return divided(Y, row_sizes(roughly_filled(Y, holes))) + holes * np.nan


def is_mostly_zero(Y: Matrix) -> bool:
    return bool((Y != 0).sum() < 0.1 * Y.shape[0] * Y.shape[1])


def looks_like_text(Y: Matrix) -> bool:
    """Whole numbers, nearly all of them 0, as counts of words are."""
    return is_mostly_zero(Y) and not (entries(Y) % 1 > 0).any()
