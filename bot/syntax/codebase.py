"""The code of one revision, parsed on demand."""

from collections.abc import Callable, Hashable, Iterator
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

from tree_sitter import Node

from bot.change.snapshot import Snapshot
from bot.errors import LimitError
from bot.syntax import includes
from bot.syntax.cache import BoundedCache
from bot.syntax.constants import Evaluator, parse_expression
from bot.syntax.cpp import CppFile
from bot.syntax.declarations import Class, Function
from bot.syntax.directives import Macro, Outline
from bot.syntax.languages import language_of
from bot.syntax.parsed import ParsedFile, Symbol, innermost
from bot.syntax.python import PythonFile
from bot.syntax.sdk_macros import SDK_MACROS, is_expanded

# Weighed in bytes of source. A parsed and indexed file takes about a hundred times its size.
_PARSED: BoundedCache[ParsedFile] = BoundedCache(2 * 2**20, lambda file: file.root.end_byte + 1000)
_OUTLINES: BoundedCache[Outline] = BoundedCache(8 * 2**20, lambda outline: len(outline.code) + 1000)
_REMEMBERED_FACTS = 64
_REMEMBERED_PATHS = 4096

Arguments = ParamSpec("Arguments")
Fact = TypeVar("Fact")


class Codebase:
    """Methods that read a file raise what `Snapshot.read` raises, and LimitError past a limit on nesting or macros."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.facts: dict[object, BoundedCache[Any]] = {}
        self._includes: BoundedCache[list[str]] = BoundedCache(_REMEMBERED_PATHS)
        self._closures: BoundedCache[list[str]] = BoundedCache(_REMEMBERED_PATHS)
        self._outlines: BoundedCache[list[tuple[str, Outline]]] = BoundedCache(_REMEMBERED_FACTS)
        self._macros: BoundedCache[frozenset[Macro]] = BoundedCache(_REMEMBERED_PATHS)

    def text(self, path: str) -> str:
        return self.snapshot.text(path)

    def outline(self, path: str) -> Outline:
        """A C++ file's directives, words and comment-free code, which cost far less than parsing it."""
        return _OUTLINES.get(self.snapshot.blob_id(path), lambda: Outline(self.text(path)))

    def cpp(self, path: str) -> CppFile:
        macros = self._macros.get(path, lambda: self._macros_used(path))

        def parse() -> CppFile:
            return CppFile(path, self.text(path), self.outline(path), {macro.name: macro for macro in macros})

        return cast(CppFile, _PARSED.get((path, self.snapshot.blob_id(path), macros), parse))

    def python(self, path: str) -> PythonFile:
        key = (path, self.snapshot.blob_id(path))
        return cast(PythonFile, _PARSED.get(key, lambda: PythonFile(path, self.text(path))))

    def includes(self, path: str) -> list[str]:
        """The repository's files that this one includes directly, but for any that is too large to read."""

        def resolve() -> list[str]:
            found = (includes.resolve(self.snapshot, path, include) for include in self.outline(path).includes)
            return [header for header in dict.fromkeys(found) if header and self._is_readable(header)]

        return self._includes.get(path, resolve)

    def include_closure(self, path: str) -> list[str]:
        """The file itself, then everything that it includes, nearest first."""

        def close() -> list[str]:
            closure, seen = [path], {path}
            for reached in closure:
                fresh = [header for header in self.includes(reached) if header not in seen]
                closure += fresh
                seen.update(fresh)
            return closure

        return self._closures.get(path, close)

    def mentioning(self, path: str, word: str) -> Iterator[str]:
        """The files of the include closure whose code holds an identifier, nearest first."""
        return (reached for reached, outline in self._visible(path) if word in outline.words)

    def macro(self, path: str, name: str) -> Macro | None:
        """The nearest definition in the include closure."""
        return next((outline.macros[name] for _, outline in self._visible(path) if name in outline.macros), None)

    def constant(self, path: str, expression: str | Node) -> int | None:
        """The value of a name or an integer expression. A node may also use the constants of its function."""
        node = parse_expression(expression) if isinstance(expression, str) else expression
        return Evaluator(self, path).value(node)

    def functions(self, path: str, name: str) -> list[Function]:
        """The definitions of `name` or `Class::name` in the include closure, nearest first."""
        return [found for file in self._files(path, name) for found in file.functions if _is_named(found, name)]

    def prototypes(self, path: str, name: str) -> list[Function]:
        return [found for file in self._files(path, name) for found in file.prototypes if _is_named(found, name)]

    def class_named(self, path: str, name: str) -> Class | None:
        """The nearest definition in the include closure. Namespaces and template arguments in `name` are ignored."""
        name = name.partition("<")[0].rpartition("::")[2].strip()
        return next((found for file in self._files(path, name) for found in file.classes if found.name == name), None)

    def lineage(self, path: str, name: str) -> list[Class]:
        """A class and then its bases, as far as the include closure defines them."""
        names, classes = [name], []
        for current in names:
            if found := self.class_named(path, current):
                classes.append(found)
                names += [base for base in found.bases if base not in names]
        return classes

    def enclosing(self, path: str, line: int) -> Symbol | None:
        """The innermost function or class around a line. None also for a file that is past a limit."""
        language = language_of(path)
        if language not in ("cpp", "python"):
            return None
        try:
            return innermost((self.cpp(path) if language == "cpp" else self.python(path)).symbols, line)
        except LimitError:
            return None

    def _is_readable(self, path: str) -> bool:
        try:
            self.outline(path)
        except LimitError:
            return False
        return True

    def _visible(self, path: str) -> list[tuple[str, Outline]]:
        return self._outlines.get(path, lambda: [(found, self.outline(found)) for found in self.include_closure(path)])

    def _files(self, path: str, name: str) -> Iterator[CppFile]:
        """The file itself, and those of its headers that seem to declare a name rather than only use it."""
        name = name.rpartition("::")[2]
        mentioning = ((reached, outline) for reached, outline in self._visible(path) if name in outline.words)
        return (self.cpp(reached) for reached, outline in mentioning if reached == path or outline.may_declare(name))

    def _macros_used(self, path: str) -> frozenset[Macro]:
        visible = dict(SDK_MACROS)
        for _, outline in reversed(self._visible(path)):
            visible.update((name, macro) for name, macro in outline.macros.items() if is_expanded(macro))
        used = [visible.pop(name) for name in self.outline(path).words & visible.keys()]
        for macro in used:
            # Pasting can make any name that starts with a word of the body.
            stems = tuple(macro.words) if "##" in macro.body else ()
            used += [visible.pop(name) for name in list(visible) if name in macro.words or name.startswith(stems)]
        return frozenset(used)


def _is_named(function: Function, name: str) -> bool:
    *qualifiers, last = name.split("::")
    return function.name == last and (not qualifiers or qualifiers[-1] in (function.owner, *function.namespace))


def per_codebase(
    derive: Callable[Concatenate[Codebase, Arguments], Fact],
) -> Callable[Concatenate[Codebase, Arguments], Fact]:
    """Remembers the latest answers of `derive(code, ...)`, for facts that depend on several files of a revision."""

    @wraps(derive)
    def remembered(code: Codebase, /, *arguments: Arguments.args, **named: Arguments.kwargs) -> Fact:
        if derive not in code.facts:
            code.facts[derive] = BoundedCache(_REMEMBERED_FACTS)
        key: Hashable = (arguments, *named.items())
        return cast(Fact, code.facts[derive].get(key, lambda: derive(code, *arguments, **named)))

    return remembered
