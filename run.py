"""Set up `.venv` with nothing but Python 3.11 to 3.14, then build, open or test the course.

python3 run.py book [OPTIONS]        build _build/html; takes `latentbook build`'s options
python3 run.py lab [OPTIONS]         open the notebooks in JupyterLab
python3 run.py test [--no-browser]   run every check, or those that need no browser
"""

from __future__ import annotations  # an old Python must get as far as our message

import hashlib
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
STAMP = VENV / "installed.txt"
SCRIPTS = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = SCRIPTS / ("python.exe" if os.name == "nt" else "python")
PYTHONS = ("3.11", "3.12", "3.13", "3.14")  # those for which constraints.txt has wheels
VERSION = "{}.{}".format(*sys.version_info)
CPU_TORCH = "torch==2.13.0+cpu"
CPU_INDEX = "https://download.pytorch.org/whl/cpu"


def call(program: Path, *arguments: str, **variables: str) -> int:
    """Run a program as if the environment were active, and return its exit code."""
    path = f"{SCRIPTS}{os.pathsep}{os.environ.get('PATH', '')}"
    environment = {**os.environ, "PATH": path, **variables}
    with subprocess.Popen([str(program), *arguments], cwd=ROOT, env=environment) as process:
        signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C reaches it too, and it tidies up
        signal.signal(signal.SIGTERM, lambda *_: process.terminate())
        return process.wait()


def python(*arguments: str) -> subprocess.CompletedProcess[bytes]:
    """Run the environment's Python, and keep what it prints."""
    command = [str(PYTHON), *arguments]
    return subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)


def pip(step: str, *attempts: list[str]) -> None:
    """Install with the first list of arguments that works. Only a failure shows pip's words."""
    print(f"Installing {step}", flush=True)
    for arguments in attempts:
        result = python("-m", "pip", "install", "--no-compile", "--quiet", *arguments)
        if result.returncode == 0:
            return
    sys.exit(f"{result.stdout.decode(errors='replace').strip()}\nCould not install {step}.")


def install(target: str, constraints: list[str]) -> None:
    """Make `.venv` if need be, and install the course in it."""
    if not STAMP.exists():
        print(f"Creating .venv with Python {VERSION}. Setting up takes a few minutes.", flush=True)
        try:
            venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
        except subprocess.CalledProcessError:
            sys.exit("Could not create .venv. On Debian or Ubuntu, install python3-venv.")
    # On Linux a plain `torch` is a CUDA build of several GB. One already installed is kept.
    if sys.platform == "linux" and python("-m", "pip", "show", "torch").returncode:
        torch = ["--no-deps", CPU_TORCH]
        pip("PyTorch's CPU build", torch, [*torch, "--index-url", CPU_INDEX])
    pip("the course's packages", [*constraints, "--editable", target])
    # pip would compile on one core, and the packages' own tests too. A failure only costs time.
    print("Compiling them", flush=True)
    python("-m", "compileall", "-qq", "-j0", "-x", r"site-packages.*[/\\]tests[/\\]", str(VENV))


def staleness() -> str:
    """Why `.venv` must be made again, if it must. It records its own place and its Python's."""
    if not (VENV / "pyvenv.cfg").exists():
        return ""
    lines = (VENV / "pyvenv.cfg").read_text(encoding="utf-8").splitlines()
    made = dict(line.split(" = ", 1) for line in lines if " = " in line)
    if "command" in made and not made["command"].endswith((f" {VENV}", f" {VENV.resolve()}")):
        return "the course's folder has moved"
    same = "import os, sys; sys.exit(not os.path.samefile(sys.base_prefix, sys.argv[1]))"
    if not PYTHON.exists():
        return "its Python has been removed"
    version = made.get("version", VERSION).split(".")[:2]
    if version != VERSION.split(".") or python("-c", same, sys.base_prefix).returncode:
        return "another Python made it"
    return ""


def reinstall(target: str, constraints: list[str]) -> None:
    """Install from nothing. If that fails, as it does offline, put the old `.venv` back."""
    with tempfile.TemporaryDirectory(dir=ROOT, prefix=".venv-") as aside:
        old = VENV.rename(Path(aside, "old"))
        try:
            install(target, constraints)
        except BaseException:
            shutil.rmtree(VENV, ignore_errors=True)
            old.rename(VENV)
            raise


def set_up(testing: bool) -> None:
    """Install the course, unless it is there and the files that name its packages are unchanged."""
    files = [path for path in (ROOT / "pyproject.toml", ROOT / "constraints.txt") if path.exists()]
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()
    constraints = ["--constraint", "constraints.txt"] if len(files) > 1 else []
    target = ".[test]" if testing else "."
    wanted = f"{ROOT} {digest} {target}"
    if reason := staleness():
        print(f"Replacing .venv, because {reason}", flush=True)
        reinstall(target, constraints)
    elif STAMP.exists() and STAMP.read_text(encoding="utf-8").startswith(wanted):
        return
    else:
        install(target, constraints)
    STAMP.write_text(wanted, encoding="utf-8")


def test(browser: bool) -> int:
    """Run the checks, quickest first, and stop at the first that fails."""
    pytest = ["pytest", "--numprocesses", "auto", "--maxprocesses", "4"]
    checks = [
        ["ruff", "check"],
        ["ruff", "format", "--check"],
        ["mypy"],
        ["latentbook", "build"],
        [*pytest, "--dist", "worksteal", *([] if browser else ["-m", "not browser"])],
        [*pytest, "--dist", "loadscope", "--nbval-lax", "--nbval-current-env", "notebooks"],
    ]
    for program, *arguments in checks:
        print(f"\n$ {program}", *arguments, flush=True)
        if code := call(SCRIPTS / program, *arguments, OMP_NUM_THREADS="1"):
            return code
    return 0


def main(arguments: list[str]) -> int:
    """Carry out one command."""
    command, *options = arguments or [""]
    if command not in ("book", "lab") and arguments not in (["test"], ["test", "--no-browser"]):
        print(__doc__)
        return 0 if command in ("-h", "--help") else 2
    if VERSION not in PYTHONS:
        oldest, newest = PYTHONS[0], PYTHONS[-1]
        sys.exit(
            f"This is Python {VERSION}, and the course's packages are built for {oldest} to "
            f"{newest}. Install one of those, and run `python{newest} run.py` (on Windows, "
            f"`py -{newest} run.py`), or use conda or Docker: see docs/install.md."
        )
    set_up(testing=command == "test")
    if command == "book":
        return call(SCRIPTS / "latentbook", "build", *options)
    if command == "lab":
        return call(
            SCRIPTS / "jupyter", "lab", "--LabApp.default_url=/lab/tree/notebooks", *options
        )
    return test(browser=not options)


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
    except OSError as error:
        sys.exit(f"{error}\nClose what uses .venv, delete that folder, and run this again.")
