"""Code as a model is shown it."""

from collections.abc import Iterable, Mapping

from bot.agent.prompts import one_line
from bot.change.model import DiffLine

_MOST_COLUMNS = 2000


def row(line: DiffLine) -> str:
    return f"{line.new or ''}{line.marker} {one_line(line.text, _MOST_COLUMNS)}".rstrip()


def listing(lines: Iterable[DiffLine]) -> str:
    """Numbered lines, with `...` where some are skipped."""
    rows: list[str] = []
    previous = None
    for line in lines:
        if previous and _skips(previous, line):
            rows.append("...")
        rows.append(row(line))
        previous = line
    return "\n".join(rows)


def unchanged(lines: Mapping[int, str], start: int, end: int) -> list[DiffLine]:
    return [DiffLine(number, number, lines[number]) for number in range(start, end + 1) if number in lines]


def _skips(previous: DiffLine, line: DiffLine) -> bool:
    return bool(previous.new and line.new and line.new > previous.new + 1)
