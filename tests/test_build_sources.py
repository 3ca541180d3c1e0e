"""Before a build: a chapter's script and notebook are made to agree, and merge markers stop it."""

import os
import subprocess

import jupytext
import pytest
from jupytext.cli import jupytext as jupytext_cli
from nbformat.v4 import new_code_cell, new_output

from lib import InputError
from lib.course.book.files import copy_course, find_chapters
from lib.course.book.sources import refuse_merge_markers, sync_pairs

SCRIPT = "# %% [markdown]\n# # Title\n#\n# First, é.\n\n# %%\nsecond = 2\n"


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


def commit(folder):
    git = ["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for step in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "--message", "Start"]):
        subprocess.run([*git, *step], check=True, capture_output=True)


def sync(script):
    sync_pairs([script], script.with_name("pairs"))


def refused(pair):
    before = [path.read_bytes() for path in pair]
    with pytest.raises(InputError, match="each may hold an edit"):
        sync(pair[0])
    return [path.read_bytes() for path in pair] == before


@pytest.fixture
def pair(tmp_path):
    script, twin = tmp_path / "01_a.py", tmp_path / "01_a.ipynb"
    script.write_text(SCRIPT, encoding="utf-8")
    notebook = jupytext.read(script)
    notebook.cells[1].outputs = [new_output("stream", text="kept")]
    jupytext.write(notebook, twin)
    return script, twin


@pytest.mark.parametrize("witness", [sync, lambda script: commit(script.parent)])
@pytest.mark.parametrize("edited", [0, 1])
def test_an_edit_reaches_the_other_file_whatever_their_dates(pair, edited, witness):
    witness(pair[0])
    for old, new in [("First", "Then"), ("Then", "Last")]:
        edit(pair[edited], old, new)
        os.utime(pair[edited], (0, 0))
        replaced = pair[1 - edited].read_bytes()
        sync(pair[0])
        assert replaced in [copy.read_bytes() for copy in pair[0].with_name("pairs").iterdir()]
        assert pair[0].read_text(encoding="utf-8") == SCRIPT.replace("First", new)
        assert new in jupytext.read(pair[1]).cells[0].source
        assert jupytext.read(pair[1]).cells[1].outputs[0].text == "kept"
        assert pair[0].stat().st_mtime >= pair[1].stat().st_mtime


def test_edits_in_both_stop_the_build_until_its_advice_is_followed(pair):
    sync(pair[0])
    edit(pair[0], "First", "Then")
    edit(pair[1], "second", "third")
    assert refused(pair)
    with pytest.raises(InputError) as error:
        sync(pair[0])
    advice = str(error.value).splitlines()[-1].split()
    jupytext_cli([*advice[1:3], str(pair[0].with_name(advice[3]))])
    sync(pair[0])
    assert "third = 2" in pair[0].read_text(encoding="utf-8")


def test_restoring_the_notebook_does_not_undo_the_scripts_edit(pair):
    commit(pair[0].parent)
    committed = pair[1].read_bytes()
    edit(pair[0], "First", "Then")
    sync(pair[0])
    pair[1].write_bytes(committed)
    assert refused(pair)


def test_a_pair_that_never_agreed_is_not_guessed_at(pair):
    edit(pair[1], "First", "Then")
    assert refused(pair)
    commit(pair[0].parent)
    assert refused(pair)
    edit(pair[0], "second", "third")
    assert refused(pair)


def test_a_fresh_copy_of_the_course_knows_which_file_was_edited(tmp_path):
    copy_course(tmp_path)
    script = find_chapters(tmp_path)[0]
    notebook = jupytext.read(script.with_suffix(".ipynb"))
    notebook.cells.append(new_code_cell("%time added = 1\n\n", metadata={"tags": ["solution"]}))
    jupytext.write(notebook, script.with_suffix(".ipynb"))
    before = script.read_text(encoding="utf-8")
    sync(script)
    assert script.read_text(encoding="utf-8").startswith(before)
    assert jupytext.read(script).cells[-1].source.strip() == "%time added = 1"
    script.with_name("pairs").joinpath("agreed.json").unlink()
    sync(script)  # what a script cannot hold, such as blank lines at a cell's end, is no edit


def test_a_damaged_notebook_is_named(pair):
    for text in ("", "{", "[]", "{}"):
        pair[1].write_text(text, encoding="utf-8")
        with pytest.raises(InputError, match="01_a.ipynb cannot be read"):
            sync(pair[0])


@pytest.mark.parametrize("line", ["<<<<<<< HEAD", "# <<<<<<< HEAD", '    ">>>>>>> mine\\n",'])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_a_merge_marker_is_named_by_file_and_line(tmp_path, line, end):
    page = tmp_path / "page.md"
    harmless = ["Title", "=======", ">>> 1 << 7", "Git writes `<<<<<<< HEAD`."]
    page.write_bytes(end.join(harmless).encode())
    refuse_merge_markers([page])
    for lines, number in [([line, *harmless], 1), ([*harmless, line], 5)]:
        page.write_bytes(end.join(lines).encode())
        with pytest.raises(InputError, match=f"page.md, line {number}$"):
            refuse_merge_markers([page])
