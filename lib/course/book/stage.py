"""Lay out what Jupyter Book reads: executed chapters, pages, contents and style."""

import base64
import json
import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

import nbformat
import yaml
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell
from sphinx.util.matching import patfilter

from ..._support.errors import InputError
from ..quiz.font import MATHS_FONT
from .files import PAGES, chapter_number, matching

STATIC = Path(__file__).with_name("static")


def stage_book(course: Path, notebooks: dict[Path, NotebookNode]) -> dict[str, bytes]:
    """The sources of the book, by path. The same course gives the same bytes."""
    sources = {
        path.relative_to(course).as_posix(): path.read_bytes()
        for path in matching(course, "figures/*.png", *PAGES)
    }
    for path in (*matching(STATIC, "book.*", "content.css"), MATHS_FONT):
        sources[f"_static/{path.name}"] = path.read_bytes()
    for script, notebook in notebooks.items():
        _prepare(notebook, chapter_number(script))
        sources[f"notebooks/{script.stem}.ipynb"] = json.dumps(notebook, sort_keys=True).encode()

    # These hold places in the contents, for the reference and the quiz pages to fill.
    sources |= {"api.md": b"", "practice.md": b"# Practice", "projector.md": b"# Projector"}
    sources["_toc.yml"] = yaml.safe_dump(_contents(course, list(sources))).encode()
    sources["_config.yml"] = yaml.safe_dump(_configuration(course)).encode()
    return sources


def take_warnings(notebooks: dict[Path, NotebookNode]) -> Iterator[str]:
    """Take what cells wrote to standard error off the pages, and yield it for the terminal."""
    for script, notebook in notebooks.items():
        for cell in notebook.cells:
            for output in list(cell.get("outputs", [])):
                if output.get("name") == "stderr":
                    cell.outputs.remove(output)
                    yield f"{script.name} warned: {output.text.strip()}"


def named_figures(notebooks: dict[Path, NotebookNode]) -> dict[str, bytes]:
    """The pictures that were shown with a name, by file name."""
    return {
        f"{Path(output.metadata.figure_name).name}.png": base64.b64decode(output.data["image/png"])
        for notebook in notebooks.values()
        for cell in notebook.cells
        for output in cell.get("outputs", [])
        if "figure_name" in output.get("metadata", {})
    }


def _prepare(notebook: NotebookNode, number: int) -> None:
    """Number the title after the file, and fold each run of `solution` cells."""
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = re.sub(r"^# ", f"# {number}. ", cell.source, count=1, flags=re.MULTILINE)
            break
    cells = []
    for solves, run in groupby(notebook.cells, lambda c: "solution" in c.metadata.get("tags", [])):
        if solves:
            opening = new_markdown_cell('<details class="solution"><summary>Solution</summary>')
            cells += [opening, *run, new_markdown_cell("</details>")]
        else:
            cells += run
    for position, cell in enumerate(cells):
        cell.id = f"cell-{position}"  # in place of a random one
        if cell.cell_type == "code":
            cell.execution_count = None  # as when its outputs come from the cache
    notebook.cells = cells
    notebook.metadata = nbformat.from_dict({"language_info": {"name": "python"}})


def _contents(course: Path, names: list[str]) -> dict[str, Any]:
    """The course's contents with patterns spelt out, less the pages that it does not have."""
    contents = _read_yaml(course / "_toc.yml")
    unlisted = sorted(names)
    for part in contents["parts"]:
        entries, part["chapters"] = part["chapters"], []
        for entry in entries:
            pattern = entry.pop("glob", None) or entry.pop("file")
            for name in patfilter(unlisted, pattern) or patfilter(unlisted, f"{pattern}.*"):
                unlisted.remove(name)
                part["chapters"].append({"file": name, **entry})
    contents["parts"] = [part for part in contents["parts"] if part["chapters"]]
    return contents


def _configuration(course: Path) -> dict[str, Any]:
    """The course's configuration, with the extension that every build needs."""
    configuration = _read_yaml(course / "_config.yml")
    configuration["sphinx"]["config"]["extensions"].append(f"{__package__}.extension")
    return configuration


def _read_yaml(path: Path) -> dict[str, Any]:
    try:
        return yaml.safe_load(path.read_bytes())
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not YAML: {error}") from None
