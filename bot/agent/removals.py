"""The code that a change took out, for the challenger: a deleted guard is far from the line that it breaks."""

import re
from collections.abc import Container, Iterable, Iterator, Mapping
from itertools import groupby
from typing import NamedTuple

from bot.agent.condensing import logged_by
from bot.agent.context import LONGEST_NOTICE
from bot.agent.listing import listing
from bot.agent.messages import estimate_tokens
from bot.agent.reformatting import without_reformatting
from bot.change.model import DiffLine, FileChange
from bot.syntax.languages import language_of

_MOST_TOKENS = 1200
_NOTICE_LINE = re.compile(r"\s*(?:/?\*|# )")


class Removals(NamedTuple):
    listings: list[tuple[str, str]]
    other_paths: list[str]
    """Files that lost code too."""


def removals(files: Iterable[FileChange], near: Container[str], cited: Mapping[str, str], with_prose: bool) -> Removals:
    """From the cited files and then `near` ones in their languages, while it fits. `cited` holds listings by path."""
    languages = set(map(language_of, cited))
    found, room = Removals([], []), _MOST_TOKENS
    for file in sorted(files, key=lambda file: (file.path not in cited, file.path not in near)):
        if text := listing(file.path, _removed_code(file, cited.get(file.path), with_prose)):
            size = estimate_tokens(text)
            is_related = file.path in cited or (file.path in near and language_of(file.path) in languages)
            if is_related and size <= room:
                room -= size
                found.listings.append((file.path, text))
            else:
                found.other_paths.append(file.path)
    return found


def _removed_code(file: FileChange, shown: str | None, with_prose: bool) -> Iterator[DiffLine]:
    """Each run of it that is not `shown`, after the line that it followed.

    Of a file that the claim does not cite, only what was not simply rewritten line for line.
    """
    for hunk in without_reformatting(file).hunks:
        runs = [list(run) for _, run in groupby(filter(_has_text, hunk.lines), key=lambda line: line.marker)]
        for before, run, after in zip([[], *runs], runs, [*runs[1:], []], strict=False):
            if run[0].marker != "-" or (not with_prose and _is_prose(run)):
                continue
            is_rewritten = len(after) >= len(run) and after[0].marker == "+"
            lines = [*before[-1:], *run]
            if not (is_rewritten if shown is None else listing(file.path, lines) in shown):
                yield from lines


def _has_text(line: DiffLine) -> bool:
    return bool(line.text.strip())


def _is_prose(lines: list[DiffLine]) -> bool:
    return bool(logged_by(lines)) or all(
        line.text.lstrip().startswith("//") or ((line.old or 0) <= LONGEST_NOTICE and _NOTICE_LINE.match(line.text))
        for line in lines
    )
