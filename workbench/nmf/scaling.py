"""The usual ways to put samples on one scale before they are factorized."""

from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import normalize

from workbench.errors import InputError
from workbench.nmf.matrices import Matrix, entries


def rescaled(Y: Matrix, scaling: str) -> Matrix:
    """`none`: as they are; `unit`: samples of norm 1; `tfidf`: the same, after common words have been weighed down."""
    match scaling:
        case "none":
            return Y
        case "unit":
            return normalize(Y)
        case "tfidf":
            return sparse.csr_array(TfidfTransformer().fit_transform(Y))
    raise InputError(f"scale has to be one of none, unit, tfidf, not {scaling!r}")


def is_mostly_zero(Y: Matrix) -> bool:
    return bool((Y != 0).sum() < 0.1 * Y.shape[0] * Y.shape[1])


def looks_like_text(Y: Matrix) -> bool:
    """Whole numbers, nearly all of them 0, as counts of words are."""
    return is_mostly_zero(Y) and not (entries(Y) % 1).any()
