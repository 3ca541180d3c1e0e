"""Code pages, and the rights of the files that we write."""

import os
import stat
from pathlib import Path

import pytest

from lib._support.safe_writes import replace_files


def test_output_redirected_under_a_code_page_keeps_every_letter(latentbook, tmp_path):
    rows = [f"2021-03-0{day},{name},{day + 9},{day}" for day in range(1, 6) for name in "AB"]
    text = "\n".join(["date,symbol,close,оценка", *rows])
    (tmp_path / "mine.csv").write_text(text, encoding="utf-8")
    own = ["--own", "оценка", "--lag", "1"]
    read = latentbook(tmp_path, "inspect", "mine.csv", *own, PYTHONIOENCODING="cp1252")
    assert read.returncode == 0 and "оценка" in read.stdout, read.stderr
    refused = latentbook(tmp_path, "inspect", "нет.csv", PYTHONIOENCODING="cp1252")
    assert refused.returncode == 2 and "нет.csv" in refused.stderr


@pytest.mark.posix
@pytest.mark.parametrize("umask", [0o022, 0o002, 0o077])
def test_a_written_file_has_the_rights_of_any_other(tmp_path, umask):
    file = tmp_path / "new" / "file"
    earlier = os.umask(umask)
    try:
        replace_files({file: b"x"})
    finally:
        os.umask(earlier)
    assert stat.S_IMODE(file.stat().st_mode) == 0o666 & ~umask
    assert stat.S_IMODE(file.parent.stat().st_mode) == 0o777 & ~umask


@pytest.mark.posix
def test_drafts_wait_in_a_folder_with_ordinary_rights(tmp_path, monkeypatch):
    """Here a folder's rights do not pass to its files. On Windows they do."""
    modes = []
    monkeypatch.setattr(Path, "replace", lambda draft, _: modes.append(draft.parent.stat().st_mode))
    replace_files({tmp_path / "file": b"x"})
    (tmp_path / "ordinary").mkdir()
    assert modes == [(tmp_path / "ordinary").stat().st_mode]


def test_a_failed_write_leaves_the_old_files_and_no_draft(tmp_path):
    (tmp_path / "old").write_bytes(b"old")
    with pytest.raises(OSError):
        replace_files({tmp_path / "old": b"new", tmp_path / "old" / "within": b""})
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"old": b"old"}


def test_a_system_error_names_its_file_and_no_number(latentbook, tmp_path):
    (tmp_path / "taken").touch()
    refused = latentbook(tmp_path, "init", "taken")
    assert refused.returncode == 2 and "taken" in refused.stderr and "Errno" not in refused.stderr
