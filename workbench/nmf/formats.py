"""Numbers as the pages and the commands print them."""

from math import floor, isfinite, log10


def number(value: float) -> str:
    """Counts in full, and other numbers to four figures, or to the unit if that is more."""
    if isinstance(value, int) or value == 0 or not isfinite(value):
        return f"{value:,.0f}"
    if not 1e-4 <= abs(value) < 1e12:
        return f"{value:.3e}"
    return f"{value:,.{max(3 - floor(log10(abs(value))), 0)}f}"


def percent(share: float) -> str:
    return f"{share:.1%}"
