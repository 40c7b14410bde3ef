"""A build diagnosis as JSON, text and Markdown."""

from collections.abc import Iterator

from bot.diagnose.builds.result import Blame, BuildDiagnosis, Cause, Rerun
from bot.render.json_report import FORMAT_VERSION, Json
from bot.render.markdown import Page, Section, code_span, fenced
from bot.render.terminal import printable
from bot.text import Language, Text

_HEADLINES: dict[Blame, Text] = {
    "pull-request": Text("This pull request causes the failure", "失败由本 PR 引起"),
    "target": Text("Not this pull request: the target branch broke without it", "与本 PR 无关：目标分支自身已经出错"),
    "merge-order": Text(
        "This pull request clashes with newer commits on the target branch", "本 PR 与目标分支上较新的提交不兼容"
    ),
    "infrastructure": Text("The build machine failed, not the code", "构建环境故障，与代码无关"),
    "unknown": Text("The cause is unknown", "原因不明"),
}
_RERUN: dict[Rerun, Text] = {
    "no": Text("Will not help.", "无效。"),
    "maybe": Text("May help, if the failure is intermittent.", "如果是偶发失败，可能有效。"),
    "yes": Text("Is likely to help.", "很可能有效。"),
}
_BY_MODEL = Text("A model's reading, not a check's", "以下为模型的判断，未经确定性检查证实")
_JOBS = Text("Jobs", "任务")
_COMMITS = Text("Commits", "相关提交")
_EVIDENCE = Text("Evidence", "依据")
_RULED_OUT = Text("Ruled out", "已排除")
_ADVICE = Text("What to do", "处理建议")
_RERUNNING = Text("Re-running", "重跑")
_LOG = Text("Log", "日志")
_NOTES = Text("Notes", "说明")


def build_fields(diagnosis: BuildDiagnosis, language: Language) -> Json:
    return {
        "version": FORMAT_VERSION,
        "complete": not diagnosis.problems,
        "head": diagnosis.head,
        "target": diagnosis.target,
        "causes": [_cause_fields(cause, language) for cause in diagnosis.causes],
        "notes": [note.of(language) for note in diagnosis.notes],
        "problems": [problem.of(language) for problem in diagnosis.problems],
    }


def build_text(diagnosis: BuildDiagnosis, language: Language) -> str:
    blocks = ["\n".join(_cause_lines(cause, language)) for cause in diagnosis.causes]
    blocks += [note.of(language) for note in (*diagnosis.problems, *diagnosis.notes)]
    return printable("\n\n".join(blocks))


def build_markdown(page: Page, diagnosis: BuildDiagnosis) -> str:
    notes = [page.prose(note) for note in (*diagnosis.problems, *diagnosis.notes)]
    causes = [Section(_HEADLINES[cause.verdict.blame], _cause_markdown(page, cause)) for cause in diagnosis.causes]
    title = Section(_LOG, page.own("## Why the build failed", "## 构建失败原因"))
    return page.join([title, *causes, Section(_NOTES, "\n\n".join(notes))])


def _cause_fields(cause: Cause, language: Language) -> Json:
    verdict = cause.verdict
    return {
        "blame": verdict.blame,
        "path": cause.path,
        "line": cause.line,
        "commits": [commit.id for commit in verdict.commits],
        "jobs": list(cause.jobs),
        "excerpt": "\n".join(cause.excerpt),
        "advice": verdict.advice.of(language),
        "message": cause.message,
        "reason": verdict.reason.of(language),
        "evidence": [{"path": path, "line": line, "note": note.of(language)} for path, line, note in verdict.evidence],
        "ruled_out": [item.of(language) for item in verdict.ruled_out],
        "rerun": verdict.rerun,
        "origin": verdict.origin,
        "set_aside": cause.set_aside,
    }


def _cause_lines(cause: Cause, language: Language) -> Iterator[str]:
    verdict = cause.verdict

    def labelled(label: Text, words: str) -> str:
        return f"   {Text(f'{label.en}: ', f'{label.zh}：').of(language)}{words}"

    yield f"[{verdict.blame}] {_HEADLINES[verdict.blame].of(language)}"
    if cause.path:
        yield f"   {_place(cause)}"
    yield labelled(_JOBS, ", ".join(cause.jobs))
    yield from ("", *(f"     {line}" for line in cause.excerpt), "")
    reason = verdict.reason.of(language)
    yield labelled(_BY_MODEL, reason) if verdict.origin == "model" else f"   {reason}"
    yield from (f"   - {path}:{line}: {note.of(language)}" for path, line, note in verdict.evidence)
    yield from (f"   * {commit.id[:9]} {commit.subject} ({commit.author})" for commit in verdict.commits)
    yield from (labelled(_RULED_OUT, item.of(language)) for item in _ruled_out(cause))
    yield labelled(_ADVICE, verdict.advice.of(language))
    yield labelled(_RERUNNING, _RERUN[verdict.rerun].of(language))


def _cause_markdown(page: Page, cause: Cause) -> str:
    verdict = cause.verdict
    # Not links: the lines count in the tree that was built, which is a merge that the forge cannot show.
    evidence = [f"{code_span(f'{path}:{line}')} {page.prose(note)}" for path, line, note in verdict.evidence]
    # Forges link a bare hash. The author is a code span, so that nobody is pinged.
    commits = [f"{commit.id} {code_span(commit.subject)} ({code_span(commit.author)})" for commit in verdict.commits]
    reason = page.prose(verdict.reason)
    parts = (
        f"### {_HEADLINES[verdict.blame].of(page.language)}",
        page.labelled(_BY_MODEL, reason).markdown if verdict.origin == "model" else reason,
        page.labelled(_ADVICE, page.prose(verdict.advice)).markdown,
        page.labelled(_RERUNNING, _RERUN[verdict.rerun].of(page.language)).markdown,
        page.labelled(Text("Where", "位置"), code_span(_place(cause)) if cause.path else "").markdown,
        fenced("\n".join(cause.excerpt), "text"),
        page.listed(_COMMITS, commits).markdown,
        page.listed(_EVIDENCE, evidence).markdown,
        page.listed(_RULED_OUT, [page.prose(item) for item in _ruled_out(cause)]).markdown,
        page.labelled(_JOBS, ", ".join(map(code_span, cause.jobs))).markdown,
    )
    return "\n\n".join(filter(None, parts))


def _place(cause: Cause) -> str:
    return f"{cause.path}:{cause.line}" if cause.line else cause.path or ""


def _ruled_out(cause: Cause) -> Iterator[Text]:
    yield from cause.verdict.ruled_out
    if count := cause.set_aside:
        yield Text(
            f"{count} more error {'line' if count == 1 else 'lines'}, taken to repeat this error or follow from it.",
            f"另有 {count} 条报错，视为此错误的重复或连带结果。",
        )
