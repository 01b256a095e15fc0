"""An audit as an HTML page."""

import os
import re
from pathlib import Path

from workbench.audit.findings import STATUSES, Audit, Finding
from workbench.files import publish
from workbench.kernel.terms import subterms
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
        can_typeset=_can_typeset,
    )
    publish(folder, {"audit.html": page, **typesetter.assets()}, job="audit")
    return Path(folder) / "audit.html"


def _can_typeset(link: Finding) -> bool:
    """The page typesets what was read, never an author's own LaTeX. The printer has no way to show some names."""
    parts = subterms(*filter(None, (link.term, link.difference)))
    names = (part.value.name if part.op == "call" else part.value for part in parts)
    return link.term is not None and not any(isinstance(name, str) and re.search("[{(]", name) for name in names)
