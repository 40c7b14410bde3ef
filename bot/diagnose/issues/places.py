"""Finds the files, folders, operators and symbols that a text names."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from bot.change.snapshot import Snapshot
from bot.diagnose.operators import EVERYDAY_WORDS, OperatorIndex, regular
from bot.diagnose.paths import files_ending_like
from bot.operators.layout import operator_root, role_of
from bot.syntax.languages import language_of

MAX_PLACES = 8
MAX_MENTIONS = 100

_PATH = re.compile(
    r"(?<![\w./\\&+-])(?P<path>[\w./\\&+-]{1,300}?\.(?:hpp|h|cpp|cc|c|py|md|json))(?![A-Za-z0-9_])"
    r"(?:`?\s*(?::|#L|\"?,? lines? |的?第 ?|的? ?L(?=\d)|的? ?(?=\d[\d、,，和 -]{0,30}两?行))(?P<line>\d{1,7}))?",
    re.IGNORECASE,
)
_FOLDER = re.compile(r"(?<![\w./\\-])[\w-]++(?>(?:[/\\][\w-]++){1,30})(?![/\\]\w|\.\w)", re.ASCII)
_WORD = re.compile(r"[A-Za-z_]\w*", re.ASCII)
_LOOKS_LIKE_CODE = re.compile(r"[a-z0-9][A-Z]|\w_\w")
_SPAN = re.compile(r"`([^`\n]+)`")
_CALLED_AN_OPERATOR = re.compile(
    r"\b([A-Za-z_]\w*+)`?(?:'s)?\s*(?:operator|op\b|tiling|kernel|算子|的)|(?:operator|算子)\s*`?([A-Za-z_]\w*)"
    r"|^\W*(\w+)[:：\]]"
    r"|(?:\btorch\w*|\bF|\bfunctional)\.(\w+)\(|`(\w+)`",
    re.ASCII | re.IGNORECASE,
)
_CALLED_OUTRIGHT = re.compile(r"\b([A-Za-z]+)`? ?(?:operator\b|算子)", re.ASCII)
_CALL = re.compile(r"(?:\.|\b(?=aclnn))(\w+)\(", re.ASCII)
_PHRASE = re.compile(r"[A-Za-z_]\w*+(?>(?:[ -][A-Za-z0-9]\w*+)*)", re.ASCII)
_MOST_WORDS_IN_A_NAME = 5
# Operators go by these words too, but a report that uses one seldom means the operator.
_TERMS_OF_THE_TRADE = frozenset({"shape", "size", "rank", "kernel", "log", "assert", "common", "custom", "empty"})
_LEADING_PROSE = re.compile(r"^[^\x00-\x7f]+")


class Place(NamedTuple):
    path: str
    line: int | None = None


class Named(NamedTuple):
    places: tuple[Place, ...]
    unknown: tuple[str, ...] = ()
    """Paths that no file has, or several."""
    is_cut: bool = False
    """The text names more paths or identifiers than are looked up."""


def code_words(text: str) -> list[str]:
    """The identifiers in a sentence, but for those in paths."""
    prose = _FOLDER.sub(" ", _PATH.sub(" ", text))
    spanned = [word for span in _SPAN.findall(prose) for word in _WORD.findall(span)]
    return [word for word in dict.fromkeys(_WORD.findall(prose)) if word in spanned or _LOOKS_LIKE_CODE.search(word)]


class Finder:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._operators = OperatorIndex(snapshot)

    def named_in(self, text: str) -> Named:
        """The paths in a text or, if it has none, its operators."""
        operators = self._operators_in(text)
        places, unknown = [], []
        mentions = list(_PATH.finditer(text))
        for found in mentions[:MAX_MENTIONS]:
            if path := self._file(found["path"], operators):
                places.append(Place(path, int(found["line"]) if found["line"] else None))
            elif root := self._owner(found["path"]):
                places.append(Place(root))
            else:
                unknown.append(found["path"])
        folders = (folder.replace("\\", "/") for folder in _FOLDER.findall(_PATH.sub(" ", text)))
        places += [Place(folder) for folder in folders if self._snapshot.children(folder)]
        places = places or [Place(root) for root in operators]
        return Named(tuple(dict.fromkeys(places)), tuple(dict.fromkeys(unknown)), len(mentions) > MAX_MENTIONS)

    def called_in(self, script: str) -> tuple[Place, ...]:
        """The operator of the last call that has one: those before it only prepare its input."""
        calls = (name for name in reversed(_CALL.findall(script)) if name.lower() not in _TERMS_OF_THE_TRADE)
        roots = (self._operators.roots(name.removeprefix("npu_")) for name in calls)
        return tuple(map(Place, regular(next(filter(None, roots), []))))

    def defining(self, text: str) -> Named:
        """The source files that use the text's identifiers, for those that only a few files use."""
        mentions = [word for word in code_words(text) if len(word) > 5]
        words = mentions[:MAX_MENTIONS]
        files: dict[str, set[str]] = {word: set() for word in words}
        for match in self._snapshot.search(words):
            if language_of(match.path) in ("cpp", "python") and role_of(match.path) not in ("test", "example"):
                for word in files.keys() & _WORD.findall(match.text):
                    files[word].add(match.path)
        paths = sorted({path for few in files.values() if len(few) <= 3 for path in few})
        return Named(tuple(map(Place, paths)), is_cut=len(mentions) > MAX_MENTIONS)

    def _file(self, written: str, operators: list[str]) -> str | None:
        # Chinese has no spaces, so the words before a path run into it.
        for spelling in (written, _LEADING_PROSE.sub("", written), written.lower()):
            paths = list(files_ending_like(self._snapshot, spelling))
            if len(paths) > 1:
                paths = [path for path in paths if operator_root(self._snapshot, path) in operators] or regular(paths)
            if paths:
                return paths[0] if len(paths) == 1 else None
        return None

    def _owner(self, written: str) -> str | None:
        """The operator of a file name that it has several times, as for its kernel and for its API."""
        paths = regular(list(files_ending_like(self._snapshot, _LEADING_PROSE.sub("", written))))
        roots = {operator_root(self._snapshot, path) for path in paths}
        return roots.pop() if len(roots) == 1 else None

    def _operators_in(self, text: str) -> list[str]:
        """Those that the text plainly names or, failing that, the first that it may."""
        prose = _PATH.sub(" ", text)
        called = [word for groups in _CALLED_AN_OPERATOR.findall(prose) for word in groups if word]
        names = [name for name in self._longest_names(prose) if name.lower() not in _TERMS_OF_THE_TRADE]
        plain = [name for name in names if name in called or name.lower() not in EVERYDAY_WORDS]
        # Once an operator is named, a bare word such as "stack" is prose.
        plain = plain[:1] + [name for name in plain[1:] if name in called or not (name.isalpha() and name.islower())]
        plain += [name for name in _CALLED_OUTRIGHT.findall(prose) if name.lower() in _TERMS_OF_THE_TRADE]
        if not any(map(self._operators.roots, plain)):
            plain = [name for name in names if _stands_out(name, prose)][:1]
        return list(dict.fromkeys(root for name in plain for root in regular(self._operators.roots(name))))

    def _longest_names(self, text: str) -> Iterator[str]:
        """People also write `RowScale` as "row scale" or "row-scale"."""
        for phrase in dict.fromkeys(_PHRASE.findall(text)):
            words, at = re.split("[ -]", phrase), 0
            while at < len(words):
                spans = (words[at : at + count] for count in range(_MOST_WORDS_IN_A_NAME, 0, -1))
                span = next((span for span in spans if self._operators.roots(" ".join(span))), [])
                yield from filter(None, [" ".join(span)])
                at += len(span) or 1


def _stands_out(word: str, text: str) -> bool:
    """Whether an everyday word is capitalised, opens a line, or stands among Chinese."""
    among_chinese = rf"[\u4e00-\u9fff] ?{word}\b|\b{word} ?[\u4e00-\u9fff]"
    opens_a_line = rf"(?:^|[\]】])\W{{0,8}}{word}\b"
    return not word.islower() or bool(re.search(f"{among_chinese}|{opens_a_line}", text, re.ASCII | re.MULTILINE))
