"""Telling a folder's proof files from the other programs in it, without running any."""

import ast
import re
from collections.abc import Iterator
from inspect import getmembers, isfunction
from pathlib import Path
from typing import NamedTuple
from warnings import catch_warnings

from workbench.derivation.paper import Paper
from workbench.derivation.proof import Proof
from workbench.errors import InputError

_STATES = re.compile(rb"\bPaper\s*\(|\.(result|lemma|proposition|theorem|corollary|erratum)\s*\(")
_METHODS = {name for cls in (Paper, Proof) for name, _ in getmembers(cls, isfunction) if not name.startswith("_")}
_CALLS_A_METHOD = re.compile(rf"\.({'|'.join(sorted(_METHODS))})\s*\(".encode())


class _Outline(NamedTuple):
    states: bool  # it makes a paper or a step, or states a result
    imports: set[str]  # every part of every name that it imports
    writes: bool  # it names a method of a paper or a proof, though `chain` or `use` may as well be another library's
    helps: bool  # it does so inside a function, which another file may call


def proof_files(path: Path) -> list[Path]:
    """A file itself. Of a folder and those below it, the files that state something or add to what others state."""
    if not path.is_dir():
        if path.suffix != ".py":
            raise InputError(f"{path}: a proof file is Python, and its name ends in .py")
        return [path]
    outlines = {file: _outline(file.read_bytes()) for file in _python_files(path)}
    modules: dict[str, list[_Outline]] = {}
    for file, outline in outlines.items():
        modules.setdefault(file.stem, []).append(outline)
        if file.stem == "__init__":  # which `from . import` reaches, and so does the name of its folder
            modules.setdefault(file.parent.name, []).append(outline)
    return [file for file, outline in outlines.items() if outline.states or _adds_to_a_paper(outline, modules)]


def _adds_to_a_paper(outline: _Outline, modules: dict[str, list[_Outline]]) -> bool:
    """A program that only reads a paper, to plot it or to verify it, is not run."""
    imported, seen, pending = list[_Outline](), set[str](), set(outline.imports)
    while pending:
        seen.add(name := pending.pop())
        for module in modules.get(name, ()):
            imported.append(module)
            pending |= module.imports - seen
    return any(module.states for module in imported) and (outline.writes or any(module.helps for module in imported))


def _python_files(folder: Path) -> Iterator[Path]:
    for child in sorted(folder.iterdir()):
        if child.name.startswith(".") or (child / "pyvenv.cfg").exists():
            continue
        if child.is_dir() and not child.is_symlink():
            yield from _python_files(child)
        elif child.suffix == ".py":
            yield child


def _outline(source: bytes) -> _Outline:
    try:
        with catch_warnings(action="ignore"):  # of bad escapes, which running a proof file reports anyway
            nodes = list(ast.walk(ast.parse(source)))
    except (SyntaxError, ValueError):  # if it may be a proof file, running it gives the error its place
        return _Outline(bool(_STATES.search(source) or _CALLS_A_METHOD.search(source)), set(), False, False)
    imports = set[str]()
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            module = node.module or "__init__" if isinstance(node, ast.ImportFrom) else ""
            names = [module, *(alias.name for alias in node.names)]
            imports.update(part for name in names for part in name.split("."))
    states = bool(_STATES.search(source)) or ("workbench" in imports and not imports.isdisjoint(("Paper", "step")))
    functions = (node for node in nodes if isinstance(node, ast.FunctionDef | ast.Lambda))
    helps = any(_names_a_method(inner) for function in functions for inner in ast.walk(function))
    return _Outline(states, imports, any(map(_names_a_method, nodes)), helps)


def _names_a_method(node: ast.AST) -> bool:
    return isinstance(node, ast.Attribute) and node.attr in _METHODS
