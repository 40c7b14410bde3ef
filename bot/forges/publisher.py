"""Brings a pull request's comments in line with a report, the same way on every forge.

Each step compares what the forge holds with what it should hold, so running it again after a crash or a lost
answer posts nothing twice.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from bot.change.model import FileChange
from bot.forges.conversation import Conversation
from bot.forges.dismissals import Ruling, rulings
from bot.forges.errors import ForgeError, UnavailableError, looking_first
from bot.forges.forge import Forge
from bot.forges.ledger import updated_records
from bot.forges.markers import Marker, Record, marked, unmarked
from bot.forges.model import Comment, InlineComment, PullRequest, Status
from bot.forges.placement import placed
from bot.render.markdown import Page
from bot.render.markdown.finding import closed_comment
from bot.render.markdown.page import counted
from bot.render.markdown.summary import Posting, review_note, summary_comment, verdict
from bot.report import Report

FAILURE_KEY = "failure"
"""Marks a notice that a review could not be made. The next review removes it."""

_REJECTED = (400, 418, 422)


@dataclass(kw_only=True)
class Publication:
    outdated: bool = False
    """The head moved during the review, so nothing was posted."""
    new: int = 0
    """Inline comments that were added."""
    summary_written: bool = False
    summary: str = ""
    """Its Markdown. That of a partial review is not posted."""
    report: Report = field(default_factory=Report)
    """Without its dismissed findings."""
    records: dict[str, Record] = field(default_factory=dict)
    rulings: dict[int, Ruling] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        if self.outdated:
            return "Nothing was posted: the pull request has a newer head."
        summary = "written" if self.summary_written else "unchanged"
        return "\n".join([f"Posted {counted(self.new, 'new inline comment')}; summary {summary}.", *self.warnings])


def publish(
    forge: Forge, pull: PullRequest, files: Sequence[FileChange], report: Report, partial: bool = False
) -> Publication:
    """A partial review, of some paths or skills, adds comments but speaks no verdict and marks nothing as fixed."""
    return looking_first(_Publisher(forge, pull, files, report, partial).run)


class _Publisher:
    def __init__(
        self, forge: Forge, pull: PullRequest, files: Sequence[FileChange], report: Report, is_partial: bool
    ) -> None:
        self.forge, self.pull, self.report, self.is_partial = forge, pull, report, is_partial
        self.files = {file.path: file for file in files}
        self.page = Page(report.language, partial(forge.source_link, pull.head))
        self.result = Publication()
        self.inline_at_start: set[int] | None = None

    def run(self) -> Publication:
        if self.forge.pull_request(self.pull.number).head != self.pull.head:
            return Publication(outdated=True)
        conversation = Conversation(self.forge, self.pull.topic)
        inline = self._inline_comments(conversation)
        if self.inline_at_start is None:
            self.inline_at_start = {comment.id for comment, _ in inline.values()}
        self._decide(conversation, inline)
        self._update_earlier(inline)
        over_cap = self._post_new(inline)
        conversation.refresh()
        inline = self._inline_comments(conversation)
        self.result.new = sum(comment.id not in self.inline_at_start for comment, _ in inline.values())
        self._summarise(conversation, inline, over_cap)
        if not self.is_partial:
            self._pass_verdict(conversation)
        return self.result

    def _inline_comments(self, conversation: Conversation) -> dict[str, tuple[Comment, Record]]:
        """The newest for each fingerprint. A forge that stores a timed-out write late leaves a double, which goes."""
        found: dict[str, tuple[Comment, Record]] = {}
        for comment, marker in conversation.own("finding"):
            for record in marker.records:
                if record.fingerprint in found and found[record.fingerprint][1].state == record.state == "open":
                    self.forge.delete_comment(self.pull.topic, comment)
                else:
                    found[record.fingerprint] = comment, record
        return found

    def _decide(self, conversation: Conversation, inline: dict[str, tuple[Comment, Record]]) -> None:
        earlier = {fingerprint: record for fingerprint, (_, record) in inline.items()}
        for _, marker in conversation.own("summary")[:1]:
            for record in marker.records:
                if record.fingerprint not in earlier or earlier[record.fingerprint].state in ("fixed", "withdrawn"):
                    earlier[record.fingerprint] = record
        records = updated_records(earlier, self.pull.head, self.files, self.report, self.is_partial)
        self.result.rulings = rulings(conversation, self.pull.author, records)
        for ruling in self.result.rulings.values():
            if ruling.outcome == "dismissed" and records[ruling.fingerprint].state != "fixed":
                records[ruling.fingerprint] = records[ruling.fingerprint]._replace(state="dismissed")
        standing = tuple(finding for finding in self.report.findings if records[finding.fingerprint].state == "open")
        self.result.records, self.result.report = records, replace(self.report, findings=standing)

    def _update_earlier(self, inline: dict[str, tuple[Comment, Record]]) -> None:
        dismissers = {each.fingerprint: each.by for each in self.result.rulings.values() if each.outcome == "dismissed"}
        for fingerprint, (comment, before) in inline.items():
            now = self.result.records[fingerprint]
            if before.state != "open" or now.state == "open":
                continue
            # Resolved first: the marker says that both are done.
            self._optionally("resolve a thread", partial(self.forge.resolve, self.pull.topic, comment))
            by = self.pull.head if now.state == "fixed" else dismissers.get(fingerprint, "")
            body = closed_comment(self.page, unmarked(comment.body), now.state, by)
            self.forge.edit_comment(self.pull.topic, comment, marked(body, Marker("finding", (now,))))

    def _post_new(self, inline: dict[str, tuple[Comment, Record]]) -> int:
        """Returns how many comments the cap kept back."""
        new, standing = [], 0
        for finding in self.result.report.findings:
            if finding.fingerprint in inline and inline[finding.fingerprint][1].state == "open":
                standing += 1
            elif finding.priority != "P3" and (comment := placed(self.forge, self.page, self.files, finding)):
                marker = Marker("finding", (self.result.records[finding.fingerprint],))
                new.append(replace(comment, body=marked(comment.body, marker)))
        allowed = new[: max(0, self.report.settings.max_inline_comments - standing)]
        size = self.forge.comments_in_one_review
        for start in range(0, len(allowed), size):
            self._post_review(allowed[start : start + size])
        return len(new) - len(allowed)

    def _post_review(self, comments: Sequence[InlineComment]) -> None:
        body = marked(review_note(self.page, len(comments), self.pull.head), Marker("review"))
        try:
            self.forge.add_review(self.pull, body, comments)
        except ForgeError as error:
            if error.status not in _REJECTED:
                raise
            # One comment that the forge dislikes sinks the whole review. What it still refuses goes in the summary.
            if middle := len(comments) // 2:
                self._post_review(comments[:middle])
                self._post_review(comments[middle:])
            else:
                self.result.warnings.append(f"The comment on {comments[0].path} is in the summary instead: {error}")

    def _summarise(self, conversation: Conversation, inline: dict[str, tuple[Comment, Record]], over_cap: int) -> None:
        records = self.result.records.values()
        posting = Posting(
            inline={key: comment.url for key, (comment, record) in inline.items() if record.state == "open"},
            over_cap=over_cap,
            fixed=sum(record.state == "fixed" for record in records),
            dismissed=sum(record.state == "dismissed" for record in records),
        )
        self.result.summary = summary_comment(self.page, self.result.report, posting)
        if self.is_partial:
            return
        on_own_comment = {(key, record.state) for key, (_, record) in inline.items()}
        here = [record for record in records if (record.fingerprint, record.state) not in on_own_comment]
        # A marker is cut from the end, and a dismissal is what must not be forgotten.
        here.sort(key=lambda record: (record.state != "dismissed", record.priority, record.fingerprint))
        self.result.summary_written |= conversation.upsert(self.result.summary, Marker("summary", tuple(here)))
        for notice, _ in conversation.own(FAILURE_KEY):
            self.forge.delete_comment(self.pull.topic, notice)

    def _pass_verdict(self, conversation: Conversation) -> None:
        report = self.result.report
        blocked = any(finding.blocking for finding in report.findings)
        words = verdict(report).of(report.language)
        if report.settings.commit_status:
            status: Status = "failure" if blocked else "success" if report.complete else "error"
            self._optionally("set the commit status", partial(self.forge.set_status, self.pull.head, status, words))
        if report.settings.request_changes and (blocked or report.complete):
            body = marked(words, Marker("review"))
            change_request = partial(self.forge.set_change_request, self.pull, conversation.login, blocked, body)
            self._optionally("request changes, or withdraw the request", change_request)

    def _optionally(self, purpose: str, action: Callable[[], None]) -> None:
        """For what needs more rights than commenting does."""
        try:
            action()
        except UnavailableError:
            raise
        except ForgeError as error:
            self.result.warnings.append(f"Could not {purpose}: {error}")
