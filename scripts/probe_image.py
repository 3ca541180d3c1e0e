"""Run inside the image by `check_image.py`. The arguments are the image's start command."""

import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import requests
import torch
import websocket
from requests.adapters import HTTPAdapter, Retry

CHAPTER = "notebooks/02_principal_components"


def check(claim: str, holds: object) -> None:
    """Print a claim that holds, or stop."""
    if not holds:
        sys.exit(f"FAILED: {claim}")
    print(f"ok: {claim}", flush=True)


def wait_for(port: int) -> None:
    """Jupyter prints its link a moment before it listens."""
    with requests.Session() as session:
        session.mount("http://", HTTPAdapter(max_retries=Retry(9, backoff_factor=0.2)))
        session.get(f"http://127.0.0.1:{port}", timeout=120)


def check_servers(token: str) -> None:
    """Use the book and JupyterLab over HTTP, as a browser would."""

    def get(port: int, path: str, **query: str) -> requests.Response:
        return requests.get(f"http://127.0.0.1:{port}/{path}", query, timeout=120)

    check("the book is served", "Latent Factors" in get(8000, "index.html").text)
    check("Jupyter asks for its token", get(8888, "api/contents").status_code == 403)
    settings = get(8888, "lab/api/settings/@jupyterlab/docmanager-extension:plugin", token=token)
    viewers = settings.json()["schema"]["properties"]["defaultViewers"]["default"]
    check("scripts open as notebooks", viewers.get("python") == "Jupytext Notebook")
    path = f"api/contents/{CHAPTER}.ipynb"
    notebook = get(8888, path, token=token).json()
    notebook["content"]["cells"][0]["source"] += "\n\nA student's note."
    requests.put(f"http://127.0.0.1:8888/{path}?token={token}", json=notebook, timeout=120)
    script = Path(f"{CHAPTER}.py").read_text(encoding="utf-8")
    check("saving a notebook updates its paired script", "A student's note." in script)


def check_terminal(token: str) -> None:
    """Open a terminal in JupyterLab, and type into it."""
    server, query = "127.0.0.1:8888", f"token={token}"
    name = requests.post(f"http://{server}/api/terminals?{query}", timeout=120).json()["name"]
    terminal = websocket.create_connection(f"ws://{server}/terminals/websocket/{name}?{query}", 120)
    terminal.send(
        json.dumps(["stdin", "latentbook --help && python -c 'import lib'; echo rc=$?\r"])
    )
    screen = ""
    while not (ended := re.search(r"rc=(\d+)", screen)):
        kind, text, *_ = json.loads(terminal.recv())
        screen += text if kind == "stdout" else ""
    terminal.close()
    check("a terminal finds `latentbook` and the course's Python", ended[1] == "0")


def main() -> None:
    """Check the user and torch, execute a chapter, and start the servers."""
    check("the user is not root", os.getuid() != 0)
    check("torch is a CPU build", torch.version.cuda is None)
    executed = subprocess.run(["jupyter", "execute", f"{CHAPTER}.ipynb"])
    check("a chapter executes", executed.returncode == 0)
    # As under Compose, the servers have no terminal of their own: Jupyter then opens login shells.
    streams = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen(sys.argv[1:], start_new_session=True, **streams) as servers:
        try:
            links = (re.search(r"127\.0\.0\.1:8888\S*token=(\w+)", line) for line in servers.stderr)
            link = next(filter(None, links), None)
            check("Jupyter prints a link with a token", link)
            wait_for(8000)
            wait_for(8888)
            check_servers(link[1])
            check_terminal(link[1])
        finally:
            os.killpg(servers.pid, signal.SIGKILL)


if __name__ == "__main__":
    main()
