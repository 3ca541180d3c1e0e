"""Chapter 14 follows a reader's file, and leaves it as it was."""

import re
import shutil
from pathlib import Path

import jupytext
import numpy as np
import pandas as pd
import pytest
from nbclient import NotebookClient

import lib

CHAPTER = Path(__file__).parents[1] / "notebooks" / "14_your_own_data.py"


@pytest.fixture
def prices(tmp_path):
    """Wide, monthly and day-first, with symbols that look like markup and no firm 007."""
    moves = np.random.default_rng(1).normal(0.01, 0.05, (120, 9))
    symbols = [rf"$\{letter}$ *{letter}*" for letter in "qrstuvwxy"]
    wide = pd.DataFrame(20 * (1 + moves).cumprod(0), columns=symbols)
    wide.index = pd.date_range("2011-01-31", periods=120, freq="ME", name="Date")
    shutil.copytree(CHAPTER.parents[1] / "quizzes", tmp_path / "quizzes")
    (tmp_path / "notebooks").mkdir()
    shutil.copy(CHAPTER, tmp_path / "notebooks")
    wide.to_csv(tmp_path / "notebooks" / "myprices.csv", sep=";", date_format="%d/%m/%Y")
    return tmp_path / "notebooks" / "myprices.csv"


def test_every_cell_follows_the_file_in_the_marked_one(prices):
    notebook, before = jupytext.read(CHAPTER), prices.read_bytes()
    [marked] = [cell for cell in notebook.cells if re.search(r"(?m)^file = ", cell.source)]
    assert marked.metadata.tags == ["parameters"]
    marked.source = re.sub(r"(?m)^file = .*", 'file = Path("myprices.csv")', marked.source)
    NotebookClient(notebook, resources={"metadata": {"path": prices.parent}}).execute()
    shown = str([cell.get("outputs") for cell in notebook.cells])
    shown = re.sub(r"[\w+/]{200,}", "", shown)  # pictures, whose letters spell anything
    for words in "120 monthly dates", "9 symbols", "1,080", "2021-01-31", "fit myprices.csv":
        assert words in shown
    assert "AAPL" not in shown and "<em>y</em>" not in shown
    assert prices.read_bytes() == before
    assert {path.name for path in prices.parent.iterdir()} == {prices.name, CHAPTER.name}


def test_a_failed_command_raises_and_shows_no_earlier_result(prices):
    assert list(lib.fit_by_command(prices, models=["pca"], refit=False)["models"]) == ["pca"]
    for options, cause in ({"n_factors": 40}, "Cannot fit 40"), ({"seed": -1}, "--seed"):
        with pytest.raises(lib.InputError, match=cause):
            lib.fit_by_command(prices, models=["pca"], **options)
