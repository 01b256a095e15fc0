"""What has been found out about claims before, kept as one small JSON file each."""

from __future__ import annotations

import json
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

from workbench import caching
from workbench.kernel.terms import Claim, Term

_CHECKER = ("kernel", "notation", "grid", "prover", "derivation")


@cache
def checker_digest() -> str:
    """Changes whenever the code behind a verdict does."""
    root, digest = Path(__file__).parent.parent, sha256()
    for package in _CHECKER:
        for file in sorted((root / package).rglob("*.py")):
            digest.update(sha256(file.read_bytes()).digest())
    return digest.hexdigest()


class Cache:
    """An entry is found under a digest of the question and the checker, so one that is stale reads as missing."""

    def __init__(self, folder: Path | None) -> None:
        self._folder = folder
        self._digests: dict[Term, str] = {}

    def read(self, question: str, claim: Claim) -> Any:
        text = self._folder and caching.recall(self._folder, self.key(question, claim))
        return json.loads(text) if text else None

    def write(self, question: str, claim: Claim, answer: Any) -> None:
        if self._folder:
            caching.keep(self._folder, self.key(question, claim), json.dumps(answer, separators=(",", ":")).encode())

    def key(self, question: str, claim: Claim) -> str:
        return _digest(checker_digest(), question, *map(self._term, (*claim.hypotheses, claim.goal)))

    def _term(self, term: Term) -> str:
        if term not in self._digests:
            value = term.value
            if term.op == "call":
                parts = (*value.parameters, value.body, value.domain)
                value = (value.name, value.shown, *(part and self._term(part) for part in parts))
            self._digests[term] = _digest(term.op, value, *map(self._term, term.args))
        return self._digests[term]


def _digest(*parts: object) -> str:
    return sha256(ascii(parts).encode()).hexdigest()
