"""The kernel in which the course runs a notebook."""

from typing import Any

from jupyter_client import AsyncKernelManager
from jupyter_client.kernelspec import KernelSpecManager


class OwnKernel(AsyncKernelManager):
    """This interpreter. With no kernel folders to search, it cannot be a user's `python3`."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]), **settings)
