"""A notebook finds its course's files from any folder."""

import shutil
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

import lib

ROOT = Path(__file__).parents[1]


@pytest.fixture
def course(tmp_path):
    folder = tmp_path / "my course"
    shutil.copytree(ROOT / "tests" / "quiz_banks", folder / "quizzes")
    (folder / "notebooks" / "drafts").mkdir(parents=True)
    (folder / "notebooks" / "01_plain.py").write_text('quiz("scree")', encoding="utf-8")
    return folder


def test_questions_come_from_the_notebooks_own_course_after_cd(course):
    code = '%cd -q ../..\nfrom lib import quiz, review\nquiz("scree")\nreview(1)'
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)])
    NotebookClient(notebook, resources={"metadata": {"path": course / "notebooks"}}).execute()
    shown = [output.data["text/html"] for output in notebook.cells[0].outputs if "data" in output]
    for id, html in zip(["scree", "rank", "share"], shown, strict=True):
        assert f'data-id="{id}"' in html


def test_a_notebook_outside_any_course_has_the_installed_one(course, monkeypatch):
    monkeypatch.chdir(course / "notebooks" / "drafts")
    assert lib.course_file("quizzes") == course / "quizzes"
    monkeypatch.chdir(course.parent)
    assert lib.course_file("figures/league.csv") == ROOT / "figures" / "league.csv"
    assert lib.recorded("league")["first"][0].year == 2011
