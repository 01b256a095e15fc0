"""Fail if a committed report's claims or verdicts are not those of a fresh run: stale.py COMMITTED FRESH."""

import json
import sys
from pathlib import Path

# Certificates, and witnesses that the search found, may differ between machines.
INCIDENTAL = ("sha256", "witness")


def standing(folder: str) -> dict[str, object]:
    manifest = json.loads(Path(folder, "manifest.json").read_bytes())
    entries = manifest["citations"] + manifest["results"]
    claims = {entry["id"]: {key: entry[key] for key in entry if key not in INCIDENTAL} for entry in entries}
    # A script holds sums from the certificates, so only its presence is compared.
    return claims | {script.name: True for script in Path(folder, "sympy").glob("*.py")}


committed, fresh = map(standing, sys.argv[1:])
if stale := sorted(id for id in committed | fresh if committed.get(id) != fresh.get(id)):
    command = "workbench verify --format html,md,sympy"
    sys.exit(f"{sys.argv[1]} is stale; run `{command}`. It differs in: {', '.join(stale)}")
