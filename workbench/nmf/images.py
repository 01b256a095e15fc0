"""Components as pictures."""

import io
from math import isqrt

import numpy as np

from workbench.nmf.matrices import Array, Matrix, dense


def square_shape(Y: Matrix) -> tuple[int, int] | None:
    """If the samples look like square images: entries side by side or a row apart are much closer than others."""
    side = isqrt(Y.shape[1])
    if side < 8 or side**2 != Y.shape[1] or side > 1024:
        return None
    some = dense(Y[:: max(Y.shape[0] // 50, 1)])
    beside, below, far = (np.nanmean(np.abs(some[:, lag:] - some[:, :-lag])) for lag in (1, side, side + side // 2))
    return (side, side) if max(beside, below) < 0.7 * far else None


def png(pixels: Array) -> bytes:
    """In grey, from black at 0 to white at the largest entry."""
    from PIL import Image

    file = io.BytesIO()
    Image.fromarray(np.rint(255 * (pixels / (pixels.max() or 1))).astype(np.uint8)).save(file, "png")
    return file.getvalue()
