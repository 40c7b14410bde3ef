"""Finds the line of the diff that a finding's comment attaches to, and says what changed there."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from bot.change.model import Change, DiffLine, FileChange, Hunk
from bot.change.snapshot import is_within
from bot.findings import Anchor, Finding
from bot.operators.layout import operator_root, role_of
from bot.syntax.languages import language_of
from bot.text import Text, code


class _Edit(NamedTuple):
    """A run of removed and added lines. `position` is where it stands at head."""

    file: FileChange
    position: int
    removed: list[DiffLine]
    added: list[DiffLine]

    def distance(self, line: int) -> int:
        return max(self.position - line, line - (self.position + len(self.added) - 1), 0)


def anchored(finding: Finding, change: Change) -> Finding:
    span = range(finding.line, finding.end_line + 1)
    file = change.by_path.get(finding.path)
    shown = [line for line in span if file and line in file.visible]
    edit, near = _causing_edit(finding, change)
    if edit is None:
        return finding
    line = _telling_line(edit, near)
    if file and shown:
        anchor = Anchor(file.path, next((line for line in shown if line in file.added), shown[0]))
    elif line.new:
        anchor = Anchor(edit.file.path, line.new)
    else:
        anchor = Anchor(edit.file.path, line.old or 1, "old")
    return replace(finding, anchor=anchor, cause=_described(edit, line, elsewhere=edit.file.path != anchor.path))


def _causing_edit(finding: Finding, change: Change) -> tuple[_Edit | None, int]:
    """The edit nearest to the finding or its evidence, else one in the same operator; and the line it is near."""
    own_lines = [(finding.path, line) for line in range(finding.line, finding.end_line + 1)]
    places = [*own_lines, *((place.path, place.line) for place in finding.evidence)]
    edits = {path: list(_edits(change.by_path[path])) for path, _ in places if path in change.by_path}
    if nearby := [(edit, line) for path, line in places for edit in edits.get(path, ())]:
        return min(nearby, key=lambda pair: (_is_remark(pair[0]), pair[0].distance(pair[1])))

    root = operator_root(change.head, finding.path)
    role = role_of(finding.path, root)
    siblings = [file for file in change.files if root is not None and is_within(file.path, root)]
    siblings.sort(key=lambda file: (role_of(file.path, root) != role, language_of(file.path) != "cpp"))
    in_operator = (edit for file in siblings if role_of(file.path, root) != "test" for edit in _edits(file))
    return min(in_operator, key=_is_remark, default=None), 0


def _edits(file: FileChange) -> Iterator[_Edit]:
    for hunk in file.hunks:
        yield from _edits_in(file, hunk)


def _edits_in(file: FileChange, hunk: Hunk) -> Iterator[_Edit]:
    edit = _Edit(file, hunk.start, [], [])
    for line in hunk.lines:
        if line.old and line.new:
            if edit.removed or edit.added:
                yield edit
            edit = _Edit(file, line.new + 1, [], [])
        else:
            (edit.added if line.new else edit.removed).append(line)
    if edit.removed or edit.added:
        yield edit


def _is_remark(edit: _Edit) -> bool:
    return all(_says_little(line) for line in (*edit.removed, *edit.added))


def _says_little(line: DiffLine) -> bool:
    text = line.text.strip()
    return len(text) < 3 or text.startswith(("//", "/*", "* ", "# "))


def _telling_line(edit: _Edit, near: int) -> DiffLine:
    exact = (line for line in edit.added if line.new == near)
    return next(exact, None) or min(edit.added or edit.removed, key=_says_little)


def _described(edit: _Edit, line: DiffLine, elsewhere: bool) -> Text:
    now = code(line.text)
    where = Text(f" in `{edit.file.path}`", f"在 `{edit.file.path}` 中") if elsewhere else Text("", "")
    if line.new is None:
        return Text(f"This change removes {now}{where.en}.", f"本次变更{where.zh}删除了 {now}。")
    removed, added = ([each for each in side if not _says_little(each)] for side in (edit.removed, edit.added))
    if len(removed) == len(added) and line in added:
        was = code(removed[added.index(line)].text)
        return Text(f"This change replaces {was} with {now}{where.en}.", f"本次变更{where.zh}将 {was} 改为 {now}。")
    return Text(f"This change adds {now}{where.en}.", f"本次变更{where.zh}新增了 {now}。")
