"""Weighs how the edits between two trees bear on a failure."""

import re
from collections.abc import Iterable
from pathlib import PurePosixPath
from typing import Literal, NamedTuple, get_args

from bot.change.model import FileChange
from bot.change.snapshot import is_within
from bot.diagnose.builds.definitions import definitions, definitions_around
from bot.diagnose.builds.edits import Edit, edit_of
from bot.diagnose.builds.locating import Located, is_build_file
from bot.diagnose.builds.reach import BAD_SYNTAX, NOT_FOUND, Reach
from bot.diagnose.logs.failure import Site
from bot.diagnose.logs.wording import identifiers
from bot.operators.layout import operator_root, role_of
from bot.syntax.codebase import Codebase
from bot.syntax.languages import language_of
from bot.text import Text, code

Bearing = Literal["use", "dependency", "possible", "remote"]
"""An edit is where the failure shows, changes what that place depends on, may do so, or is only built along with it."""

_PROSE = re.compile(r"\.(?:md|rst|png|jpg|svg|pdf)$|(?:^|/)(?:docs?/|readme|license|owners|\.gitignore$)", re.I)
_BRINGS_IN_NAMES = re.compile(r"^(?:# ?include|using namespace)", re.MULTILINE)
_ACCESS = re.compile(r"\b(?:private|protected|public)\b")
_STRUCTURE = re.compile(r"^\s*#|\b(?:namespace|template|friend|private|protected|public)\b", re.MULTILINE)
_BUILD_WORD = re.compile(r"[\w.+-]+")
_WARNING_OPTION = re.compile(r"\[-Werror[=,](?:-W)?([\w+-]+)")
_FOLDER_BUILD_FILES = ("cmakelists.txt", "makefile", "conftest.py")
_NEAR_LINES = 2

_FAILING_LINE = Text("adds or changes the failing line", "新增或修改了出错的那一行")
_LEADS_UP = Text("changes code that leads up to the failing line", "修改了出错行之前的相关代码")
_NOTED = Text("changes the declaration that the error points to", "修改了报错所指的声明")
_LOST_INCLUDE = Text(
    "removes an `#include` or `using` that the failing code saw", "删除了出错代码可见的 `#include` 或 `using`"
)
_NEW_ACCESS = Text("changes which members are accessible", "修改了成员的访问权限")
_SYNTAX_ERROR = Text("leaves a syntax error in a file that is loaded", "在被加载的文件中留下了语法错误")
_LOADED = Text("changes a file that the failing code loads", "修改了出错代码所加载的文件")
_BUILD = Text("changes the build configuration", "修改了构建配置")
_READ_BY_TEST = Text("changes a file that the test reads", "修改了该用例读取的文件")
_TESTED_OPERATOR = Text("changes the operator under test", "修改了被测算子")
_MAY_BE_USED = Text("changes a file that the job may use", "修改了该任务可能用到的文件")


class Link(NamedTuple):
    bearing: Bearing
    path: str
    line: int
    what: Text
    """Completes "it …"."""
    name: str | None = None

    @property
    def is_direct(self) -> bool:
        return self.bearing in ("use", "dependency")


def links(files: Iterable[FileChange], before: Codebase, located: Located, reach: Reach) -> list[Link]:
    """The strongest first, and one for a file."""
    found = (_loss(file, located) or _link(file, before, located, reach) for file in files)
    return sorted(filter(None, found), key=lambda link: get_args(Bearing).index(link.bearing))


def _loss(file: FileChange, located: Located) -> Link | None:
    """The file that was not found, or the source of that object file, or a part of that Python package."""
    if not located.failure.missing or file.status not in ("deleted", "renamed") or not file.old_path:
        return None
    wanted, old = PurePosixPath(located.failure.missing).name.removesuffix(".o"), PurePosixPath(file.old_path)
    if wanted not in (old.name, old.stem, old.parent.name):
        return None
    return Link("dependency", file.path, 1, Text(f"removes or renames {code(old)}", f"删除或重命名了 {code(old)}"))


def _link(file: FileChange, before: Codebase, located: Located, reach: Reach) -> Link | None:
    reached = file.path in reach.files or file.old_path in reach.files
    may_matter_unseen = is_build_file(file.path) or reach.runs or not located.sites
    if not reached and (_PROSE.search(file.path) or not may_matter_unseen):
        return None
    edit = edit_of(file, before, located.built)
    if file.hunks and not edit.text:
        return None
    for site in located.sites:
        if site.path == file.path and (link := _at_the_site(edit, site, located, reach)):
            return link
    if is_build_file(file.path):
        return _in_a_build_file(edit, located, reach)
    if reached:
        return _in_a_definition(edit, reach) or _in_a_loaded_file(edit, located.failure.message, reach)
    is_linked_in = reach.runs and language_of(file.path) == "cpp"
    return (_in_a_definition(edit, reach) if is_linked_in else None) or _elsewhere(edit, located)


def _at_the_site(edit: Edit, site: Site, located: Located, reach: Reach) -> Link | None:
    if site.role == "declaration":
        return Link("dependency", site.path, site.line, _NOTED) if site.line in edit.added else None
    if site.line in edit.added:
        return Link("use", site.path, site.line, _FAILING_LINE)
    around = definitions_around(located.built, site.path, site.line)
    start = min((found.line for found in around), default=site.line - _NEAR_LINES)
    # A parser notices a slip a line or two late.
    bad_syntax = BAD_SYNTAX.search(located.failure.message)
    for number, written in (*edit.added.items(), *edit.removed.items()):
        shares_a_name = reach.runs or not reach.names.isdisjoint(identifiers(written))
        if (start <= number <= site.line and shares_a_name) or (bad_syntax and abs(number - site.line) <= _NEAR_LINES):
            return Link("use", site.path, number, _LEADS_UP)
    return None


def _in_a_definition(edit: Edit, reach: Reach) -> Link | None:
    old, new = edit.changed_definitions(with_bodies=reach.runs)
    if found := next((found for found in new if found.name in reach.names), None):
        name = code(found.name)
        return Link("dependency", edit.path, found.line, Text(f"changes {name}", f"修改了 {name}"), found.name)
    if found := next((found for found in old if found.name in reach.names), None):
        name = code(found.name)
        return Link("dependency", edit.path, edit.line, Text(f"removes {name}", f"删除了 {name}"), found.name)
    return None


def _in_a_loaded_file(edit: Edit, message: str, reach: Reach) -> Link | None:
    """An edit of a file that the failing code loads, but of nothing that it names."""
    is_lookup = NOT_FOUND.search(message)
    if is_lookup and (lost := [at for at, written in edit.removed.items() if _BRINGS_IN_NAMES.search(written)]):
        return Link("dependency", edit.path, lost[0], _LOST_INCLUDE)
    if _ACCESS.search(message) and _ACCESS.search(edit.text):
        return Link("dependency", edit.path, edit.line, _NEW_ACCESS)
    if edit.breaks_the_syntax:
        return Link("dependency" if BAD_SYNTAX.search(message) else "possible", edit.path, edit.line, _SYNTAX_ERROR)
    spans = [range(found.line, found.end + 1) for found in definitions(edit.after, edit.path)]
    if _STRUCTURE.search(edit.text) or any(all(at not in span for span in spans) for at in edit.added):
        return Link("possible", edit.path, edit.line, _LOADED)
    # Operators, conversions and base classes are used without being named.
    takes_something_away = not is_lookup and edit.changed_definitions(with_bodies=False)[0]
    return Link("remote", edit.path, edit.line, _LOADED) if reach.runs or takes_something_away else None


def _in_a_build_file(edit: Edit, located: Located, reach: Reach) -> Link | None:
    added, removed = (set(_BUILD_WORD.findall(" ".join(side.values()))) for side in (edit.added, edit.removed))
    if shared := {PurePosixPath(word).stem for word in added ^ removed} & _build_words(located, reach):
        word = code(min(shared))
        what = Text(f"changes the build around {word}", f"修改了与 {word} 有关的构建配置")
        return Link("dependency", edit.path, edit.line, what)
    folder, _, name = edit.path.rpartition("/")
    governs_only_its_folder = name.lower() in _FOLDER_BUILD_FILES and located.failure.kind in ("compile", "test")
    if governs_only_its_folder and not any(is_within(site.path, folder) for site in located.uses):
        return None
    return Link("remote", edit.path, edit.line, _BUILD)


def _build_words(located: Located, reach: Reach) -> set[str]:
    """The files, libraries and options by which a build file would refer to what failed."""
    failure = located.failure
    files = reach.files if failure.kind == "link" else [site.path for site in located.uses]
    words = {*files, *failure.names}
    if failure.missing:
        words |= {failure.missing, f"-l{failure.missing}"}
    if failure.kind == "configure":
        words.update(word for word in _BUILD_WORD.findall(failure.message) if word.startswith("-"))
    if warning := _WARNING_OPTION.search(failure.message):
        words |= {f"-W{warning[1]}", "-Werror", "-Wall", "-Wextra"}
    return {PurePosixPath(word).stem for word in words} - {""}


def _elsewhere(edit: Edit, located: Located) -> Link | None:
    """A file that the failing code does not load by any include or import."""
    path, built = edit.path, located.built
    if not located.uses:
        return Link("remote", path, edit.line, _MAY_BE_USED)
    test = located.uses[-1].path
    if PurePosixPath(path).name in built.text(test):
        return Link("dependency", path, edit.line, _READ_BY_TEST)
    operator, tested = operator_root(built.snapshot, path), operator_root(built.snapshot, test)
    if role_of(path, operator) == "test" and language_of(path) in ("cpp", "python"):
        return None
    if operator and tested:
        return Link("dependency", path, edit.line, _TESTED_OPERATOR) if operator == tested else None
    is_never_linked = language_of(path) == "python" == language_of(test) or path.endswith((".h", ".hpp"))
    return None if is_never_linked or edit.file.status == "added" else Link("remote", path, edit.line, _MAY_BE_USED)
