"""Blame for a call with the wrong arguments, which can be checked again in every revision."""

import re
from dataclasses import replace

from bot.change.commits import Commit, commit_of_lines, commits_in
from bot.change.repository import Repository
from bot.checks.calls.binding import Call
from bot.checks.calls.breakage import READERS, Revisions, reader_of
from bot.checks.calls.wording import mismatch
from bot.diagnose.builds import verdicts
from bot.diagnose.builds.culprits import End, together
from bot.diagnose.builds.locating import Located
from bot.diagnose.builds.result import Verdict
from bot.diagnose.logs.wording import identifiers
from bot.findings import Evidence
from bot.syntax.codebase import Codebase
from bot.syntax.languages import language_of
from bot.text import Text

_WRONG_ARGUMENTS = re.compile(
    r"too (?:few|many) arguments|no matching (?:member )?function|TypeError: .*argument|实参太[少多]"
)
_MOST_LINES_OF_A_CALL = 10
_ON_TARGET_TOO = Text(
    "This pull request: the call is just as wrong without it.", "本 PR：即使没有它，这处调用同样不匹配。"
)
_FINE_ON_TARGET = Text("The target branch alone: it has no such mismatch.", "仅目标分支：其中不存在这处不匹配。")
_FINE_AT_HEAD = Text("This pull request alone: it has no such mismatch.", "仅本 PR：其中不存在这处不匹配。")


def blame_for_call(repository: Repository, revisions: Revisions, located: Located) -> Verdict | None:
    call = _failing_call(located)
    if call is None:
        return None
    on_target, at_base, at_head = (
        revisions.same_call(code, call) for code in (revisions.target, revisions.base, revisions.head)
    )
    declared = call.signatures[0]
    reason = mismatch(call)
    evidence = (
        Evidence(call.path, call.line, Text("the call", "调用处")),
        Evidence(declared.path, declared.line, Text("the declaration", "函数声明")),
    )
    if on_target and on_target.misfits:
        commits = _culprits(repository, revisions.target, on_target)
        return verdicts.target(reason, commits, evidence, _ON_TARGET_TOO, verdicts.NOT_THE_MACHINE)
    if at_base and at_base.misfits:
        verdict = verdicts.target(reason, _culprits(repository, revisions.base, at_base), evidence, _ON_TARGET_TOO)
        repaired = Text(
            "This is not your change, and the target branch has since been repaired: rebase onto it.",
            "这不是你的改动造成的，目标分支也已修复：请变基。",
        )
        return replace(verdict, advice=repaired)
    own_commits = f"{revisions.change.base.commit}..{revisions.change.head.commit}"
    ours = commits_in(repository, own_commits, paths=[call.path, declared.path], most=3)
    if at_head and at_head.misfits:
        return verdicts.pull_request(reason, ours, evidence, _FINE_ON_TARGET, verdicts.NOT_THE_MACHINE)
    theirs = _newer_commit(revisions, call, on_target if at_head is None else None)
    return verdicts.merge_order(reason, theirs, ours, evidence, _FINE_AT_HEAD, _FINE_ON_TARGET)


def _failing_call(located: Located) -> Call | None:
    if not _WRONG_ARGUMENTS.search(located.failure.message) or not located.uses:
        return None
    site = located.uses[0]
    if language_of(site.path) not in READERS:
        return None
    names = located.failure.names[:1] or identifiers(located.source_line(site))
    calls = (call for name in names for call in reader_of(site.path).calls(located.built, site.path, name))
    near = [call for call in calls if call.misfits and 0 <= site.line - call.line <= _MOST_LINES_OF_A_CALL]
    return max(near, key=lambda call: call.line, default=None)


def _culprits(repository: Repository, code: Codebase, call: Call) -> list[Commit]:
    tip, declared = code.snapshot.commit or "", call.signatures[0]
    use = End(call.path, commit_of_lines(repository, tip, call.path, call.line, call.line))
    used = End(declared.path, commit_of_lines(repository, tip, declared.path, declared.line, declared.end_line))
    return together(repository, use, used, call.name)


def _newer_commit(revisions: Revisions, call: Call, added_on_target: Call | None) -> list[Commit]:
    if added_on_target:
        commit = revisions.target_commit(added_on_target.path, added_on_target.line, added_on_target.line)
    else:
        commit = revisions.declaration_commit(call)
    return [commit] if commit else []
