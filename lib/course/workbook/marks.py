"""What a cell's tags mean in its text: as JupyterLab needs it, and as the page does."""

import re
from itertools import groupby

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from ..book.links import unlinked
from .exercises import shown_code
from .tags import tags

FOLDED = {"hide-input", "remove-input", "remove-cell", "check", "solution"}
NOTEBOOK_ONLY = {"answer", "check"}
EXERCISE = re.compile(r"^### Exercise (\d+\.\d+)", re.MULTILINE)
MAGIC = re.compile(r"\A%%solution.*\n")
DETAILS = re.compile(r"\A<details><summary>.*</summary>\s*|\s*</details>\Z")


def fold_for_jupyter(cells: list[NotebookNode]) -> None:
    """Fold the code that the page folds or leaves out, and wrap each hint and solution."""
    number, has_code = "", False
    for cell in cells:
        if cell.cell_type == "code":
            _fold_code(cell)
            if "solution" in tags(cell):
                cell.source, has_code = f"%%solution {number}\n{MAGIC.sub('', cell.source)}", True
        elif found := EXERCISE.search(cell.source):
            number, has_code = found[1], False
        elif "hint" in tags(cell):
            _wrap(cell, "<b>Hint</b>")
        elif "solution" in tags(cell):
            what = "what it shows" if has_code else "a model answer"
            _wrap(cell, f"<b>Solution {number}</b>: {what}")


def fold_for_page(cells: list[NotebookNode]) -> list[NotebookNode]:
    """The cells of the page: no answers or checks, and each hint and solution in one fold."""
    page: list[NotebookNode] = []
    kept = (cell for cell in cells if not tags(cell) & NOTEBOOK_ONLY)
    for kinds, run in groupby(kept, lambda cell: tags(cell) & {"hint", "solution"}):
        if not kinds:
            page += run
            continue
        kind = max(kinds)
        page.append(new_markdown_cell(f'<details class="{kind}"><summary>{kind.title()}</summary>'))
        for cell in run:
            if cell.cell_type == "code":
                cell.source = shown_code(MAGIC.sub("", cell.source))
            else:
                cell.source = DETAILS.sub("", unlinked(cell.source))
            page.append(cell)
        page.append(new_markdown_cell("</details>"))
    for cell in page:
        cell.metadata.pop("jupyter", None)
    return page


def _fold_code(cell: NotebookNode) -> None:
    cell.metadata.pop("jupyter", None)
    if tags(cell) & FOLDED:
        cell.metadata["jupyter"] = {"source_hidden": True}
    if tags(cell) & {"check", "solution"}:
        cell.metadata["cellView"] = "form"  # Colab's word for it


def _wrap(cell: NotebookNode, summary: str) -> None:
    text = DETAILS.sub("", cell.source)
    cell.source = f"<details><summary>{summary}</summary>\n\n{text}\n\n</details>"
