"""Leaves out of a file's listing what a model can do without, and says so in its place."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from bot.agent.prompts import phrase
from bot.change.model import DiffLine
from bot.operators.layout import Role
from bot.syntax.languages import language_of
from bot.syntax.lexing import LITERAL
from bot.syntax.logs import is_log_name

_MOST_CHANGED_LINES_OF_A_SAMPLE = 30
_MOST_CASES_NAMED = 12
_SHORTEST_REPEAT = 4
_SHORTEST_REPEAT_CHARACTERS = 160
_CASE = re.compile(r"\s*(?:TEST(?:_[FP])?\(|def test_)")
_CALL = re.compile(r"\s*(\w+)\((?:(?!return)[^;])*\);\s*")
_LITERAL = re.compile(LITERAL)
_FENCE = re.compile(r"\s*```")
_TABLE_TAG = re.compile(r"</?(?:table|colgroup|col|thead|tbody|tr|td|th|ul|li|term|br|div)\b[^<>]*>|<!--[^<>]*-->")
_CELL = re.compile(r"\s*<td\b")
_LIST_ITEMS = re.compile(r"[\s{]*(?:(?:ge::)?(?:DT|FORMAT)_\w+[\s,]*)+[\s});]*")


class Row(NamedTuple):
    line: DiffLine
    hunk: int | None
    """None for a line that is shown as context."""
    note: str = ""
    """Stands in the place of this line and of those after it that are left out."""
    is_sample: bool = False
    """Whether nothing else tells what those lines hold."""


class Repeats:
    """What one conversation has been shown, so that it is shown nothing twice."""

    def __init__(self) -> None:
        self._starts: dict[tuple[str, ...], tuple[str, Sequence[Row], int]] = {}

    def copy(self) -> "Repeats":
        twin = Repeats()
        twin._starts = dict(self._starts)
        return twin

    def without_repeats(self, path: str, rows: Sequence[Row]) -> Iterator[Row]:
        keys, position = [_key(row) for row in rows], 0
        while position < len(rows):
            start = tuple(keys[position : position + _SHORTEST_REPEAT])
            source, earlier, offset = self._starts.setdefault(start, (path, rows, position))
            length = 0
            while (
                position + length < len(rows)
                and offset + length < (position if earlier is rows else len(earlier))
                and keys[position + length] == _key(earlier[offset + length])
            ):
                length += 1
            repeated = rows[position : position + length]
            if sum(len(_key(row)) for row in repeated if not row.note) < _SHORTEST_REPEAT_CHARACTERS:
                yield rows[position]
                position += 1
                continue
            place = next((row.line.new for row in earlier[offset:] if row.line.new), 1)
            other_path, is_removed = None if earlier is rows else source, rows[position].line.marker == "-"
            yield from _replaced(repeated, "repeated", path=other_path, line=place, is_removed=is_removed)
            position += length


def _key(row: Row) -> str:
    return row.line.marker + (row.note or row.line.text.strip())


def condensed(path: str, role: Role, rows: Sequence[Row], has_digest: bool) -> list[Row]:
    """`has_digest` says that the lists of dtypes and formats are told apart from the listing."""
    written = [row for row in rows if row.note or row.line.text.strip()]
    # Blank lines stay where they are the whole change.
    rows = written if any(row.note or row.line.marker != " " for row in written) else rows
    changed = sum(row.line.marker != " " for row in rows)
    if role in ("test", "example") and changed > _MOST_CHANGED_LINES_OF_A_SAMPLE:
        cases = [row for row in rows if row.line.marker != " " and _CASE.match(row.line.text)]
        return [*_replaced(rows, "sample"), *cases[:_MOST_CASES_NAMED]]
    if path.lower().endswith(".md"):
        return list(_without_markup(list(_without_programs(rows)))) or list(rows)
    if has_digest and role == "config":
        return list(_replaced(rows, "in_digest"))
    if has_digest:
        runs = groupby(rows, key=lambda row: _LIST_ITEMS.fullmatch(row.line.text) is not None)
        return [row for is_list, run in runs for row in (_replaced(list(run), "in_digest") if is_list else run)]
    return list(_without_old_wording(rows) if language_of(path) == "cpp" else rows)


def _without_old_wording(rows: Sequence[Row]) -> Iterator[Row]:
    """Where one log takes the place of another, only the new one can be wrong."""
    runs = [list(run) for _, run in groupby(rows, key=lambda row: row.line.marker)]
    for run, following in pairwise([*runs, []]):
        is_replaced = run[0].line.marker == "-" and following and following[0].line.marker == "+"
        if is_replaced and (name := logged_by(it.line for it in run)) and logged_by(it.line for it in following):
            yield run[0]._replace(line=run[0].line._replace(text=f"{name}(...);"))
        else:
            yield from run


def logged_by(lines: Iterable[DiffLine]) -> str | None:
    """The logging macro, if the lines are one call of it and no more."""
    call = _CALL.fullmatch(_LITERAL.sub("", " ".join(line.text for line in lines)))
    return call[1] if call and is_log_name(call[1]) else None


def _replaced(rows: Sequence[Row], macro: str, **values: object) -> Iterator[Row]:
    first = next((row for row in rows if row.hunk is not None), rows[0])
    numbers = [row.line.new for row in rows if row.line.new]
    span = f"{numbers[0]}-{numbers[-1]}" if numbers else ""
    counts = {
        name: sum(row.line.marker == marker for row in rows) for name, marker in (("added", "+"), ("removed", "-"))
    }
    yield first._replace(note=phrase("omissions", macro, span=span, **counts, **values), is_sample=macro == "sample")


def _without_programs(rows: Sequence[Row]) -> Iterator[Row]:
    """A page's sample program is as long as the rest of it."""
    fences = [position for position, row in enumerate(rows) if _FENCE.match(row.line.text)]
    done = 0
    for start, end in pairwise(fences):
        block = rows[start + 1 : end]
        is_long = sum(row.line.marker != " " for row in block) > _MOST_CHANGED_LINES_OF_A_SAMPLE
        if is_long and any("main(" in row.line.text for row in block):
            yield from (*rows[done : start + 1], *_replaced(block, "sample"))
            done = end
    yield from rows[done:]


def _without_markup(rows: Sequence[Row]) -> Iterator[Row]:
    """Each cell of an HTML table keeps its line. A changed tag alone is kept too, since it may break the table."""
    is_new_table = sum(row.line.marker != " " and _CELL.match(row.line.text) is not None for row in rows) > 10
    for row in rows:
        text = row.line.text
        words = " ".join(_TABLE_TAG.sub(" ", text).split())
        if row.note or not _TABLE_TAG.search(text):
            yield row
        elif words.strip("-√×"):
            yield row._replace(line=row.line._replace(text=f"| {words}" if _CELL.match(text) else words))
        elif row.line.marker != " " and not is_new_table:
            yield row
