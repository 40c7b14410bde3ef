"""A kernel's dispatch tests one tiling key twice.

In one `if … else if` or `#if … #elif` chain the second test of a value can never decide anything, and usually stands
where another key was meant. Keys are compared by value, so two names for one number count. Tests that are joined to
another condition by `&&`, and tests in different `#if` branches, are left alone.
"""

import re
from collections.abc import Iterator

from tree_sitter import Node

from bot.checks.rule import Defect, FileRule, SourceFile
from bot.findings import Evidence
from bot.operators.dispatch import KEY_TEST, KEY_VARIABLE, KeyTest
from bot.syntax.cpp import CppFile
from bot.syntax.flow import branches_of, implied
from bot.syntax.nodes import arguments, callee, compact, line
from bot.text import Text, code

_PLAIN_COMPARISON = re.compile(rf"[\s(]*{KEY_VARIABLE}\s*==\s*(\w+)[\s)]*")


def check(source: SourceFile) -> Iterator[Defect]:
    if source.code.outline(source.path).words.isdisjoint((KEY_TEST, KEY_VARIABLE)):
        return
    file = source.code.cpp(source.path)
    for chain in (*_statement_chains(file), *_directive_chains(file)):
        seen: dict[object, KeyTest] = {}
        for number, spelling in chain:
            test = KeyTest(file.path, number, spelling, source.code.constant(file.path, spelling))
            first = seen.setdefault(spelling if test.value is None else test.value, test)
            if first is not test:
                yield _defect(first, test)


def _statement_chains(file: CppFile) -> Iterator[list[tuple[int, str]]]:
    for head in file.nodes("if_statement"):
        if head.parent and head.parent.type != "else_clause":
            tests = [
                known.node for condition in _conditions(head) for known in implied(condition, False) if not known.holds
            ]
            calls = [call for call in tests if callee(call) == KEY_TEST and arguments(call)]
            if len({tuple(file.branches_at(line(call))) for call in calls}) == 1:
                yield [(line(call), compact(arguments(call)[0])) for call in calls]


def _conditions(statement: Node | None) -> Iterator[Node]:
    while statement and statement.type == "if_statement":
        condition, _, statement = branches_of(statement)
        yield condition


def _directive_chains(file: CppFile) -> Iterator[list[tuple[int, str]]]:
    by_end: dict[int, list[tuple[int, str]]] = {}
    for branch in file.branches:
        matches = map(_PLAIN_COMPARISON.fullmatch, (branch.condition or "").split("||"))
        by_end[branch.end] = by_end.pop(branch.start, []) + [(branch.start, match[1]) for match in matches if match]
    yield from by_end.values()


def _defect(first: KeyTest, second: KeyTest) -> Defect:
    key = second.spelling if second.value is None else str(second.value)
    return Defect(
        path=second.path,
        line=second.line,
        subject=key,
        title=Text(f"The dispatch tests tiling key {key} twice", f"分发逻辑重复判断了 tiling key {key}"),
        body=Text(
            f"{code(second.spelling)} has the value that {code(first.spelling)} on line {first.line} already took, "
            "so this test never selects anything. If another key was meant, that key has no kernel.",
            f"{code(second.spelling)} 与第 {first.line} 行已判断过的 {code(first.spelling)} 取值相同，"
            "此处的判断永远不会生效。如果本意是另一个 key，那个 key 就没有对应的 kernel。",
        ),
        advice=Text("Test the key that was meant, or remove the repeat.", "改为判断本意的 key，或删除重复的判断。"),
        evidence=(Evidence(first.path, first.line, Text("first tested here", "首次判断在此")),),
    )


RULE = FileRule(
    id="tiling-key-tested-twice",
    category="tiling-key",
    priority="P1",
    roles=["kernel"],
    check=check,
    supersedes=("duplicate-operand", "repeated-condition"),
)
