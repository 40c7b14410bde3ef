"""Lines that a model asks for, less those that its opening has already paid for."""

import re
from collections.abc import Mapping
from itertools import groupby

from bot.agent.context import notice_in
from bot.agent.listing import plain_listing
from bot.agent.prompts import phrase

_NUMBERED_ROW = re.compile(r"^(\d+)[+ ] +(.*)", re.MULTILINE)
_FEWEST_ROWS_WORTH_A_POINTER = 4


def unseen_listing(path: str, lines: Mapping[int, str], start: int, end: int, shown: str) -> str:
    """`shown` is the opening's listing of the same file. A line that it shortened is given again."""
    seen = {int(number): text.strip() for number, text in _NUMBERED_ROW.findall(shown)}
    notice = notice_in(path, lines.values())
    # Whoever asks for the notice alone wants to read it.
    skipped = notice if start < notice.start and end >= notice.stop else range(0)

    def omission(number: int) -> str:
        return "notice" if number in skipped else "shown_before" if seen.get(number) == lines[number].strip() else ""

    parts: list[str] = []
    first_unlisted = start
    for macro, run in groupby((at for at in range(start, end + 1) if lines.get(at, "").strip()), omission):
        numbers = list(run)
        if macro and len(numbers) >= _FEWEST_ROWS_WORTH_A_POINTER:
            pointer = phrase("omissions", macro, span=f"{numbers[0]}-{numbers[-1]}")
            parts += plain_listing(path, lines, first_unlisted, numbers[0] - 1), pointer
            first_unlisted = numbers[-1] + 1
    return "\n".join(filter(None, [*parts, plain_listing(path, lines, first_unlisted, end)]))
