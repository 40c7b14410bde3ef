"""For a model that cannot call tools: the unchanged code that it would most likely have asked for."""

import re
from collections.abc import Sequence
from contextlib import suppress
from posixpath import dirname

from bot.agent.listing import plain_listing
from bot.agent.messages import estimate_tokens
from bot.agent.prompts import phrase
from bot.agent.workspace import ToolError, Workspace
from bot.operators.layout import role_of
from bot.syntax.languages import language_of

_MOST_TOKENS = 20_000
_MOST_CANDIDATES = 200
_NAME = re.compile(r"[A-Za-z_]\w{5,}")


def related_code(workspace: Workspace, folder: str, paths: Sequence[str], room: int) -> str:
    """Whole files within `room` tokens: `paths`, then the neighbours that share the most names with them."""
    folders = [folder] if folder else dict.fromkeys(map(dirname, paths))
    in_folder = [path for near in folders for path in workspace.head.files(near) if _is_product_code(path, near)]
    listings = {path: _whole(workspace, path) for path in [*paths, *in_folder[:_MOST_CANDIDATES]]}
    names = {name for path in paths for name in _NAME.findall(listings[path])}

    def kinship(path: str) -> float:
        own = set(_NAME.findall(listings[path]))
        return len(own & names) / len(own | names) if own else 0

    room = min(room, _MOST_TOKENS)
    chosen = []
    for path in sorted(listings, key=lambda path: (path not in paths, -kinship(path))):
        if listings[path] and (size := estimate_tokens(listings[path])) <= room:
            chosen.append((path, listings[path]))
            room -= size
    return phrase("results", "prefetched", files=chosen) if chosen else ""


def _is_product_code(path: str, folder: str) -> bool:
    return language_of(path) in ("cpp", "python") and role_of(path, folder) not in ("test", "example")


def _whole(workspace: Workspace, path: str) -> str:
    with suppress(ToolError):
        lines = workspace.lines(path)
        return plain_listing(path, lines, 1, max(lines, default=0))
    return ""
