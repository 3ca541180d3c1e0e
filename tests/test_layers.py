"""What may import what."""

import ast
import re
import subprocess
import sys
from importlib.util import resolve_name
from pathlib import Path

ROOT = Path(__file__).parents[1]
SCIENCE = [p for p in ROOT.glob("lib/**/*.py") if not p.is_relative_to(ROOT / "lib" / "course")]


def imported_names(path):
    package = ".".join(path.relative_to(ROOT).parts[:-1])
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


def test_the_science_never_imports_the_course():
    imports = [(path.name, name) for path in SCIENCE for name in imported_names(path)]
    assert ("style.py", "lib._support.errors.InputError") in imports
    assert not [pair for pair in imports if pair[1].split(".")[:2] == ["lib", "course"]]


def flags_in(paths):
    flag = re.compile(r"(?<![\w-])(?<!var\()--[a-z][\w-]+(?![\w-]*:)")  # and no CSS variable
    return {found for path in paths for found in flag.findall(path.read_text(encoding="utf-8"))}


def test_the_science_names_no_command_line_flag():
    assert "--test-days" in flags_in(ROOT.glob("lib/course/**/*.py"))
    assert not flags_in(SCIENCE)


def test_the_front_door_imports_no_heavy_package():
    code = "import sys; before = set(sys.modules); import lib; print(*set(sys.modules) - before)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True, cwd=ROOT).split()
    packages = {module.partition(".")[0] for module in modules} - sys.stdlib_module_names
    assert packages == {"lib", "lazy_loader"}


def test_a_chapter_does_not_wait_for_jsonschema():
    code = "import sys, lib.course.page; print('jsonschema' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


def test_pages_and_the_build_do_not_import_torch():
    code = "import sys, lib.course.page, lib.course.book.build; print('torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
