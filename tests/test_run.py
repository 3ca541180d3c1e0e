"""`run.py`, with real environments, but with pip and the programs recorded and not run."""

import os
import shutil
import subprocess
import sys
import tomllib
import venv
from pathlib import Path
from types import ModuleType, SimpleNamespace

import pytest
from packaging.specifiers import SpecifierSet

ROOT = Path(__file__).parents[1]


def load(folder):
    run = ModuleType("run")
    run.__file__ = str(folder / "run.py")
    exec((ROOT / "run.py").read_text(encoding="utf-8"), vars(run))
    run.calls, run.failing, python = [], [], run.python

    def call(program, *arguments, **_):
        run.calls.append(" ".join([program.stem, *arguments]))
        return int(any(text in run.calls[-1] for text in run.failing))

    def without_pip(*arguments):
        if "pip" not in arguments:
            return python(*arguments)
        return SimpleNamespace(returncode=call(run.PYTHON, *arguments), stdout=b"pip's own words")

    def create(path, with_pip, **options):
        venv.create(path, **options)

    run.call, run.python, run.venv = call, without_pip, SimpleNamespace(create=create)
    run.sys = SimpleNamespace(**vars(sys) | {"platform": "linux"})
    return run


@pytest.fixture
def run(tmp_path):
    folder = tmp_path / "Finance [2027]" / "course copy"
    folder.mkdir(parents=True)
    (folder / "pyproject.toml").write_text("one", encoding="utf-8")
    return load(folder)


@pytest.fixture
def used(run):
    """After a first run, with a file of the user's in `.venv`."""
    run.main(["book"])
    (run.VENV / "theirs").touch()
    return run


def installs(run, *arguments):
    run.calls.clear()
    run.main(list(arguments))
    return [call.partition("--quiet ")[2] for call in run.calls if "pip install" in call]


def test_it_installs_again_only_when_the_dependencies_change(used):
    assert installs(used, "book", "--data", "sp500") == []
    assert used.calls == ["latentbook build --data sp500"]
    assert installs(used, "test") == ["--editable .[test]"]
    assert installs(used, "lab") == []
    (used.ROOT / "constraints.txt").write_text("numpy==2.0", encoding="utf-8")
    assert installs(used, "book") == ["--constraint constraints.txt --editable ."]
    assert (used.VENV / "theirs").exists()


def test_an_environment_that_the_user_made_is_kept(run):
    venv.create(run.VENV, symlinks=os.name != "nt")
    (run.VENV / "theirs").touch()
    assert installs(run, "book") == ["--editable ."]
    assert (run.VENV / "theirs").exists()


def rename_the_folder(run):
    return load(run.ROOT.rename(run.ROOT.with_name("course")))


def remove_its_python(run):
    run.PYTHON.unlink()
    return run


def use_another_installation(run):
    run.sys.base_prefix = str(run.ROOT)
    return run


def upgrade_its_python_in_place(run):
    settings = run.VENV / "pyvenv.cfg"
    text = settings.read_text(encoding="utf-8")
    settings.write_text(text.replace(f"version = {run.VERSION}", "version = 3.1"), encoding="utf-8")
    return run


@pytest.mark.parametrize(
    "change",
    [rename_the_folder, remove_its_python, use_another_installation, upgrade_its_python_in_place],
)
def test_a_stale_environment_is_made_again(used, change):
    run = change(used)
    assert installs(run, "book") == ["--editable ."]
    assert run.PYTHON.exists() and not (run.VENV / "theirs").exists()
    assert {path.name for path in run.ROOT.iterdir()} == {".venv", "pyproject.toml"}
    assert installs(load(run.ROOT), "book") == []


def test_a_failed_rebuild_puts_the_old_environment_back(used):
    use_another_installation(used).failing = ["--editable"]
    with pytest.raises(SystemExit, match="pip's own words\nCould not install"):
        used.main(["book"])
    assert (used.VENV / "theirs").exists()
    assert installs(load(used.ROOT), "book") == []


@pytest.mark.parametrize("version", [f"3.{minor}" for minor in range(9, 17)])
def test_a_python_that_pip_would_refuse_is_refused_first(run, version):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    run.VERSION = version
    if version in SpecifierSet(project["requires-python"]):
        assert version in run.PYTHONS
    else:
        with pytest.raises(SystemExit, match=f"This is Python {version}"):
            run.main(["book"])
        assert not run.VENV.exists()


def test_it_never_falls_back_to_a_cuda_torch(run):
    run.failing = ["torch"]
    with pytest.raises(SystemExit, match="Could not install PyTorch"):
        run.main(["book"])
    assert run.calls[-1].endswith(f"{run.CPU_TORCH} --index-url {run.CPU_INDEX}")


def test_a_failing_check_fails_the_run(run):
    run.failing = ["mypy"]
    assert run.main(["test"]) == 1
    assert run.calls[-1] == "mypy"


@pytest.mark.parametrize("options", [[], ["--no-browser"]])
def test_only_the_browsers_tests_can_be_left_out(run, options):
    assert run.main(["test", *options]) == 0
    assert run.calls[-2].endswith("-m not browser") == bool(options)
    assert "--nbval-lax" in run.calls[-1]


@pytest.mark.posix
def test_sigterm_is_passed_on_and_the_program_ends_in_its_own_time(tmp_path):
    shutil.copy(ROOT / "run.py", tmp_path)
    program = (
        "import signal, sys, time; signal.signal(signal.SIGTERM, lambda *_: sys.exit(7)); "
        "time.sleep(0.2); print(flush=True); time.sleep(60)"
    )
    source = f"import run, sys; sys.exit(run.call(sys.executable, '-c', {program!r}))"
    command = [sys.executable, "-c", source]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.terminate()
    assert process.returncode == 7
