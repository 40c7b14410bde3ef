"""A whole report: the one summary comment of a pull request, or a Markdown file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from bot.findings import PRIORITIES, Finding
from bot.render.markdown.coverage import file_results, method, not_reviewed
from bot.render.markdown.finding import finding_in_full, headline, short_id, weighted
from bot.render.markdown.inert import code_span, table
from bot.render.markdown.page import Page, Section, counted
from bot.report import Report, Summary
from bot.text import Text


@dataclass(frozen=True, kw_only=True)
class Posting:
    """What became of the findings on a pull request."""

    inline: Mapping[str, str] = field(default_factory=dict)
    """The fingerprints that have a comment of their own, each with its address if the forge gives one."""
    over_cap: int = 0
    fixed: int = 0
    dismissed: int = 0


def render_markdown(report: Report) -> str:
    page = Page(report.language, bounded=False)
    findings = [finding_in_full(page, finding) for finding in report.findings]
    return (
        page.join([*_opening(page, report), *findings, *_closing(page, report)], _footer(page, report, Posting()))
        + "\n"
    )


def summary_comment(page: Page, report: Report, posting: Posting) -> str:
    if report.complete and not (report.findings or report.notes or report.suppressions):
        return _clean_line(page, report, posting)
    major = [finding for finding in report.findings if finding.priority != "P3"]
    minor = [finding for finding in report.findings if finding.priority == "P3"]
    sections = [
        *_opening(page, report),
        page.listed(Text("Findings", "检视意见"), [_entry(page, finding, posting) for finding in major]),
        _cap(page, report, posting),
        _minor(page, minor),
        *_closing(page, report),
        *(finding_in_full(page, finding) for finding in major if finding.fingerprint not in posting.inline),
    ]
    return page.join(sections, _footer(page, report, posting))


def review_note(page: Page, comments: int, head: str) -> str:
    """The line above a batch of inline comments."""
    commit = code_span(head[:9])
    return page.own(
        f"**opcritic**: {counted(comments, 'new finding')} at {commit}.",
        f"**opcritic**：在 {commit} 中发现 {comments} 个新问题。",
    )


def verdict(report: Report) -> Text:
    """One line. It says that there is nothing to report only if the whole review ran."""
    blocking = sum(finding.blocking for finding in report.findings)
    others = len(report.findings) - blocking
    counts = [Text(counted(blocking, "blocking finding"), f"{blocking} 个阻塞问题")] if blocking else []
    counts += [Text(counted(others, "suggestion"), f"{others} 条建议")] if others else []
    if not report.complete:
        outcome = Text("Review incomplete", "检视未完成")
    elif blocking:
        outcome = Text("Changes needed", "需要修改")
    else:
        outcome = Text("Nothing blocking", "无阻塞问题") if others else Text("No findings", "未发现问题")
    if not counts:
        return outcome
    return Text(
        f"{outcome.en}: {', '.join(count.en for count in counts)}",
        f"{outcome.zh}：{'，'.join(count.zh for count in counts)}",
    )


def _clean_line(page: Page, report: Report, posting: Posting) -> str:
    reviewed = sum(file.status == "reviewed" for file in report.files)
    skipped = len(report.files) - reviewed
    facts = [page.own(f"{skipped} skipped", f"跳过 {skipped} 个")] if skipped else []
    facts += _history(page, posting)
    facts += [] if report.model else [page.own("no model was used", "未使用模型")]
    head = code_span((report.head or "")[:9])
    return page.own(
        f"**opcritic**: no findings in {counted(reviewed, 'file')} at {head}{''.join(f'; {fact}' for fact in facts)}.",
        f"**opcritic**：已检视 {head} 的 {reviewed} 个文件，未发现问题{''.join(f'；{fact}' for fact in facts)}。",
    )


def _opening(page: Page, report: Report) -> list[Section]:
    heads = [weighted(page, priority) for priority in PRIORITIES]
    counts = table(heads, [[str(report.count(priority)) for priority in PRIORITIES]]) if report.findings else ""
    return [
        Section(Text("the verdict", "结论"), f"### opcritic · {verdict(report).of(page.language)}"),
        page.listed(Text("Why it is incomplete", "未完成的原因"), [page.prose(why) for why in report.problems]),
        Section(Text("the counts", "统计"), counts),
    ]


def _description(page: Page, summary: Summary) -> list[Section]:
    return [
        page.labelled(Text("Overview", "变更概述"), page.prose(summary.purpose)),
        Section(
            Text("the main changes", "主要改动"), page.bullets([page.prose(item) for item in summary.main_changes])
        ),
        page.labelled(Text("Risk", "风险"), page.prose(summary.risk or "")),
        page.labelled(Text("Tests", "测试"), page.prose(summary.tests or "")),
        page.labelled(Text("Against its description", "与描述是否一致"), page.prose(summary.description_match or "")),
    ]


def _closing(page: Page, report: Report) -> list[Section]:
    silenced = [
        f"{page.place(path, line)} {code_span(rule)} {page.prose(reason)}"
        for path, line, rule, reason in report.suppressions
    ]
    return [
        *(_description(page, report.summary) if report.summary else []),
        page.listed(Text("Notes", "说明"), [page.prose(note) for note in report.notes]),
        page.listed(Text("Silenced by this change", "本次变更新增的屏蔽注释"), silenced),
        not_reviewed(page, report),
        file_results(page, report),
        method(page, report),
    ]


def _entry(page: Page, finding: Finding, posting: Posting) -> str:
    parts = [headline(page, finding), page.place(finding.path, finding.line)]
    if finding.fingerprint not in posting.inline:
        parts.append(page.own("see below", "详见下文"))
    elif address := posting.inline[finding.fingerprint]:
        parts.append(f"[{page.own('comment', '查看评论')}]({address})")
    return " · ".join(parts)


def _cap(page: Page, report: Report, posting: Posting) -> Section:
    cap, rest = report.settings.max_inline_comments, posting.over_cap
    words = page.own(
        f"Inline comments are capped at {cap} (`max_inline_comments`), which leaves {counted(rest, 'finding')} below.",
        f"行内评论最多 {cap} 条（`max_inline_comments`），其余 {rest} 条见下文。",
    )
    return Section(Text("the cap on comments", "评论数量上限"), words if rest else "")


def _minor(page: Page, findings: Sequence[Finding]) -> Section:
    entries = [
        f"{page.noted(finding.path, finding.line, finding.title)}<br>"
        f"{page.prose(finding.body)} {page.prose(finding.advice)} "
        f"<sub>{code_span(finding.rule)} · {code_span(short_id(finding))}</sub>"
        for finding in findings
    ]
    label = Text(f"{counted(len(findings), 'minor finding')} (P3)", f"{len(findings)} 条提示（P3）")
    return page.folded(label, page.bullets(entries))


def _history(page: Page, posting: Posting) -> list[str]:
    fixed = page.own(f"{counted(posting.fixed, 'earlier finding')} fixed", f"此前的 {posting.fixed} 个问题已修复")
    dismissed = page.own(f"{posting.dismissed} dismissed", f"{posting.dismissed} 个已驳回")
    return [words for words, count in ((fixed, posting.fixed), (dismissed, posting.dismissed)) if count]


def _footer(page: Page, report: Report, posting: Posting) -> str:
    parts = [page.own("Reviewed ", "已检视 ") + code_span(report.head[:9])] if report.head else []
    parts += _history(page, posting)
    parts += [] if report.model else [page.own("no model was used", "未使用模型")]
    parts += [page.own("`/review help` lists the commands", "评论 `/review help` 查看命令")] if page.bounded else []
    return f"<sub>{' · '.join(parts)}</sub>" if parts else ""
