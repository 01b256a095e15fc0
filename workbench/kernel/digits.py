"""Fractions as text, however long. `str` and `int` stop at 4,300 digits, and Decimal has no limit."""

import re
from decimal import Decimal
from fractions import Fraction


def rational_text(x: int | Fraction) -> str:
    """`-3/4`."""
    return f"{Decimal(x.numerator)}/{Decimal(x.denominator)}".removesuffix("/1")


def rational(text: str) -> Fraction:
    if not re.fullmatch(r"-?[0-9]+(/[0-9]+)?", text):
        raise ValueError(f"{text!r} is no fraction")
    return Fraction(*(int(Decimal(digits)) for digits in text.split("/")))
