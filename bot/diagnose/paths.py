"""Finds the repository's file behind a path as a log or a person wrote it."""

import posixpath
import re
from collections.abc import Sequence

from bot.change.snapshot import Snapshot

_MOST_FOLDERS = 40
_INSTALLED = re.compile(
    r"^/usr/(?:local/)?(?:include|lib|share)|/(?:site|dist)-packages/|/lib/python\d|/Ascend/|/_deps/"
)
# Parallel jobs write into each other's lines: `[ 40%] Building CXX object a.osrc/b.cpp:3:1: error`.
_OTHER_OUTPUT = re.compile(r"^.*\s|^.*?\.o(?=\w)")


def files_ending_like(snapshot: Snapshot, written: str) -> Sequence[str]:
    """The files that share the longest ending with a path from another machine or another working folder."""
    path = posixpath.normpath(written.strip().replace("\\", "/"))
    return _best_matches(snapshot, path) or _best_matches(snapshot, _OTHER_OUTPUT.sub("", path))


def _best_matches(snapshot: Snapshot, path: str) -> list[str]:
    parts = path.split("/")[-_MOST_FOLDERS:]
    installed = bool(_INSTALLED.search(path))
    if not installed and len(parts) < _MOST_FOLDERS and snapshot.exists(path):
        return [path]
    # Many projects have a `types.h` or a `utils.py`, so an installed file's name alone proves nothing.
    for length in range(len(parts), 1 if installed else 0, -1):
        ending = "/".join(parts[-length:])
        if found := [file for file in snapshot.named(parts[-1]) if f"/{file}".endswith(f"/{ending}")]:
            return [ending] if ending in found else found
    return []
