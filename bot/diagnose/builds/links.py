"""Weighs how the edits between two trees bear on a failure."""

import posixpath
import re
from collections.abc import Iterable
from typing import Literal, NamedTuple

from bot.change.model import FileChange
from bot.change.snapshot import is_within
from bot.diagnose.builds.definitions import Definition, definitions
from bot.diagnose.builds.locating import Located, is_build_file
from bot.diagnose.builds.reach import BAD_SYNTAX, NOT_FOUND, Reach
from bot.diagnose.logs.wording import identifiers
from bot.operators.layout import operator_root, role_of
from bot.syntax.codebase import Codebase
from bot.syntax.languages import language_of
from bot.text import Text, code, split_lines

Bearing = Literal["use", "dependency", "possible", "remote"]
"""An edit is where the failure shows, changes what that place depends on, may do so, or is only built along with it."""

_PROSE = re.compile(
    r"\.(?:md|rst|png|jpg|svg|pdf)$|(?:^|/)(?:docs?/|readme|license|owners|\.gitignore$)", re.IGNORECASE
)
_WORD = re.compile(r"[\w.+-]+")
_WARNING_OPTION = re.compile(r"\[-Werror[=,](?:-W)?([\w+-]+)")
_NEAR_LINES = 2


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


class Edit(NamedTuple):
    """One file's change from `before` to the tree that was built."""

    file: FileChange
    before: Codebase
    added: dict[int, str]
    removed: dict[int, str]
    """Like `added`, without comments and blank lines, but by the new line that they stood before."""

    @property
    def line(self) -> int:
        return min((*self.added, *self.removed), default=1)

    @property
    def text(self) -> str:
        return "\n".join((*self.added.values(), *self.removed.values()))


def links(files: Iterable[FileChange], before: Codebase, located: Located, reach: Reach) -> list[Link]:
    """The strongest first, and one for a file."""
    found = []
    for file in files:
        if link := _loss(file, located) or _link(file, before, located, reach):
            found.append(link)
    return sorted(found, key=lambda link: ("use", "dependency", "possible", "remote").index(link.bearing))


def _loss(file: FileChange, located: Located) -> Link | None:
    missing = located.failure.missing
    if not missing or file.status not in ("deleted", "renamed") or not file.old_path:
        return None
    stem = posixpath.splitext(posixpath.basename(missing))[0] if missing.endswith(".o") else posixpath.basename(missing)
    folders, name = posixpath.split(file.old_path)
    if stem not in (name, posixpath.splitext(name)[0], posixpath.basename(folders)):
        return None
    lost = code(file.old_path)
    return Link("dependency", file.path, 1, Text(f"removes or renames {lost}", f"删除或重命名了 {lost}"))


def _link(file: FileChange, before: Codebase, located: Located, reach: Reach) -> Link | None:
    reached = file.path in reach.files or file.old_path in reach.files
    if not reached and _PROSE.search(file.path):
        return None
    if not reached and not reach.runs and located.sites and not is_build_file(file.path):
        return None
    edit = _edit(file, before, located.built)
    if file.hunks and not edit.text:
        return None
    if reached and (link := _at_the_site(edit, located, reach)):
        return link
    if is_build_file(file.path):
        return _in_build_file(edit, located, reach)
    if reached or (reach.runs and language_of(file.path) == "cpp"):
        link = _in_a_definition(edit, located, reach)
        if link or reached:
            return link or _in_the_frame(edit, located, reach)
    return _elsewhere(edit, located)


def _edit(file: FileChange, before: Codebase, after: Codebase) -> Edit:
    old_lines, new_lines = _code_lines(before, file.old_path), _code_lines(after, file.path)
    added: dict[int, str] = {}
    removed: dict[int, str] = {}
    for hunk in file.hunks:
        position = hunk.start
        for line in hunk.lines:
            position = line.new + 1 if line.new else position
            if line.new and not line.old and (written := new_lines.get(line.new)):
                added[line.new] = written
            elif line.old and not line.new and (written := old_lines.get(line.old)):
                removed[position] = f"{removed.get(position, '')} {written}".strip()
    # A line whose comment or spacing alone changed.
    for number in [number for number in added if _bare(added[number]) == _bare(removed.get(number, ""))]:
        if language_of(file.path) == "cpp" or added[number].rstrip() == removed[number]:
            del added[number], removed[number]
    return Edit(file, before, added, removed)


def _bare(written: str) -> str:
    return "".join(written.split())


def _code_lines(tree: Codebase, path: str | None) -> dict[int, str]:
    if not path or not tree.snapshot.exists(path):
        return {}
    is_cpp = language_of(path) == "cpp"
    lines = split_lines(tree.outline(path).code if is_cpp else tree.text(path))
    return {at: line for at, line in enumerate(lines, 1) if line.strip() and (is_cpp or line.strip()[0] != "#")}


def _at_the_site(edit: Edit, located: Located, reach: Reach) -> Link | None:
    path, bad_syntax = edit.file.path, BAD_SYNTAX.search(located.failure.message)
    touched = {**edit.removed, **edit.added}
    for site in (site for site in located.sites if site.path == path):
        if site.role == "declaration":
            if site.line in edit.added:
                return Link(
                    "dependency",
                    path,
                    site.line,
                    Text("changes the declaration that the error points to", "修改了报错所指的声明"),
                )
            continue
        if site.line in edit.added:
            return Link("use", path, site.line, Text("adds or changes the failing line", "新增或修改了出错的那一行"))
        around = [found for found in definitions(located.built, path) if found.line <= site.line <= found.end]
        start = min((found.line for found in around), default=site.line - _NEAR_LINES)
        for number, written in touched.items():
            shares_a_name = reach.runs or not reach.names.isdisjoint(identifiers(written))
            is_beside = bad_syntax and abs(number - site.line) <= _NEAR_LINES
            if is_beside or (start <= number <= site.line and shares_a_name):
                return Link(
                    "use",
                    path,
                    number,
                    Text("changes code that leads up to the failing line", "修改了出错行之前的相关代码"),
                )
    return None


def _in_a_definition(edit: Edit, located: Located, reach: Reach) -> Link | None:
    def facts(found: Definition) -> tuple[str, str, str]:
        return found.name, found.interface, found.body if reach.runs else ""

    old = definitions(edit.before, edit.file.old_path) if edit.file.old_path else []
    new = definitions(located.built, edit.file.path)
    kept = set(map(facts, old)) & set(map(facts, new))
    for found in (*new, *old):
        if found.name in reach.names and facts(found) not in kept:
            name, remains = code(found.name), found in new
            what = Text(f"changes {name}", f"修改了 {name}") if remains else Text(f"removes {name}", f"删除了 {name}")
            return Link("dependency", edit.file.path, found.line if remains else edit.line, what, found.name)
    return None


def _in_the_frame(edit: Edit, located: Located, reach: Reach) -> Link | None:
    """An edit of a file that the failing code loads, but of nothing that it names."""
    path, message = edit.file.path, located.failure.message
    lost_includes = [
        at for at, written in edit.removed.items() if re.match(r"\s*(?:#\s*include|using namespace)", written)
    ]
    if lost_includes and NOT_FOUND.search(message):
        what = Text(
            "removes an `#include` or `using` that the failing code relied on",
            "删除了出错代码所依赖的 `#include` 或 `using`",
        )
        return Link("dependency", path, lost_includes[0], what)
    if _has_syntax_error(located.built, path) and not _has_syntax_error(edit.before, edit.file.old_path):
        bearing: Bearing = "dependency" if BAD_SYNTAX.search(message) else "possible"
        return Link(bearing, path, edit.line, Text("leaves a syntax error in this file", "在该文件中留下了语法错误"))
    spans = [range(found.line, found.end + 2) for found in definitions(located.built, path)]
    loose = [at for at, written in edit.added.items() if not any(at in span for span in spans)]
    in_site_file = any(site.path == path for site in located.uses)
    if (
        loose
        or re.search(r"^\s*(?:#|private|protected)", edit.text, re.MULTILINE)
        or (edit.removed and not in_site_file and _lost_structure(edit))
    ):
        return Link(
            "possible",
            path,
            edit.line,
            Text("changes a file that the failing code loads", "修改了出错代码所加载的文件"),
        )
    return (
        Link("remote", path, edit.line, Text("changes other code in this file", "修改了该文件中的其他代码"))
        if reach.runs
        else None
    )


def _lost_structure(edit: Edit) -> bool:
    return any(re.search(r"\b(?:namespace|template|friend|import)\b", written) for written in edit.removed.values())


def _has_syntax_error(tree: Codebase, path: str | None) -> bool:
    if not path or not tree.snapshot.exists(path) or language_of(path) not in ("cpp", "python"):
        return False
    return (tree.cpp(path) if language_of(path) == "cpp" else tree.python(path)).root.has_error


def _in_build_file(edit: Edit, located: Located, reach: Reach) -> Link | None:
    failure, path = located.failure, edit.file.path
    added, removed = ({*_WORD.findall(" ".join(side.values()))} for side in (edit.added, edit.removed))
    words = {posixpath.splitext(word)[0] for word in added ^ removed}
    files = reach.files if failure.kind == "link" else [site.path for site in located.uses]
    telling = {posixpath.splitext(posixpath.basename(name))[0] for name in (*files, failure.missing or "")}
    telling |= {
        f"-l{failure.missing}",
        *failure.names,
        *_WORD.findall(failure.message if failure.kind == "configure" and not located.sites else ""),
    }
    if warning := _WARNING_OPTION.search(failure.message):
        telling |= {f"-W{warning[1]}", "-Werror", "-Wall", "-Wextra"}
    if shared := sorted(words & telling - {""}):
        word = code(shared[0])
        return Link(
            "dependency", path, edit.line, Text(f"changes the build around {word}", f"修改了与 {word} 有关的构建配置")
        )
    home = posixpath.dirname(path)
    is_local = posixpath.basename(path).lower() in ("cmakelists.txt", "makefile", "conftest.py")
    if (
        is_local
        and failure.kind not in ("configure", "link")
        and located.uses
        and not any(is_within(site.path, home) for site in located.uses)
    ):
        return None
    return Link("remote", path, edit.line, Text("changes the build configuration", "修改了构建配置"))


def _elsewhere(edit: Edit, located: Located) -> Link | None:
    """A file that the failing code does not load by any include or import."""
    path, built = edit.file.path, located.built
    remote = Link("remote", path, edit.line, Text("changes a file that the job may use", "修改了该任务可能用到的文件"))
    if not located.uses:
        return remote
    test = located.uses[-1].path
    if posixpath.basename(path) in built.text(test):
        return Link("dependency", path, edit.line, Text("changes a file that the test reads", "修改了该用例读取的文件"))
    operator, tested = operator_root(built.snapshot, path), operator_root(built.snapshot, test)
    if role_of(path, operator) == "test" or (operator and tested and operator != tested):
        return None
    if operator is not None and operator == tested:
        return Link("dependency", path, edit.line, Text("changes the operator under test", "修改了被测算子"))
    is_never_linked = language_of(path) == "python" == language_of(test) or path.endswith((".h", ".hpp"))
    return None if is_never_linked or edit.file.status == "added" else remote
