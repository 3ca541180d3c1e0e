"""Each chapter as a student's workbook: what its source must hold, and a run with other settings.

That each check passes its solution, fails a blank and names its mistakes is proved wherever a
chapter runs strictly: in the build, and under nbval.
"""

import ast
import builtins
import dis
import inspect
import os
import re
from pathlib import Path

import jupytext
import pytest
from jupyter_client import KernelManager
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell

from lib.course.book.files import find_chapters
from lib.course.workbook.exercises import shown_code
from lib.course.workbook.marks import EXERCISE, MAGIC
from lib.course.workbook.tags import tags
from lib.course.workbook.tidy import tidied

ROOT = Path(__file__).parents[1]
pytestmark = pytest.mark.parametrize("script", find_chapters(ROOT), ids=lambda path: path.stem)
SETTING = re.compile(r"^(\w+) = .*  # (?:.*; )?try (.+)$", re.MULTILINE)
# Drawing the pixels is a third of a chapter's time, and no setting can break it.
FRESH_START = """\
%reset -f
import matplotlib.figure
matplotlib.figure.Figure.savefig = lambda *arguments, **options: None
"""


def code_cells(script):
    return [cell for cell in jupytext.read(script).cells if cell.cell_type == "code"]


def code(cell):
    return MAGIC.sub("", cell.source)


def words(cell):
    """A cell's prose, or the strings of its code, with no emphasis, links or line breaks."""
    text = cell.source
    if cell.cell_type == "code":
        nodes = ast.walk(ast.parse(shown_code("\n" + code(cell))))
        text = " ".join(str(node.value) for node in nodes if isinstance(node, ast.Constant))
    return plain(text)


def plain(text):
    return " ".join(re.sub(r"\]\([^)]*\)|[][*]", "", text).split())


def names(source):
    """The global names that code binds, and those that it takes from earlier cells."""
    bound, needed = set(), set()

    def scan(program):
        for step in dis.get_instructions(program):
            if step.opname in ("LOAD_NAME", "LOAD_GLOBAL") and step.argval not in bound:
                needed.add(step.argval)
            elif step.opname == "STORE_NAME":
                bound.add(step.argval)
        for inner in filter(inspect.iscode, program.co_consts):
            scan(inner)

    scan(compile(source, "cell", "exec"))
    return bound, needed - set(dir(builtins))


def test_it_is_tidy_in_both_files(script):
    def seen(notebook):
        return [(cell.source, cell.metadata.get("jupyter")) for cell in notebook.cells]

    for path in script, script.with_suffix(".ipynb"):
        assert seen(jupytext.read(path)) == seen(tidied(script)), "run: latentbook tidy"


def test_each_exercise_has_a_hint_a_place_to_answer_a_check_and_a_solution(script):
    exercises = {}
    for cell in jupytext.read(script).cells:
        if found := EXERCISE.search(cell.source):
            parts = exercises[found[1]] = []
        for tag in tags(cell) & {"hint", "answer", "check", "solution"}:
            parts.append((f"{tag} {cell.cell_type}", cell.source))
    computed = ["answer code", "check code", "solution code"]
    for number, parts in exercises.items():
        kinds, sources = zip(*parts, strict=True)
        assert kinds[0] == "hint markdown" and kinds[-1] == "solution markdown", number
        assert list(kinds[1:-1]) in (computed, ["answer markdown"]), number
        if len(kinds) == 5:
            called = ast.parse(sources[2]).body[0].decorator_list[0]
            checked = [argument.value for argument in called.args]
            assert checked[0] == number and set(checked[1:]) == names(sources[1])[0]


def test_an_answer_overwrites_none_of_the_chapters_names(script):
    taken = set()
    for cell in code_cells(script):
        if "answer" in tags(cell):
            assert not names(cell.source)[0] & taken
        elif not tags(cell) & {"solution", "check"}:
            taken |= names(cell.source)[0]


def test_every_assertion_is_in_a_claim_beside_the_words_that_it_quotes(script):
    cells = jupytext.read(script).cells
    for position, cell in enumerate(cells):
        for statement in ast.parse(code(cell)).body if cell.cell_type == "code" else []:
            text = ast.unparse(statement)
            if not text.startswith("with claim("):
                removed = tags(cell) & {"remove-cell", "install"}
                assert removed != {"remove-cell"}, f"only claims go here: {text}"
                assert not any(isinstance(node, ast.Assert) for node in ast.walk(statement)), text
                continue
            assert tags(cell) & {"remove-cell", "solution"} and "assert " in text, text
            quoted = plain(statement.items[0].context_expr.args[0].value)
            near = cells[max(position - 2, 0) : position + 3]
            assert any(quoted in words(other) for other in near), f"no cell nearby says: {quoted}"


def test_the_code_on_the_page_runs_by_itself(script):
    """Open code needs only open code, and folded code needs nothing that the page leaves out."""
    depth_of = {}
    for cell in code_cells(script):
        removed = tags(cell) & {"remove-input", "remove-cell", "answer", "check"}
        depth = 2 if removed else 1 if tags(cell) == {"hide-input"} else 0  # not if `sealed`
        bound, needed = names(shown_code(code(cell)))
        unseen = {name for name in needed if depth_of.get(name, 3) > depth}
        assert not unseen, f"{unseen} come from out of sight, in:\n{cell.source}"
        if "solution" not in tags(cell):
            depth_of |= dict.fromkeys(bound, depth)


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    """A student's kernel, in an empty folder. Chapters share it, to import PyTorch once."""
    manager = KernelManager()
    environment = os.environ | {"LATENTBOOK_STRICT": "0", "PYTHONPATH": str(ROOT)}
    manager.start_kernel(env=environment, cwd=str(tmp_path_factory.mktemp("student")))
    yield manager
    manager.shutdown_kernel(now=True)


def test_run_all_finishes_with_other_settings_and_no_answers(script, kernel):
    notebook = jupytext.read(script)
    [settings] = [cell for cell in notebook.cells if "parameters" in tags(cell)]
    settings.source, changed = SETTING.subn(r"\1 = \2", settings.source)
    assert changed >= 2, "name settings to play with, as in `K = 2  # factors; try 3`"
    notebook.cells.insert(0, new_code_cell(FRESH_START))
    client = NotebookClient(notebook, km=kernel)
    try:
        client.execute()
    finally:
        client.kc.stop_channels()

    for cell in notebook.cells:
        outputs = cell.get("outputs", [])
        kinds = [output.get("metadata", {}).get("workbook") for output in outputs]
        if "check" in tags(cell):
            assert kinds == ["blank"], cell.source
        elif "solution" in tags(cell) and cell.cell_type == "code":
            [html] = [output.data["text/html"] for output in outputs]
            assert html.startswith("<details") and html.endswith("</details>")
            assert "does not run" not in html, html[html.rfind("does not run") :][:300]
        elif "remove-cell" in tags(cell):
            assert set(kinds) <= {"untrue"}, cell.source
        else:
            assert "untrue" not in kinds, f"this replaces a name from lib: {cell.source}"
