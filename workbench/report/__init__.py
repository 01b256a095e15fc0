"""Findings as pages that a referee can read."""

from collections.abc import Iterable

from jinja2 import Environment, PackageLoader, select_autoescape
from latex2mathml.converter import convert
from markupsafe import Markup

from workbench.derivation.findings import Findings, flatten
from workbench.notation import to_latex

FORMATS = ("html", "md")


def render(findings: Findings, formats: Iterable[str] = ("html", "md")) -> dict[str, bytes]:
    """The report's files, by relative path."""
    environment = Environment(loader=PackageLoader(__name__), autoescape=select_autoescape())
    environment.filters.update(latex=to_latex, flatten=flatten, mathml=lambda term: Markup(convert(to_latex(term))))
    names = [f"index.{suffix}" for suffix in formats if suffix in FORMATS]
    return {name: environment.get_template(name).render(findings=findings).encode() for name in names}
