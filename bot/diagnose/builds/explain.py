"""From the logs of a failed build to its causes."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from bot.change.model import Change
from bot.diagnose.builds import verdicts
from bot.diagnose.builds.blame import Judge
from bot.diagnose.builds.culprits import MAX_DEFINITIONS_TRACED
from bot.diagnose.builds.locating import MAX_SITES, locate
from bot.diagnose.builds.result import BuildDiagnosis, Cause
from bot.diagnose.logs.failure import Failure, Site
from bot.diagnose.logs.reader import MAX_ERRORS_READ, MAX_INDEPENDENT_ERRORS, MAX_WEAK_ERRORS_KEPT, Reading, read_log
from bot.errors import InputError, LimitError, UnreadableError
from bot.text import Language, Text, code

if TYPE_CHECKING:
    from bot.agent.settings import ModelSettings

MAX_LOGS = 300
_FEW_SITES = Text(
    f"Only the first {MAX_SITES} places that an error names were looked up.", f"每个错误只查找了前 {MAX_SITES} 处位置。"
)
_FEW_DEFINITIONS = Text(
    f"Only {MAX_DEFINITIONS_TRACED} of the definitions behind an error were traced, so other commits may have a part.",
    f"每个错误只追溯了 {MAX_DEFINITIONS_TRACED} 处相关定义，其他提交也可能与之有关。",
)
_SKIMMED = Text(
    f"Of the messages that a passing job may log too, only a log's first {MAX_WEAK_ERRORS_KEPT} of each kind were "
    "read. A later one may explain the failure.",
    f"对于任务通过时也可能出现的报错，每份日志每类只读取了前 {MAX_WEAK_ERRORS_KEPT} 条，失败原因也可能在其后的报错中。",
)


class Log(NamedTuple):
    job: str
    chunks: Iterable[bytes]


def explain_build(
    change: Change, logs: Sequence[Log], model: "ModelSettings | None" = None, language: Language = "en"
) -> BuildDiagnosis:
    """`language` is the one that a model answers in. Raises InputError if no log can be read."""
    if not 0 < len(logs) <= MAX_LOGS:
        raise InputError(f"there are {len(logs)} logs; between 1 and {MAX_LOGS} can be read")
    readings, refusals = _read(logs)
    if not readings:
        raise InputError("; ".join(refusals[:3]))
    judge = Judge(change)
    judged: dict[Failure, Cause] = {}
    failed = [(job, reading) for job, reading in readings if reading.errors]
    causes = _grouped(cause for job, reading in failed for cause in _causes(job, reading, judge, judged))
    diagnosis = BuildDiagnosis(
        causes=causes,
        notes=(
            *(_no_error_in(job) for job, reading in readings if not reading.errors),
            *(_too_many_errors_in(job) for job, reading in readings if reading.is_cut),
            *[_SKIMMED] * any(reading.is_skimmed for _, reading in readings),
            *[_FEW_SITES] * any(len(set(failure.sites)) > MAX_SITES for failure in judged),
            *[_FEW_DEFINITIONS] * judge.quota.is_exceeded,
            *(Text(f"Left out: {refusal}.", f"已跳过：{refusal}。") for refusal in refusals),
        ),
        head=change.head.commit,
        target=change.target.commit,
    )
    if model and any(cause.verdict.blame == "unknown" for cause in causes):
        from bot.diagnose.builds.consulting import consult

        return consult(diagnosis, change, model, language)
    return diagnosis


def _read(logs: Sequence[Log]) -> tuple[list[tuple[str, Reading]], list[str]]:
    readings, refusals = [], []
    for job, chunks in logs:
        try:
            readings.append((job, read_log(chunks)))
        except InputError as error:
            refusals.append(f"the log {code(job)}: {error}")
    return readings, refusals


def _causes(job: str, reading: Reading, judge: Judge, judged: dict[Failure, Cause]) -> Iterator[Cause]:
    for failure in reading.errors:
        if failure not in judged:
            judged[failure] = _cause(failure, judge)
    first, *later = (judged[failure] for failure in reading.errors)
    # A later error that cannot be pinned on anything may well follow from the first.
    decided = [cause for cause in later if cause.verdict.blame != "unknown"]
    yield replace(first, jobs=(job,), set_aside=reading.set_aside + len(later) - len(decided))
    yield from (replace(cause, jobs=(job,)) for cause in decided)


def _cause(failure: Failure, judge: Judge) -> Cause:
    try:
        located = locate(failure, judge.revisions)
        site = next(iter(located.uses), None)
        if suspects := judge.suspects(located):
            site = site or (Site(suspects.entry, 0) if suspects.entry else None)
            verdict = judge.verdict_on_operator(located, suspects)
        else:
            verdict = judge.verdict(located)
    except (LimitError, UnreadableError) as error:
        site, verdict = None, verdicts.unknown(Text(f"The code cannot be read: {error}.", f"无法读取代码：{error}。"))
    return Cause(
        message=failure.message,
        excerpt=failure.excerpt,
        path=site.path if site else None,
        line=(site and site.line) or None,
        jobs=(),
        verdict=verdict,
    )


def _grouped(causes: Iterable[Cause]) -> tuple[Cause, ...]:
    """Jobs share a cause if they fail alike, or through the same change: parallel builds stop at different places."""
    groups: list[Cause] = []
    for cause in causes:
        at = next((at for at, group in enumerate(groups) if _same_cause(group, cause)), None)
        if at is None:
            groups.append(cause)
            continue
        group = groups[at]
        repeats = cause.set_aside + (cause.jobs[0] in group.jobs)
        groups[at] = replace(
            group, jobs=tuple(dict.fromkeys(group.jobs + cause.jobs)), set_aside=group.set_aside + repeats
        )
    return tuple(groups)


def _same_cause(one: Cause, other: Cause) -> bool:
    first, second = one.verdict, other.verdict
    if first.blame != second.blame:
        return False
    if first.blame == "infrastructure":
        return first.reason == second.reason
    if one.path is None or first.blame == "unknown":
        return (one.path, one.line, one.message) == (other.path, other.line, other.message)
    shares_evidence = not {place[:2] for place in first.evidence}.isdisjoint(place[:2] for place in second.evidence)
    alike = (one.path, one.line) == (other.path, other.line) or one.message == other.message or shares_evidence
    return alike and set(first.commits) == set(second.commits)


def _too_many_errors_in(job: str) -> Text:
    return Text(
        f"The log {code(job)} may show more causes: only its first {MAX_ERRORS_READ} errors are read, "
        f"and {MAX_INDEPENDENT_ERRORS} independent ones judged.",
        f"日志 {code(job)} 中可能还有其他原因：只读取前 {MAX_ERRORS_READ} 条报错，"
        f"并只分析其中 {MAX_INDEPENDENT_ERRORS} 条互不相关的报错。",
    )


def _no_error_in(job: str) -> Text:
    return Text(
        f"No error was found in the log {code(job)}. The job passed, or the log is cut short or from an unknown tool.",
        f"日志 {code(job)} 中没有发现错误：任务可能已通过，或日志不完整、来自未知的工具。",
    )
