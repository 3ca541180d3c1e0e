"""The rules of docs/writing.md that a chapter's source can be held to."""

import ast
import re
import statistics
from pathlib import Path

import jupytext
import pytest

from lib.course.book.files import chapter_number, find_chapters
from lib.course.workbook.exercises import shown_code
from lib.course.workbook.marks import MAGIC
from lib.course.workbook.tags import tags

ROOT = Path(__file__).parents[1]
pytestmark = pytest.mark.parametrize("script", find_chapters(ROOT), ids=lambda path: path.stem)


def test_the_pair_is_in_sync_and_stores_no_outputs(script):
    source, twin = jupytext.read(script), jupytext.read(script.with_suffix(".ipynb"))
    ours, theirs = ([(c.cell_type, c.source, tags(c)) for c in n.cells] for n in (source, twin))
    assert ours == theirs, "run: latentbook tidy"
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in twin.cells)


def test_at_most_three_lines_import_from_lib(script):
    lines = []
    for node in ast.walk(ast.parse(script.read_bytes())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            modules = (
                [node.module] if isinstance(node, ast.ImportFrom) else [a.name for a in node.names]
            )
            if any(module.partition(".")[0] == "lib" for module in modules):
                lines += range(node.lineno, node.end_lineno + 1)
    assert 1 <= len(lines) <= 3, f"lines {lines}: write `lib.name`, and list it in lib/__init__.pyi"


def test_visible_cells_are_short(script):
    visible = [
        shown_code(MAGIC.sub("", cell.source))
        for cell in jupytext.read(script).cells
        if cell.cell_type == "code"
        and not tags(cell) & {"hide-input", "remove-input", "remove-cell", "answer", "check"}
    ]
    lengths = [len(source.splitlines()) for source in visible]
    assert statistics.median(lengths) <= 8
    assert max(lengths) <= 30, visible[lengths.index(max(lengths))]


def test_three_exercises_or_more_each_have_a_solution(script):
    numbers, solutions = [], []
    for cell in jupytext.read(script).cells:
        if found := re.search(r"^### Exercise (\d+\.\d+)", cell.source, re.MULTILINE):
            numbers.append(found[1])
            solutions.append([])
        if "solution" in tags(cell):
            solutions[-1].append(cell.cell_type)
    assert len(numbers) >= 3
    assert numbers == [f"{chapter_number(script)}.{n + 1}" for n in range(len(numbers))]
    assert all(solutions)
    assert sum("code" in kinds for kinds in solutions) >= 3, "three solutions must be executed"


def test_the_sections_come_in_order(script):
    prose = "\n".join(c.source for c in jupytext.read(script).cells if c.cell_type == "markdown")
    assert prose.startswith("# ")
    closing = re.findall(r"^## (Takeaways|Exercises|Review)$", prose, re.MULTILINE)
    assert closing == ["Takeaways", "Exercises", "Review"]
    numbers = re.findall(r"\\tag\{(.*?)\}", prose)
    assert numbers == [f"{chapter_number(script)}.{n + 1}" for n in range(len(numbers))]
