"""Where on the diff a finding's comment can stand. Gitea accepts any line, so nothing is left for a forge to check."""

from collections.abc import Mapping
from dataclasses import replace

from bot.change.model import FileChange, Hunk
from bot.findings import Anchor, Finding
from bot.forges.forge import Forge
from bot.forges.model import InlineComment
from bot.render.markdown import Page
from bot.render.markdown.finding import inline_comment


def placed(forge: Forge, page: Page, files: Mapping[str, FileChange], finding: Finding) -> InlineComment | None:
    """None if the finding has to go in the summary."""
    anchor = finding.anchor
    file = anchor and files.get(anchor.path)
    if anchor is None or file is None:
        return None
    hunk = next((hunk for hunk in file.hunks if anchor.line in _numbers(hunk, anchor)), None)
    if hunk is None:
        return None
    spot = InlineComment(path=anchor.path, line=anchor.line, side=anchor.side)
    if anchor.side == "old" and not forge.comments_on_removed_lines:
        if (line := _surviving_neighbour(hunk, anchor.line)) is None:
            return None
        spot = InlineComment(path=anchor.path, line=line)
    suggest = (
        forge.applies_suggestions
        and finding.suggestion is not None
        and anchor == Anchor(finding.path, finding.line)
        and finding.end_line <= hunk.end
    )
    if suggest and finding.end_line > finding.line:
        spot = replace(spot, first_line=finding.line, line=finding.end_line)
    return replace(spot, body=inline_comment(page, finding, suggest))


def _numbers(hunk: Hunk, anchor: Anchor) -> list[int | None]:
    return [line.new if anchor.side == "new" else line.old for line in hunk.lines]


def _surviving_neighbour(hunk: Hunk, old_line: int) -> int | None:
    at = next(index for index, line in enumerate(hunk.lines) if line.old == old_line)
    return next((line.new for line in (*hunk.lines[at:], *reversed(hunk.lines[:at])) if line.new), None)
