"""Seeds and keys: hashes of what a match is, never of where it stands in a config."""

import hashlib
import json
from importlib.metadata import version
from pathlib import Path
from typing import Any

from harness import sources
from harness.choices import Configured

_HARNESS_VERSION = version("regret-harness")


def to_json(value: Any) -> str:
    return json.dumps(value, sort_keys=True, ensure_ascii=False)


def digest(*parts: Any) -> str:
    return hashlib.sha256(to_json(parts).encode()).hexdigest()


def match_seed(root: int, adversary: Configured, repetition: int) -> int:
    """Twelve digits or so, which a spreadsheet keeps whole. Moving a file does not change it."""
    files = {name: path.name for name, path in adversary.params.items() if isinstance(path, Path)}
    return int(digest(root, adversary.name, adversary.plain_params | files, repetition)[:9], 16)


def identity(configured: Configured) -> str:
    """Stands for a name, its parameters, the files that they name, and its source."""
    code = [sources.fingerprint(spec.factory.__module__) for spec in configured.specs()]
    files = {k: _contents(v) for k, v in configured.params.items() if isinstance(v, Path)}
    return digest(_HARNESS_VERSION, configured.name, configured.plain_params | files, code)


def _contents(path: Path) -> list[tuple[str, str]]:
    files = sorted(path.iterdir()) if path.is_dir() else [path]
    return [(f.name, hashlib.sha256(f.read_bytes()).hexdigest()) for f in files if f.is_file()]
