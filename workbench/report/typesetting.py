"""Jinja, set up so that whatever a template prints comes out right in its format."""

import os
import traceback
from base64 import b64encode
from pathlib import Path
from typing import Any

from jinja2 import (
    ChoiceLoader,
    Environment,
    FileSystemLoader,
    PrefixLoader,
    StrictUndefined,
    TemplateNotFound,
    TemplateSyntaxError,
    pass_context,
)
from markupsafe import Markup

from workbench.errors import InputError
from workbench.kernel.terms import Term
from workbench.phrases import count
from workbench.report.drawing import Drawing
from workbench.report.formats import FORMATS, relative
from workbench.report.prose import SYMBOL, Link, Math, Symbol, display, latex, prose, series

TEMPLATES = Path(__file__).parent / "templates"

_FONTS = (
    ("Workbench Math", "normal", 400, "latinmodern-math"),
    ("Workbench Text", "normal", 400, "lmroman10-regular"),
    ("Workbench Text", "italic", 400, "lmroman10-italic"),
    ("Workbench Text", "normal", 700, "lmroman10-bold"),
)
# Jinja's own brackets are everywhere in LaTeX.
_LATEX_SYNTAX: dict[str, Any] = {
    "block_start_string": "<%",
    "block_end_string": "%>",
    "variable_start_string": "<<",
    "variable_end_string": ">>",
    "comment_start_string": "<#",
    "comment_end_string": "#>",
}


class Typesetter:
    """Prints pages in one format. `{{ x }}` escapes a string, typesets a formula and resolves a link.

    A template in the folder `templates` replaces the built-in one of its name, which stays within reach as
    `default/NAME`.
    """

    def __init__(self, suffix: str, templates: str | os.PathLike[str] | None = None) -> None:
        if suffix not in FORMATS:
            raise InputError(f"there is no format '{suffix}'; there are {', '.join(FORMATS)}")
        if templates is not None and not Path(templates).is_dir():
            raise InputError(f"{templates}: there is no such folder of templates")
        self.format, self._here = FORMATS[suffix], ""
        self._folder = None if templates is None else Path(templates).resolve()
        built_in = FileSystemLoader(TEMPLATES)
        own = [FileSystemLoader(self._folder, encoding="utf-8-sig")] if self._folder else []
        self._environment = Environment(
            loader=ChoiceLoader([*own, built_in, PrefixLoader({"default": built_in})]),
            autoescape=True,
            # Asking for the context stops Jinja from turning constants into strings before they get here.
            finalize=pass_context(lambda _, value: Markup(self._write(value))),
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
            auto_reload=False,
            optimized=False,  # compiling takes longer than folding constants would save
            **_LATEX_SYNTAX if suffix == "tex" else {},
        )
        self._environment.filters.update(
            prose=prose, series=series, counted=count, display=display, symbols=SYMBOL.split
        )
        self._environment.globals.update(address=self._address, asset=lambda path: Markup(relative(self._here, path)))

    def page(self, template: str, here: str, /, **context: Any) -> bytes:
        """The page whose path, without its suffix, is `here`."""
        self._here = here
        try:
            return self.format.finish(self._environment.get_template(template).render(context)).encode()
        except TemplateSyntaxError as error:
            raise InputError(f"{error.filename}:{error.lineno}: {error.message}") from error
        except Exception as error:
            if not self._folder:
                raise
            frames = traceback.extract_tb(error.__traceback__)
            own = [f"{f.filename}:{f.lineno}" for f in frames if Path(f.filename).is_relative_to(self._folder)]
            cause = f"there is no template '{error.name}'" if isinstance(error, TemplateNotFound) else error
            raise InputError(f"{own[-1] if own else self._folder}: {cause}") from error

    def picture(self, drawing: Drawing) -> bytes:
        """An SVG file that stands alone; the format is HTML. On a page, print `svg(drawing)` of `drawing.html`."""
        return self.page("picture.svg", "", drawing=drawing)

    def assets(self) -> dict[str, bytes]:
        """What `base.html` links to. The fonts are inside a stylesheet, since browsers keep local files apart."""
        faces = "".join(
            f'@font-face {{ font-family: "{family}"; font-style: {style}; font-weight: {weight}; src: url('
            f"data:font/woff2;base64,{b64encode((TEMPLATES / 'fonts' / f'{file}.woff2').read_bytes()).decode()}); }}\n"
            for family, style, weight, file in _FONTS
        )
        notice = "/* Latin Modern, by B. Jackowski, J. M. Nowacki and P. Strzelczyk, under the GUST Font License. */\n"
        return {"style.css": self.page("style.css", "style"), "fonts.css": (notice + faces).encode()}

    def _write(self, value: Any) -> str:
        match value:
            case Markup():
                return value
            case tuple() | list():
                return "".join([self._write(part) for part in value])
            case Term():
                return self.format.math(latex(value))
            case Math():
                return self.format.math(value.latex)
            case Symbol():
                return self.format.symbol(value.name)
            case Link():
                return self.format.link(self._write(value.text), self._address(value.page, value.anchor))
            case None:
                return ""
            case float():
                return f"{round(value, 1) + 0:g}"
        return self.format.text(str(value))

    def _address(self, page: str, anchor: str = "") -> Markup:
        return Markup(self.format.address(self._here, page, anchor))
