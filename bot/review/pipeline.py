"""From a change or a snapshot to a report. Knows nothing of forges, queues or terminals."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from bot.change.model import Change, FileChange
from bot.change.snapshot import Snapshot, is_within
from bot.errors import InputError, LimitError, UnreadableError
from bot.findings import Finding
from bot.registry.pairing import pair
from bot.report import FileResult, HunkResult, Report
from bot.review.checking import Checker, Outcome, combined, refusal
from bot.review.introduced import ChangeChecker
from bot.review.options import Options
from bot.review.ranking import finished, merged
from bot.review.rulebook import Rulebook, load_rulebook, repository_settings
from bot.review.selection import DELETED, reason_to_skip, reason_to_skip_path
from bot.review.silencing import added_suppressions
from bot.review.summary import factual_summary, language_written
from bot.review.units import map_units, units_of
from bot.settings import SETTINGS_FILE
from bot.syntax.codebase import Codebase
from bot.text import Text

if TYPE_CHECKING:
    from bot.agent.settings import ModelSettings

_DEFAULTS = Options()
_MOST_FILES_NAMED = 3


def review(
    change: Change, options: Options = _DEFAULTS, model: "ModelSettings | None" = None, rulebook: Rulebook | None = None
) -> Report:
    """What the change introduced, by the target branch's rulebook unless one is given."""
    rulebook = rulebook or load_rulebook(change.target, options)
    head = Codebase(change.head)
    files = [_file_result(file, head, rulebook, options) for file in change.files]
    # A deleted file has nothing to read, but its operator may have needed it.
    touched = [file.path for file in files if file.status == "reviewed" or file.reason == DELETED]
    checker = ChangeChecker(change, head, rulebook)
    outcome = combined(
        [*map_units(checker.check_unit, units_of(change.head, touched), options.jobs), checker.check_whole()]
    )

    report = _report(outcome, files, rulebook)
    report = replace(
        report,
        language=options.language or rulebook.settings.language or language_written(change.title, change.description),
        notes=(*report.notes, *_notes(change)),
        suppressions=tuple(added_suppressions(change)),
        summary=factual_summary(change, report.findings),
        base=change.base.commit,
        head=change.head.commit,
    )
    if model:
        from bot.review.model_pass import apply_model

        report = apply_model(report, change, rulebook.skills, model)
    return finished(report, head, change)


def scan(
    snapshot: Snapshot, paths: Sequence[str] = (), options: Options = _DEFAULTS, rulebook: Rulebook | None = None
) -> Report:
    """Every finding that touches these files or folders, old or new."""
    rulebook = rulebook or load_rulebook(snapshot, options)
    places = paths or [""]
    files = [
        FileResult(path, "skipped" if reason else "reviewed", reason)
        for path in dict.fromkeys(path for place in places for path in _files_at(snapshot, place))
        for reason in [reason_to_skip_path(path, rulebook.settings)]
    ]

    def touches(finding: Finding) -> bool:
        sites = {finding.path, *(evidence.path for evidence in finding.evidence)}
        return any(is_within(site, place) for site in sites for place in places)

    code = Codebase(snapshot)
    units = units_of(snapshot, [file.path for file in files if file.status == "reviewed"])
    outcome = combined(map_units(Checker(code, rulebook).check_unit, units, options.jobs)).only(touches)
    language = options.language or rulebook.settings.language or "en"
    return finished(replace(_report(outcome, files, rulebook), language=language, head=snapshot.commit), code)


def _files_at(snapshot: Snapshot, place: str) -> Sequence[str]:
    files = [place] if snapshot.exists(place) else snapshot.files(place)
    if place and not files:
        raise InputError(f"there is no file or folder {place} in {(snapshot.commit or '')[:9] or 'the working tree'}")
    return files


def _file_result(file: FileChange, head: Codebase, rulebook: Rulebook, options: Options) -> FileResult:
    unpaired = tuple(HunkResult(hunk.start, hunk.end, hunk.added, ()) for hunk in file.hunks)
    if reason := reason_to_skip(file, rulebook.settings, options.paths):
        return FileResult(file.path, "skipped", reason, unpaired)
    if file.failure:
        return FileResult(file.path, "failed", file.failure)
    try:
        paired = pair(file, rulebook.skills.values(), head)
    except (LimitError, UnreadableError) as error:
        return FileResult(file.path, "failed", refusal(file.path, error), unpaired)
    hunks = tuple(hunk._replace(skills=skills) for hunk, skills in zip(unpaired, paired, strict=True))
    return FileResult(file.path, "reviewed", None, hunks)


def _report(outcome: Outcome, files: list[FileResult], rulebook: Rulebook) -> Report:
    failure_of = dict(outcome.failures)
    return Report(
        findings=merged(outcome.findings, rulebook.rules),
        withheld=tuple(outcome.leads),
        files=tuple(
            file._replace(status="failed", reason=failure_of[file.path]) if file.path in failure_of else file
            for file in files
        ),
        problems=(*rulebook.problems, *_unread(files), *dict.fromkeys(failure for _, failure in outcome.failures)),
        notes=rulebook.notes,
        probes=tuple(dict.fromkeys(outcome.probes)),
        settings=rulebook.settings,
        rules_off=rulebook.rules_off,
    )


def _unread(files: list[FileResult]) -> Iterator[Text]:
    paths_by_reason: dict[Text, list[str]] = {}
    for file in files:
        if file.status == "failed" and file.reason:
            paths_by_reason.setdefault(file.reason, []).append(file.path)
    for reason, paths in paths_by_reason.items():
        named = _listed(paths)
        yield Text(f"Not reviewed: {named.en}: {reason.en}", f"未检视：{named.zh}：{reason.zh}")


def _notes(change: Change) -> Iterator[Text]:
    if change.partial and change.files:
        yield Text(
            "Without its repository, the checks saw only the files that the patch adds.",
            "没有仓库可读，检查只覆盖了补丁新增的文件。",
        )
    if change.merge.conflicts:
        named = _listed(change.merge.conflicts)
        yield Text(
            f"The change conflicts with the target branch in {named.en}.", f"变更与目标分支在 {named.zh} 中冲突。"
        )
    if SETTINGS_FILE in change.by_path:
        try:
            repository_settings(change.head)
            yield Text(
                f"The new `{SETTINGS_FILE}` takes effect once merged.", f"新的 `{SETTINGS_FILE}` 合入后才会生效。"
            )
        except (InputError, LimitError, UnreadableError) as error:
            yield Text(f"Once merged, the new settings will not load: {error}", f"新配置合入后将无法加载：{error}")


def _listed(paths: Sequence[str]) -> Text:
    named = [f"`{path}`" for path in paths[:_MOST_FILES_NAMED]]
    more = len(paths) - len(named)
    return Text(
        ", ".join(named) + f" and {more} more" * bool(more), "、".join(named) + f" 等 {len(paths)} 个文件" * bool(more)
    )
