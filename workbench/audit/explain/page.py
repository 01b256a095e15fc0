"""An audit as an HTML page."""

import os
from pathlib import Path

from workbench.audit.explain.typeset import typeset
from workbench.audit.findings import STATUSES, Audit, Finding
from workbench.audit.interpret.links import APPROXIMATE
from workbench.files import publish
from workbench.report.prose import Math
from workbench.report.typesetting import Typesetter


def write_report(audit: Audit, folder: str | os.PathLike[str]) -> Path:
    """Write the page and its styles into the folder, and give the page's path."""
    typesetter = Typesetter("html")
    page = typesetter.page(
        "audit.html",
        "audit",
        audit=audit,
        groups={status: [x for x in audit.links if x.status == status and not x.repeats] for status in STATUSES},
        several_files=len({link.file for link in audit.links}) > 1,
        as_read=_formula,
        can_typeset=typeset,
        around_the_fix=_around_the_fix,
    )
    publish(folder, {"audit.html": page, **typesetter.assets()}, job="audit")
    return Path(folder) / "audit.html"


def _formula(link: Finding) -> Math | None:
    """The page typesets what was read, never an author's own LaTeX."""
    if not link.read:
        return None
    sides = [typeset(side) for side in link.read.args]
    is_exact = link.relation not in APPROXIMATE
    latex = typeset(link.read) if is_exact or None in sides else r" \approx ".join(map(str, sides))
    return Math(latex) if latex else None


def _shared(first: str, second: str) -> int:
    """How many characters they start with alike."""
    return next(
        (i for i, (a, b) in enumerate(zip(first, second, strict=False)) if a != b), min(len(first), len(second))
    )


def _around_the_fix(link: Finding) -> tuple[str, str, str, str] | None:
    """The source before the piece that the suggestion changes, that piece and the new one, and the source after."""
    source = f"{link.left} {link.relation} {link.right}"
    if not link.suggestion or not (place := source.rfind(link.suggestion[0]) + 1):
        return None
    old, new = link.suggestion
    head = _shared(old, new)
    tail = _shared(old[head:][::-1], new[head:][::-1])
    start, end = place - 1 + head, place - 1 + len(old) - tail
    return source[:start], source[start:end], new[head : len(new) - tail], source[end:]
