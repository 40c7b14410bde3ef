"""Checks that what a model quotes really stands where it says."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from bot.agent.prompts import phrase
from bot.agent.schemas import Citation
from bot.agent.workspace import ToolError, Workspace
from bot.findings import Evidence
from bot.text import Text

# Models miscount by a line or two. Further off, they were more likely thinking of other code.
_OFFSETS = (0, -1, 1, -2, 2)
_SHORTEST_FRAGMENT = 8


class Checked(NamedTuple):
    evidence: tuple[Evidence, ...]
    """The true citations, at the lines where they really stand."""
    invented: tuple[Citation, ...]


def check_citations(citations: Sequence[Citation], workspace: Workspace) -> Checked:
    located = [(citation, locate(citation, workspace)) for citation in citations]
    return Checked(
        tuple({(place.path, place.line): place for _, place in located if place}.values()),
        tuple(citation for citation, place in located if place is None),
    )


def objection_to(citations: Sequence[Citation], workspace: Workspace) -> str | None:
    invented = check_citations(citations, workspace).invented
    return phrase("loop", "invented", citations=invented) if invented else None


def locate(citation: Citation, workspace: Workspace) -> Evidence | None:
    path, quote = workspace.full_path(citation.path), citation.quote.strip()
    try:
        lines = workspace.lines(path)
    except ToolError:
        return None
    for number in (citation.line + offset for offset in _OFFSETS):
        if _starts_in(quote, [lines.get(number + more, "") for more in range(quote.count("\n") + 1)]):
            return Evidence(path, number, Text.same(citation.note))
    return None


def without_spaces(text: str) -> str:
    return "".join(text.split())


def _starts_in(quote: str, lines: list[str]) -> bool:
    """A brace or a short word stands nearly everywhere, and proves nothing."""
    wanted, first = without_spaces(quote), without_spaces(lines[0])
    telling = re.search(r"\w", wanted) and (len(wanted) >= _SHORTEST_FRAGMENT or wanted == first)
    return bool(telling) and 0 <= without_spaces("".join(lines)).find(wanted) < len(first)
