"""From a course and its data to a published book."""

import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from ..._support.errors import InputError
from ...datasets import load_prices
from ..quiz.pages import write_pages
from .execute import execute_chapters, fingerprint, inputs_key
from .files import copy_file, find_chapters, matching
from .finish import finish_pages
from .publish import check_folder, publish
from .stage import named_figures, stage_book, take_warnings

CACHE = Path("_build", "cache")
JUPYTER_BOOK = (sys.executable, "-c", "from jupyter_book.cli.main import main; main()")


def build_book(
    course: Path, out: Path, data: str, options: dict[str, Any], numbers: list[int] | None
) -> list[str]:
    """Build the chapters with the given numbers, or all, into `out`. Return notes for the author.

    `data` and `options` are the arguments of `load_prices`.
    """
    scripts = find_chapters(course, numbers)
    check_folder(out, ["index.html"])
    load_prices(data, **options)  # bad data stops here, once, and not in every chapter
    is_default = data == "sample" and not options
    data_files = []
    if data not in ("sample", "sp500"):
        path = Path(data).expanduser().resolve()
        data, data_files = str(path), matching(path, "**/*") if path.is_dir() else [path]
    variables = {"LATENTBOOK_DATA": data, "LATENTBOOK_READ": json.dumps(options, sort_keys=True)}
    key = inputs_key(course, fingerprint(data_files, variables))
    cache = CACHE / ("sample" if is_default else "other")
    notebooks = execute_chapters(scripts, cache, key, variables)
    notes = list(take_warnings(notebooks))
    figures = named_figures(notebooks)

    print("Writing the pages and slides", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        stage = Path(scratch).resolve()
        html = stage / "_build" / "html"
        stage_book(course, notebooks, stage)
        with ThreadPoolExecutor() as pool:  # the quiz pages take the core that Sphinx leaves idle
            sphinx = pool.submit(_run_jupyter_book, stage)
            _write_quiz_pages(course, scripts, stage / "_build" / "quizzes")
            sphinx.result()
        _export(figures, html / "figures")
        notes += finish_pages(html)
        for page in matching(stage, "_build/quizzes/*.html"):
            page.replace(html / page.name)
        publish(html, out)
    if is_default and course == Path.cwd():
        _export(figures, course / "figures")
    return notes


def _run_jupyter_book(stage: Path) -> None:
    command = [*JUPYTER_BOOK, "build", str(stage), "--warningiserror", "--keep-going", "--quiet"]
    environment = {**os.environ, "PYTHONUTF8": "1", "NO_COLOR": "1"}
    result = subprocess.run(command, capture_output=True, encoding="utf-8", env=environment)
    if result.returncode:
        problems = result.stderr.replace(f"{stage}{os.sep}", "")
        raise InputError(f"Jupyter Book stopped:\n{problems.split('Traceback')[0] or problems}")


def _write_quiz_pages(course: Path, scripts: list[Path], folder: Path) -> None:
    for bank in matching(course, *(f"quizzes/{script.stem}.yml" for script in scripts)):
        copy_file(bank, folder / bank.name)
    write_pages(folder, folder)


def _export(figures: dict[str, bytes], folder: Path) -> None:
    """Add the missing figures. Others stay, since pixels differ from one machine to the next."""
    for name, png in figures.items():
        if not (folder / name).exists():
            folder.mkdir(exist_ok=True)
            (folder / name).write_bytes(png)
