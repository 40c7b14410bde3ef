"""Adds a model's verified findings and its summary to what the checks found. It takes nothing away."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from bot.agent.abridgements import abridgements
from bot.agent.batches import Batch, batches_of, recorded_batches
from bot.agent.budget import allowances
from bot.agent.duplicates import duplicate_of, merge
from bot.agent.failures import OUT_OF_TOKENS, ModelError
from bot.agent.investigation import Investigator, Outcome
from bot.agent.loop import first_request
from bot.agent.overview import summarise
from bot.agent.session import Session
from bot.agent.settings import ModelSettings
from bot.agent.transcripts import recorded_parts
from bot.agent.workspace import Workspace, may_hold_secrets
from bot.change.model import Change
from bot.findings import Finding
from bot.report import FileResult, LeftOut, Report
from bot.review.patch_checking import PatchChecker
from bot.review.rulebook import Rulebook
from bot.text import Text

_log = logging.getLogger(__name__)
_SECRET = Text("it may hold credentials", "其中可能含有凭据")
_NO_TOOLS = Text(
    "The model's endpoint refused tools, so the model saw only the change and some related files.",
    "模型服务拒绝了工具调用，因此模型只看到了变更和部分相关文件。",
)
_PASSED_OVER = Text("the model's answer left it out", "模型的回答遗漏了该文件")


def apply_model(report: Report, change: Change, rulebook: Rulebook, model: ModelSettings, focus: str = "") -> Report:
    try:
        workspace = replace(Workspace.of_change(change, rulebook.skills, report.settings), focus=focus)
        return _with_model(report, PatchChecker(change, rulebook), workspace, model)
    except Exception as error:
        # What the checks found must reach the author whatever happens here.
        _log.debug("the model pass crashed", exc_info=True)
        cause = type(error).__name__
        problem = Text(f"The model's review crashed with {cause}.", f"模型检视因 {cause} 异常而中止。")
        return replace(report, problems=(*report.problems, problem))


def _with_model(report: Report, checker: PatchChecker, workspace: Workspace, model: ModelSettings) -> Report:
    change = checker.change
    reviewable = [file for file in report.files if file.status == "reviewed"]
    secret = [file for file in reviewable if may_hold_secrets(file.path, change)]
    noticed = (*report.findings, *(lead.finding for lead in report.withheld))
    suspects = {finding.path for finding in noticed if finding.priority != "P3"}
    shown = [file for file in reviewable if file not in secret]
    if model.replay_transcripts:
        batches = recorded_batches(change, shown, recorded_parts(model.replay_transcripts), workspace)
    else:
        batches = batches_of(change, shown, suspects, workspace, model.context_tokens)

    with Session(model, report.language, change.head.commit) as session:
        outcomes = _investigate(batches, Investigator(report, change, workspace, session))
        unread = list(_unread(outcomes))
        gaps = (*report.gaps, *abridgements(batches, report, change))
        report = _with_findings(report, outcomes, checker)
        report = replace(
            report,
            files=tuple(_file_results(report.files, outcomes, unread)),
            problems=(*report.problems, *_problems(outcomes, unread)),
            gaps=gaps,
        )
        if any(outcome.summaries for outcome in outcomes):
            report = _with_summary(report, change, outcomes, session)
        if model.tools and not session.has_tools:
            report = replace(report, gaps=(*report.gaps, _NO_TOOLS))
    kept_back = [LeftOut(file.path, hunk.start, _SECRET) for file in secret for hunk in file.hunks]
    return replace(report, model=replace(session.meter.use(), left_out=(*unread, *kept_back)))


def _investigate(batches: Sequence[Batch], investigator: Investigator) -> list[Outcome]:
    session = investigator.session
    openings = [first_request(investigator.task(batch), session)[0].tokens for batch in batches]

    def run(batch: Batch, allowance: int) -> Outcome:
        return investigator.investigate(batch, allowance) if allowance else Outcome(batch, failure=OUT_OF_TOKENS)

    with ThreadPoolExecutor(session.settings.concurrency) as pool:
        try:
            return list(pool.map(run, batches, allowances(openings, session.settings)))
        except BaseException:
            # After Ctrl-C, conversations under way must not go on spending.
            session.meter.stop()
            raise


def _with_findings(report: Report, outcomes: Sequence[Outcome], checker: PatchChecker) -> Report:
    patches = {finding: patch for outcome in outcomes for finding, patch in outcome.patches.items()}
    objections = {finding: objection for outcome in outcomes for finding, objection in outcome.objections.items()}

    def annotated(finding: Finding) -> Finding:
        patched = checker.with_patch(finding, *patches[finding]) if finding in patches else finding
        return replace(patched, objection=objections.get(finding))

    proven = [annotated(finding) for outcome in outcomes for finding in outcome.findings]
    still_open = [lead for lead in report.withheld if not any(duplicate_of(it, [lead.finding]) for it in proven)]
    withheld = (*still_open, *(item for outcome in outcomes for item in outcome.withheld))
    return replace(
        report, findings=merge([annotated(finding) for finding in report.findings], proven), withheld=withheld
    )


def _with_summary(report: Report, change: Change, outcomes: Sequence[Outcome], session: Session) -> Report:
    test_notes = [outcome.tests for outcome in outcomes if outcome.tests]
    try:
        return summarise(report, change, test_notes, session)
    except ModelError as error:
        problem = Text(f"The model wrote no summary: {error.reason.en}.", f"模型未能生成摘要：{error.reason.zh}。")
        return replace(report, problems=(*report.problems, problem))


def _unread(outcomes: Sequence[Outcome]) -> Iterator[LeftOut]:
    for outcome in outcomes:
        for excerpt in outcome.batch.excerpts:
            if excerpt.file.path not in outcome.summaries:
                yield from (LeftOut(excerpt.file.path, at, outcome.failure or _PASSED_OVER) for at in excerpt.starts)


def _file_results(
    files: Sequence[FileResult], outcomes: Sequence[Outcome], unread: Sequence[LeftOut]
) -> Iterator[FileResult]:
    # Of a file in several pieces, the note on its first.
    summaries = {path: summary for outcome in reversed(outcomes) for path, summary in outcome.summaries.items()}
    reasons = {hunk.path: hunk.reason for hunk in unread}
    for file in files:
        if why := reasons.get(file.path):
            reason = Text(f"only the checks ran: {why.en}", f"仅运行了确定性检查：{why.zh}")
            yield file._replace(status="failed", reason=reason)
        else:
            yield file._replace(summary=summaries.get(file.path))


def _problems(outcomes: Sequence[Outcome], unread: Sequence[LeftOut]) -> Iterator[Text]:
    files = Counter(reason for _, reason in dict.fromkeys((hunk.path, hunk.reason) for hunk in unread))
    for reason, count in files.items():
        yield Text(
            f"The model did not review {count} file{'s' * (count > 1)}: {reason.en}.",
            f"模型未能检视 {count} 个文件：{reason.zh}。",
        )
    for reason, count in Counter(reason for outcome in outcomes for reason in outcome.unverified).items():
        yield Text(
            f"{count} of the model's findings could not be verified and went untold: {reason.en}.",
            f"模型提出的 {count} 个问题未能核实，因此没有发布：{reason.zh}。",
        )
