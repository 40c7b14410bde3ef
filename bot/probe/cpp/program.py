"""Finds what a name means across files, as the compiler and the linker would."""

import posixpath
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import TypeVar, cast

from tree_sitter import Node

from bot.change.snapshot import MemorySnapshot
from bot.probe.cpp.library import Library
from bot.probe.cpp.machine import Machine
from bot.probe.cpp.scope import Grammar, Scope
from bot.probe.cpp.symbols import Namespace, Symbol, has_specifier, symbols_of
from bot.syntax.codebase import Codebase
from bot.syntax.cpp import CppFile
from bot.syntax.nodes import ancestors, field, text

LIBRARY_FOLDER = "<library>/"
_SOURCE_SUFFIXES = (".cpp", ".cc", ".cxx")
_MAX_LINKED_FILES = 200

Made = TypeVar("Made")


class Program:
    """The code reachable from `main`. Files are parsed, and functions compiled, only when a run needs them."""

    def __init__(self, code: Codebase, main: str, sources: Sequence[str], library: Library, grammar: Grammar) -> None:
        self.code = code
        self.main = main
        self.sources = sources
        self.library = library
        self.grammar = grammar
        self.machine = Machine()
        self._models = _model_code(tuple(library.headers.items()))
        self._files: dict[str, CppFile] = {}
        self._made: dict[object, object] = {}

    def once(self, key: object, make: Callable[[], Made]) -> Made:
        if key not in self._made:
            self._made[key] = make()
        return cast(Made, self._made[key])

    def file(self, path: str) -> CppFile:
        # Symbols are compared by identity, so a file must not be parsed anew when the shared cache drops it.
        if path not in self._files:
            self._files[path] = (self._models if is_model(path) else self.code).cpp(path)
        return self._files[path]

    def scope(self, path: str, namespace: Namespace = ()) -> Scope:
        return Scope(self, self.file(path), namespace)

    def scope_at(self, path: str, node: Node) -> Scope:
        """The scope of a node that stands outside any function or class."""
        spaces = [outer for outer in ancestors(node) if outer.type == "namespace_definition"]
        names = " ".join(text(field(space, "name")) for space in reversed(spaces))
        return self.scope(path, tuple(names.replace("::", " ").split()))

    def visible(self, scope: Scope, qualifiers: Namespace, name: str) -> list[Symbol]:
        """The symbols that the lookup rules reach from a scope: those of the nearest namespace that has any."""
        ranked = [
            (rank, symbol)
            for symbol in self.included(scope.file.path, name)
            if (rank := self._nearness(symbol, scope, qualifiers)) is not None
        ]
        best = max((rank for rank, _ in ranked), default=0)
        return [symbol for rank, symbol in ranked if rank == best]

    def included(self, path: str, name: str) -> list[Symbol]:
        """Every namespace-level symbol of this name that a file includes, nearest first."""
        if is_model(path):
            return []

        def find() -> list[Symbol]:
            found = self._named(self.code.mentioning(path, name), name)
            # A header may lean on what was included before it.
            if not found and not path.endswith(_SOURCE_SUFFIXES):
                found = self._named(self.code.mentioning(self.main, name), name)
            return [symbol for symbol in found if not is_out_of_line(symbol)]

        return self.once(("included", path, name), find)

    def modelled(self, name: str) -> list[Symbol]:
        """Symbols from the library's own C++."""
        paths = self._models.snapshot.files()
        return self._named((path for path in paths if name in self._models.outline(path).words), name)

    def definitions(self, declaration: Symbol, owner: str | None) -> Iterator[Symbol]:
        """What may define a function or variable that is only declared here: a member of `owner`, if given."""
        home = declaration.file.path
        if is_model(home):
            return
        for path in self.once(("linked", home), lambda: self._linked_with(home)):
            words = self.code.outline(path).words
            if declaration.name not in words or (owner and owner not in words):
                continue
            if owner and home not in self.code.include_closure(path):
                continue
            for symbol in self._named([path], declaration.name):
                is_private = path != home and has_specifier(symbol.node, "static")
                is_owned = qualifier_of(symbol) in ((owner,) if owner else (None, *declaration.namespace[-1:]))
                if symbol.kind == declaration.kind and is_owned and not is_private:
                    yield symbol

    def _linked_with(self, home: str) -> list[str]:
        folder, stem = posixpath.dirname(home), posixpath.splitext(home)[0]
        host = folder.partition("/op_host")[0] + "/op_host" if "/op_host" in folder else folder
        folders = dict.fromkeys((folder, host, folder.replace("/inc", "/src")))
        nearby = [path for place in folders if place for path in self.code.snapshot.files(place)]
        sources = [path for path in (*self.sources, *nearby) if path.endswith(_SOURCE_SUFFIXES)]
        sources.sort(key=lambda path: -len(posixpath.commonprefix([path, stem + "."])))
        return list(dict.fromkeys([home, *sources, *self.code.include_closure(self.main)]))[:_MAX_LINKED_FILES]

    def _named(self, paths: Iterator[str] | list[str], name: str) -> list[Symbol]:
        return [symbol for path in paths for symbol in symbols_of(self.file(path)).by_name.get(name, ())]

    def _nearness(self, symbol: Symbol, scope: Scope, qualifiers: Namespace) -> int | None:
        outer = symbol.namespace[: len(symbol.namespace) - len(qualifiers)]
        if (*outer, *qualifiers) != symbol.namespace:
            return None
        if scope.namespace[: len(outer)] == outer:
            return len(outer) + 1
        full = (*outer, symbol.name)
        used = (*scope.used, *self._used(scope.file.path))
        return 1 if any(name in (outer[-len(name) :], full[-len(name) :]) for name in used) else None

    def _used(self, path: str) -> list[Namespace]:
        def find() -> list[Namespace]:
            files = map(self.file, self.code.mentioning(path, "using"))
            return [name for file in files for name in symbols_of(file).used]

        return self.once(("used", path), find)


def is_model(path: str) -> bool:
    return path.startswith(LIBRARY_FOLDER)


def qualifier_of(symbol: Symbol) -> str | None:
    """`Tiler` for the definitions `Tiler::Run()` and `int Tiler::count = 0`."""
    if symbol.function:
        return symbol.function.owner
    if symbol.variable:
        head = (symbol.node.text or b"").partition(b"=")[0].decode(errors="replace")
        before, found, _ = head.rpartition(f"::{symbol.name}")
        return before.replace("::", " ").split()[-1] if found and before.strip() else None
    return None


def is_out_of_line(symbol: Symbol) -> bool:
    return qualifier_of(symbol) is not None


@cache
def _model_code(headers: tuple[tuple[str, str], ...]) -> Codebase:
    return Codebase(MemorySnapshot({LIBRARY_FOLDER + name: source for name, source in headers}))
