"""The report as text for a terminal."""

import re
from collections.abc import Iterator

from bot.findings import PRIORITIES, Finding
from bot.render.json_report import whole_body
from bot.report import ModelUse, Report
from bot.text import Language, Text

# Reviewed code must not move the cursor, recolour the screen or reorder the text.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_HEADING = re.compile(r"^(P[0-3]) .*", re.MULTILINE)
_COLOURS = {"P0": "1;31", "P1": "1;31", "P2": "1;33", "P3": "1;36"}
_MOST_LISTED = 20


def render_text(report: Report, colour: bool = False) -> str:
    blocks = ["\n".join(_finding_lines(finding, report.language)) for finding in report.findings]
    blocks.append("\n".join(line.of(report.language) for line in _closing_lines(report)))
    text = printable("\n\n".join(blocks))
    return _HEADING.sub(lambda line: f"\x1b[{_COLOURS[line[1]]}m{line[0]}\x1b[0m", text) if colour else text


def printable(text: str) -> str:
    return _CONTROL.sub("\ufffd", text)


def _finding_lines(finding: Finding, language: Language) -> Iterator[str]:
    yield f"{finding.priority} {finding.title.of(language)}"
    yield f"   {finding.path}:{finding.line}  [{finding.rule}]"
    if finding.excerpt:
        yield ""
        for number, line in enumerate(finding.excerpt.lines, finding.excerpt.first_line):
            marker = ">" if finding.line <= number <= finding.end_line else " "
            yield f"   {marker}{number:5} | {line}".rstrip()
    yield ""
    if finding.witness:
        yield f"   {Text('Failing input: ', '触发输入：').of(language)}{finding.witness}"
    yield from (f"   {line}" for line in whole_body(finding, language).split("\n") if line)
    for place in finding.evidence:
        yield f"   - {place.path}:{place.line}: {place.note.of(language)}"
    for label, snippet in (
        (Text("Replace with:", "建议改为："), finding.suggestion),
        (Text("Regression test:", "回归用例："), finding.regression_test),
    ):
        if snippet is not None:
            yield f"   {label.of(language)}"
            yield from (f"       {line}".rstrip() for line in snippet.split("\n"))


def _closing_lines(report: Report) -> Iterator[Text]:
    if report.summary:
        summary = report.summary
        yield summary.purpose
        if report.model:
            yield from (_item(item) for item in summary.main_changes)
            yield from filter(None, (summary.risk, summary.tests, summary.description_match))
    yield from _capped(list(_file_lines(report)))
    yield from _probe_lines(report)
    for path, line, rule, reason in report.suppressions:
        yield Text(
            f"This change silences {rule} at {path}:{line}: {reason}",
            f"本次变更在 {path}:{line} 屏蔽了 {rule}：{reason}",
        )
    yield from report.notes
    yield _model_line(report.model)
    if report.problems:
        yield Text("INCOMPLETE:", "检视不完整：")
        yield from _capped([_item(problem) for problem in report.problems])
    yield _verdict(report)


def _file_lines(report: Report) -> Iterator[Text]:
    """Each changed file with its skills, or why it was not read. A scan has no hunks, and lists nothing."""
    for file in report.files if report.summary else ():
        skills = ", ".join(dict.fromkeys(skill for hunk in file.hunks for skill in hunk.skills))
        if file.reason:
            yield _item(
                Text(f"{file.path}: not reviewed ({file.reason.en})", f"{file.path}：未检视（{file.reason.zh}）")
            )
        else:
            yield _item(Text.same(f"{file.path}: {skills}" if skills else file.path))


def _probe_lines(report: Report) -> Iterator[Text]:
    if report.probes:
        count = f"{sum(probe.probed for probe in report.probes)}/{len(report.probes)}"
        yield Text(f"Tiling entries run on boundary inputs: {count}.", f"已用边界输入运行的 tiling 入口：{count}。")
        yield from _capped(
            [
                _item(
                    Text(f"{probe.entry} was not probed: {probe.reason.en}", f"{probe.entry} 未运行：{probe.reason.zh}")
                )
                for probe in report.probes
                if probe.reason and not probe.probed
            ]
        )


def _model_line(model: ModelUse | None) -> Text:
    if model is None:
        return Text("No model was used.", "未使用模型。")
    tokens, cost = model.input_tokens + model.output_tokens, "" if model.cost is None else f" ({model.cost:.4f})"
    return Text(
        f"Model {model.name}: {model.calls} calls, {tokens} tokens{cost}, {len(model.left_out)} hunks left out.",
        f"模型 {model.name}：调用 {model.calls} 次，{tokens} tokens{cost}，{len(model.left_out)} 个代码块未送检。",
    )


def _verdict(report: Report) -> Text:
    counts = ", ".join(f"{report.count(priority)} {priority}" for priority in PRIORITIES if report.count(priority))
    if counts:
        return Text(f"Findings: {counts}.", f"发现问题：{counts}。")
    if report.complete:
        return Text("No findings.", "未发现问题。")
    return Text("The part that ran found nothing; the rest is unknown.", "已完成的部分没有发现，其余部分情况未知。")


def _item(text: Text) -> Text:
    return Text(f"  {text.en}", f"  {text.zh}")


def _capped(items: list[Text]) -> list[Text]:
    more = len(items) - _MOST_LISTED
    rest = (
        [_item(Text(f"and {more} more (see --format json)", f"另有 {more} 项（见 --format json）"))] if more > 0 else []
    )
    return items[:_MOST_LISTED] + rest
