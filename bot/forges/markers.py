"""The hidden last line of each of our comments. It is all the state that posting needs."""

import json
import re
from typing import Literal, NamedTuple

from pydantic import TypeAdapter, ValidationError

from bot.findings import Priority

State = Literal["open", "fixed", "dismissed", "withdrawn"]

_LAST_LINE = re.compile(r"(?:^|\n)<!-- opcritic (\[[^\n<>]*\]) -->\s*\Z")
_MOST_CHARACTERS = 8_000


class Record(NamedTuple):
    """A finding that was told to the author."""

    fingerprint: str
    rule: str
    priority: Priority
    origin: Literal["check", "model"]
    seen: str
    """The code that it was found in: a commit, or for a model's finding a digest of the file's hunks."""
    state: State = "open"

    @property
    def blocking(self) -> bool:
        return self.priority <= "P1"


class Marker(NamedTuple):
    key: str
    """What the comment is, such as `summary` or `finding`."""
    records: tuple[Record, ...] = ()


_MARKER = TypeAdapter(Marker)


def marked(body: str, marker: Marker) -> str:
    """Records that would not fit in a comment are dropped from the end."""
    records, room = [], _MOST_CHARACTERS
    for record in marker.records:
        if (room := room - len(_encoded(record)) - 1) >= 0:
            records.append(record)
    return f"{body}\n\n<!-- opcritic {_encoded([marker.key, records])} -->"


def marker_of(body: str) -> Marker | None:
    """Only the last line counts, so a marker inside quoted code or a quoted comment means nothing."""
    match = _LAST_LINE.search(body)
    try:
        return _MARKER.validate_json(match[1]) if match else None
    except ValidationError:
        return None


def unmarked(body: str) -> str:
    return _LAST_LINE.sub("", body).rstrip()


def _encoded(value: object) -> str:
    text = json.dumps(value, separators=(",", ":"))
    return re.sub(r"[<>@]|(?<=-)-", lambda match: f"\\u{ord(match[0]):04x}", text)
