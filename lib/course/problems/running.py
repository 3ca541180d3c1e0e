"""nbgrader's runner, made to outlast cells that hang, flood their output or end the kernel."""

import logging
from copy import deepcopy
from subprocess import DEVNULL
from typing import Any

from nbclient.exceptions import CellTimeoutError, DeadKernelError
from nbformat import NotebookNode
from nbformat.v4 import new_output
from nbgrader.preprocessors import Execute

from ..kernels import OwnKernel

MOST_STOPS = 12
STOPPED = "Stopped"
# Marks need no output, so none leaves the kernel. IPython's `exit` would end it a cell late.
STARTUP = """\
import os, sys
sys.stdout = sys.stderr = open(os.devnull, "w", encoding="utf-8")
get_ipython().display_pub.publish = lambda *_, **__: None
exit = quit = sys.exit
del os, sys"""


class QuietKernel(OwnKernel):
    """A student's code has no hold on the terminal."""

    async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
        await super().start_kernel(stdout=DEVNULL, stderr=DEVNULL, **options)


class Enduring(Execute):
    """A cell that runs too long or ends the kernel fails, and the notebook runs again without it.

    nbgrader alone would wait for ever on a cell that ignores an interrupt, give up on a notebook
    whose kernel died, and take a warning for a failed check.
    """

    def __init__(self, timeout: int) -> None:
        super().__init__(
            timeout=timeout,
            interrupt_on_timeout=False,
            raise_on_iopub_timeout=False,
            shutdown_kernel="immediate",
            kernel_manager_class=QuietKernel,
            extra_arguments=[f"--IPKernelApp.code_to_run={STARTUP}"],
            log=logging.Logger("marking", logging.CRITICAL),
        )

    def preprocess(self, nb: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        """Run the notebook until no cell stops it."""
        self.stops: dict[int, str] = {}
        while True:
            try:
                return super().preprocess(deepcopy(nb), resources)
            except CellTimeoutError:
                self.stops[self.position] = f"it ran for more than {self.timeout} seconds."
            except DeadKernelError:
                self.stops[self.position] = "it ended Python, or ran out of memory."
            if len(self.stops) >= MOST_STOPS:
                rest = range(self.position + 1, len(nb.cells))
                self.stops |= dict.fromkeys(rest, f"{MOST_STOPS} cells before it had been stopped.")

    def preprocess_cell(
        self, cell: NotebookNode, resources: Any, index: int
    ) -> tuple[NotebookNode, Any]:
        """Run a cell, unless it has been stopped."""
        self.position = index
        if index not in self.stops:
            return super().preprocess_cell(cell, resources, index)
        cell.outputs = [new_output("error", ename=STOPPED, evalue=self.stops[index], traceback=[])]
        return cell, resources

    def output(self, outs: list[NotebookNode], msg: dict[str, Any], *_: Any) -> None:
        """Keep no output. `on_cell_executed` adds the error, if there was one."""
