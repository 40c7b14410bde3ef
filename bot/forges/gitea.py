"""Gitea. Its API can neither reply in a thread nor resolve one."""

from collections.abc import Sequence
from types import MappingProxyType

from pydantic import BaseModel

from bot.forges.errors import ForgeError
from bot.forges.forge import STATUS_CONTEXT
from bot.forges.markers import marker_of
from bot.forges.model import Comment, InlineComment, PullRequest, Status, Topic
from bot.forges.rest import Authored, CommentItem, Item, RestForge, User


class _Review(Item, Authored):
    state: str
    comments_count: int = 0
    dismissed: bool = False


class _ReviewComment(CommentItem):
    path: str
    position: int
    original_position: int


class _Permission(BaseModel):
    permission: str


class Gitea(RestForge):
    source_page = "src/commit"
    page_size = MappingProxyType({"limit": 50})
    merged_filter = MappingProxyType({"state": "closed", "sort": "recentupdate"})

    def can_write(self, login: str) -> bool:
        try:
            answer = self.get(f"{self.root}/collaborators/{login}/permission", _Permission)
        except ForgeError as error:
            if not error.denied:
                raise
            # Only administrators may ask. Anyone may list the assignees, who are the people with write access.
            return login.lower() in {user.login.lower() for user in self.get(f"{self.root}/assignees", list[User])}
        return answer.permission in ("write", "admin", "owner")

    def comments(self, topic: Topic) -> list[Comment]:
        found = [_comment(item) for item in self.pages(f"{self.root}/issues/{topic.number}/comments", CommentItem)]
        for review in self._reviews(topic.number) if topic.is_pull_request else ():
            if review.state != "PENDING":
                found += self._review_comments(topic.number, review)
        return found

    def add_comment(self, topic: Topic, body: str, under: Comment | None = None) -> None:
        self.send("POST", f"{self.root}/issues/{topic.number}/comments", {"body": body})

    def edit_comment(self, topic: Topic, comment: Comment, body: str) -> None:
        self.send("PATCH", f"{self.root}/issues/comments/{comment.id}", {"body": body})

    def delete_comment(self, topic: Topic, comment: Comment) -> None:
        self.send("DELETE", f"{self.root}/issues/comments/{comment.id}")

    def add_review(self, pull: PullRequest, body: str, comments: Sequence[InlineComment]) -> None:
        placed = [{"path": each.path, "body": each.body, f"{each.side}_position": each.line} for each in comments]
        self._submit(pull, {"event": "COMMENT", "body": body, "comments": placed})

    def set_status(self, commit: str, status: Status, description: str) -> None:
        body = {"state": status, "context": STATUS_CONTEXT, "description": description}
        self.send("POST", f"{self.root}/statuses/{commit}", body)

    def set_change_request(self, pull: PullRequest, login: str, wanted: bool, body: str) -> None:
        standing = [
            review
            for review in self._reviews(pull.number)
            if review.author == login and review.state == "REQUEST_CHANGES" and not review.dismissed
        ]
        if wanted and not standing:
            self._submit(pull, {"event": "REQUEST_CHANGES", "body": body})
        for review in () if wanted else standing:
            if marker_of(review.body or ""):
                # Dismissing needs an administrator, but anyone may delete a review of their own.
                self.send("DELETE", f"{self.root}/pulls/{pull.number}/reviews/{review.id}")

    def _submit(self, pull: PullRequest, review: dict[str, object]) -> None:
        self._clear_pending_review(pull.number)
        self.send("POST", f"{self.root}/pulls/{pull.number}/reviews", {**review, "commit_id": pull.head})

    def _clear_pending_review(self, number: int) -> None:
        """A request that was cut off leaves its comments pending, and the next review would publish them too."""
        for review in self._reviews(number):
            # An administrator's token also sees what other people have pending.
            if review.state != "PENDING" or self.login() not in (review.author, None):
                continue
            if not all(marker_of(comment.body) for comment in self._review_comments(number, review)):
                raise ForgeError(f"{review.author} has an unfinished review on this pull request", 422)
            self.send("DELETE", f"{self.root}/pulls/{number}/reviews/{review.id}")

    def _reviews(self, number: int) -> list[_Review]:
        return list(self.pages(f"{self.root}/pulls/{number}/reviews", _Review))

    def _review_comments(self, number: int, review: _Review) -> list[Comment]:
        if not review.comments_count:
            return []
        items = self.get(f"{self.root}/pulls/{number}/reviews/{review.id}/comments", list[_ReviewComment])
        return [_comment(item, f"{item.path}:{item.position or -item.original_position}") for item in items]


def _comment(item: CommentItem, thread: str = "") -> Comment:
    return Comment(
        id=item.id, author=item.author, body=item.body or "", created=item.created_at, url=item.html_url, thread=thread
    )
