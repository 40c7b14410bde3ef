"""The summary, written last so that it can mention nothing that was refuted."""

from collections.abc import Iterator, Sequence

from bot.agent.answers import Overview
from bot.agent.briefing import description_of
from bot.agent.listing import listing
from bot.agent.loop import Task, converse
from bot.agent.messages import estimate_tokens
from bot.agent.session import Session
from bot.change.model import Change, FileChange
from bot.report import Report, Summary
from bot.text import Text

_TOKENS_A_FILE = 400
_MOST_NOTES = 30
_MOST_DIFF_TOKENS = 2000
_RISK = {"low": Text("Low: ", "低："), "medium": Text("Medium: ", "中："), "high": Text("High: ", "高：")}
_BLOCKING = Text("High: the review found a blocking defect.", "高：检视发现了阻塞性缺陷。")


def summarise(report: Report, change: Change, test_notes: Sequence[str], session: Session) -> Summary:
    """Raises ModelError."""
    files = sorted(report.files, key=lambda file: file.summary is None)
    context_tokens = session.settings.context_tokens
    shown = files[: context_tokens // _TOKENS_A_FILE]
    values = {
        "description": description_of(change),
        "files": [(change.by_path[file.path], file.summary) for file in shown],
        "diffs": list(_small_diffs([change.by_path[file.path] for file in shown if file.summary], context_tokens)),
        "more_files": len(files) - len(shown),
        "test_notes": test_notes[:_MOST_NOTES],
        "findings": sorted(report.findings, key=lambda finding: finding.priority)[:_MOST_NOTES],
    }
    overview = converse(Task(prompt="summary", about="change", shape=Overview, values=values), session)
    risk = Text(*(label + overview.risk_reason for label in _RISK[overview.risk]))
    # Whatever the model was talked into, it cannot play a finding down.
    if overview.risk != "high" and any(finding.blocking for finding in report.findings):
        risk = _BLOCKING
    is_described = bool(change.title or change.description)
    return Summary(
        purpose=Text.same(overview.purpose),
        main_changes=tuple(map(Text.same, overview.main_changes)),
        risk=risk,
        tests=Text.same(overview.tests),
        description_match=Text.same(overview.description_match)
        if overview.description_match and is_described
        else None,
    )


def _small_diffs(files: Sequence[FileChange], context_tokens: int) -> Iterator[tuple[str, str]]:
    """A sentence on a file is thin ground for judging a description, so changed lines come too while they fit."""
    room = min(_MOST_DIFF_TOKENS, context_tokens // 8)
    for file in files:
        shown = listing(file.path, (line for hunk in file.hunks for line in hunk.lines if line.marker != " "))
        if (size := estimate_tokens(shown)) <= room:
            room -= size
            yield file.path, shown
