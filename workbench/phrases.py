"""Turns of phrase that messages and pages share."""

from collections.abc import Iterable


def count(n: int, noun: str, plural: str = "") -> str:
    return f"{n:,} {noun if n == 1 else plural or noun + 's'}"


def hint(name: str, known: Iterable[str]) -> str:
    """The end of a message about a name that is not known: the nearest that is, if any is near."""
    from difflib import get_close_matches

    return "".join(f"; did you mean '{near}'?" for near in get_close_matches(name, list(known), 1))
