"""The course's repository: the links that open a chapter from it, and the cell that installs it."""

import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from .._support.errors import InputError
from .book.files import read_yaml
from .workbook.tags import tags

GITHUB = "https://github.com/"
# Neither lets through a password, or anything that could end a string in the cell.
ADDRESS = r"https://github\.com(/[\w.-]+){2}|https://(?!github\.com/)[\w.-]+(:\d+)?(/[\w.~-]+)+"
BRANCH = r"\w[\w./-]*"
TAG = "install"
INSTALL = """\
# This installs the course where it is missing, as on Colab. Elsewhere it does nothing.
import importlib.metadata
import runpy
import subprocess
import tempfile

if not any(importlib.metadata.distributions(name="latentbook")):
    address = "{url}"
    with tempfile.TemporaryDirectory() as clone:
        git = ["git", "clone", "--depth=1", "--branch={branch}", address, clone]
        subprocess.run(git, check=True)
        runpy.run_path(clone + "/scripts/install_for_notebooks.py")["main"]()"""


@dataclass(frozen=True)
class Repository:
    """A public Git repository that holds the course, and the branch or tag that students use."""

    url: str
    branch: str

    def links(self, notebook: str) -> dict[str, str]:
        """Where the notebook at this path opens, by label. Colab reads only from GitHub."""
        path, branch = quote(notebook), quote(self.branch, safe="")
        on_binder = f"https://mybinder.org/v2/{{}}/{branch}?urlpath=lab/tree/{path}"
        if not self.url.startswith(GITHUB):
            source = f"git/{quote(self.url, safe='')}"
            return {"Binder": on_binder.format(source), "Source": self.url}
        project = self.url.removeprefix(GITHUB)
        return {
            "Colab": f"https://colab.research.google.com/github/{project}/blob/{branch}/{path}",
            "Binder": on_binder.format(f"gh/{project}"),
            "Source": f"{self.url}/blob/{self.branch}/{path}",
        }


def repository_of(course: Path) -> Repository | None:
    """The repository that `_config.yml` names, if it names one."""
    path = course / "_config.yml"
    setting = (read_yaml(path).get("repository") if path.is_file() else None) or {}
    if not isinstance(setting, dict):
        raise InputError(f"In {path}, put the repository's address under `repository`, as `url`.")
    if not setting.get("url"):
        return None
    url = str(setting["url"]).rstrip("/").removesuffix(".git").replace("://www.git", "://git")
    branch = str(setting.get("branch") or "main")
    if not re.fullmatch(ADDRESS, url) or not re.fullmatch(BRANCH, branch):
        raise InputError(
            f"In {path}, write the repository's url as {GITHUB}OWNER/NAME, or likewise for another "
            "host, with no password, and its branch as the name of a branch or tag."
        )
    return Repository(url, branch)


def set_install_cell(notebook: NotebookNode, repository: Repository | None) -> bool:
    """Begin a notebook with this repository's cell, or with none. Say if that is a change."""
    old = [cell for cell in notebook.cells if TAG in tags(cell)]
    sources = [INSTALL.format(**vars(repository))] if repository else []
    if [cell.source for cell in old] == sources:
        return False
    new = [new_code_cell(source, metadata={"tags": [TAG, "remove-cell"]}) for source in sources]
    notebook.cells = new + [cell for cell in notebook.cells if cell not in old]
    # Jupytext would otherwise write no tags into a script that had none.
    notebook.metadata.get("jupytext", {}).pop("cell_metadata_filter", None)
    return True
