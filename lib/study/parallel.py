"""Independent jobs, run side by side and resumed after an interruption."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import joblib
import platformdirs
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from .._support.errors import InputError

Result = TypeVar("Result")


def run_all(
    function: Callable[..., Result],
    arguments: Sequence[tuple[Any, ...]],
    *,
    label: str,
    jobs: int = 1,
    cluster: str | None = None,
    progress: bool = False,
    resume: bool = False,
) -> list[Result]:
    """Call `function` on each tuple, in `jobs` processes (-1: one a core) or on a Dask `cluster`.

    Each call has one thread, so every way of running gives the same numbers. `progress` shows a
    bar. With `resume`, finished calls wait in the user's cache until all are done, so that an
    interrupted run starts from where it stopped.
    """
    if jobs == 0:
        raise InputError("`jobs` cannot be 0. Give a number of processes, or -1 for one a core.")
    store = resume_folder(function, arguments) if resume and len(arguments) > 1 else None
    files = {i: store / f"{i}.joblib" for i in range(len(arguments))} if store else {}
    done = {i: joblib.load(file) for i, file in files.items() if file.exists()}
    waiting = [i for i in range(len(arguments)) if i not in done]
    with workers(jobs if len(waiting) > 1 else 1, cluster) as pool:
        results = pool(joblib.delayed(one_call)(function, arguments[i]) for i in waiting)
        quiet = not progress or len(arguments) < 2
        bar = tqdm(results, label, len(arguments), initial=len(done), disable=quiet)
        for i, result in zip(waiting, bar, strict=True):
            done[i] = result
            if store:
                partial = files[i].with_suffix(".partial")
                joblib.dump(result, partial)
                partial.replace(files[i])
    if store:
        shutil.rmtree(store, ignore_errors=True)
    return [done[i] for i in range(len(arguments))]


def one_call(function: Callable[..., Result], arguments: tuple[Any, ...]) -> Result:
    """One job, on one thread."""
    with threadpool_limits(1):
        return function(*arguments)


def resume_folder(function: Callable[..., Any], arguments: Sequence[tuple[Any, ...]]) -> Path:
    """A folder that belongs to these jobs and this version of the library."""
    source = [file.read_bytes() for file in sorted(Path(__file__).parent.rglob("*.py"))]
    key = joblib.hash((function.__qualname__, arguments, source))
    folder = platformdirs.user_cache_path("latentbook") / "unfinished" / key
    folder.mkdir(parents=True, exist_ok=True)
    return folder


@contextmanager
def workers(jobs: int, cluster: str | None) -> Iterator[joblib.Parallel]:
    """Local processes, or the workers of the Dask scheduler at the address `cluster`."""
    if cluster is None:
        yield joblib.Parallel(jobs, return_as="generator")
        return
    try:
        from distributed import Client
    except ImportError:
        raise InputError('A cluster needs Dask. Install it: pip install ".[dask]"') from None
    try:
        client = Client(cluster, timeout=10)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {cluster!r}: {error}") from None
    with client, joblib.parallel_config(backend="dask"):
        yield joblib.Parallel(-1, return_as="generator")
