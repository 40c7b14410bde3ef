"""The summary, written last so that it can mention nothing that was refuted."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, dropwhile

from bot.agent.answers import Overview
from bot.agent.batches import rank_of
from bot.agent.briefing import description_of
from bot.agent.duplicates import joined
from bot.agent.listing import listing
from bot.agent.loop import Task, converse
from bot.agent.messages import estimate_tokens
from bot.agent.reformatting import without_reformatting
from bot.agent.session import Session
from bot.change.model import Change, DiffLine, FileChange
from bot.operators.layout import role_of
from bot.report import Report, Summary
from bot.syntax.languages import language_of
from bot.text import Text

_TOKENS_A_FILE = 400
_MOST_NOTES = 30
_MOST_DIFF_TOKENS = 1200
_TOKENS_A_DIFF = 500
_FEWEST_LINES = 10
_PREAMBLE = re.compile(r"\s*(?:$|/[*/]|\*|#|using |namespace )")
_RISK = {"low": Text("Low: ", "低："), "medium": Text("Medium: ", "中："), "high": Text("High: ", "高：")}
_BLOCKING = Text("High: the review found a blocking defect.", "高：检视发现了阻塞性缺陷。")


def summarise(report: Report, change: Change, test_notes: Sequence[str], session: Session) -> Report:
    """The report with its summary, and with one finding for each root cause. Raises ModelError."""
    files = sorted(report.files, key=lambda file: (file.summary is None, rank_of(file.path, role_of(file.path))))
    findings = sorted(report.findings, key=lambda finding: finding.priority)[:_MOST_NOTES]
    context_tokens = session.settings.context_tokens
    shown = files[: context_tokens // _TOKENS_A_FILE]
    values = {
        "description": description_of(change),
        "files": [(change.by_path[file.path], file.summary) for file in shown],
        "diffs": list(_small_diffs([change.by_path[file.path] for file in shown if file.summary], context_tokens)),
        "more_files": len(files) - len(shown),
        "more_findings": len(report.findings) - len(findings),
        "test_notes": test_notes[:_MOST_NOTES],
        "findings": findings,
    }
    overview = converse(Task(prompt="summary", about="change", shape=Overview, values=values), session)
    risk = Text(*(label + overview.risk_reason for label in _RISK[overview.risk]))
    # Whatever the model was talked into, it cannot play a finding down.
    if overview.risk != "high" and any(finding.blocking for finding in report.findings):
        risk = _BLOCKING
    is_described = bool(change.title or change.description)
    summary = Summary(
        purpose=Text.same(overview.purpose),
        main_changes=tuple(map(Text.same, overview.main_changes)),
        risk=risk,
        tests=Text.same(overview.tests),
        description_match=Text.same(overview.description_match)
        if overview.description_match and is_described
        else None,
    )
    numbered = dict(enumerate(findings, 1))
    groups = [[numbered[number] for number in group if number in numbered] for group in overview.same_cause]
    return replace(report, summary=summary, findings=joined(report.findings, groups))


def _small_diffs(files: Sequence[FileChange], context_tokens: int) -> Iterator[tuple[str, str]]:
    """A sentence on a file is thin ground for judging a description, so the main files' changed lines come too."""
    room = min(_MOST_DIFF_TOKENS, context_tokens // 8)
    for file in files:
        rows = listing(file.path, _telling_lines(file)).splitlines()
        fitting = sum(
            size <= min(room, _TOKENS_A_DIFF) for size in accumulate(estimate_tokens(row) + 1 for row in rows)
        )
        if rows and fitting >= min(len(rows), _FEWEST_LINES):
            shown = "\n".join([*rows[:fitting], *["..."] * (fitting < len(rows))])
            room -= estimate_tokens(shown)
            yield file.path, shown


def _telling_lines(file: FileChange) -> Iterator[DiffLine]:
    """A new C++ file starts with its licence and its includes, which say nothing of its purpose."""
    changed = (line for hunk in without_reformatting(file).hunks for line in hunk.lines if line.marker != " ")
    if file.status == "added" and language_of(file.path) == "cpp":
        return dropwhile(lambda line: _PREAMBLE.match(line.text), changed)
    return changed
