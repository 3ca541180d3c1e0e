"""Digests of what a step depends on, and records of what it made. No file's date is trusted."""

import hashlib
import json
import sys
from collections.abc import Iterable
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

from ..._support.safe_writes import replace_files
from .files import LIB, library_files, matching

FORMAT = 2


def fingerprint(*facts: object) -> str:
    """A digest that changes with any fact."""
    return hashlib.sha256(repr(facts).encode()).hexdigest()


def digests(root: Path, files: Iterable[Path]) -> dict[str, str]:
    """A digest of each file's contents, by its path from `root`."""
    found = {}
    for path in files:
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256")
        found[path.relative_to(root).as_posix()] = digest.hexdigest()
    return found


def tools_key() -> str:
    """A digest of Python, the installed packages, and all of `lib` that a chapter can run."""
    library = [path for path in library_files() if not path.is_relative_to(Path(__file__).parent)]
    versions = sorted(f"{package.name} {package.version}" for package in distributions())
    return fingerprint(digests(LIB, library), sys.version, versions)


def inputs_key(course: Path, *facts: object) -> str:
    """A digest of the course's files that a chapter reads, and of the facts."""
    recorded = [path for path in matching(course, "figures/**/*") if path.suffix != ".png"]
    return fingerprint(digests(course, [*matching(course, "quizzes/*"), *recorded]), facts)


def recall(path: Path) -> dict[str, Any]:
    """The record in a file. One that is missing, damaged or of another format is empty."""
    try:
        record = json.loads(path.read_bytes())
        return record if record["format"] == FORMAT else {}
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return {}


def remember(path: Path, record: dict[str, Any]) -> None:
    """Keep a record for `recall`."""
    replace_files({path: json.dumps(record | {"format": FORMAT}).encode()})
