"""The names that `--range` gives values to: variables, and arrays such as `q(1..8)`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from math import prod

from workbench.errors import InputError
from workbench.grid.question import IntegerArray
from workbench.kernel.evaluation import evaluate
from workbench.notation import Scope

MAX_ENTRIES = 100  # of all arrays together

_ENDS = r"(.+?)\.{2,3}(.+)"
_NAME = re.compile(r"[^\s,(]+(?:\s*\((?:[^()]|\([^()]*\))*\))?|[^\s,]+")


def read_ranges(options: Iterable[str]) -> dict[str, range]:
    """From texts such as `M,N=1..100` and `q(1..8)=1..8`."""
    ranges: dict[str, range] = {}
    for option in options:
        if not (match := re.fullmatch(rf"([^=]+)=(?:{_ENDS}|(\s*[-−]?\d+\s*))", option)):
            raise InputError(f"--range {option}: expected a name and two ends, as in M=1..100")
        values = _range(match[2] or match[4], match[3] or match[4], option)
        for name in _NAME.findall(match[1]):
            if name in ranges:
                raise InputError(f"{name} has two ranges")
            ranges[name] = values
    return ranges


def read_arrays(ranges: Mapping[str, range]) -> dict[str, IntegerArray]:
    """The arrays among the keys."""
    arrays = {text: _array(text) for text in ranges if "(" in text}
    entries = sum(prod(span.stop - span.start for span in array.indices) for array in arrays.values())
    if entries > MAX_ENTRIES:
        raise InputError(f"arrays have at most {MAX_ENTRIES} entries in all, and these have {entries:,}")
    return arrays


def _array(text: str) -> IntegerArray:
    head = re.fullmatch(r"([^(]+)\((.+)\)\s*", text)
    spans = [re.fullmatch(_ENDS, part) for part in head[2].split(",")] if head else []
    if not head or not all(spans):
        raise InputError(f"--range {text}: an array has two ends for each index, as in q(1..8) or A(1..3, 1..3)")
    indices = tuple(_range(span[1], span[2], text) for span in spans if span)
    if not all(indices):
        raise InputError(f"--range {text}: the array has no entries")
    names = list(Scope(head[1]).variables)
    if len(names) != 1:
        raise InputError(f"--range {text}: an array has one name")
    return IntegerArray(names[0], indices)


def _range(first: str, last: str, option: str) -> range:
    return range(_end(first, option), _end(last, option) + 1)


def _end(text: str, option: str) -> int:
    try:
        if (value := evaluate(Scope().expression(text), {})) == int(value):
            return int(value)
    except (InputError, ArithmeticError, TypeError):
        pass
    remedy = "write it as 1000 or 10^3, or use --assume to bound by a variable"
    raise InputError(f"--range {option}: '{text}' is not a whole number; {remedy}")
