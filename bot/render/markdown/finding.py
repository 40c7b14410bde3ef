"""One finding: as an inline comment, as a part of a longer page, and once it is closed."""

from pathlib import PurePosixPath
from typing import Literal

from bot.findings import Anchor, Finding, Priority
from bot.render.markdown.inert import code_span, fenced, survives_fencing
from bot.render.markdown.page import Page, Section
from bot.text import Text

_FENCE_TAGS = {".cpp": "cpp", ".cc": "cpp", ".h": "cpp", ".hpp": "cpp", ".py": "python", ".json": "json"}
_SHORT_ID_LENGTH = 6
_WEIGHTS = {
    "P0": Text("blocking", "阻塞"),
    "P1": Text("blocking", "阻塞"),
    "P2": Text("suggestion", "建议"),
    "P3": Text("minor", "提示"),
}


def short_id(finding: Finding) -> str:
    """What a person types to name a finding."""
    return finding.fingerprint[:_SHORT_ID_LENGTH]


def inline_comment(page: Page, finding: Finding, suggest: bool = False) -> str:
    """`suggest` says that the comment covers just the lines that the fix replaces, so a forge can apply it."""
    heading = Section(finding.title, f"#### {headline(page, finding)}")
    on_its_line = finding.anchor == Anchor(finding.path, finding.line)
    where = page.labelled(Text("Where", "位置"), "" if on_its_line else page.place(finding.path, finding.line))
    return page.join([heading, where, *_explanation(page, finding, suggest)], _footer(page, finding))


def finding_in_full(page: Page, finding: Finding) -> Section:
    """For a page that has no diff beside it."""
    heading = Section(finding.title, f"#### {headline(page, finding)}\n\n{page.place(finding.path, finding.line)}")
    sections = [heading, _excerpt(finding), *_explanation(page, finding, suggest=False)]
    return Section(finding.title, page.join(sections, _footer(page, finding)))


def closed_comment(page: Page, comment: str, state: Literal["fixed", "dismissed", "withdrawn"], by: str) -> str:
    """A posted comment, folded under what became of it. `by` is the fixing commit or the dismissing person."""
    if state == "fixed":
        outcome = page.own(f"**Fixed** in {code_span(by[:9])}.", f"已在 {code_span(by[:9])} 中**修复**。")
    elif state == "dismissed":
        outcome = page.own(f"**Dismissed** by {code_span(by)}.", f"已被 {code_span(by)} **驳回**。")
    else:
        outcome = page.own("**Withdrawn**: no longer reported.", "已**撤回**，不再报告。")
    return f"{outcome}\n\n{page.folded(Text('The finding', '原检视意见'), comment).markdown}"


def headline(page: Page, finding: Finding) -> str:
    return f"{weighted(page, finding.priority)} · {page.prose(finding.title)}"


def weighted(page: Page, priority: Priority) -> str:
    return f"{priority} {_WEIGHTS[priority].of(page.language)}"


def _explanation(page: Page, finding: Finding, suggest: bool) -> list[Section]:
    evidence = [page.noted(*each) for each in finding.evidence]
    # A check's witness is a value; a model's is a sentence.
    witness = code_span(finding.witness or "") if finding.origin == "check" else finding.witness or ""
    test = fenced(finding.regression_test.rstrip("\n"), _tag(finding.path)) if finding.regression_test else ""
    return [
        page.labelled(Text("Failing input", "触发输入"), page.prose(witness)),
        page.labelled(Text("What changed", "本次改动"), page.prose(finding.cause or "")),
        page.labelled(Text("How it fails", "问题"), page.prose(finding.body)),
        page.listed(Text("Evidence", "依据"), evidence),
        page.labelled(Text("What to do", "修改建议"), page.prose(finding.advice)),
        Section(Text("the suggested code", "建议代码"), _suggestion(page, finding, suggest)),
        page.folded(Text("Regression test", "回归测试"), test),
    ]


def _suggestion(page: Page, finding: Finding, suggest: bool) -> str:
    if finding.suggestion is None:
        return ""
    if suggest and survives_fencing(finding.suggestion):
        return fenced(finding.suggestion, "suggestion")
    first, last = finding.line, finding.end_line
    lines = (
        Text(f"line {first}", f"第 {first} 行")
        if first == last
        else Text(f"lines {first}–{last}", f"第 {first}–{last} 行")
    )
    if not finding.suggestion:
        return page.own(f"Delete {lines.en}.", f"删除{lines.zh}。")
    lead_in = page.own(f"Replace {lines.en} with:", f"将{lines.zh}替换为：")
    return f"{lead_in}\n\n{fenced(finding.suggestion, _tag(finding.path))}"


def _excerpt(finding: Finding) -> Section:
    name = Text("the code excerpt", "代码片段")
    if finding.excerpt is None:
        return Section(name, "")
    rows = [
        f"{'>' if finding.line <= number <= finding.end_line else ' '} {number:4} | {line}".rstrip()
        for number, line in enumerate(finding.excerpt.lines, finding.excerpt.first_line)
    ]
    return Section(name, fenced("\n".join(rows), _tag(finding.path)))


def _footer(page: Page, finding: Finding) -> str:
    parts = [code_span(finding.rule)]
    if finding.skill:
        parts.append(page.own("skill ", "技能 ") + code_span(finding.skill))
    if finding.origin == "model":
        parts.append(page.own("found by a model", "由模型发现"))
    if page.bounded:
        command = f"/review wrong {short_id(finding)}"
        parts.append(page.own(f"Wrong? Comment `{command} REASON`", f"误报？请评论 `{command} 原因`"))
    return f"<sub>{' · '.join(parts)}</sub>"


def _tag(path: str) -> str:
    return _FENCE_TAGS.get(PurePosixPath(path).suffix.lower(), "")
