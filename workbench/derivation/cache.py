"""What has been found out about claims before, kept as one small JSON file each."""

from __future__ import annotations

import json
import os
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

from platformdirs import user_cache_path

from workbench.kernel.terms import Claim, Term

_CHECKER = ("kernel", "notation", "grid", "prover", "derivation")


def default_folder() -> Path:
    """The user's own, because its entries are believed: one that came along with a proof file could say anything."""
    return Path(os.environ.get("WORKBENCH_CACHE") or user_cache_path("proof-workbench", appauthor=False))


@cache
def checker_digest() -> str:
    """Changes whenever the code behind a verdict does."""
    root, digest = Path(__file__).parent.parent, sha256()
    for package in _CHECKER:
        for file in sorted((root / package).rglob("*.py")):
            digest.update(sha256(file.read_bytes()).digest())
    return digest.hexdigest()


class Cache:
    """An entry is found under a digest of the question and the checker, and is sealed with a digest of that and of its
    own text. One that is stale, damaged or misplaced therefore reads as missing."""

    def __init__(self, folder: Path | None) -> None:
        self._folder = folder
        self._digests: dict[Term, str] = {}

    def read(self, question: str, claim: Claim) -> Any:
        if self._folder:
            with suppress(OSError):
                key = self.key(question, claim)
                seal, _, text = (self._folder / key).read_bytes().partition(b"\n")
                if seal == _seal(key, text):
                    return json.loads(text)
        return None

    def write(self, question: str, claim: Claim, answer: Any) -> None:
        if self._folder:
            with suppress(OSError):  # a folder that cannot be written costs time, and nothing else
                if not self._folder.is_dir():
                    self._folder.mkdir(parents=True, exist_ok=True)
                    (self._folder / ".gitignore").write_text("*\n")
                key, text = self.key(question, claim), json.dumps(answer, separators=(",", ":")).encode()
                with NamedTemporaryFile(dir=self._folder, delete=False) as file:
                    file.write(_seal(key, text) + b"\n" + text)
                os.replace(file.name, self._folder / key)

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


def _seal(key: str, text: bytes) -> bytes:
    return sha256(key.encode() + text).hexdigest().encode()
