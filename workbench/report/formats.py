"""How each format writes text, mathematics and links. Whatever a user wrote stays text."""

import html
import posixpath
import re
import unicodedata
from abc import ABC, abstractmethod
from hashlib import sha256
from urllib.parse import quote

from workbench.notation.latex import name_latex
from workbench.notation.names import LETTERS
from workbench.report.prose import glyphs


class Format(ABC):
    suffix: str

    @abstractmethod
    def text(self, text: str) -> str: ...

    @abstractmethod
    def math(self, latex: str) -> str: ...

    @abstractmethod
    def link(self, markup: str, address: str) -> str: ...

    def symbol(self, name: str) -> str:
        return self.math(name_latex(name))

    def address(self, here: str, page: str, anchor: str) -> str:
        path = "" if page == here and anchor else f"{relative(here, page)}.{self.suffix}"
        return path + (anchor and f"#{quote(anchor)}")

    def finish(self, page: str) -> str:
        return page


def relative(here: str, path: str) -> str:
    """The address of a file of the report, as the page `here` writes it."""
    folder = posixpath.dirname(here)
    if folder and path.startswith(f"{folder}/"):
        return quote(path.removeprefix(f"{folder}/"))
    return quote("../" * here.count("/") + path)


class Html(Format):
    suffix = "html"

    def text(self, text: str) -> str:
        return html.escape(text)

    def math(self, latex: str) -> str:
        from workbench.report.mathml import mathml

        return mathml(latex)

    def link(self, markup: str, address: str) -> str:
        return f'<a href="{address}">{markup}</a>'

    def finish(self, page: str) -> str:
        # A line may break after any <math>, which would leave its comma to start the next.
        return re.sub(r"(</math>(?:</formula-part>)*)([,.;:)]+)(?=[\s<])", r"<mtext>\2</mtext>\1", page)


# GitHub stops typesetting a page once its formulas and their opening braces number more than this.
GITHUB_BRACES = 2000
_FORMULA = re.compile(r"\$`[^`]*`\$")
_NEEDLESS_BRACES = re.compile(r"(?<=[_^])\{([A-Za-z0-9]|\\top)\}")


def _bare(group: re.Match[str]) -> str:
    return group[1] + " " * group[1].startswith("\\")


class Markdown(Format):
    """GitHub's dialect."""

    suffix = "md"

    def text(self, text: str) -> str:
        text = re.sub(r"[\\`*_\[\]|~#]|^[-+=]", r"\\\g<0>", text)
        text = re.sub(r"^(\d+)([.)](?: |$))", r"\1\\\2", text)  # or it would start a list
        # GitHub looks for mathematics after it has undone escapes, but not across a tag.
        return html.escape(text, quote=False).replace("$", "<span>$</span>").replace("\n", " ")

    def math(self, latex: str) -> str:
        return f"$`{latex}`$"

    def symbol(self, name: str) -> str:
        """Not as mathematics, so that it can stand in a link."""
        letter, _, subscript = name.replace("_tilde", "\N{COMBINING TILDE}").partition("_")
        return f"<i>{letter}</i>" + (subscript and f"<sub>{subscript}</sub>")

    def link(self, markup: str, address: str) -> str:
        return f"[{markup}]({address})"

    def finish(self, page: str) -> str:
        if sum(1 + formula.count("{") for formula in _FORMULA.findall(page)) > GITHUB_BRACES:
            page = _FORMULA.sub(lambda formula: _NEEDLESS_BRACES.sub(_bare, formula[0]), page)
        return re.sub(r"\n{3,}", "\n\n", re.sub(r"(?m)^ (?=\S)|(?<=\S) $", "", page)).strip() + "\n"


_SPECIALS = {
    **{character: f"\\{character}" for character in "#$%&_{}"},
    **{character: f"{{{character}}}" for character in "[]*"},  # a command before them would take them for options
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "`": r"\textasciigrave{}",
    "\n": " ",
    "\N{NO-BREAK SPACE}": "~",
}
_SYMBOLS = LETTERS | dict(
    zip(
        "≤≦≥≧≠≈≡±×·⋅÷∞∈∉⊂⊆∪∩∅∀∃¬∧∨→←↦⇒⟹⇔⟺∑∏∫∂∇√⊙⊘⊗‖⌊⌋⌈⌉⟨⟩∘✓○●■▲◆▼★",
        """le leqq ge geqq ne approx equiv pm times cdot cdot div infty in notin subset subseteq cup cap varnothing
        forall exists neg wedge vee to leftarrow mapsto Rightarrow implies Leftrightarrow iff sum prod int partial nabla
        surd odot oslash otimes Vert lfloor rfloor lceil rceil langle rangle circ checkmark circ bullet blacksquare
        blacktriangle blacklozenge blacktriangledown bigstar""".split(),  # noqa: SIM905
        strict=True,
    )
)
_FORMULAS = {character: f"\\{name}" for character, name in _SYMBOLS.items()} | {"−": "-", "′": "'", "≔": ":="}
_NATIVE = "ßæÆœŒøØłŁđĐðÐþÞı–—‘’“”„«»‹›…§¶†‡°©®£€¡¿½¼¾"  # pdflatex reads these as they are
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328\u0323",
                    "`'^~=u.\"rHvckd", strict=True))  # fmt: skip


class Latex(Format):
    """For pdflatex. All pages make one document."""

    suffix = "tex"

    def text(self, text: str) -> str:
        text = "".join(map(_latex_character, unicodedata.normalize("NFC", text)))
        return re.sub(r"([-,'])(?=\1)", r"\1{}", text)  # no ligatures

    def math(self, latex: str) -> str:
        latex = re.sub(r"[^\x00-\x7f]", lambda letter: _latex_character(letter[0]), latex)
        if glyphs(latex) > 50 and r"\begin" not in latex:  # TeX breaks no line between \left and \right
            latex = latex.replace(r"\left(", r"\biggl(").replace(r"\right)", r"\biggr)")
        return "$" + re.sub(r"\\text\{ (and|or) \}", r"\g<0>\\allowbreak", latex) + "$"

    def link(self, markup: str, address: str) -> str:
        return rf"\hyperlink{{{address}}}{{{markup}}}"

    def address(self, here: str, page: str, anchor: str) -> str:
        return sha256(f"{page}#{anchor}".encode()).hexdigest()[:12]


def _latex_character(character: str) -> str:
    if character in _SPECIALS:
        return _SPECIALS[character]
    if " " <= character <= "~" or character in _NATIVE:
        return character
    if character in _FORMULAS:
        return rf"\ensuremath{{{_FORMULAS[character]}}}"
    kind, parts = unicodedata.decomposition(character), unicodedata.normalize("NFKD", character)
    base, marks = parts[0], parts[1:]
    if kind.startswith(("<sub>", "<super>")) and not marks:
        return rf"\text{'sub' if kind.startswith('<sub>') else 'super'}script{{{_latex_character(base)}}}"
    if kind and base.isascii() and all(mark in _ACCENTS for mark in marks):
        text = _latex_character(base)
        for mark in marks:
            text = f"\\{_ACCENTS[mark]}{{{text}}}"
        return text
    return f"{{[U+{ord(character):04X}]}}"  # pdflatex's fonts do not have it


FORMATS: dict[str, Format] = {format.suffix: format for format in (Html(), Markdown(), Latex())}
