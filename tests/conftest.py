"""Fixtures that several test files share, and the rule that CI allows no skip."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

ROOT = Path(__file__).parents[1]
BROWSERS = ("chromium", "chromium-browser", "google-chrome")
# It opens a page in a quarter of the time, but on a busy machine a reload can lose localStorage.
SHELL = "chromium-headless-shell"
HINTING = "--font-render-hinting=slight"  # with which it lays out text as Chromium does
os.environ["MPLBACKEND"] = "agg"  # macOS and Windows would open windows


@pytest.fixture(scope="module")
def browser(request):
    """A headless Chromium from the PATH. Playwright's event loop must not outlive the file."""
    names = (SHELL, *BROWSERS) if request.node.get_closest_marker("no_storage") else BROWSERS
    executable = next(filter(None, map(shutil.which, names)), None)
    if executable is None:
        pytest.skip(f"no browser: put one of {', '.join(BROWSERS)} on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=executable, args=[HINTING])
        yield chromium
        chromium.close()


@pytest.fixture(scope="session")
def latentbook():
    """Run the command in a folder, in a process of its own."""

    def run(folder, *arguments, **variables):
        main = "import sys; from lib.course.cli import main; sys.exit(main())"
        return subprocess.run(
            [sys.executable, "-c", main, *map(str, arguments)],
            cwd=folder,
            env=os.environ | variables,
            capture_output=True,
            encoding="utf-8",
        )

    return run


@pytest.fixture(scope="session")
def book(latentbook, tmp_path_factory):
    """The course, built from its cache. `CHAPTERS=2,9` in the environment builds just those."""
    html = tmp_path_factory.mktemp("book")
    chapters = ["--chapters", os.environ["CHAPTERS"]] if os.environ.get("CHAPTERS") else []
    result = latentbook(ROOT, "build", "--out", html, *chapters)
    assert result.returncode == 0, result.stderr
    return SimpleNamespace(html=html, notes=result.stderr.splitlines())


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    """Mark the tests that use the browser, and leave out those that this system cannot run."""
    for item in items:
        if "browser" in getattr(item, "fixturenames", ()):
            item.add_marker("browser")
    if os.name != "posix":
        config.hook.pytest_deselected(items=[i for i in items if i.get_closest_marker("posix")])
        items[:] = [item for item in items if not item.get_closest_marker("posix")]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return refuse_skip((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return refuse_skip((yield))


def refuse_skip(report):
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"CI allows no skip: {report.longrepr}"
    return report
