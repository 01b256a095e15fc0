"""Files of claims: JSON Lines, a claim a line. A bad line costs only itself."""

from __future__ import annotations

import json
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import Any, NamedTuple

from workbench.errors import InputError
from workbench.kernel.terms import Claim
from workbench.notation.scope import Scope, Source, read_claim, several

OPTIONS = {"int": "integers", "real": "reals", "assume": "assume", "define": "define", "constant": "constants"}
OPTIONS |= {sort: sort for sort in ("sequence", "vector", "matrix", "random")}
# Other fields are the user's own, but one that looks like ours must not be passed over.
LOOKALIKES = {
    "integers": "int",
    "reals": "real",
    "assumptions": "assume",
    "hypotheses": "assume",
    "definitions": "define",
    "constants": "constant",
    "sequences": "sequence",
    "vectors": "vector",
    "matrices": "matrix",
}


class PosedClaim(NamedTuple):
    claim: Claim
    scope: Scope
    typed: tuple[Source, ...]  # the hypotheses and then the goal, as they were given


def pose(goal: Source, assume: Source | Iterable[Source] = (), **declarations: Any) -> PosedClaim:
    hypotheses = tuple(several(assume))
    return PosedClaim(*read_claim(goal, assume=hypotheses, **declarations), (*hypotheses, goal))


def read_claims(path: str | Path) -> Iterator[tuple[Any, PosedClaim | InputError]]:
    """Each claim under its id or, if it has none, the number of its line."""
    lines = [(number, line) for number, line in enumerate(Path(path).read_bytes().splitlines(), 1) if line.strip()]
    if not lines:
        raise InputError(f"{path} holds no claim")
    if (start := lines[0][1].removeprefix(BOM_UTF8).strip()) in (b"[", b"{"):
        raise InputError(f"{path} is JSON over several lines, from a lone {start.decode()}: write one claim a line")
    for number, line in lines:
        name = number
        try:
            fields = _fields(line)
            name = fields.get("id", number)
            entry: PosedClaim | InputError = _claim(fields)
        except InputError as error:
            entry = InputError(f"{path}:{number}: {error}")
        yield name, entry


def _fields(line: bytes) -> dict[str, Any]:
    def once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(dict(pairs)) < len(pairs):
            raise ValueError("a field is given twice")
        return dict(pairs)

    try:
        fields = json.loads(line.decode("utf-8-sig"), object_pairs_hook=once)
    except json.JSONDecodeError as error:  # whose own text would speak of line 1
        raise InputError(f"expected one JSON object a line: {error.msg} at column {error.colno}") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"expected one JSON object a line, in UTF-8: {error}") from None
    if not isinstance(fields, dict):
        raise InputError('expected a JSON object, such as {"claim": "x^2 >= 0"}')
    return fields


def _claim(fields: dict[str, Any]) -> PosedClaim:
    spellings = {key: key for key in ("claim", *OPTIONS)} | LOOKALIKES
    for key in fields:
        if key not in ("claim", *OPTIONS) and (close := get_close_matches(key.lower().strip(), spellings, 1, 0.9)):
            raise InputError(f"the field '{key}' is not known; did you mean '{spellings[close[0]]}'?")
    if not isinstance(fields.get("claim"), str):
        raise InputError("the field 'claim' has to be there, and to be text")
    options = {}
    for key, option in OPTIONS.items():
        options[option] = value = [] if fields.get(key) in (None, "") else fields[key]
        if key in ("vector", "matrix") and isinstance(value, dict):
            continue
        if not isinstance(value, str | list) or not all(isinstance(item, str) for item in value):
            raise InputError(f"the field '{key}' has to be text, or a list of texts")
    return pose(fields["claim"], **options)
