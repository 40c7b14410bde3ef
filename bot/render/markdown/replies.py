"""What the service says in answer to a command."""

from collections.abc import Sequence

from bot.findings import Evidence, Finding
from bot.limits import MAX_FOCUS_CHARACTERS
from bot.render.markdown.finding import headline, suggested_code
from bot.render.markdown.inert import code_span, table
from bot.render.markdown.page import Page, Section
from bot.render.markdown.summary import verdict
from bot.render.runs import counted
from bot.report import Report
from bot.text import Text

UNDER_WAY = Text("On it. The result will replace this comment.", "已收到，完成后会更新这条评论。")
NOT_ALLOWED = Text(
    "Only the author and collaborators, and the owners of what is changed, can give commands here.",
    "只有作者、仓库协作者和所涉模块的负责人可以在这里使用命令。",
)
CLOSED = Text(
    "The pull request is closed, so no review was posted. `opcritic review` with this page's address prints one.",
    "PR 已关闭，因此没有发布检视意见。运行 `opcritic review` 并传入本页地址可查看检视结果。",
)
NO_MODEL = Text(
    "Answering questions and writing patches needs a model, and this service has none.",
    "回答问题和编写补丁需要模型，但本服务未配置模型。",
)
WHICH_TO_FIX = Text(
    "Which finding? Write `/review fix ID`, with the id from the finding's last line.",
    "请指明是哪条意见：`/review fix ID`，ID 见该意见的最后一行。",
)
_NO_PATCH = Text("No patch passed the checks, so this is only advice.", "没有补丁通过验证，因此以上内容仅供参考。")
_NO_WITNESS = Text(
    "A patch is offered only if it can be run on a failing input. This finding has none, so this is only advice.",
    "只有能用触发输入验证的补丁才会提供。该问题没有可运行的触发输入，因此以上内容仅供参考。",
)
FINDING_GONE = Text("That finding is no longer reported at the newest commit.", "最新提交中已不再报告该问题。")
NO_LOGS = Text(
    "Only the logs of GitHub Actions can be fetched. Download the log and run `opcritic ci --log FILE`.",
    "目前只能获取 GitHub Actions 的日志。请下载日志后运行 `opcritic ci --log FILE`。",
)
NO_FAILED_JOB = Text("No job has failed at the newest commit.", "最新提交没有失败的任务。")
RULINGS = {
    "dismissed": Text(
        "Dismissed. It will not come up again on this pull request.", "已驳回，本 PR 中不会再报告该问题。"
    ),
    "which finding": Text(
        "Which finding? Write `/review wrong ID REASON`, with the id from the finding's last line.",
        "请指明是哪条意见：`/review wrong ID 原因`，ID 见该意见的最后一行。",
    ),
    "needs reason": Text(
        "Please say why, in a new comment: `/review wrong ID REASON`.",
        "请在新评论中说明原因：`/review wrong ID 原因`。",
    ),
    "needs collaborator": Text(
        "This finding is blocking, so only a collaborator can dismiss it.", "这是阻塞问题，只有仓库协作者可以驳回。"
    ),
    "needs owner": Text(
        "This finding is blocking, so only an owner of its module can dismiss it.",
        "这是阻塞问题，只有所属模块的负责人可以驳回。",
    ),
    "not the author": Text(
        "This finding is blocking, so the author cannot dismiss it. An owner of its module can, or a collaborator "
        "where it has no owner.",
        "这是阻塞问题，作者不能自行驳回。请由所属模块的负责人驳回；模块没有负责人时，可由仓库协作者驳回。",
    ),
    "owners unknown": Text(
        "This finding is blocking, and nobody can dismiss it while the owners are not known. The summary says why.",
        "这是阻塞问题，在无法确定模块负责人时不能驳回，原因见检视总结。",
    ),
    "edited": Text(
        "An edited comment cannot dismiss a blocking finding. Please write a new one.",
        "编辑过的评论不能驳回阻塞问题，请重新评论。",
    ),
}
_COMMANDS = (
    ("/review", Text("Review the newest commit, even of a draft", "检视最新提交（草稿也可以）")),
    (
        "/review PATH SKILL …",
        Text("Review only these paths, or with only these skills", "只检视这些路径，或只使用这些技能"),
    ),
    (
        "/review WORDS",
        Text("Review everything, and have the model look hardest at this", "检视全部内容，并让模型重点关注所述方面"),
    ),
    (
        "/review full",
        Text("No cap on inline comments; the model is asked afresh", "不限制行内评论数量，并重新询问模型"),
    ),
    (
        "/review wrong ID REASON",
        Text("Dismiss a finding; a blocking one needs an owner", "驳回一条意见；阻塞问题需由模块负责人驳回"),
    ),
    ("/review explain [ID] QUESTION", Text("Ask about the change, or about a finding", "就本次变更或某条意见提问")),
    ("/review fix ID", Text("Ask for a checked patch for a finding", "为某条意见请求经过验证的补丁")),
    ("/review ci", Text("Say why the build failed (GitHub Actions)", "分析构建失败的原因（GitHub Actions）")),
    ("/review help", Text("Show this list", "显示本列表")),
)


def command_list(page: Page) -> str:
    rows = [[code_span(command), page.prose(effect)] for command, effect in _COMMANDS]
    closing = page.own(
        "A mention of this account is a question too. In a reply under a finding, the id can be left out. "
        "On an issue, `/review` holds its claims against the code.",
        "直接提及本账号也可以提问。在某条意见下回复时可以省略 ID。在 issue 中，`/review` 会对照代码核实其中的说法。",
    )
    return f"{table([page.own('Command', '命令'), page.own('What it does', '作用')], rows)}\n\n{closing}"


def over_limit(page: Page, limit: int) -> str:
    return page.own(
        f"Each person can give {counted(limit, 'command')} an hour. Until then, further ones get no answer.",
        f"每人每小时最多使用 {limit} 次命令，在此期间的其他命令不再回复。",
    )


def unknown_scope(page: Page, name: str) -> str:
    shown = code_span(name[:200])
    return page.own(
        f"Nothing was reviewed: {shown} is neither a skill nor a path that this pull request changes. "
        "Plain `/review` reviews everything, and `/review help` lists the commands.",
        f"未执行检视：{shown} 既不是技能，也不是本 PR 修改的路径。"
        "单独的 `/review` 会检视全部内容，`/review help` 可查看命令。",
    )


def too_many_names(page: Page, limit: int) -> str:
    return page.own(
        f"Nothing was reviewed: `/review` takes at most {limit} paths or skills.",
        f"未执行检视：`/review` 后最多可以写 {limit} 个路径或技能。",
    )


def focus(page: Page, words: str, has_model: bool) -> str:
    shown = code_span(words[:200])
    if has_model and len(words) > MAX_FOCUS_CHARACTERS:
        return page.own(
            f"The model was asked to focus on {shown}, and got only the first {MAX_FOCUS_CHARACTERS:,} characters.",
            f"已要求模型重点关注 {shown}，但只传入了前 {MAX_FOCUS_CHARACTERS:,} 个字符。",
        )
    if has_model:
        return page.own(f"The model was asked to focus on {shown}.", f"已要求模型重点关注 {shown}。")
    return page.own(
        f"Only the checks ran: a focus such as {shown} needs a model, and this service has none.",
        f"本次只运行了确定性检查：重点关注 {shown} 需要模型，但本服务未配置模型。",
    )


def reviewed(page: Page, report: Report, new: int) -> str:
    head, outcome = code_span((report.head or "")[:9]), verdict(report)
    comments = counted(new, "new comment") if new else "no new comments"
    return page.own(
        f"Reviewed {head}, with {comments}. {outcome.en}. The summary is up to date.",
        f"已检视 {head}，新增 {new} 条评论。{outcome.zh}。总结已更新。",
    )


def partial_review(page: Page, scope: str, summary: str) -> str:
    named = code_span(scope[:200])
    lead_in = page.own(
        f"Only {named} was reviewed, so the verdict on the whole pull request stands.",
        f"本次只检视了 {named}，整个 PR 的结论不变。",
    )
    return f"{lead_in}\n\n{summary}"


def answer(page: Page, words: str, evidence: Sequence[Evidence]) -> str:
    places = [page.noted(*each) for each in evidence]
    sections = [Section(Text("the answer", "回答"), page.prose(words)), page.listed(Text("Evidence", "依据"), places)]
    return page.join(sections, f"<sub>{page.own('Answered by a model', '由模型回答')}</sub>")


def fix(page: Page, finding: Finding) -> str:
    """The patch is plain code: a suggestion would replace the lines of the thread, which may be others."""
    if finding.checked_patch:
        patch = suggested_code(page, finding, suggest=False)
    else:
        patch = page.prose(_NO_PATCH if finding.basis == "run" or finding.origin == "model" else _NO_WITNESS)
    sections = [
        Section(finding.title, f"#### {headline(page, finding)}\n\n{page.place(finding.path, finding.line)}"),
        page.labelled(Text("What a model advises", "模型的建议"), page.prose(finding.advice)),
        Section(Text("the patch", "补丁"), patch),
    ]
    return page.join(sections)


def at_commit(page: Page, markdown: str, commit: str) -> str:
    return f"{markdown}\n\n<sub>{page.own('At ', '提交 ')}{code_span(commit[:9])}</sub>"


def no_answer(page: Page, reason: Text) -> str:
    return page.own(f"There is no answer: {page.prose(reason)}.", f"无法回答：{page.prose(reason)}。")


def failure(page: Page, cause: str, job_id: str) -> str:
    why = page.failure(cause) or page.own("an internal error", "内部错误")
    retry = code_span(f"opcritic jobs retry {job_id}")
    return page.own(
        f"**opcritic could not finish**, so this is not a clean result: {why}.\n\n"
        f"Comment `/review` to try again, or run {retry} on the service.",
        f"**opcritic 未能完成**，这不代表没有问题：{why}。\n\n评论 `/review` 可重试，也可以在服务端运行 {retry}。",
    )
