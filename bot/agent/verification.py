"""Decides whether a model's claim may be told to the author. The cheap, mechanical tests come first."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from bot.agent.answers import Claim, Verdict
from bot.agent.batches import Batch
from bot.agent.briefing import description_of, outline_of
from bot.agent.checklists import false_alarms_of
from bot.agent.citations import check_citations, locate, objection_to, without_spaces
from bot.agent.excerpts import cited_code
from bot.agent.loop import Task, converse
from bot.agent.probing import try_out
from bot.agent.removals import removals
from bot.agent.session import Session
from bot.agent.toolbox import Toolbox
from bot.agent.workspace import Workspace, may_hold_secrets
from bot.change.model import Change, FileChange
from bot.findings import Evidence, Finding, Withheld
from bot.operators.layout import operator_root, role_of
from bot.registry.known_issues import unconfirmed_issue
from bot.text import Text, code

MODEL_RULE = "model"
_ASIDE = ("test", "example", "docs", "readme", "config")
_ABOUT_PROSE = ("doc-drift", "log-format")
_FINDERS_TOOLS = ("read_skill", "history")


class Candidate(NamedTuple):
    finding: Finding
    claim: Claim
    probed: str = ""
    """What the probe made of its input."""


def screen(claim: Claim, batch: Batch, change: Change, workspace: Workspace) -> Candidate | Withheld:
    """The claim as a finding, if it passes every test that needs no model."""
    place, cited = locate(claim.place, workspace), check_citations(claim.evidence, workspace)
    # A place that the model made up is never looked up again, so the record sits on the code under review.
    first = batch.excerpts[0]
    finding = _finding(claim, place or Evidence(first.file.path, first.starts[0], Text.same("")), cited.evidence)
    if place is None or cited.invented:
        false = cited.invented[0] if place else claim.place
        return Withheld(finding, "refuted", f"{code(false.quote)} does not stand at {code(false.path)}:{false.line}")
    # The line itself, and not how much of it the model chose to quote.
    subject = without_spaces(workspace.lines(place.path)[place.line])
    finding = replace(finding, subject=subject, skill=claim.skill if claim.skill in workspace.skills else "")
    cites_the_change = any(site.path in change.by_path for site in (place, *cited.evidence))
    if not cites_the_change and not any(file.status in ("deleted", "renamed") for file in change.files):
        return Withheld(finding, "refuted", "it cites nothing that the change touches")
    if issue := unconfirmed_issue(workspace.skills.values(), f"{claim.title} {claim.failure}"):
        return Withheld(finding, "lead", f"known issue, {issue.status}: {issue.title}")
    if claim.trial is None:
        return Candidate(finding, claim)
    tried = try_out(claim.trial, [site.path for site in (place, *cited.evidence)], workspace)
    if tried.contradiction:
        return Withheld(finding, "refuted", tried.contradiction)
    return Candidate(replace(finding, witness=tried.witness or finding.witness), claim, tried.words)


def challenge(
    candidate: Candidate, batch: Batch, workspace: Workspace, session: Session, allowance: int
) -> Finding | Withheld:
    """Has a fresh conversation try to refute the finding. Raises ModelError."""
    finding = candidate.finding
    shown = cited_code(finding, workspace, session.settings.context_tokens // 4)
    skill = workspace.skills.get(finding.skill)
    # A batch may hold several operators.
    folder = operator_root(workspace.head, finding.path) or batch.folder
    task = Task(
        prompt="verify",
        about=f"{finding.path}:{finding.line}",
        shape=Verdict,
        values={
            "false_alarms": false_alarms_of(skill) if skill else "",
            "description": description_of(workspace.change) if workspace.change else "",
            "removed": removals(
                _suspects(batch, workspace), batch.paths, dict(shown), finding.category in _ABOUT_PROSE
            ),
            "folder": folder,
            "outline": outline_of(folder, workspace, dict(shown)),
            "code": shown,
            "finding": finding,
            "probed": candidate.probed,
        },
        toolbox=Toolbox(workspace, folder, [path for path, _ in shown], dict(shown), _FINDERS_TOOLS),
        allowance=allowance,
        objection=lambda verdict: (
            objection_to(verdict.citations, workspace) if verdict.verdict == "supported" else None
        ),
    )
    verdict = converse(task, session)
    if verdict.verdict != "supported":
        return Withheld(finding, "refuted", f"{verdict.verdict}: {verdict.reasoning}")
    cited = check_citations(verdict.citations, workspace)
    if cited.invented or not cited.evidence:
        return Withheld(finding, "refuted", "unproven: the second pass agreed, but without true citations")
    # The milder of the two opinions.
    return replace(finding, priority=max(finding.priority, verdict.priority or finding.priority))


def _suspects(batch: Batch, workspace: Workspace) -> Iterator[FileChange]:
    """The changed code that the batch may rest on. Other operators' stays out, so that their edits spare the cache."""
    for file in workspace.change.files if workspace.change else ():
        root = operator_root(workspace.head, file.path)
        is_related = file.path in batch.paths or root in (batch.folder, None) or "common" in file.path.split("/")
        if is_related and role_of(file.path, root) not in _ASIDE and not may_hold_secrets(file.path, workspace.change):
            yield file


def _finding(claim: Claim, place: Evidence, evidence: tuple[Evidence, ...]) -> Finding:
    return Finding(
        rule=MODEL_RULE,
        origin="model",
        basis="model",
        category=claim.category,
        priority=claim.priority,
        path=place.path,
        line=place.line,
        end_line=place.line,
        title=Text.same(claim.title),
        body=Text.same(claim.failure),
        advice=Text.same(claim.advice),
        witness=claim.witness or None,
        evidence=tuple(site for site in evidence if (site.path, site.line) != (place.path, place.line)),
        subject="",
    )
