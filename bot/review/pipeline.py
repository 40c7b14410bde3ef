"""From a change or a snapshot to a report. Knows nothing of forges, queues or terminals."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

from bot.change.model import Change, FileChange
from bot.change.snapshot import Snapshot, is_within
from bot.errors import InputError, LimitError, UnreadableError
from bot.findings import Finding, Withheld
from bot.operators.layout import is_vendored, operator_root, role_of
from bot.owners.model import OwnersError
from bot.owners.sources import known_modules
from bot.registry.pairing import pair
from bot.report import FileResult, HunkResult, Report
from bot.review.checking import Checker, Outcome, combined, refusal
from bot.review.introduced import HEADER_SUFFIXES, ChangeChecker
from bot.review.merging import merged
from bot.review.options import Options
from bot.review.probes import all_probes
from bot.review.ranking import finished
from bot.review.reuse import is_worth_keeping, reused_or_checked, reused_or_scanned
from bot.review.rulebook import Rulebook, load_rulebook, repository_settings
from bot.review.selection import DELETED, as_reviewed, encoding_notes, reason_to_skip, scanned_file
from bot.review.silencing import added_suppressions
from bot.review.summary import factual_summary, language_written
from bot.review.units import Unit, budget_shares, map_units, units_of
from bot.settings import SETTINGS_FILE
from bot.syntax.codebase import Codebase
from bot.syntax.languages import language_of
from bot.text import Text, code

if TYPE_CHECKING:
    from bot.agent.settings import ModelSettings

_DEFAULTS = Options()
_MOST_FILES_NAMED = 3
_LONGEST_PATH = 400
_ONLY_UNCOMMITTED = Text(
    "Only uncommitted edits were reviewed, since there is no default branch to compare the commits with. "
    "Name the target with `--base`, or give `--base HEAD` for the edits alone.",
    "没有可供比较的默认分支，因此只检视了未提交的改动。请用 `--base` 指定目标；只检视这些改动可用 `--base HEAD`。",
)


def review(
    change: Change, options: Options = _DEFAULTS, model: "ModelSettings | None" = None, rulebook: Rulebook | None = None
) -> Report:
    """What the change introduced, by the target branch's rulebook unless one is given."""
    rulebook = rulebook or load_rulebook(change.target, options, None if model else _kinds_of_file(change))
    change = as_reviewed(change, rulebook.settings)
    head = Codebase(change.head)
    files = [_file_result(file, head, rulebook, options) for file in change.files]
    # A deleted file has nothing to read, but its operator may have needed it.
    touched = [file.path for file in files if file.status == "reviewed" or file.reason == DELETED]
    units = units_of(change.head, touched)
    shares = budget_shares(units)
    checker = ChangeChecker(change, head, rulebook, shares)

    def check_unit(unit: Unit) -> Outcome:
        if options.reuse and is_worth_keeping(unit, change):
            return reused_or_checked(unit, change, rulebook, shares)
        return checker.check_unit(unit)

    outcome = combined([*map_units(check_unit, units, options.jobs, head), checker.check_whole()])

    report = _report(outcome, files, rulebook)
    misread = encoding_notes(change.head, report.files, units, outcome.misread, rulebook.settings)
    report = replace(
        report,
        findings=merged(report.findings, rulebook.rules),
        probes=all_probes(change, head, report, rulebook),
        language=options.language or rulebook.settings.language or language_written(change.title, change.description),
        notes=(*report.notes, *_notes(change), *misread),
        suppressions=tuple(added_suppressions(change)),
        summary=factual_summary(change, report.findings),
        base=change.base.commit,
        head=change.head.commit,
    )
    report = _with_modules(_naming_unknown_target(report, change), change)
    if model:
        from bot.review.model_pass import apply_model

        report = apply_model(report, change, rulebook, model, options.focus)
    return finished(report, head, change)


@dataclass(frozen=True)
class Scan:
    """What the rules found, before the findings that share a cause are told as one."""

    code: Codebase
    rulebook: Rulebook
    unmerged: Report

    @cached_property
    def sites(self) -> tuple[Finding, ...]:
        """A finding for each place where a rule fired and nothing silenced it."""
        distinct = {_site(finding): finding for finding in self.unmerged.findings}
        return finished(replace(self.unmerged, findings=tuple(distinct.values()), withheld=()), self.code).findings

    def report(self, known: Collection[Finding] = ()) -> Report:
        """`known` sites are set aside before merging, or a new site would hide inside an old finding."""
        old = set(map(_site, known))
        new = [finding for finding in self.unmerged.findings if _site(finding) not in old]
        set_aside = (Withheld(each, "known", "the baseline records it") for each in merged(known, self.rulebook.rules))
        withheld = (*self.unmerged.withheld, *set_aside)
        return finished(replace(self.unmerged, findings=merged(new, self.rulebook.rules), withheld=withheld), self.code)


def scan(
    snapshot: Snapshot, paths: Sequence[str] = (), options: Options = _DEFAULTS, rulebook: Rulebook | None = None
) -> Report:
    """Every finding that touches these files or folders, old or new."""
    return run_scan(snapshot, paths, options, rulebook).report()


def run_scan(
    snapshot: Snapshot, paths: Sequence[str] = (), options: Options = _DEFAULTS, rulebook: Rulebook | None = None
) -> Scan:
    rulebook = rulebook or load_rulebook(snapshot, options)
    places = paths or [""]
    files = [
        scanned_file(snapshot, path, rulebook.settings)
        for path in dict.fromkeys(path for place in places for path in _files_at(snapshot, place))
    ]

    def touches(finding: Finding) -> bool:
        sites = {finding.path, *(evidence.path for evidence in finding.evidence)}
        return any(is_within(site, place) for site in sites for place in places)

    codebase = Codebase(snapshot)
    units = units_of(snapshot, [file.path for file in files if file.status == "reviewed"])
    checker = Checker(codebase, rulebook)
    unchanged = Change(files=(), base=snapshot, head=snapshot, target=snapshot)

    def check_unit(unit: Unit) -> Outcome:
        if options.reuse and is_worth_keeping(unit, unchanged):
            return reused_or_scanned(unit, unchanged, rulebook)
        return checker.check_unit(unit)

    outcome = combined(map_units(check_unit, units, options.jobs, codebase)).only(touches)
    # Most of a vendored copy is never built, and its defects are mended where it came from.
    outcome.findings = [replace(each, priority="P3") if is_vendored(each.path) else each for each in outcome.findings]
    language = options.language or rulebook.settings.language or "en"
    report = _report(outcome, files, rulebook)
    notes = (*report.notes, *encoding_notes(snapshot, report.files, units, outcome.misread, rulebook.settings))
    return Scan(codebase, rulebook, replace(report, notes=notes, language=language, head=snapshot.commit))


def _kinds_of_file(change: Change) -> set[str] | None:
    """The languages and roles of the files that will be checked; None if a changed header may bring in any."""
    kinds: set[str] = set()
    for file in change.files:
        root = operator_root(change.head, file.path)
        role = role_of(file.path, root)
        if root is not None and file.path.endswith(HEADER_SUFFIXES):
            return None
        kinds |= {language_of(path) for path in (file.path, file.old_path or file.path)} - {"other"}
        # Outside an operator, only the rules on source files run.
        if root is not None or language_of(file.path) in ("cpp", "python"):
            kinds.add(role)
    return kinds


def _site(finding: Finding) -> tuple[str, str, int, str]:
    return finding.rule, finding.path, finding.line, finding.subject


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
        findings=tuple(outcome.findings),
        withheld=tuple(outcome.leads),
        files=tuple(
            file._replace(status="failed", reason=failure_of[file.path]) if file.path in failure_of else file
            for file in files
        ),
        problems=(*rulebook.problems, *_unread(files), *dict.fromkeys(failure for _, failure in outcome.failures)),
        notes=rulebook.notes,
        gaps=tuple(dict.fromkeys(outcome.gaps)),
        probes=tuple(dict.fromkeys(outcome.probes)),
        settings=rulebook.settings,
        rules_off=rulebook.rules_off,
    )


def _naming_unknown_target(report: Report, change: Change) -> Report:
    """In CI the commits are what matters, and a build step's edits must not pass for them."""
    if not change.target_unknown:
        return report
    if change.repository and change.repository.is_narrow_clone():
        return replace(report, problems=(*report.problems, _ONLY_UNCOMMITTED))
    return replace(report, notes=(*report.notes, _ONLY_UNCOMMITTED))


def _with_modules(report: Report, change: Change) -> Report:
    try:
        return replace(report, modules=known_modules(change, report.settings.owners))
    except OwnersError as error:
        note = Text(f"The owners are not known: {error}", f"无法确定模块负责人：{error}")
        return replace(report, notes=(*report.notes, note))


def _unread(files: list[FileResult]) -> Iterator[Text]:
    paths_by_reason: dict[Text, list[str]] = {}
    for file in files:
        if file.status == "failed" and file.reason:
            paths_by_reason.setdefault(file.reason, []).append(file.path)
    for reason, paths in paths_by_reason.items():
        named = _listed(paths)
        yield Text(f"Not reviewed: {named.en}: {reason.en}", f"未能检视 {named.zh}：{reason.zh}")


def _notes(change: Change) -> Iterator[Text]:
    if change.partial and change.files:
        yield Text(
            "Without its repository, the checks saw only the files that the patch adds.",
            "没有仓库可读，检查只覆盖了补丁新增的文件。",
        )
    if change.merge.conflicts:
        named = _listed(change.merge.conflicts)
        yield Text(
            f"The change conflicts with the target branch in {named.en}.", f"本次变更与目标分支冲突，涉及 {named.zh}。"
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
    named = [code(path, _LONGEST_PATH) for path in paths[:_MOST_FILES_NAMED]]
    more = len(paths) - len(named)
    return Text(
        ", ".join(named) + f" and {more} more" * bool(more), "、".join(named) + f" 等 {len(paths)} 个文件" * bool(more)
    )
