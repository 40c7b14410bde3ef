"""Asks git which commits made the code what it is."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from bot.change.repository import Repository
from bot.text import code, decode

_FORMAT = "--format=%H%x00%ct%x00%an%x00%s"


class Commit(NamedTuple):
    id: str
    time: int
    """When it was committed, in seconds."""
    author: str
    subject: str

    @property
    def label(self) -> str:
        return f"{code(self.id[:9])} ({code(self.subject, 80)})"


def commits_in(repository: Repository, *selection: str, paths: Sequence[str] = (), most: int = 10) -> list[Commit]:
    """Newest first. `selection` holds `git log` options and revisions."""
    output = repository.run("log", f"-n{most}", "--no-merges", "-s", "--no-notes", _FORMAT, *selection, "--", *paths)
    rows = (row.split("\0") for row in decode(output).split("\n") if row)
    return [Commit(commit, int(time), author, subject) for commit, time, author, subject in rows]


def commits_changing(
    repository: Repository, revisions: str, names: Sequence[str], paths: Sequence[str], most: int = 10
) -> list[Commit]:
    """The commits that add or remove a line with one of these whole words, newest first."""
    words = "|".join(re.sub(r"\W", ".", name) for name in names)
    pattern = f"-G(^|[^[:alnum:]_])({words})([^[:alnum:]_]|$)"
    return commits_in(repository, "--no-textconv", pattern, revisions, paths=paths, most=most)


def commit_of_lines(repository: Repository, commit: str, path: str, first: int, last: int) -> Commit | None:
    """The last commit up to `commit` that added, changed or removed anything within these lines."""
    return next(iter(commits_in(repository, f"-L{first},{last}:{path}", commit, most=1)), None)
