"""Know a piece of work again: by its values, and by the code of what the user wrote.

A pickle names functions and classes. This one spells out those that are not installed: their
bytecode, defaults and closures, and the helpers, constants and modules that they use. It leaves out
file names and line numbers, which change whenever a notebook restarts. It is only ever hashed.
"""

import dis
import hashlib
import site
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from threading import Lock, RLock
from types import CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

import cloudpickle

LIB = Path(__file__).parents[1]
PACKAGES = [Path(folder) for folder in (*site.getsitepackages(), site.getusersitepackages())]
INSTALLED = (LIB, Path(sysconfig.get_path("stdlib")), *PACKAGES)
LOCKS = (type(Lock()), type(RLock()))
BOOKKEEPING = {  # what Python notes in a class or a module, and no result depends on
    *("_abc_impl", "__dict__", "__doc__", "__firstlineno__", "__slotnames__", "__weakref__"),
    *("__builtins__", "__cached__", "__loader__", "__spec__", "__warningregistry__"),
    *("__annotate__", "__annotate_func__", "__annotations__", "__annotations_cache__"),
}


class Fingerprint(cloudpickle.Pickler):
    """A digest of `value` and of the installed software. What cannot be pickled raises.

    `classes` are those in `value` that a notebook or a script defined.
    """

    def __init__(self, value: object) -> None:
        digest = hashlib.sha256()
        super().__init__(SimpleNamespace(write=digest.update))
        self.classes: list[type] = []
        self.dump((_software(), value))
        self.digest = digest.hexdigest()

    def persistent_id(self, value: object) -> object:
        """Hide what differs between processes: a set's order, and which strings are one object."""
        if type(value) is str:
            return value.encode(errors="surrogatepass")
        if type(value) is set or type(value) is frozenset:
            return sorted(value, key=repr)
        return None

    def reducer_override(self, value: Any) -> Any:
        """Put a description in the place of code. As state, it may refer back to itself."""
        if isinstance(value, type) and value.__module__ == "__main__":
            self.classes.append(value)
        description = _describe(value)
        return (object, (), description) if description else super().reducer_override(value)


def _software() -> list[object]:
    """Python, this library's source, and when each package was installed."""
    packages = sorted(path for folder in PACKAGES for path in folder.glob("*.dist-info"))
    return [
        sys.version,
        [path.read_bytes() for path in sorted(LIB.rglob("*.py"))],
        [(path.name, path.stat().st_mtime_ns) for path in packages],
    ]


def _describe(value: Any) -> list[object] | None:
    """What decides how `value` behaves, or None if its ordinary pickle says that."""
    if isinstance(value, CodeType):
        counts = value.co_argcount, value.co_kwonlyargcount, value.co_flags
        names = value.co_names, value.co_varnames, value.co_freevars
        return [repr((value.co_code, value.co_exceptiontable, counts, names)), *value.co_consts]
    if isinstance(value, ModuleType):
        return [value.__name__, None if _is_installed(value.__name__) else _members(value)]
    if isinstance(value, type):
        if _is_installed(value.__module__):
            return None
        return [value.__name__, type(value), list(value.__bases__), _members(value)]
    if isinstance(value, FunctionType):
        if _is_installed(value.__module__) and "<" not in value.__qualname__:
            return None
        used = [] if _is_installed(value.__globals__.get("__name__")) else _used(value)
        closure = list(value.__closure__ or ())
        return [
            value.__code__,
            value.__defaults__,
            value.__kwdefaults__,
            closure,
            vars(value),
            used,
        ]
    if callable(value) and hasattr(value, "__wrapped__") and hasattr(value, "cache_clear"):
        return None if _is_installed(value.__module__) else [value.__wrapped__]
    return ["a lock"] if isinstance(value, LOCKS) else None


def _is_installed(module: str | None) -> bool:
    """Whether a module is Python's, a package's or ours, so that its name says what it does."""
    if not module or module == "__main__":
        return False
    if file := getattr(sys.modules.get(module), "__file__", None):
        return any(Path(file).is_relative_to(folder) for folder in INSTALLED)
    return module in sys.stdlib_module_names or _is_installed(module.rpartition(".")[0])


def _members(owner: type | ModuleType) -> list[tuple[str, object]]:
    return [(name, value) for name, value in sorted(vars(owner).items()) if name not in BOOKKEEPING]


def _used(function: FunctionType) -> list[object]:
    """The globals that a function reads, and the modules that it imports as it runs."""
    scope, used = function.__globals__, []
    steps = [step for step in _instructions(function.__code__) if step.opname != "EXTENDED_ARG"]
    for i, step in enumerate(steps):
        if step.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
            used.append(scope.get(step.argval))
        elif step.opname == "IMPORT_NAME":
            level, names = steps[i - 2].argval, steps[i - 1].argval
            with suppress(ImportError):
                used.append(__import__(step.argval, scope, None, names, level))
    return used


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _instructions(inner)
