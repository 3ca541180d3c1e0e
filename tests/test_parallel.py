"""Runs that are interrupted, edited, doubled or killed."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from types import ModuleType

import psutil
import pytest

from lib._support import parcels
from lib._support.fingerprint import Fingerprint
from lib.study.parallel import run_all

ROOT = Path(__file__).parents[1]
WORK = [(number,) for number in range(4)]
NOTEBOOK = """
import functools
from dataclasses import dataclass, field
import numpy as np
import helpers
from lib.models.base import Model

SCALE = np.array([1.0, 2.0])

def helper(x):
    return helper(x - 1) if x > 9 else x + 10

@functools.cache
def cached(x):
    return x + 20

@np.errstate(all="ignore")
def decorated(x):
    return x + 30

def make(shift):
    return lambda x, power=2: x**power + shift

closure = make(40)

class Base(Model):
    def loadings(self, panel):
        return 50

@dataclass
class Mine(Base):
    widths: list = field(default_factory=lambda: [60])

    @functools.cached_property
    def size(self):
        return 70

    def fit(self, train, valid):
        from later import late
        kinds = [kind for kind in "ab" if kind in {"a", "b", "c"} and helper(1)]
        return cached(1), decorated(1), closure(1), SCALE, helpers.far(1), late(), kinds

work = Mine()
unused = 100
"""


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(parcels.platformdirs, "user_cache_path", lambda _: tmp_path / "cache")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    monkeypatch.chdir(tmp_path)
    return tmp_path / "cache"


def logged(number):
    """A job that notes each call, and is interrupted the first time that it is given 2."""
    with open("calls", "a", encoding="utf-8") as log:
        log.write(str(number))
    if calls() == "012":
        raise KeyboardInterrupt
    return number


def calls():
    return Path("calls").read_text(encoding="utf-8")


def interrupt(function, **options):
    with pytest.raises(KeyboardInterrupt):
        run_all(function, WORK, label="jobs", **options)


def times(factor):
    return lambda number: factor * logged(number)


def test_an_interrupted_run_resumes(cache):
    interrupt(times(2), resume=True)
    assert run_all(times(2), WORK, label="jobs", resume=True) == [0, 2, 4, 6]
    assert calls() == "012" + "23"
    assert not list(cache.glob("unfinished/*"))


def test_an_edited_function_starts_afresh():
    interrupt(times(2), resume=True)
    assert run_all(times(3), WORK, label="jobs", resume=True) == [0, 3, 6, 9]


def test_a_progress_bar_keeps_nothing(cache, capsys):
    interrupt(logged, progress=True)
    assert "jobs" in capsys.readouterr().err and not cache.exists()


@pytest.mark.parametrize(
    "spoil",
    [lambda kept: b"", lambda kept: kept[:-1], lambda kept: kept[:-2] + b"\x07."],
    ids=["empty", "cut off", "another number"],
)
def test_a_damaged_result_is_redone(cache, spoil):
    interrupt(logged, resume=True)
    (file,) = cache.glob("unfinished/*/1")
    file.write_bytes(spoil(file.read_bytes()))
    assert run_all(logged, WORK, label="jobs", resume=True) == [0, 1, 2, 3]
    assert calls() == "012" + "123"


def test_an_unwritable_cache_costs_only_the_resuming(cache):
    cache.touch()
    with pytest.warns(UserWarning, match="start afresh.*cache"):
        assert run_all(abs, WORK, label="jobs", resume=True) == [0, 1, 2, 3]


def test_work_that_cannot_be_known_again_is_never_resumed(cache):
    stream = (number for number in range(5, 9))
    with pytest.warns(UserWarning, match="start afresh.*generator"):
        assert run_all(lambda _: next(stream), WORK, label="jobs", resume=True) == [5, 6, 7, 8]
    assert not cache.exists()


def test_a_run_survives_its_twin_finishing_first(monkeypatch):
    """The twin removes the shared folder between this run's draft and its renaming."""
    rename, twins = Path.replace, []

    def twin_first(draft, target):
        monkeypatch.setattr(Path, "replace", rename)
        twins.append(run_all(abs, WORK, label="jobs", resume=True))
        return rename(draft, target)

    monkeypatch.setattr(Path, "replace", twin_first)
    assert [run_all(abs, WORK, label="jobs", resume=True)] == twins == [[0, 1, 2, 3]]


def digest_of_notebook(monkeypatch, old="", new=""):
    sources = {"helpers": "def far(x): return x + 80", "later": "def late(): return 90"}
    assert any(old in source for source in [NOTEBOOK, *sources.values()])
    for name, source in (sources | {"__main__": NOTEBOOK}).items():
        module = ModuleType(name)
        monkeypatch.setitem(sys.modules, name, module)
        exec(compile(source.replace(old, new), f"cell{time.time()}", "exec"), vars(module))
    return Fingerprint(module.work).digest


@pytest.mark.parametrize("old", ["2.0", "power=2", *(str(number) for number in range(10, 100, 10))])
def test_any_edit_that_a_model_can_reach_changes_its_fingerprint(monkeypatch, old):
    assert digest_of_notebook(monkeypatch) != digest_of_notebook(monkeypatch, old, old + "1")


def test_comments_and_other_cells_do_not(monkeypatch):
    same = digest_of_notebook(monkeypatch)
    assert same == digest_of_notebook(monkeypatch, "unused = 100", "unused = threading = 1")
    assert same == digest_of_notebook(monkeypatch, "\ndef ", "\n# A comment.\n\ndef ")


def python(source, **variables):
    command = [sys.executable, "-c", source]
    return subprocess.check_output(command, env=os.environ | variables, encoding="utf-8").split()


def test_a_fingerprint_outlives_its_process():
    Path("helpers.py").write_text("def far(x): return x in {'p', 'q', 'r'}", encoding="utf-8")
    source = NOTEBOOK + "from lib._support.fingerprint import *; print(Fingerprint(work).digest)"
    assert python(source, PYTHONHASHSEED="1") == python(source, PYTHONHASHSEED="2")


def test_a_notebooks_class_follows_edits_after_a_trip_to_the_workers():
    source = """
from lib.study.parallel import run_all
def helper(): return "old"
class Mine:
    def fit(self):
        self.learned = helper()
        return self
def run():
    fits = run_all(lambda model: model.fit(), [(Mine(),)] * 2, label="", jobs=2, resume=True)
    print(type(fits[0]) is Mine, fits[0].learned)
run()
def helper(): return "new"
run()
"""
    assert python(source) == ["True", "old", "True", "new"]


LONG_RUN = """
import os, sys, tempfile, time, subprocess
from concurrent.futures import ThreadPoolExecutor
from lib.course import cli
from lib.course.commands import init
from lib.study.parallel import run_all
def job():
    print(os.getpid(), flush=True)
    time.sleep(600)
def work(_=None):
    with tempfile.TemporaryDirectory(dir="."), ThreadPoolExecutor() as threads:
        if _:
            threads.submit(subprocess.run, [sys.executable, "-c", "import time; time.sleep(600)"])
        run_all(job, [(), ()], label="", jobs=2)
init.run = work
"""


@pytest.fixture
def stop_a_run():
    """Start a run, stop it once both workers are busy, and wait for all that it started to end."""
    family = []

    def stop(last_line, how):
        command = [sys.executable, "-c", LONG_RUN + last_line]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
        run = psutil.Popen(command, **pipes)
        family.append(run)
        assert run.stdout.readline() != run.stdout.readline()
        family.extend(run.children(recursive=True))
        how(run)
        errors = run.communicate(timeout=60)[1]  # every descendant holds the pipes open
        return run.returncode, errors

    yield stop
    for process in family:
        with suppress(psutil.NoSuchProcess):
            process.kill()


@pytest.mark.parametrize("how", [psutil.Popen.terminate, psutil.Popen.kill])
def test_workers_end_with_a_python_caller(stop_a_run, how):
    assert stop_a_run("work()", how)[0] != 0


@pytest.mark.posix
def test_sigterm_unwinds_a_command_like_ctrl_c(stop_a_run, tmp_path):
    ending = stop_a_run("sys.exit(cli.main(['init', 'x']))", psutil.Popen.terminate)
    assert ending == (128 + signal.SIGTERM, "latentbook: interrupted\n")
    assert not list(tmp_path.iterdir())
