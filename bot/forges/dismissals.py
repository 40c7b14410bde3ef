"""What each `/review wrong` on a pull request comes to. The comments are the record, so no service is needed."""

import re
from collections.abc import Callable, Mapping
from functools import cache
from typing import Literal, NamedTuple

from bot.forges.commands import parse_command
from bot.forges.conversation import Conversation
from bot.forges.markers import Record
from bot.forges.model import Comment

Outcome = Literal["dismissed", "which finding", "needs reason", "needs collaborator"]

_ID = re.compile(r"[`#]?([0-9a-f]{6,16})(?![0-9a-z])`?[\s:：,，]*", re.IGNORECASE)


class Ruling(NamedTuple):
    outcome: Outcome
    by: str
    fingerprint: str = ""


def rulings(conversation: Conversation, author: str, records: Mapping[str, Record]) -> dict[int, Ruling]:
    """By comment id. `author` opened the pull request and may dismiss what does not block it."""
    can_write = cache(conversation.forge.can_write)
    found = {}
    for comment in conversation.comments:
        command = parse_command(comment.body)
        if command and command.verb == "wrong":
            record, reason = named_finding(conversation, comment, command.words, records)
            found[comment.id] = _ruling(comment.author, record, reason, author, can_write)
    return found


def named_finding(
    conversation: Conversation, comment: Comment, words: str, records: Mapping[str, Record]
) -> tuple[Record | None, str]:
    """The finding that a command names by its id or by standing under it, and the words after the id."""
    if typed := _ID.match(words):
        matches = [record for record in records.values() if record.fingerprint.startswith(typed[1].lower())]
        if len(matches) == 1:
            return matches[0], words[typed.end() :]
        if not comment.thread:
            return None, words
    # Only what stood there before the command: it must not dismiss a later finding.
    position = conversation.comments.index(comment)
    earlier = [
        record.fingerprint
        for posted, marker in conversation.own("finding")
        for record in marker.records
        if conversation.comments.index(posted) < position and comment.thread in (posted.thread, "")
    ]
    unambiguous = len(set(earlier)) == 1 and (comment.thread or len(records) == 1)
    return (records.get(earlier[0]) if unambiguous else None), words


def _ruling(by: str, record: Record | None, reason: str, author: str, can_write: Callable[[str], bool]) -> Ruling:
    if record is None:
        return Ruling("which finding", by)
    if (record.blocking or by != author) and not can_write(by):
        return Ruling("needs collaborator", by)
    return Ruling("dismissed" if reason.strip() else "needs reason", by, record.fingerprint)
