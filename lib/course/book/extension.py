"""Run Jupyter Book on a staged book, with the extension that makes a partial build a true one."""

import sys
from importlib import import_module
from pathlib import Path
from typing import Any

from jupyter_book.sphinx import build_sphinx
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.search import js_index


def setup(app: Sphinx) -> dict[str, Any]:
    """Add the API reference, and look after what Sphinx leaves stale."""
    app.setup_extension(f"{__package__}.api")
    app.connect("env-updated", _pages_to_rewrite)
    app.connect("build-finished", _drop_unused_images)
    app.connect("build-finished", _drop_unused_words)
    return {"parallel_read_safe": True}


def _pages_to_rewrite(app: Sphinx, env: BuildEnvironment) -> set[str]:
    """Every page shows the others' titles, and may quote their labelled headings."""
    titles = {name: [entry[0].astext() for entry in env.tocs[name]] for name in env.found_docs}
    outline = (titles, dict(env.domaindata["std"]["labels"]))
    earlier, vars(env)["outline"] = vars(env).get("outline"), outline  # pickled with `env`
    return set() if earlier == outline else env.found_docs


def _drop_unused_images(app: Sphinx, _: Exception | None) -> None:
    used = {name for _, name in app.env.images.values()}
    for image in Path(app.outdir).glob("_images/*"):
        if image.name not in used:
            image.unlink()


def _drop_unused_words(app: Sphinx, failure: Exception | None) -> None:
    if not failure:
        path = Path(app.outdir, "searchindex.js")
        index = js_index.loads(path.read_text(encoding="utf-8"))
        for kind in ("terms", "titleterms"):
            index[kind] = {word: pages for word, pages in index[kind].items() if pages != []}
        index["indexentries"] = {}  # a partial build loses these, which repeat its "objects"
        path.write_text(js_index.dumps(index), encoding="utf-8")


def _build(folder: Path) -> bool:
    """Return whether the build failed."""
    failure = build_sphinx(
        folder / "sources",
        folder / "html",
        doctreedir=folder / "doctrees",
        noconfig=True,
        path_config=folder / "sources" / "_config.yml",
        confoverrides={"latex_individualpages": False},
        quiet=True,
        warningiserror=True,
        keep_going=True,
    )
    return bool(failure)


if __name__ == "__main__":
    import_module("myst_nb.sphinx_ext")  # the slowest to load, while `runner` is not yet waiting
    if sys.stdin.read():
        sys.exit(_build(Path(sys.argv[1])))
