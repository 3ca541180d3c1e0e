"""The `latentbook` command, run from a notebook."""

import json
from contextlib import redirect_stderr, redirect_stdout, suppress
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import fill
from typing import Any

from .._support.errors import InputError
from .cli import main
from .flags import command_words, typed


def fit_by_command(file: str | Path, **options: Any) -> dict[str, Any]:
    """Print the `latentbook fit` command for these options, run it, and return its `results.json`.

    It writes to a new folder that is then removed, so it touches no file and reads no old result.
    """
    words, errors = ["fit", str(file), *command_words(options), "--out"], StringIO()
    command = typed(["latentbook", *words, "results"])
    print(fill(command, 80, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False))
    quiet, refusal = redirect_stdout(StringIO()), suppress(SystemExit)  # as argparse refuses
    with TemporaryDirectory() as folder, quiet, redirect_stderr(errors), refusal:
        if main([*words, folder]) == 0:
            return json.loads(Path(folder, "results.json").read_text(encoding="utf-8"))
    raise InputError(errors.getvalue().strip().rpartition("\n")[2])
