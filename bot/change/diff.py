"""The one diff parser. unidiff reads the hunks; it misreads quoted and unprefixed paths, so headers are read here."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

from unidiff.errors import UnidiffParseError
from unidiff.patch import PatchSet

from bot.change.model import DiffLine, FileChange, Hunk
from bot.errors import InputError
from bot.text import decode

_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_COLOURED_HEADER = re.compile(r"^\x1b\[[0-9;]*m(diff |--- )", re.MULTILINE)
_GIT_HEADER = re.compile(r"^diff --git ", re.MULTILINE)
_PLAIN_HEADER = re.compile(r"^(?=--- .*\n\+\+\+ .*\n@@ )", re.MULTILINE)
_HEADER_FIELD = re.compile(
    r"^(---|\+\+\+|(?:rename|copy) (?:from|to)|(?:new|deleted) file mode|new mode|index|Binary files|GIT binary) (.*)",
    re.MULTILINE,
)
# git's own prefixes, the mnemonic ones, and those of `git diff --no-index`.
_PREFIX = re.compile(r"[abciow12]/")
_NO_FILE = "/dev/null"
_KIND_OF_MODE: dict[str, Literal["symlink", "submodule"]] = {"120000": "symlink", "160000": "submodule"}


def parse_diff(content: bytes, source: str = "the diff") -> tuple[FileChange, ...]:
    text = decode(content)
    if _COLOURED_HEADER.search(text):
        text = _COLOUR.sub("", text)
    files: dict[str, FileChange] = {}
    try:
        for file in _file_changes(text):
            files[file.path] = _joined(files[file.path], file) if file.path in files else file
    except (UnidiffParseError, ValueError) as error:
        raise InputError(f"{source} cannot be read: {' '.join(str(error).split())[:200]}") from error
    if not files and text.strip():
        raise InputError(f"{source} {_why_no_diff(text)}")
    return tuple(files.values())


def _file_changes(text: str) -> Iterator[FileChange]:
    if sections := _GIT_HEADER.split(text)[1:]:
        yield from map(_git_section, sections)
    else:
        yield from map(_plain_section, _PLAIN_HEADER.split(text)[1:])


def _git_section(section: str) -> FileChange:
    header, at_signs, body = section.partition("\n@@ ")
    fields = _fields(header)
    old_path: str | None
    if "rename to" in fields:
        old_path, path = _unquoted(fields.get("rename from", "")), _unquoted(fields["rename to"])
    elif "copy to" in fields:
        old_path, path = None, _unquoted(fields["copy to"])
    else:
        path = _twice_named(header.partition("\n")[0].rstrip()) or _paths(fields)[1]
        old_path = None if "new file mode" in fields or fields.get("---") == _NO_FILE else path

    mode = next(
        (fields[key] for key in ("new file mode", "new mode", "deleted file mode", "index") if key in fields), ""
    )
    binary = "Binary files" in fields or "GIT binary" in fields
    if "---" in fields and not body:
        raise ValueError(f"it ends before the hunks of {path}")
    return FileChange(
        path=path,
        old_path=old_path,
        status=_status(old_path, path, deleted="deleted file mode" in fields),
        hunks=_hunks(at_signs + body),
        kind="binary" if binary else _KIND_OF_MODE.get(mode[-6:], "text"),
    )


def _plain_section(section: str) -> FileChange:
    header, at_signs, body = section.partition("\n@@ ")
    fields = _fields(header)
    old, path = _paths(fields)
    # `diff -u f.orig f` renames nothing.
    old_path = None if old == _NO_FILE else path
    status = _status(old_path, path, deleted=_unquoted(fields["+++"]) == _NO_FILE)
    return FileChange(path, old_path, status, _hunks(at_signs + body))


def _fields(header: str) -> dict[str, str]:
    return {name: value.rstrip() for name, value in _HEADER_FIELD.findall(header)}


def _status(old_path: str | None, path: str, deleted: bool) -> Literal["added", "modified", "renamed", "deleted"]:
    if deleted:
        return "deleted"
    return "added" if old_path is None else "modified" if old_path == path else "renamed"


def _twice_named(names: str) -> str | None:
    """The path in `a/PATH b/PATH`. It may hold spaces, but the halves are equally long."""
    middle = len(names) // 2
    old, new = _unquoted(names[:middle]), _unquoted(names[middle + 1 :])
    if old == new:
        return new
    return new.partition("/")[2] if old.partition("/")[2] == new.partition("/")[2] else None


def _paths(fields: dict[str, str]) -> tuple[str, str]:
    """The paths on the `---` and `+++` lines; the second is the old one again for a deleted file."""
    if "---" not in fields or "+++" not in fields:
        raise ValueError("a file header names no path")
    old, new = _unquoted(fields["---"]), _unquoted(fields["+++"])
    if old != new and all(name == _NO_FILE or _PREFIX.match(name) for name in (old, new)):
        old, new = (name if name == _NO_FILE else name[2:] for name in (old, new))
    return old, (old if new == _NO_FILE else new).removeprefix("./")


def _unquoted(name: str) -> str:
    name = name.partition("\t")[0]
    if len(name) > 1 and name[0] == name[-1] == '"':
        return decode(codecs.decode(name[1:-1].encode(), "unicode_escape").encode("latin-1"))
    return name


def _hunks(body: str) -> tuple[Hunk, ...]:
    if not body:
        return ()
    return tuple(
        Hunk(
            hunk.target_start,
            tuple(
                DiffLine(line.source_line_no, line.target_line_no, line.value.removesuffix("\n"))
                for line in hunk
                if line.source_line_no or line.target_line_no
            ),
        )
        for hunk in PatchSet(f"--- a\n+++ b{body}")[0]
    )


def _joined(first: FileChange, second: FileChange) -> FileChange:
    """git shows a file that became a link, or the reverse, as a deletion and an addition."""
    if (first.status, second.status) != ("deleted", "added"):
        raise ValueError(f"it changes {first.path} more than once; review a patch series with --base and --head")
    return replace(second, old_path=first.path, status="modified")


def _why_no_diff(text: str) -> str:
    if re.search(r"^diff --(cc|combined) ", text, re.MULTILINE):
        return "is a combined diff of a merge; compare with one parent, as in `git diff MERGE^ MERGE`"
    if re.search(r"^@@ -\d", text, re.MULTILINE):
        return "has hunks but no file header (`--- a/PATH`, `+++ b/PATH`)"
    if "\0" in text:
        return "is binary or UTF-16; save the diff as UTF-8, as `git diff --output=FILE` does"
    return "is not a unified diff"
