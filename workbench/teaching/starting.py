"""A first proof file."""

import re
from os import PathLike
from pathlib import Path
from string import Template

from workbench.errors import InputError

_STARTER = Template('''\
"""Check this file with `workbench verify`. With --watch, it is checked again whenever you save it."""

from workbench import Paper, step

paper = Paper("$id", "The title of the paper", integers="n", reals="x, y")

with paper.lemma("1", "x/y + y/x >= 2", assume=["x > 0", "y > 0"]) as lemma:
    lemma.chain(
        "x/y + y/x",
        step("= (x^2 + y^2)/(x y)", "1", why="Take a common denominator."),
        step("= (x - y)^2/(x y) + 2", "2", why="Complete the square."),
        step(">= 2", "3", why="The fraction is not negative."),
    )
''')


def new(name: str | PathLike[str]) -> Path:
    """Start the proof file NAME.py, which passes as it stands. Nothing is ever overwritten."""
    path = Path(name)
    id = path.name.removesuffix(".py")
    if not re.fullmatch(r"\w([\w.-]{0,98}\w)?", id):
        raise InputError(f"a paper's name is up to 100 letters, digits, dots and hyphens, such as my-paper, not '{id}'")
    if id.casefold() in ("workbench", "__init__"):
        raise InputError(f"Python gives {id}.py a meaning of its own: choose another name")
    path = path.with_name(f"{id}.py")
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(_STARTER.substitute(id=id))
    except FileExistsError:
        raise InputError(f"{path} exists already, and was left as it is") from None
    return path
