"""The last steps for every finding: merging, identity, excerpt, silencing and order."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from bot.change.model import Change
from bot.checks.rule import Rule
from bot.errors import LimitError, UnreadableError
from bot.findings import Evidence, Excerpt, Finding, Withheld, fingerprint_of
from bot.report import Report
from bot.review.anchoring import anchored
from bot.review.checking import symbol_at
from bot.review.silencing import reason_to_silence
from bot.syntax.codebase import Codebase
from bot.text import Text

_SAME_FAULT = Text("the same fault", "同样的问题")
_EXCERPT_CONTEXT = 2
_EXCERPT_LINES = 14
_EXCERPT_COLUMNS = 400


def merged(findings: Iterable[Finding], rules: Sequence[Rule]) -> tuple[Finding, ...]:
    """One finding for each root cause: repeats go, and so does what another rule says better."""
    supersedes = {rule.id: rule.supersedes for rule in rules}
    by_path: dict[str, list[Finding]] = {}
    for finding in {(each.rule, each.path, each.line, each.subject): each for each in findings}.values():
        by_path.setdefault(finding.path, []).append(finding)
    return _by_root_cause(
        finding
        for neighbours in by_path.values()
        for finding in neighbours
        if not any(finding.rule in supersedes.get(other.rule, ()) and _overlap(finding, other) for other in neighbours)
    )


def finished(report: Report, head: Codebase, change: Change | None = None) -> Report:
    told, withheld = [], []
    seen: Counter[str] = Counter()
    for raw in sorted(report.findings, key=lambda finding: (finding.path, finding.line, finding.rule, finding.subject)):
        finding = _completed(raw, head, change)
        seen[finding.fingerprint] += 1
        if (occurrence := seen[finding.fingerprint]) > 1:
            finding = replace(finding, fingerprint=fingerprint_of(finding.fingerprint, str(occurrence)))
        if reason := reason_to_silence(finding, report.settings):
            withheld.append(Withheld(finding, "silenced", reason))
        else:
            told.append(finding)
    withheld += [item._replace(finding=_completed(item.finding, head, change)) for item in report.withheld]
    told.sort(key=lambda finding: (finding.priority, finding.witness is None, finding.origin))
    return replace(report, findings=tuple(told), withheld=tuple(withheld))


def _by_root_cause(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    groups: dict[object, list[Finding]] = {}
    for number, finding in enumerate(sorted(findings, key=lambda each: (each.priority, each.path, each.line))):
        groups.setdefault((finding.rule, finding.root_cause or number), []).append(finding)
    return tuple(_with_sites(first, others) for first, *others in groups.values())


def _with_sites(finding: Finding, others: list[Finding]) -> Finding:
    """The finding's most telling piece of evidence stays first."""
    sites = (Evidence(other.path, other.line, _SAME_FAULT) for other in others)
    return replace(finding, evidence=(*finding.evidence[:1], *sites, *finding.evidence[1:]))


def _overlap(first: Finding, second: Finding) -> bool:
    return first.line <= second.end_line and second.line <= first.end_line


def _completed(finding: Finding, head: Codebase, change: Change | None) -> Finding:
    symbol = finding.symbol or symbol_at(head, finding.path, finding.line)
    # The base's name for the file, so that a later push that renames it does not post everything again.
    path = (change and change.old_path(finding.path)) or finding.path
    fingerprint = fingerprint_of(finding.rule, path, symbol, finding.subject)
    finding = replace(finding, symbol=symbol, fingerprint=fingerprint, excerpt=_excerpt(finding, head, change))
    return anchored(finding, change) if change else finding


def _excerpt(finding: Finding, head: Codebase, change: Change | None) -> Excerpt | None:
    try:
        lines = dict(enumerate(head.snapshot.lines(finding.path), 1))
    except (FileNotFoundError, LimitError, UnreadableError):
        hunks = change.by_path[finding.path].hunks if change and finding.path in change.by_path else ()
        lines = {line.new: line.text for hunk in hunks for line in hunk.lines if line.new}
    around = range(finding.line - _EXCERPT_CONTEXT, finding.end_line + _EXCERPT_CONTEXT + 1)[:_EXCERPT_LINES]
    shown = [number for number in around if number in lines]
    return Excerpt(shown[0], tuple(lines[number][:_EXCERPT_COLUMNS] for number in shown)) if shown else None
