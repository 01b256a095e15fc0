"""Lean's names for an author's variables and definitions."""

import re
from functools import cache
from importlib.resources import files

FIELD = "𝕂"
_PARTS = ("numbers", "polynomials", "signs", "terms", "atoms", "certificates")
_OURS = {FIELD, "cited", "citations", "denial", "earlier", "functions", "point", "this", "Cited", "Paper"}
_SIMPLE = re.compile(r"[A-Za-zα-κμ-ωΑ-ΟΡΤ-Ωℓ](\d*|(_[A-Za-z\d]+)+)'*")  # Lean keeps λ, Π and Σ for itself


@cache
def checker() -> str:
    """The part that every file has."""
    return "\n".join((files(__package__) / "templates" / f"{part}.lean").read_text("utf-8") for part in _PARTS)


@cache
def _taken() -> set[str]:
    """What a name of the author's must not hide."""
    return _OURS | set(re.findall(r"\b[A-Za-z]\w{2,}", checker()))


def identifier(name: str) -> str:
    """Different names stay different. In guillemets, none can be a keyword."""
    if _SIMPLE.fullmatch(name):
        return name
    return f"«{name}{'°' * (name in _taken())}»"


def title_name(id: str) -> str:
    """`rlct-nmf/lemma-4.4` is `rlct_nmf.lemma_4_4`, where that leaves no doubt of the id."""
    parts = [re.sub(r"(?<=\d)\.(?=\d)|(?<!\d)-|-(?!\d)", "_", part) for part in id.split("/")]
    plain = (re.fullmatch(r"[a-z][a-z\d]*(_[a-z\d]+)+", part) for part in parts)
    return ".".join(
        part if is_plain and "_" not in written else f"«{written}»"
        for part, is_plain, written in zip(parts, plain, id.split("/"), strict=True)
    )


def numbered(letter: str, n: int) -> str:
    """No author's name ends in a lowered digit."""
    return letter + str(n).translate(str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉"))
