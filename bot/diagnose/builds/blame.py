"""Decides whose change a failure is, from git and the syntax trees."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from bot.change.comparison import changed_files
from bot.change.model import Change, FileChange
from bot.change.trees import GitSnapshot
from bot.checks.calls.breakage import Revisions
from bot.diagnose.builds import culprits, verdicts
from bot.diagnose.builds.call_blame import blame_for_call
from bot.diagnose.builds.links import Link, links
from bot.diagnose.builds.locating import Located
from bot.diagnose.builds.reach import Reach, reach_of
from bot.diagnose.builds.result import Verdict
from bot.diagnose.logs.machine import trouble_in
from bot.findings import Evidence
from bot.syntax.codebase import Codebase
from bot.text import Text, code

_MOST_LINKS_SHOWN = 3
_OURS = Text("This pull request", "本 PR ")
_THEIRS = Text("A newer commit on the target branch", "目标分支上较新的提交")


class Judge:
    """Weighs the errors of one build."""

    def __init__(self, change: Change) -> None:
        assert change.repository
        self.repository = change.repository
        self.revisions = Revisions(change)
        self._own_commits = f"{change.base.commit}..{change.head.commit}"
        self._newer_commits = f"{change.base.commit}..{change.target.commit}"

    def verdict(self, located: Located) -> Verdict:
        failure = located.failure
        if failure.kind == "machine" and (trouble := trouble_in("\n".join((failure.message, *failure.excerpt)))):
            return verdicts.infrastructure(trouble.what)
        if located.stale:
            return verdicts.unknown(
                Text(
                    "The log quotes a line that is neither in this pull request nor in its merge. "
                    "It is from another revision.",
                    "日志引用的代码行既不在本 PR 中，也不在合并结果中，它来自另一个版本。",
                )
            )
        if not located.sites and failure.kind not in ("link", "configure"):
            return verdicts.unknown(
                Text("The error names no file of this repository.", "报错没有指向本仓库的任何文件。")
            )
        return blame_for_call(self.repository, self.revisions, located) or self._by_links(located)

    def _by_links(self, located: Located) -> Verdict:
        is_merged = located.built is not self.revisions.head
        own_files = self._own_files_merged if is_merged else self.revisions.change.files
        newer_files = self._newer_files if is_merged else ()
        reach = reach_of(located, self.revisions.head, [file.path for file in own_files])
        ours = links(own_files, located.without_change, located, reach)
        theirs = [link for link in links(newer_files, self.revisions.head, located, reach) if link.is_direct]
        direct = [link for link in ours if link.is_direct]
        if direct and theirs:
            return self._both(direct, theirs, reach)
        if direct:
            commits = culprits.behind(self.repository, self._own_commits, direct)
            ruled_out = [verdicts.NOT_NEWER_COMMITS] * is_merged + [verdicts.NOT_THE_MACHINE] * (not reach.runs)
            return verdicts.pull_request(_told(_OURS, direct), commits, _evidence(_OURS, direct), *ruled_out)
        if trouble := trouble_in(located.failure.message):
            return verdicts.infrastructure(trouble.what)
        if any(link.bearing == "possible" or not theirs for link in ours):
            reason = _told(_OURS, ours)
            doubt = Text(f"{reason.en} Nothing ties that to the error.", f"{reason.zh}但没有证据表明这与报错有关。")
            return verdicts.unknown(doubt, (), _evidence(_OURS, ours))
        return self._not_ours(located, reach, own_files, theirs)

    def _both(self, ours: list[Link], theirs: list[Link], reach: Reach) -> Verdict:
        told = _told(_OURS, ours), _told(_THEIRS, theirs)
        reason = Text(f"{told[0].en} {told[1].en}", told[0].zh + told[1].zh)
        own = culprits.behind(self.repository, self._own_commits, ours)
        newer = culprits.behind(self.repository, self._newer_commits, theirs)
        evidence = (*_evidence(_OURS, ours), *_evidence(_THEIRS, theirs))
        if reach.runs and ours[0].bearing == theirs[0].bearing:
            doubt = Text(f"{reason.en} Either could fail the test alone.", f"{reason.zh}两者都可能单独导致用例失败。")
            return verdicts.unknown(doubt, (*newer, *own), evidence)
        return verdicts.merge_order(reason, newer, own, evidence)

    def _not_ours(self, located: Located, reach: Reach, own_files: Sequence[FileChange], theirs: list[Link]) -> Verdict:
        site = next(iter(located.uses), None)
        edited = next((file for file in own_files if site and file.path == site.path), None)
        line = site and (edited.old_line(site.line) if edited else site.line)
        newer = culprits.behind(self.repository, self._newer_commits, theirs)
        commits = newer if len(newer) > 1 else culprits.on_target(self.repository, located, reach, line)
        commits = commits if set(newer) <= set(commits) else newer
        if not theirs and (not site or (located.failure.missing and not self._was_ours(located))):
            absent = Text(
                "Something that the build needs is missing, and no change to this repository explains it.",
                "构建所需的内容缺失，而本仓库的改动无法解释这一点。",
            )
            return verdicts.unknown(absent, (), (), verdicts.NOT_THE_CHANGE)
        reason = Text("The failure does not depend on this pull request.", "该失败与本 PR 的改动无关。")
        verdict = verdicts.target(reason, commits, _evidence(_THEIRS, theirs), verdicts.NOT_THE_CHANGE)
        if not reach.runs or theirs:
            return verdict
        advice = Text(
            "This is not your change. The test fails on the target branch too, or fails now and then: "
            "re-run it once, then tell a maintainer.",
            "这不是你的改动造成的。该用例在目标分支上同样失败，或者偶发失败：请重跑一次，仍失败则告知维护者。",
        )
        return replace(verdict, advice=advice, rerun="maybe")

    def _was_ours(self, located: Located) -> bool:
        """Whether what is missing should come from the repository, and not from the build machine."""
        return bool(culprits.of_missing_file(self.repository, located)) or "source file" in located.failure.message

    @cached_property
    def _own_files_merged(self) -> Sequence[FileChange]:
        return self._to_merged(self.revisions.target)

    @cached_property
    def _newer_files(self) -> Sequence[FileChange]:
        return self._to_merged(self.revisions.head)

    def _to_merged(self, start: Codebase) -> Sequence[FileChange]:
        before, after = start.snapshot, self.revisions.merged.snapshot
        assert isinstance(before, GitSnapshot) and isinstance(after, GitSnapshot)
        return changed_files(self.repository, before, after)


def _told(who: Text, found: Sequence[Link]) -> Text:
    link = found[0]
    where = code(f"{link.path}:{link.line}", 200)
    return Text(f"{who.en} {link.what.en} ({where}).", f"{who.zh}{link.what.zh}（{where}）。")


def _evidence(who: Text, found: Sequence[Link]) -> list[Evidence]:
    return [
        Evidence(link.path, link.line, Text(f"{who.en} {link.what.en}", f"{who.zh}{link.what.zh}"))
        for link in found[:_MOST_LINKS_SHOWN]
    ]
