"""The build: execute the chapters, run Jupyter Book, finish the pages, cut the slides, publish."""

import sys

# jsonschema, which nbformat imports, would spend two seconds loading this optional checker of IRIs.
sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
