"""Checks, claims and tidying, apart from any chapter."""

import jupytext
import numpy as np
import pandas as pd
import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook

from lib import Answer, InputError, claim
from lib.course.book.execute import execute_chapters
from lib.course.cli import main
from lib.course.kernels import OwnKernel
from lib.course.workbook.exercises import Check
from lib.course.workbook.marks import fold_for_page
from lib.course.workbook.sections import spelt_for_page

B = np.random.default_rng(0).standard_normal((6, 2))
MIXED = B @ [[2, 1], [-1, 3]]


@pytest.mark.parametrize(
    ("up_to", "accepted"),
    [(None, 1), ("sign", 2), ("scale", 3), ("rotation", 4)],
)
def test_a_check_leaves_free_only_what_the_question_does(up_to, accepted):
    tries = [pd.DataFrame(B), B * [1, -1], B * [3, -2], MIXED, B[:, [0, 0]], B + 1, 0 * B]
    passed = [Answer(B, up_to=up_to).fault(given) is None for given in tries]
    assert passed == [True] * accepted + [False] * (len(tries) - accepted)


@pytest.mark.parametrize(
    ("right", "given", "words"),
    [
        (B, B.T, "transposed"),
        (B, B[:, 0], "should be 6 by 2, and is 6 numbers"),
        (0.25, [1, 2], "should be one number"),
        (0.25, 25, "100 times too large"),
        (25, 0.25, "100 times too small"),
        (0.25, -0.25, "wrong sign"),
        ([1, 2, 3], [3, 2, 1], "reverse order"),
        (0.25, np.nan, "missing"),
        (0.25, 0.26, "not the expected value"),
        (1e-12, 0, "not the expected value"),
        ("below", "above", "not the expected value"),
    ],
)
def test_a_common_slip_is_named(right, given, words):
    assert words in Answer(right).fault(given)


def test_rounding_and_the_container_do_not_matter():
    assert Answer(1 / 3).fault(np.array([[0.3333]])) is None
    assert Answer([0, 1]).fault((1e-15, 1)) is None
    assert Answer("below").fault(" Below") is None


def exercise(mistakes):
    return Check("1.1", ("a", "f"), lambda: [Answer(2, mistakes), Answer(9, probe=lambda f: f(3))])


@pytest.mark.parametrize(
    ("values", "kind", "words"),
    [
        ({}, "blank", "not answered yet"),
        ({"a": ..., "f": lambda x: ...}, "blank", "not answered yet"),
        ({"a": 2, "f": ...}, "blank", "right so far"),
        ({"a": 4, "f": np.square}, "wrong", "`a`: Take the root.\n- `f`: Right."),
        ({"a": "two", "f": np.square}, "wrong", "could not use it"),
        ({"a": 2, "f": lambda x: x / 0}, "wrong", "ZeroDivisionError"),
        ({"a": 2, "f": np.square}, "right", "is right"),
    ],
)
def test_each_name_is_marked(values, kind, words):
    marked = exercise({"Take the root.": 4}).mark(values)
    assert marked[0] == kind and words in marked[1]


@pytest.mark.parametrize(
    ("mistakes", "a", "fault"),
    [
        ({"Take the root.": 4}, 3, "fails the solution's `a`"),
        ({"Take the root.": 4}, ..., "fails the solution's `a`"),
        ({"Take the root.": 2}, 2, "misses this mistake"),
        ({"Take the root.": 4, "Halve it.": 4}, 2, "misses this mistake in `a`: Halve it."),
        ({}, 2, "knows no mistake"),
    ],
)
def test_a_faulty_check_fails_its_proof(mistakes, a, fault):
    exercise({"Take the root.": 4}).prove({"a": 2, "f": np.square})
    with pytest.raises(AssertionError, match=fault):
        exercise(mistakes).prove({"a": a, "f": np.square})


def test_a_name_can_be_judged_by_the_students_earlier_one():
    doubled = Check("1.1", ("a", "b"), eval("lambda: (Answer(v) for v in (2, 2 * a))"))
    assert "`b`: Right." in doubled.mark({"a": 3, "b": 6})[1]
    with pytest.raises(AssertionError, match="sets no `b`"):
        doubled.prove({"a": 2})


@pytest.mark.parametrize(
    ("error", "words"), [(AssertionError, "does not bear out"), (ValueError, "cannot test")]
)
def test_a_false_claim_stops_a_test_and_not_a_student(error, words, monkeypatch, capsys):
    with pytest.raises(error, match="two factors"), claim("two factors"):
        raise error
    monkeypatch.delenv("LATENTBOOK_STRICT")
    with claim("a true one"):
        pass
    with claim("two <b>factors"):
        raise error
    shown = capsys.readouterr().out
    assert words in shown and "two &lt;b&gt;factors" in shown and "true one" not in shown


def test_a_student_is_told_once_that_a_variable_has_replaced_the_courses_function():
    cells = {
        "from lib import check, claim": [],
        "label = table = 1  # names that this notebook did not import": [],
        "check, claim = True, 'mine'": ["check", "claim"],
        "check = False": [],
        "from lib import check": [],
        "def check(): pass": ["check"],
    }
    notebook = new_notebook(cells=[*map(new_code_cell, cells)])
    NotebookClient(notebook, kernel_manager_class=OwnKernel).execute()
    for cell in notebook.cells:
        told = [output.data["text/plain"].split("`")[-2] for output in cell.outputs]
        assert told == [f"from lib import {name}" for name in cells[cell.source]]


CHAPTER = """\
# %% [markdown]
# # One
#
# ## Why, then?
#
# $$x = 1 \\tag{1.1}$$
#
# ### Exercise 1.1: one
#
# See [why](01_one.ipynb#why-then).

# %% [markdown] tags=["hint"]
# Use (1.1).

# %% tags=["answer"]
x = ...

# %% tags=["solution"]
x = 1
with claim("It is one"):
    assert x == 1

# %% [markdown] tags=["solution"]
# It is one.
"""


def test_tidying_folds_and_links_for_jupyter_and_the_page_undoes_it(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["tidy"]) == 2
    script = tmp_path / "notebooks" / "01_one.py"
    script.parent.mkdir()
    script.write_text(CHAPTER, encoding="utf-8")
    assert main(["tidy"]) == main(["tidy"]) == 0
    assert capsys.readouterr().out == "Tidied 01_one.\nThe chapters were tidy.\n"

    cells = jupytext.read(script.with_suffix(".ipynb")).cells
    question, hint, answer, solution, _ = cells
    assert "01_one.ipynb#Why,-then?)" in question.source
    assert "01_one.ipynb#why-then)" in spelt_for_page(question.source)
    assert hint.source.startswith("<details>") and "[(1.1)]: <#equation-1-1>" in hint.source
    assert solution.source.startswith("%%solution 1.1\n")
    assert solution.metadata.jupyter.source_hidden and "jupyter" not in answer.metadata
    assert [cell.source for cell in fold_for_page(cells)[1:]] == [
        '<details class="hint"><summary>Hint</summary>',
        "Use (1.1).",
        "</details>",
        '<details class="solution"><summary>Solution</summary>',
        "x = 1",
        "It is one.",
        "</details>",
    ]


FAULTY = """\
# %%
from lib import Answer, check, claim

# %% tags=["answer"]
raise ValueError("a student's slip")

# %% tags=["check"]
@check("1.1", "x")
def expected():
    yield Answer(1, {{"Halve it.": 2}})

# %% tags=["solution"]
# %%solution 1.1
x = {}
with claim("It is two"):
    assert x == 2
"""


def test_the_build_skips_answers_and_stops_at_a_false_claim_or_check(tmp_path, monkeypatch):
    monkeypatch.delenv("LATENTBOOK_STRICT")
    scripts = [tmp_path / "01_claim.py", tmp_path / "02_check.py"]
    for x, script in enumerate(scripts, 1):
        script.write_text(FAULTY.format(x), encoding="utf-8")
    with pytest.raises(InputError) as stopped:
        execute_chapters(scripts, tmp_path / "cache", "", {"LATENTBOOK_DATA": "sample"})
    false_claim, faulty_check = str(stopped.value).split("02_check.py failed")
    assert "The text says: “It is two”" in false_claim
    assert "fails the solution's `x`: Halve it." in faulty_check
