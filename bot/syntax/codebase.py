"""The code of one revision, parsed on demand."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import suppress
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

from bot.change.snapshot import Snapshot
from bot.errors import LimitError, UnreadableError
from bot.syntax import includes
from bot.syntax.cache import BoundedCache, SharingCache
from bot.syntax.cpp import CppFile
from bot.syntax.directives import Include, Macro, Outline, words_in
from bot.syntax.languages import language_of
from bot.syntax.nodes import text
from bot.syntax.parsed import ParsedFile, Symbol
from bot.syntax.preprocessor import Reading, TranslationUnit
from bot.syntax.python import PythonFile

# Weighed in bytes of source. A parsed and indexed file takes about a hundred times its size.
_PARSED: BoundedCache[ParsedFile] = SharingCache(2 * 2**20, lambda file: file.root.end_byte + 1000)
_OUTLINES: BoundedCache[Outline] = SharingCache(8 * 2**20, lambda outline: len(outline.code) + 1000)
_REMEMBERED_FACTS = 64
_REMEMBERED_BUILDS = 16
_REMEMBERED_PATHS = 4096

Arguments = ParamSpec("Arguments")
Fact = TypeVar("Fact")


class Codebase:
    """Methods that read a file raise what `Snapshot.read` raises, and LimitError past a limit on nesting or macros."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.facts: dict[object, BoundedCache[Any]] = {}
        self.unresolved: set[str] = set()
        """The files whose resolver has given up on a question, because it reached a limit."""
        self.misread: set[tuple[str, str]] = set()
        """Each header that was found garbled or too large, after the file that includes it."""
        self._includes: BoundedCache[list[str]] = BoundedCache(_REMEMBERED_PATHS)
        self._closures: BoundedCache[list[str]] = BoundedCache(_REMEMBERED_PATHS)
        self._outlines: BoundedCache[list[tuple[str, Outline]]] = BoundedCache(_REMEMBERED_FACTS)
        self._located: BoundedCache[str | None] = BoundedCache(4 * _REMEMBERED_PATHS)
        self._units: BoundedCache[TranslationUnit] = BoundedCache(_REMEMBERED_FACTS)
        self._readings: BoundedCache[Reading] = BoundedCache(_REMEMBERED_PATHS)
        self._builds: BoundedCache[Build] = BoundedCache(_REMEMBERED_BUILDS)

    def configured(self, main: str, defines: str = "") -> "Codebase":
        """The code as one build sees it, starting from `main` with these `#define` lines."""
        return self._builds.get((main, defines), lambda: Build(self, main, defines))

    def text(self, path: str) -> str:
        return self.snapshot.text(path)

    def outline(self, path: str) -> Outline:
        """A C++ file's directives, words and comment-free code, which cost far less than parsing it."""
        return _OUTLINES.get(self.snapshot.blob_id(path), lambda: Outline(self.text(path)))

    def cpp(self, path: str) -> CppFile:
        reading = self._reading(path)

        def parse() -> CppFile:
            return CppFile(path, self.text(path), self.outline(path), reading)

        return cast(CppFile, _PARSED.get((path, self.snapshot.blob_id(path), reading), parse))

    def python(self, path: str) -> PythonFile:
        key = (path, self.snapshot.blob_id(path))
        return cast(PythonFile, _PARSED.get(key, lambda: PythonFile(path, self.text(path))))

    def includes(self, path: str) -> list[str]:
        """The repository's files that this one includes directly, but for any that is too large to read."""

        def resolve() -> list[str]:
            found = (self.locate(path, include) for include in self.outline(path).includes)
            return list(filter(None, dict.fromkeys(found)))

        return self._includes.get(path, resolve)

    def locate(self, path: str, include: Include) -> str | None:
        def find() -> str | None:
            header = includes.resolve(self.snapshot, path, include)
            if header is None:
                return None
            try:
                if self.outline(header).is_garbled:
                    self.misread.add((path, header))
            except LimitError:
                self.misread.add((path, header))
                return None
            return header

        return self._located.get((path, include.name, include.is_quoted), find)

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

    def misread_headers(self, paths: Iterable[str]) -> set[str]:
        """Those that these files include, directly or not."""
        reached: set[str] = set()
        for path in (path for path in paths if language_of(path) == "cpp"):
            with suppress(FileNotFoundError, LimitError, UnreadableError):
                reached.update(self.include_closure(path))
        return {header for includer, header in self.misread if includer in reached}

    def mentioning(self, path: str, word: str) -> Iterator[str]:
        """The files of the include closure whose code holds an identifier, nearest first."""
        return (reached for reached, outline in self._visible(path) if word in outline.words)

    def macro(self, path: str, name: str) -> Macro | None:
        """The definition that a file gets, from itself or from what it includes."""
        is_defined = any(name in outline.macros for _, outline in self._visible(path))
        return self._unit(path).macro(name) if is_defined else None

    def enclosing(self, path: str, line: int) -> Symbol | None:
        """The innermost function or class around a line. None also for a file that is past a limit."""
        language = language_of(path)
        if language not in ("cpp", "python"):
            return None
        try:
            return (self.cpp(path) if language == "cpp" else self.python(path)).symbol_at(line)
        except LimitError:
            return None

    def _visible(self, path: str) -> list[tuple[str, Outline]]:
        return self._outlines.get(path, lambda: [(found, self.outline(found)) for found in self.include_closure(path)])

    def _unit(self, path: str) -> TranslationUnit:
        return self._units.get(path, lambda: TranslationUnit(path, None, self.outline, self.locate))

    def _reading(self, path: str) -> Reading:
        return self._readings.get(path, lambda: self._unit(path).reading(path))


class Build(Codebase):
    """One build configuration. Every `#if` is decided, and constants that are macros are expanded too.

    A source file that `main` does not include is a translation unit of its own, with the same definitions.
    """

    def __init__(self, code: Codebase, main: str, defines: str) -> None:
        super().__init__(code.snapshot)
        self._located = code._located
        self.unresolved = code.unresolved
        self.misread = code.misread
        self._defines = Outline(defines)
        self._linked = [TranslationUnit(main, self._defines, self.outline, self.locate)]
        self._words: dict[str, frozenset[str]] = {}

    def includes(self, path: str) -> list[str]:
        return self._unit(path).files[path].includes

    def macro(self, path: str, name: str) -> Macro | None:
        return self._unit(path).macro(name)

    def mentioning(self, path: str, word: str) -> Iterator[str]:
        return (reached for reached in self.include_closure(path) if word in self._expanded_words(reached))

    def _expanded_words(self, path: str) -> frozenset[str]:
        """A macro can declare a name that the file does not spell."""
        if path not in self._words:
            macros = [macro for _, timeline in self._reading(path).macros.timelines for _, macro in timeline if macro]
            words = self.outline(path).words.union(*(macro.words for macro in macros))
            if any(macro.pasted_words for macro in macros):
                words |= words_in(text(self.cpp(path).root))
            self._words[path] = words
        return self._words[path]

    def _unit(self, path: str) -> TranslationUnit:
        unit = next((unit for unit in self._linked if path in unit.files), None)
        if unit is None:
            unit = TranslationUnit(path, self._defines, self.outline, self.locate)
            self._linked.append(unit)
        return unit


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
