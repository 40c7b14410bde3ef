"""Chooses each hunk's skills by path, language, and the symbols in and around it."""

import re
from collections.abc import Iterable
from fnmatch import filter as matching

from bot.change.model import FileChange, Hunk
from bot.patterns import path_matches
from bot.registry.skill import Skill
from bot.syntax.codebase import Codebase
from bot.syntax.languages import language_of

LINES_AROUND = 10
_WORD = re.compile(r"[a-z_][a-z0-9_]*|[\u4e00-\u9fff]+")


def pair(file: FileChange, skills: Iterable[Skill], head: Codebase) -> list[tuple[str, ...]]:
    """The names of the skills for each hunk, in the hunks' order."""
    candidates = [skill for skill in skills if _covers(skill, file.path)]
    needs_words = any(skill.symbols for skill in candidates)
    lines = head.snapshot.lines(file.path) if needs_words and head.snapshot.exists(file.path) else []
    paired = []
    for hunk in file.hunks:
        words = _words_near(hunk, lines, _enclosing_name(file, hunk, head) if lines else "") if needs_words else ""
        paired.append(tuple(skill.name for skill in candidates if _triggered(skill, words)))
    return paired


def _covers(skill: Skill, path: str) -> bool:
    in_language = not skill.languages or language_of(path) in skill.languages
    return in_language and (not skill.paths or path_matches(path, skill.paths))


def _enclosing_name(file: FileChange, hunk: Hunk, head: Codebase) -> str:
    symbol = head.enclosing(file.path, min(hunk.added, default=hunk.start)) if file.status != "added" else None
    return symbol.name if symbol else ""


def _words_near(hunk: Hunk, lines: list[str], enclosing: str) -> str:
    """The distinct words, lower-cased, each between line ends. Removed lines count: a deleted guard needs review."""
    before = lines[max(0, hunk.start - 1 - LINES_AROUND) : max(0, hunk.start - 1)]
    text = " ".join(
        [enclosing, *before, *(line.text for line in hunk.lines), *lines[hunk.end : hunk.end + LINES_AROUND]]
    )
    return "\n".join(["", *set(_WORD.findall(text.lower())), ""])


def _triggered(skill: Skill, words: str) -> bool:
    return not skill.symbols or any(_occurs(symbol, words) for symbol in skill.symbols)


def _occurs(symbol: str, words: str) -> bool:
    core = symbol.strip("*")
    if "*" in core:
        return all(part in words for part in core.split("*")) and bool(matching(words.split(), symbol))
    if not core.isascii():
        return core in words
    return f"\n{symbol}\n".replace("\n*", "").replace("*\n", "") in words
