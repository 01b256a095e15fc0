"""From findings to files, without typesetting the same report twice."""

import json
import os
from collections.abc import Callable, Iterable
from dataclasses import fields, is_dataclass
from functools import partial
from hashlib import sha256
from pathlib import Path

from workbench.derivation.cache import Cache
from workbench.derivation.findings import Findings
from workbench.kernel.storage import Table
from workbench.kernel.terms import TRUE, Claim, Term
from workbench.notation.points import dump_point

Files = dict[str, bytes]  # by relative path


def render(
    findings: Findings,
    formats: Iterable[str] = ("html", "md"),
    templates: str | os.PathLike[str] | None = None,
    cache: Cache | None = None,
    exports: Iterable[str] = (),
) -> dict[str, bytes]:
    """The report's files by relative path, in the formats `html`, `md` and `tex`.

    A file in the folder `templates` replaces the built-in template of its name. `cache` keeps the latest report of
    these papers, if it was made with the built-in templates. A result's page links to those of the paths `exports`
    that are its own.
    """
    formats = [formats] if isinstance(formats, str) else list(formats)
    exports = sorted(exports)
    typeset = partial(_typeset, findings, formats, templates, exports)
    return kept(cache if templates is None else None, "report", findings, [formats, exports], typeset)


def kept(cache: Cache | None, name: str, findings: Findings, more: object, make: Callable[[], Files]) -> Files:
    """What `make` returns, or last returned for these papers, if it depends only on the findings and `more`."""
    if cache is None:
        return make()
    slot = f"{name} {[paper.id for paper in findings.papers]}", Claim((), TRUE)
    digest = _digest(findings, more)
    match cache.read(*slot):
        case [earlier, texts] if earlier == digest:
            return {path: text.encode() for path, text in texts.items()}
    files = make()
    cache.write(*slot, [digest, {path: content.decode() for path, content in files.items()}])
    return files


def _typeset(
    findings: Findings, formats: list[str], templates: str | os.PathLike[str] | None, exports: list[str]
) -> Files:
    from workbench.report.pages import pages

    return pages(findings, formats, templates, exports)


def _digest(findings: Findings, more: object) -> str:
    """Of all that the report depends on: every field of the findings, and the code and templates that set them."""
    table = Table()

    def plain(value: object) -> object:
        if isinstance(value, Term):
            return table.add(value)
        if not is_dataclass(value):
            return repr(value)
        # A point's tables have keys that JSON does not take.
        parts = ((field.name, getattr(value, field.name)) for field in fields(value))
        return [dump_point(x) if name in ("witness", "example") else x for name, x in parts]

    digest = sha256(json.dumps([more, findings], default=plain).encode())
    digest.update(json.dumps(table.rows).encode())
    package = Path(__file__).parent
    for file in sorted([package.parent / "phrases.py", *package.glob("*.py"), *package.glob("templates/**/*.*")]):
        digest.update(sha256(file.read_bytes()).digest())
    return digest.hexdigest()
