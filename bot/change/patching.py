"""Applies parsed hunks to a snapshot; `git apply` refuses the coloured, re-saved and unprefixed patches we accept."""

from collections.abc import Sequence

from bot.change.model import DiffLine, FileChange, Hunk
from bot.change.snapshot import Snapshot


class PatchMismatchError(Exception):
    """The message names the place that does not hold what the patch expects."""


def patched_contents(snapshot: Snapshot, files: Sequence[FileChange]) -> dict[str, str | None]:
    """The new text of each path that the patch touches; None where it goes away."""
    contents: dict[str, str | None] = {file.old_path: None for file in files if file.old_path}
    for file in files:
        if snapshot.exists(file.old_path or file.path) != bool(file.old_path):
            raise PatchMismatchError(f"{file.old_path} is missing" if file.old_path else f"{file.path} exists already")
        lines = _patched_lines(snapshot.lines(file.old_path) if file.old_path else [], file)
        if file.status != "deleted":
            contents[file.path] = "".join(f"{line}\n" for line in lines)
    return contents


def reversed_change(file: FileChange) -> FileChange:
    hunks = tuple(
        Hunk(
            next((line.old for line in hunk.lines if line.old), hunk.start),
            tuple(DiffLine(n, o, t) for o, n, t in hunk.lines),
        )
        for hunk in file.hunks
    )
    if file.old_path is None:
        return FileChange(file.path, file.path, "deleted", hunks)
    if file.status == "deleted":
        return FileChange(file.path, None, "added", hunks)
    return FileChange(file.old_path, file.path, file.status, hunks)


def _patched_lines(old: list[str], file: FileChange) -> list[str]:
    new: list[str] = []
    done = 0
    for hunk in file.hunks:
        expected = [line.text.removeprefix("\ufeff") for line in hunk.lines if line.old]
        stated = next((line.old - 1 for line in hunk.lines if line.old), done + hunk.start - 1 - len(new))
        places = (at for at in range(done, len(old) + 1) if old[at : at + 1] == expected[:1] or not expected)
        matches = (
            at for at in sorted(places, key=lambda at: abs(at - stated)) if old[at : at + len(expected)] == expected
        )
        start = next(matches, None)
        if start is None:
            raise PatchMismatchError(f"{file.old_path} differs at line {stated + 1}")
        new += old[done:start] + [line.text for line in hunk.lines if line.new]
        done = start + len(expected)
    return new + old[done:]
