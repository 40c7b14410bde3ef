"""A loop adjusts one variable, while its exit test depends only on others that it never changes.

Such a loop ends after one round or never. It is typically a copy of a loop that fitted another variable. Reports a
`while` whose body only does arithmetic; leaves alone loops with other calls, other exits, or reads through a pointer.
"""

import re
from collections.abc import Iterator

from tree_sitter import Node

from bot.checks.rule import Defect, FileRule, SourceFile
from bot.syntax.nodes import NAMED_CASTS, callee, compact, end_line, line, operator, text, walk
from bot.text import Text, code

_ARITHMETIC = re.compile(r"(?:Ceil|Floor|Align|Round)\w*|min|max|Min|Max|abs|\w+_t")
_STEPS = ("assignment_expression", "init_declarator", "update_expression")
_OPAQUE = frozenset(
    {"pointer_expression", "subscript_expression", "break_statement", "return_statement", "if_statement"}
)


def check(source: SourceFile) -> Iterator[Defect]:
    for loop in source.code.cpp(source.path).nodes("while_statement"):
        parts = list(walk(loop))
        if loop.has_error or not all(map(_is_arithmetic, parts)):
            continue
        inputs = _inputs_by_target([part for part in parts if part.type in _STEPS])
        stepped = sorted(name for name in inputs if name in _reachable(inputs[name], inputs))
        tested = _names(loop.named_children[0])
        if stepped and tested and _reachable(tested, inputs).isdisjoint(stepped):
            name, condition = code(stepped[0]), code(text(loop.named_children[0].named_children[-1]))
            yield Defect(
                path=source.path,
                line=line(loop),
                end_line=min(line(loop) + 5, end_line(loop)),
                subject=stepped[0],
                title=Text(f"This loop's exit test does not depend on {name}", f"该循环的退出条件与 {name} 无关"),
                body=Text(
                    f"Each round changes {name}, but {condition} is computed from values that stay the same. The loop "
                    "stops at once or never.",
                    f"每一轮都会修改 {name}，但 {condition} 只取决于不变的值，循环要么立即结束，要么永不结束。",
                ),
                advice=Text(f"Compute the test from {name}.", f"请根据 {name} 计算退出条件。"),
            )


def _is_arithmetic(node: Node) -> bool:
    name = callee(node)
    return node.type not in _OPAQUE and (not name or name in NAMED_CASTS or _ARITHMETIC.fullmatch(name) is not None)


def _names(node: Node) -> set[str]:
    return {
        compact(part).removeprefix("this->") for part in walk(node) if part.type in ("identifier", "field_expression")
    }


def _inputs_by_target(steps: list[Node]) -> dict[str, set[str]]:
    inputs: dict[str, set[str]] = {}
    for step in steps:
        read = step.named_children[-1] if operator(step) in ("=", "") else step
        inputs.setdefault(compact(step.named_children[0]).removeprefix("this->"), set()).update(_names(read))
    return inputs


def _reachable(names: set[str], inputs: dict[str, set[str]]) -> set[str]:
    reached = list(names)
    for name in reached:
        reached += inputs.get(name, set()).difference(reached)
    return set(reached)


RULE = FileRule(id="loop-ignores-its-variable", category="logic", priority="P1", check=check)
