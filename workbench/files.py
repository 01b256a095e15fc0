"""Writing into a folder that may also hold other people's files."""

import hashlib
import json
import os
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath, PureWindowsPath

from workbench.errors import InputError

FORMAT = 1

# For each path, the digests of what the workbench may have left there: more than one after an interrupted run.
Record = dict[str, list[str]]


def publish(folder: str | os.PathLike[str], files: Mapping[str, bytes], *, job: str = "report") -> None:
    """Make `files`, keyed by relative path with `/`, the whole of this job's output in `folder`.

    Each file is replaced atomically, and only if it changed. What the job wrote earlier and no longer writes is
    removed. Nothing else is touched: if a file that the job did not write, or one edited since, is in the way,
    InputError is raised before anything changes. Jobs of different names can share a folder.
    """
    root = Path(folder)
    ledger = root / f".workbench-{job}.json"
    if strays := [name for name in files if not _is_inside(name)]:
        raise InputError(f"{root}: '{strays[0]}' cannot be the name of a file in this folder")
    # Windows and macOS take names that differ only in case for one.
    folders = {str(parent).casefold() for name in files for parent in PurePosixPath(name).parents}
    if clashes := [name for name, n in Counter([*map(str.casefold, files), *folders]).items() if n > 1]:
        raise InputError(f"{root}: two parts of the output would both be called '{clashes[0]}'")
    try:
        _publish(root, ledger, files)
    except OSError as error:
        raise InputError(f"{root}: cannot write the output there: {error.strerror}") from error


def _publish(root: Path, ledger: Path, files: Mapping[str, bytes]) -> None:
    before = _read_record(ledger)
    after = {name: [_digest(content)] for name, content in files.items()}
    found = {name: _look(root, name) for name in before | after}
    changed = [name for name in files if found[name] not in after[name]]
    for name in changed:
        if found[name] is not None and found[name] not in before.get(name, ()):
            cause = "has been changed since the workbench wrote it" if name in before else "is not the workbench's"
            raise InputError(
                f"{_obstacle(root, name) or root / name} {cause}, and would be overwritten. "
                "Move or delete it, or choose another folder. Nothing was written."
            )
    if changed:
        # Claim the new contents first, so that the next run knows its own files if this one is cut short.
        claimed = before | {name: sorted({*before.get(name, ()), *after[name]}) for name in changed}
        _replace(ledger, _encode(claimed))
    for name in changed:
        _replace(root / name, files[name])
    for name in before.keys() - after.keys():
        if found[name] in before[name]:
            _remove(root, name)
    if changed or before != after:
        _replace(ledger, _encode(after))


def _is_inside(name: str) -> bool:
    plain = str(PurePosixPath(name)) == name and "\\" not in name and not PureWindowsPath(name).anchor
    return plain and not {".", ".."} & set(name.split("/"))


def _digest(content: bytes) -> str:
    # Git may change the line ends of a committed report, which does not make it someone else's.
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()


def _obstacle(root: Path, name: str) -> Path | None:
    """A link on the way to the file, a file in the place of a folder, or a folder in the place of the file."""
    path = root
    for part in name.split("/"):
        path /= part
        if path.is_symlink() or (path.exists() and path.is_dir() == (path == root / name)):
            return path
    return None


def _look(root: Path, name: str) -> str | None:
    """The digest of the file, None if there is none, and "" if something else stands there."""
    if _obstacle(root, name):
        return ""
    try:
        return _digest((root / name).read_bytes())
    except FileNotFoundError:
        return None


def _read_record(ledger: Path) -> Record:
    try:
        stored = json.loads(ledger.read_bytes())
        if stored["format"] != FORMAT:
            raise ValueError(f"format {stored['format']!r} is not known")
        record = {name: digests.split() for name, digests in stored["files"].items()}
        if not all(map(_is_inside, record)):
            raise ValueError("it names a file outside the folder")
    except FileNotFoundError:
        return {}
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise InputError(
            f"{ledger}: the list of the workbench's own files cannot be read ({error}). "
            "Delete it with the earlier output, or choose another folder. Nothing was written."
        ) from error
    return record


def _encode(record: Record) -> bytes:
    files = {name: " ".join(record[name]) for name in sorted(record)}
    return json.dumps({"format": FORMAT, "files": files}, indent=1).encode() + b"\n"


def _replace(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{os.urandom(8).hex()}.tmp")  # not mkstemp, whose files only their owner can read
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _remove(root: Path, name: str) -> None:
    (root / name).unlink(missing_ok=True)
    with suppress(OSError):  # a folder that still holds something stays
        for parent in PurePosixPath(name).parents[:-1]:
            (root / parent).rmdir()
