"""Waiting for proof files to change."""

from __future__ import annotations

from collections.abc import Iterator
from importlib import import_module
from os import PathLike
from pathlib import Path

import watchfiles

from workbench.derivation.loading import load
from workbench.errors import InputError


def watch(*targets: str | PathLike[str], templates: str | PathLike[str] | None = None) -> Iterator[list[Path]]:
    """Yield at once, with no paths, and then the files that changed each time that one is saved.

    The targets are those of `verify`. A change made while the caller is at work is not lost.
    """
    paths = [Path(target).resolve() for target in targets if Path(target).exists()]
    if missing := [target for target in targets if str(target).endswith(".py") and not Path(target).exists()]:
        raise InputError(f"{missing[0]}: no such file or folder")
    if not paths:
        load(targets)  # a mistyped folder would otherwise be taken for an id, and be waited for in vain
        paths = [Path(folder).resolve() for folder in import_module("workbench.proofs").__path__]
    styles = [Path(templates).resolve()] if templates is not None and Path(templates).is_dir() else []
    # A file's folder, because it may import its neighbours, and because editors save by replacing the file.
    trees, beside = [path for path in paths if path.is_dir()], {path.parent for path in paths if not path.is_dir()}

    def matters(change: watchfiles.Change, name: str) -> bool:
        file = Path(name)
        if file.name.startswith(".") or file.name.endswith("~"):  # an editor's lock or backup
            return False
        proof = file.suffix == ".py" and (file.parent in beside or any(map(file.is_relative_to, trees)))
        return proof or any(map(file.is_relative_to, styles))

    batches = watchfiles.watch(
        *beside,
        *trees,
        *styles,
        watch_filter=matters,
        recursive=bool(trees),
        ignore_permission_denied=True,
        rust_timeout=100,
        yield_on_timeout=True,
    )
    next(batches)  # it listens only from its first turn, which has to come before the caller's
    yield []
    for batch in filter(None, batches):
        yield sorted({Path(name) for _, name in batch})
