"""The summary, written last so that it can mention nothing that was refuted."""

from collections.abc import Sequence

from bot.agent.answers import Overview
from bot.agent.briefing import description_of
from bot.agent.loop import Task, converse
from bot.agent.session import Session
from bot.change.model import Change
from bot.report import Report, Summary
from bot.text import Text

_TOKENS_A_FILE = 400
_MOST_NOTES = 30
_RISK = {"low": Text("Low: ", "低："), "medium": Text("Medium: ", "中："), "high": Text("High: ", "高：")}
_BLOCKING = Text("High: the review found a blocking defect.", "高：检视发现了阻塞性缺陷。")


def summarise(report: Report, change: Change, test_notes: Sequence[str], session: Session) -> Summary:
    """Raises ModelError."""
    files = sorted(report.files, key=lambda file: file.summary is None)
    shown = files[: session.settings.context_tokens // _TOKENS_A_FILE]
    values = {
        "description": description_of(change),
        "files": [(change.by_path[file.path], file.summary) for file in shown],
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
