"""Running proof files, and collecting the papers that they make."""

from __future__ import annotations

import sys
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stdout
from importlib import import_module
from importlib.machinery import FileFinder, SourceFileLoader
from importlib.util import module_from_spec, spec_from_file_location
from os import PathLike
from pathlib import Path
from types import CodeType, ModuleType

from workbench.derivation.discovery import proof_files
from workbench.derivation.drafts import ProofError
from workbench.derivation.library import Library
from workbench.derivation.paper import Paper
from workbench.derivation.proof import place
from workbench.derivation.recording import current, recording
from workbench.errors import InputError

Target = str | PathLike[str] | Paper
_PACKAGE = "_proof_files"


def load(targets: Iterable[Target] = ()) -> tuple[Library, list[str]]:
    """The papers that the targets bring, and the ids of the results that they ask for.

    A target is a paper, a proof file, a folder of them or an id. Ids choose among the other targets' results, or
    among the bundled proofs if there are no others.
    """
    papers, paths, names = list[Paper](), list[Path](), list[str]()
    for target in targets:
        if isinstance(target, Paper):
            papers.append(target.whole)
        elif Path(target).exists():
            paths.append(Path(target).resolve())
        elif isinstance(target, str) and not target.endswith(".py"):
            names.append(target)
        else:
            raise InputError(f"{target}: no such file or folder")
    if bundled := not papers and not paths:
        paths = _bundled(names)
    made = _run_all(list(dict.fromkeys(file for path in paths for file in proof_files(path))))
    current().hand_over(papers)
    library = Library(list(dict.fromkeys(papers + made)))
    if not library.drafts:
        where = ", ".join(map(str, paths)) or "the paper"
        raise InputError(f"no results in {where}: a proof file makes a Paper, and states some")
    try:
        return library, library.select(names) if names else library.order
    except InputError as error:
        if not bundled:
            raise
        raise InputError(f"{error}\nThe id of a result of your own comes after its file: paper.py lemma-1") from None


def _bundled(names: list[str]) -> list[Path]:
    """Each bundled paper stands alone in a folder named after it, so ids that say their paper need no other."""
    package = import_module("workbench.proofs")
    folders = {name.replace("_", "-"): Path(package.__path__[0], name) for name in package.FOLDERS}
    asked = {name.partition("/")[0] for name in names}
    wanted = asked if asked and asked <= folders.keys() else folders.keys()
    return [folder for paper, folder in folders.items() if paper in wanted]


class _Fresh(SourceFileLoader):
    """Python trusts bytecode while a file keeps its size and its second, and a mended sign can keep both."""

    def get_code(self, fullname: str) -> CodeType:
        return compile(self.get_data(self.path), self.path, "exec", dont_inherit=True)


def _run_all(files: list[Path]) -> list[Paper]:
    """Every paper that the files make, and those that they import ready-made."""
    folders, imported = list(dict.fromkeys(file.parent for file in files)), list[Paper]()
    with recording() as made, _hiding_modules_of(folders):
        for folder in folders:
            modules = _run(folder, [file for file in files if file.parent == folder])
            imported += [x.whole for module in modules for x in vars(module).values() if isinstance(x, Paper)]
    made.hand_over(papers := [paper for paper in made.papers if isinstance(paper, Paper)] + imported)
    return papers


def _run(folder: Path, files: list[Path]) -> list[ModuleType]:
    """Run files of one folder. They can import each other: relatively if the folder is a package."""
    with _importing_from(folder), redirect_stdout(sys.stderr):
        try:
            package = folder / "__init__.py"
            modules = [_execute(_PACKAGE, package)] if package.exists() else []
            prefix = f"{_PACKAGE}." if modules else ""
            modules += [_execute(prefix + file.stem, file) for file in files if file != package]
        except ProofError:
            raise
        except SyntaxError as error:
            raise ProofError(place(error.filename or str(files[0]), error.lineno), error.msg) from None
        except (Exception, SystemExit) as error:
            frames = [f for f in traceback.extract_tb(error.__traceback__) if Path(f.filename).parent == folder]
            where = place(frames[-1].filename, frames[-1].lineno) if frames else str(files[0])
            cause = error if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
            raise ProofError(where, cause) from error
    return modules


def _execute(name: str, file: Path) -> ModuleType:
    if name in sys.modules:
        if getattr(sys.modules[name], "__file__", None) == str(file):  # another proof file has imported it
            return sys.modules[name]
        name = f"{_PACKAGE}_{name}"
    loader = _Fresh(name, str(file))
    if (spec := spec_from_file_location(name, file, loader=loader)) is None:
        raise InputError(f"{file} cannot be loaded")
    sys.modules[name] = module = module_from_spec(spec)
    loader.exec_module(module)
    return module


@contextmanager
def _hiding_modules_of(folders: list[Path]) -> Iterator[None]:
    """A proof file that the caller has imported runs again, since what it made then was not recorded for this load."""
    hidden = {}
    for file in (file for folder in folders for file in folder.glob("*.py") if file.stem != "__main__"):
        origin = getattr(sys.modules.get(file.stem), "__file__", None)
        if origin and Path(origin).resolve() == file:
            hidden[file.stem] = sys.modules.pop(file.stem)
    try:
        yield
    finally:
        sys.modules.update(hidden)


@contextmanager
def _importing_from(folder: Path) -> Iterator[None]:
    """Afterwards the folder's modules are forgotten, so that the next load sees the files as they then are."""
    before = set(sys.modules)
    sys.path.append(str(folder))
    sys.path_importer_cache[str(folder)] = FileFinder(str(folder), (_Fresh, [".py"]))
    try:
        yield
    finally:
        sys.path.remove(str(folder))
        sys.path_importer_cache.pop(str(folder), None)
        for name in sys.modules.keys() - before:
            if isinstance(getattr(sys.modules[name], "__loader__", None), _Fresh):
                del sys.modules[name]
