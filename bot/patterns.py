"""Path patterns, as in `.gitignore`."""

from collections.abc import Callable
from functools import lru_cache


def path_matches(path: str, patterns: tuple[str, ...]) -> bool:
    """Letter case does not matter, and `\\` or a leading `./` in a pattern reads as `/`."""
    return bool(patterns) and _matcher(patterns)(path.lower())


@lru_cache(maxsize=1024)
def _matcher(patterns: tuple[str, ...]) -> Callable[[str], bool]:
    from pathspec import PathSpec

    cleaned = (pattern.strip().lower().replace("\\", "/") for pattern in patterns)
    lines = [pattern[1:] if pattern.startswith("./") else pattern for pattern in cleaned]
    return PathSpec.from_lines("gitignore", lines, backend="simple").match_file
