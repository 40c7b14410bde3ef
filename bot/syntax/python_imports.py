"""What a Python file imports, and which of the repository's files those modules are."""

import posixpath
import sys
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from bot.change.snapshot import Snapshot
from bot.syntax.codebase import Codebase
from bot.syntax.nodes import compact, field
from bot.syntax.parsed import per_file
from bot.syntax.python import PythonFile

_SOURCE_ROOTS = ("", "src", "python", "lib")


class Import(NamedTuple):
    alias: str
    """The name, dotted or `*`, by which the file refers to it."""
    module: str
    """With its leading dots, if relative."""
    member: str | None
    node: Node

    @property
    def submodule(self) -> str:
        """The module that `from module import member` may also mean."""
        return f"{self.module}{'' if self.module.endswith('.') else '.'}{self.member}" if self.member else self.module


@per_file
def imports(file: PythonFile) -> list[Import]:
    found = []
    for statement in file.nodes("import_statement", "import_from_statement"):
        source = compact(field(statement, "module_name"))
        listed = statement.children_by_field_name("name")
        for entry in listed:
            name = compact(field(entry, "name") or entry)
            alias = compact(field(entry, "alias")) or name
            found.append(Import(alias, source, name, statement) if source else Import(alias, name, None, statement))
        if not listed:
            found.append(Import("*", source, "*", statement))
    return found


def module_file(snapshot: Snapshot, importer: str, module: str) -> str | None:
    """None for the standard library, and for anything that is not beside, above or in a usual source folder."""
    if module.partition(".")[0] in sys.stdlib_module_names:
        return None
    relative = module.lstrip(".").replace(".", "/")
    for root in _roots(snapshot, importer, level=len(module) - len(module.lstrip("."))):
        stem = posixpath.join(root, relative).rstrip("/")
        for candidate in (posixpath.join(stem, "__init__.py"), f"{stem}.py"):
            if candidate != importer and snapshot.exists(candidate):
                return candidate
    return None


def imported_files(code: Codebase, path: str) -> list[str]:
    """The repository's files that importing this one runs directly, packages included."""
    modules = {module for found in imports(code.python(path)) for module in _with_packages(found.submodule)}
    return sorted(filter(None, {module_file(code.snapshot, path, module) for module in modules}))


def _with_packages(module: str) -> Iterator[str]:
    while module.strip("."):
        yield module
        module = module.rpartition(".")[0]


def _roots(snapshot: Snapshot, importer: str, level: int) -> list[str]:
    parts = importer.split("/")
    above = ["/".join(parts[:depth]) for depth in reversed(range(len(parts)))]
    if level:
        return above[level - 1 : level]
    # A package's own folder is not on the module path.
    return [*(folder for folder in above if not snapshot.exists(posixpath.join(folder, "__init__.py"))), *_SOURCE_ROOTS]
