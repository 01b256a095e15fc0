"""Warnings as a command shows them."""

import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def notes() -> Iterator[None]:
    """Print the warnings afterwards, clear of any progress bar, and without their places in the source."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("default", UserWarning)
        try:
            yield
        finally:  # what was assumed may explain an error
            for warning in caught:
                print(f"note: {warning.message}", file=sys.stderr)
