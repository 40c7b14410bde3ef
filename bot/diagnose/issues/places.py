"""Finds the files, folders, operators and symbols that a text names."""

import re
from functools import cached_property
from typing import NamedTuple

from bot.change.snapshot import Snapshot
from bot.diagnose.paths import files_ending_like
from bot.operators.layout import operator_root, role_of
from bot.syntax.languages import language_of

MAX_PLACES = 8
MAX_MENTIONS = 100

_PATH = re.compile(
    r"(?<![\w./\\&+-])(?P<path>[\w./\\&+-]{1,300}?\.(?:hpp|h|cpp|cc|c|py|md|json))(?![A-Za-z0-9_])"
    r"(?:`?\s*(?::|#L|\"?,? lines? |的?第 ?)(?P<line>\d{1,7}))?",
    re.IGNORECASE,
)
_FOLDER = re.compile(r"(?<![\w./\\-])[\w-]++(?:[/\\][\w-]++){1,30}+(?![/\\]\w|\.\w)", re.ASCII)
_WORD = re.compile(r"[A-Za-z_]\w*", re.ASCII)
_LOOKS_LIKE_CODE = re.compile(r"[a-z0-9][A-Z]|\w_\w")
_SPAN = re.compile(r"`([^`\n]+)`")
_CALLED_AN_OPERATOR = re.compile(
    r"\b([A-Za-z_]\w*+)`?(?:'s)?\s*(?:operator|op\b|tiling|kernel|算子|的)|(?:operator|算子)\s*`?([A-Za-z_]\w*)|^\W*(\w+)[:：\]]",
    re.ASCII | re.IGNORECASE,
)
_LEADING_PROSE = re.compile(r"^[^\x00-\x7f]+")


class Place(NamedTuple):
    path: str
    line: int | None = None


class Named(NamedTuple):
    places: tuple[Place, ...]
    unknown: tuple[str, ...] = ()
    """Paths that no file has, or several."""


def code_words(text: str) -> list[str]:
    """The identifiers in a sentence, but for those in paths."""
    prose = _FOLDER.sub(" ", _PATH.sub(" ", text))
    spanned = [word for span in _SPAN.findall(prose) for word in _WORD.findall(span)]
    return [word for word in dict.fromkeys(_WORD.findall(prose)) if word in spanned or _LOOKS_LIKE_CODE.search(word)]


def operator_key(word: str) -> str:
    """The same for `row_scale`, `RowScale` and `aclnnRowScaleGetWorkspaceSize`."""
    return re.sub(r"^aclnn(?:inplace)?|getworkspacesize$", "", word.replace("_", "").lower())


class Finder:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot

    def named_in(self, text: str) -> Named:
        """The paths in a text or, if it has none, its operators."""
        operators = self._operators_in(text)
        places, unknown = [], []
        for found in list(_PATH.finditer(text))[:MAX_MENTIONS]:
            if path := self._file(found["path"], operators):
                places.append(Place(path, int(found["line"]) if found["line"] else None))
            else:
                unknown.append(found["path"])
        folders = (folder.replace("\\", "/") for folder in _FOLDER.findall(_PATH.sub(" ", text)))
        places += [Place(folder) for folder in folders if self._snapshot.children(folder)]
        return Named(tuple(dict.fromkeys(places or map(Place, operators))), tuple(dict.fromkeys(unknown)))

    def defining(self, text: str) -> tuple[Place, ...]:
        """The source files that use the text's identifiers, for those that only a few files use."""
        words = [word for word in code_words(text) if len(word) > 5][:MAX_MENTIONS]
        files: dict[str, set[str]] = {word: set() for word in words}
        for match in self._snapshot.search(words):
            if language_of(match.path) in ("cpp", "python") and role_of(match.path) not in ("test", "example"):
                for word in files.keys() & _WORD.findall(match.text):
                    files[word].add(match.path)
        return tuple(Place(path) for path in sorted({path for few in files.values() if len(few) <= 3 for path in few}))

    def _file(self, written: str, operators: list[str]) -> str | None:
        # Chinese has no spaces, so the words before a path run into it.
        for spelling in (written, _LEADING_PROSE.sub("", written), written.lower()):
            paths = list(files_ending_like(self._snapshot, spelling))
            if len(paths) > 1:
                paths = [path for path in paths if operator_root(self._snapshot, path) in operators] or _regular(paths)
            if paths:
                return paths[0] if len(paths) == 1 else None
        return None

    def _operators_in(self, text: str) -> list[str]:
        # Many operators are also English words, such as `add`, `range` and `where`.
        called = [word for groups in _CALLED_AN_OPERATOR.findall(text) for word in groups if word]
        keys = dict.fromkeys(map(operator_key, (*called, *code_words(text))))
        return [root for key in keys for root in _regular(self._operators.get(key, []))]

    @cached_property
    def _operators(self) -> dict[str, list[str]]:
        """Folders by their own name and by those of their APIs."""
        roots: dict[str, dict[str, None]] = {}
        for path in self._snapshot.files():
            if found := re.match(r"((?:[^/]+/)*?([^/]+))/op_(?:host|kernel|api)/(?:.*(aclnn_\w+)\.h$)?", path):
                for name in filter(None, (found[2], found[3])):
                    roots.setdefault(operator_key(name), {})[found[1]] = None
        return {key: [root for root in found if role_of(f"{root}/") != "test"] for key, found in roots.items()}


def _regular(paths: list[str]) -> list[str]:
    """`experimental/` repeats names, and is meant only where nothing else is."""
    return [path for path in paths if not path.startswith("experimental/")] or paths
