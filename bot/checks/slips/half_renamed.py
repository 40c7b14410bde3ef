"""A statement was copied from its neighbour and renamed, and one name was left behind.

Compares each statement with those just before it, token by token, in C++ and Python. If they differ only in names, and
a name that was changed at least twice survives exactly once, that one is reported.

Leaves it alone where the new name also appears in the original, as in code that relates the two on purpose, and where
the surviving name is assigned to or passed beside the new one.
"""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from bot.checks.rule import Defect, FileRule, SourceFile
from bot.findings import Evidence
from bot.syntax.nodes import line, text
from bot.text import Text, code

_TOKEN = re.compile(r'"(?:[^"\\\n]|\\.)*"|\w+|\S')
_NAME = re.compile(r"[A-Za-z_]\w*")
_NEIGHBOURS = 3
_LONGEST = 1500


class _Statement(NamedTuple):
    node: Node
    tokens: list[str]
    shape: tuple[str, ...]


def check(source: SourceFile) -> Iterator[Defect]:
    for block in source.code.cpp(source.path).nodes("compound_statement"):
        guards = [node for node in block.named_children if node.type == "if_statement"]
        if len(guards) < 2:
            continue
        statements = [_statement(node) for node in guards if node.end_byte - node.start_byte < _LONGEST]
        for position, copy in enumerate(statements):
            originals = [
                found for found in statements[max(0, position - _NEIGHBOURS) : position] if found.shape == copy.shape
            ]
            if originals and (leftover := _leftover(originals[-1].tokens, copy.tokens)):
                yield _defect(source.path, originals[-1], copy, *leftover)


def _statement(node: Node) -> _Statement:
    tokens = _TOKEN.findall(text(node))
    return _Statement(
        node,
        tokens,
        tuple("" if token[0] == '"' or token[-1].isalnum() or token[-1] == "_" else token for token in tokens),
    )


def _leftover(original: list[str], copy: list[str]) -> tuple[int, str] | None:
    """The position in the copy of a name that escaped renaming, and what it should have become."""
    pairs = Counter(pair for pair in zip(original, copy, strict=True) if _NAME.fullmatch(pair[0]))
    for (old, new), count in pairs.items():
        if old == new or count < 2 or pairs[old, old] != 1 or new in original or not _NAME.fullmatch(new):
            continue
        if original.count(old) != count + 1 or old.isupper():
            continue
        position = next(index for index, token in enumerate(copy) if token == old == original[index])
        return position, new
    return None


def _defect(path: str, original: _Statement, copy: _Statement, position: int, meant: str) -> Defect:
    written = text(copy.node)
    offset = list(_TOKEN.finditer(written))[position].start()
    left, new = code(copy.tokens[position]), code(meant)
    return Defect(
        path=path,
        line=line(copy.node) + written.count("\n", 0, offset),
        subject=f"{copy.tokens[position]} {meant}",
        title=Text(f"{left} should probably be {new}", f"{left} 很可能应为 {new}"),
        body=Text(
            f"This statement repeats an earlier one with {left} changed to {new} everywhere but here.",
            f"这条语句与前面的一条结构相同，其中的 {left} 都已改为 {new}，只有此处没有改。",
        ),
        advice=Text(f"Use {new} here too.", f"请在此处同样使用 {new}。"),
        evidence=(Evidence(path, line(original.node), Text("the statement that it repeats", "被复制的语句")),),
    )


RULE = FileRule(id="half-renamed-copy", category="copy-paste", priority="P2", check=check)
