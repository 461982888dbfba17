"""Hash the code that a stage imports, so that an edit reruns that stage and no other."""

import ast
from collections.abc import Iterator
from functools import cache
from importlib.metadata import version
from pathlib import Path

from graybench.paths import PACKAGE
from graybench.records import checksum

_NUMERIC_LIBRARIES = ("numba", "numpy", "scipy")


@cache
def _module_file(name: str) -> Path | None:
    if name.partition(".")[0] != PACKAGE.name:
        return None
    path = PACKAGE.parent.joinpath(*name.split(".")).with_suffix(".py")
    return path if path.is_file() else None


def _imported_names(tree: ast.AST) -> Iterator[str]:
    for node in ast.iter_child_nodes(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            yield node.module
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif not isinstance(node, ast.expr):  # most nodes are in expressions, which import nothing
            yield from _imported_names(node)


@cache
def _parse(path: Path) -> tuple[str, frozenset[Path]]:
    """A hash of the file that ignores comments and layout, and the files that it imports."""
    tree = ast.parse(path.read_bytes())
    imported = filter(None, map(_module_file, _imported_names(tree)))
    return checksum(ast.unparse(tree)), frozenset(imported)


def imported_files(*entries: str | Path) -> set[Path]:
    """The given modules (by name) and scripts (by path), and all of graybench that they import."""
    found: set[Path] = set()
    waiting = [entry if isinstance(entry, Path) else _module_file(entry) for entry in entries]
    while waiting:
        if (path := waiting.pop()) and path not in found:
            found.add(path)
            waiting += _parse(path)[1]
    return found


@cache
def _library_versions() -> list[str]:
    return [version(name) for name in _NUMERIC_LIBRARIES]


def code_digest(*entries: str | Path) -> str:
    hashes = sorted(_parse(path)[0] for path in imported_files(*entries))
    return checksum([hashes, _library_versions()])[:12]


def solver_digest(method: str) -> str:
    return checksum([code_digest("graybench.planning.optimize.solver"), method])[:12]
