"""Tells a change's own findings from those that the base had too."""

import re
from collections.abc import Callable, Sequence

from bot.change.model import Change
from bot.findings import Finding

_TOKEN = re.compile(r"\w+|\S")
_NAME = re.compile(r"[A-Za-z_]\w*")

Likeness = Callable[[Change, Finding, Finding], bool]


def new_findings(change: Change, at_head: Sequence[Finding], at_base: Sequence[Finding]) -> list[Finding]:
    """Each base finding excuses one head finding of the same rule; surer kinds of likeness choose first."""
    # Where a change doubles a defect, the copy on its own lines is the one left over.
    new = sorted(at_head, key=lambda finding: on_changed_line(change, finding))
    old = list(at_base)
    for alike in _LIKENESSES:
        for finding in list(new):
            match = next((each for each in old if each.rule == finding.rule and alike(change, finding, each)), None)
            if match:
                new.remove(finding)
                old.remove(match)
    return new


def on_changed_line(change: Change, finding: Finding) -> bool:
    file = change.by_path.get(finding.path)
    return file is not None and not file.added.isdisjoint(range(finding.line, finding.end_line + 1))


def _same_place(change: Change, new: Finding, old: Finding) -> bool:
    file = change.by_path.get(new.path)
    return _same_in_file(change, new, old) and old.line == (file.old_line(new.line) if file else new.line)


def _same_fingerprint(change: Change, new: Finding, old: Finding) -> bool:
    return _same_in_file(change, new, old) and new.symbol == old.symbol


def _moved(change: Change, new: Finding, old: Finding) -> bool:
    """Also where a deleted duplicate was the copy that the rule had looked at."""
    return new.subject == old.subject and _was_removed(change, old)


def _respelt(change: Change, new: Finding, old: Finding) -> bool:
    """The same line but for its names, and the subject differs by just those names."""
    if not (on_changed_line(change, new) and _was_removed(change, old)):
        return False
    before = _TOKEN.findall(change.base.lines(old.path)[old.line - 1])
    after = _TOKEN.findall(change.head.lines(new.path)[new.line - 1])
    renamed = {was: now for was, now in zip(before, after, strict=False) if was != now}
    only_names = len(before) == len(after) and all(
        _NAME.fullmatch(was) and _NAME.fullmatch(now) for was, now in renamed.items()
    )
    return only_names and _NAME.sub(lambda name: renamed.get(name[0], name[0]), old.subject) == new.subject


def _same_in_file(change: Change, new: Finding, old: Finding) -> bool:
    return new.subject == old.subject and change.old_path(new.path) == old.path


def _was_removed(change: Change, old: Finding) -> bool:
    return any(old.line in hunk.removed for file in change.files if file.old_path == old.path for hunk in file.hunks)


_LIKENESSES: tuple[Likeness, ...] = (_same_place, _same_fingerprint, _moved, _respelt)
