"""Execute chapters side by side, and remember their outputs until an input changes."""

import os
from collections.abc import Collection
from concurrent.futures import Future, ThreadPoolExecutor, wait
from pathlib import Path

import jupytext
import nbformat
from joblib import cpu_count
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, DeadKernelError
from nbformat import NotebookNode
from tqdm import tqdm

from ..._support.errors import InputError
from ..kernels import OwnKernel
from ..workbook.notes import STRICT
from .cache import fingerprint, recall, remember

MOST_KERNELS = 4  # each holds its own copy of the data
THREAD_LIMITS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "POLARS_MAX_THREADS",
    "LOKY_MAX_CPU_COUNT",
)


def execute_chapters(
    scripts: list[Path], cache: Path, key: str, variables: dict[str, str]
) -> dict[Path, NotebookNode]:
    """Each script as a notebook with outputs. Chapters that pass are cached even if others fail."""
    kernels = min(cpu_count(), MOST_KERNELS)
    threads = str(cpu_count() // kernels)
    environment = {**os.environ, **variables, STRICT: "1", **dict.fromkeys(THREAD_LIMITS, threads)}
    environment.pop("MPLBACKEND", None)
    clients = {script: _client(script) for script in scripts}

    def attempt(script: Path) -> str:
        try:
            _fill(clients[script], cache / f"{script.stem}.json", key, environment)
        except CellExecutionError as error:
            detail = error.evalue if error.ename == "InputError" else str(error)
            return f"{script.name} failed: {detail.strip()}"
        except DeadKernelError:
            return f"{script.name} failed: its kernel died, perhaps for lack of memory."
        return ""

    cache.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(kernels) as pool:
        jobs = [pool.submit(attempt, script) for script in reversed(scripts)]  # the long ones first
        try:
            _watch(jobs)
        finally:
            _stop(jobs, clients.values())
    if failures := sorted(filter(None, (job.result() for job in jobs))):
        raise InputError("\n\n".join(failures))
    return {script: client.nb for script, client in clients.items()}


def _client(script: Path) -> NotebookClient:
    return NotebookClient(
        jupytext.read(script),
        km=OwnKernel(),
        timeout=None,
        skip_cells_with_tag="answer",  # a student's own work is no part of the book
        record_timing=False,
        resources={"metadata": {"path": str(script.parent)}},
        extra_arguments=["--log-level=CRITICAL", "--InteractiveShell.colors=nocolor"],
    )


def _fill(client: NotebookClient, entry: Path, key: str, environment: dict[str, str]) -> None:
    """Give the code cells their outputs. An edit to the prose alone runs nothing."""
    cells = [cell for cell in client.nb.cells if cell.cell_type == "code"]
    key = fingerprint(key, [(cell.source, cell.metadata.get("tags")) for cell in cells])
    cached = recall(entry)
    if cached.get("key") == key:
        for cell, outputs in zip(cells, cached["outputs"], strict=True):
            cell.outputs = nbformat.from_dict(outputs)
        return
    client.execute(env=environment, cleanup_kc=True)
    remember(entry, {"key": key, "outputs": [cell.outputs for cell in cells]})


def _watch(jobs: list[Future[str]]) -> None:
    """Show progress until all are done. A wait without a timeout would be deaf to Ctrl-C."""
    with tqdm(desc="Running chapters", total=len(jobs), unit="chapter", disable=None) as progress:
        while waiting := wait(jobs, timeout=0.5).not_done:
            progress.update(len(jobs) - len(waiting) - progress.n)
        progress.update(len(jobs) - progress.n)


def _stop(jobs: list[Future[str]], clients: Collection[NotebookClient]) -> None:
    """End the unfinished jobs by killing their kernels, which Ctrl-C does not reach."""
    running = [job for job in jobs if not job.cancel()]
    while wait(running, timeout=0.2).not_done:
        for client in clients:
            provisioner = getattr(client.km, "provisioner", None)
            if process := getattr(provisioner, "process", None):
                process.kill()
