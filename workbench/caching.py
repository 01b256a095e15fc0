"""Files kept from one run to the next. Each is sealed with a digest of its name and its content, so one that is damaged
or misplaced reads as missing."""

import os
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from tempfile import NamedTemporaryFile

from platformdirs import user_cache_path


def default_folder() -> Path:
    """The user's own, because its entries are believed: one that came along with a proof file could say anything."""
    return Path(os.environ.get("WORKBENCH_CACHE") or user_cache_path("proof-workbench", appauthor=False))


def recall(folder: Path, key: str) -> bytes | None:
    with suppress(OSError):
        seal, _, content = (folder / key).read_bytes().partition(b"\n")
        if seal == _seal(key, content):
            return content
    return None


def keep(folder: Path, key: str, content: bytes) -> None:
    with suppress(OSError):  # a folder that cannot be written costs time, and nothing else
        if not folder.is_dir():
            folder.mkdir(parents=True, exist_ok=True)
            (folder / ".gitignore").write_text("*\n")
        with NamedTemporaryFile(dir=folder, delete=False) as file:
            file.write(_seal(key, content) + b"\n" + content)
        os.replace(file.name, folder / key)


def forget_oldest(folder: Path, pattern: str, kept: int) -> None:
    with suppress(OSError):  # another run may be doing the same
        for file in sorted(folder.glob(pattern), key=os.path.getmtime)[:-kept]:
            file.unlink()


def _seal(key: str, content: bytes) -> bytes:
    return sha256(key.encode() + content).hexdigest().encode()
