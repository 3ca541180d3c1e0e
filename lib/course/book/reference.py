"""The API reference, read from the library's source so that nothing heavy is imported."""

import ast
import copy
from collections.abc import Iterator

from ..._support.markup import without_tags
from .files import LIB, matching

Definition = ast.FunctionDef | ast.ClassDef
LINE_LENGTH = 76


def api_reference() -> str:
    """A Markdown page with each public class and function outside `lib.course`."""
    blocks = ["# API reference", "The notebooks and the command line call these functions."]
    for path in matching(LIB, "**/*.py"):
        parts = [p for p in path.relative_to(LIB).with_suffix("").parts if p != "__init__"]
        module = ast.parse(path.read_text(encoding="utf-8"))
        definitions = list(_public(module))
        if definitions and parts[0] != "course" and not parts[-1].startswith("_"):
            blocks += [f"## lib.{'.'.join(parts)}", _docstring(module)]
            for definition in definitions:
                blocks += [f"### `{definition.name}`", *_describe(definition)]
    return "\n\n".join(blocks)


def _public(parent: ast.Module | ast.ClassDef) -> Iterator[Definition]:
    return (n for n in parent.body if isinstance(n, Definition) and not n.name.startswith("_"))


def _docstring(node: ast.Module | Definition) -> str:
    return without_tags(ast.get_docstring(node) or "")


def _describe(definition: Definition) -> Iterator[str]:
    yield f"```python\n{_signature(definition)}\n```"
    yield _docstring(definition)
    if isinstance(definition, ast.ClassDef):
        for method in _public(definition):
            arguments = ast.unparse(method.args) if isinstance(method, ast.FunctionDef) else ""
            is_property = any("property" in ast.unparse(d) for d in method.decorator_list)
            call = "" if is_property else f"({arguments.removeprefix('self').removeprefix(', ')})"
            yield f"- `.{method.name}{call}` " + _docstring(method).replace("\n", "\n  ")


def _signature(definition: Definition) -> str:
    """A function's heading, or a class's heading with its fields and constructor."""
    bare = copy.copy(definition)
    bare.decorator_list, bare.body = [], []
    lines = [ast.unparse(bare).rstrip(":")]
    if isinstance(definition, ast.ClassDef):
        for node in definition.body:
            if isinstance(node, ast.AnnAssign) and not ast.unparse(node).startswith("_"):
                lines.append(f"    {ast.unparse(node)}")
            elif isinstance(node, ast.FunctionDef) and node.name == "__init__":
                lines += [f"    {line}" for line in _signature(node).splitlines()]
    elif len(lines[0]) > LINE_LENGTH:
        arguments = ast.unparse(definition.args)
        return lines[0].replace(f"({arguments})", f"(\n    {arguments}\n)", 1)
    return "\n".join(lines)
