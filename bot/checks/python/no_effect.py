"""A Python statement that was meant to raise, assert or assign, and does nothing.

It reports an exception that is built and not raised, a comparison or `allclose` whose answer is dropped, and a string
method called for an effect that it does not have. In tests too, where the missing `assert` makes a test always pass.

It leaves alone statements in a short `try` or under `pytest.raises`, which are there to provoke an error.
"""

import re
from collections.abc import Iterator
from typing import get_args

from tree_sitter import Node

from bot.checks.python.expressions import called, plain_string, positional
from bot.checks.rule import Defect, FileRule, SourceFile
from bot.operators.layout import Role
from bot.syntax.nodes import compact, line, text
from bot.text import Text, code

_EXCEPTION = re.compile(r"(?:[\w.]+\.)?(?:[A-Z]\w*)?(?:Error|Exception)")
_ANSWERS = re.compile(r"(?:np|numpy|torch|math)\.(?:allclose|isclose|equal|array_equal)")
# Not `rstrip`: styled-text classes have one that works in place.
_STRING_METHODS = frozenset({"strip", "lstrip", "removeprefix", "removesuffix"})

_NOT_RAISED = Text(
    "The exception is built but not raised, so execution goes on.", "异常只被构造而没有抛出，程序会继续执行。"
)
_NOT_USED = Text("The answer is dropped, so nothing is checked or assigned.", "比较结果被丢弃，既没有校验也没有赋值。")
_NOT_KEPT = Text("Strings never change; the new one is dropped.", "字符串不可变，返回的新字符串被丢弃了。")
_ADVICE = {
    _NOT_RAISED: Text("Put `raise` before it.", "请在前面加上 `raise`。"),
    _NOT_USED: Text(
        "Put `assert` before it, or use `=` if it should assign.", "请在前面加上 `assert`；若本意是赋值，请改用 `=`。"
    ),
    _NOT_KEPT: Text("Assign the result.", "请保存返回值。"),
}


def check(file: SourceFile) -> Iterator[Defect]:
    parsed = file.code.python(file.path)
    for statement in parsed.nodes("expression_statement"):
        expression = statement.named_children[0]
        fault = _fault(expression)
        if fault and not parsed.root.has_error and not _may_provoke_an_error(statement):
            yield Defect(
                path=file.path,
                line=line(statement),
                subject=compact(expression),
                title=Text(f"{code(text(expression), 60)} has no effect", f"{code(text(expression), 60)} 不起任何作用"),
                body=fault,
                advice=_ADVICE[fault],
                category="tests" if file.role == "test" else None,
            )


def _fault(expression: Node) -> Text | None:
    name = called(expression)
    given = positional(expression) if name else []
    if _EXCEPTION.fullmatch(name) and given and _is_an_exception(name):
        return _NOT_RAISED
    if expression.type == "comparison_operator" or _ANSWERS.fullmatch(name):
        return _NOT_USED
    owner, _, method = name.rpartition(".")
    on_literals = all(plain_string(argument) is not None for argument in given)
    replaces = method == "replace" and len(given) == 2 and owner != "os" and "inplace" not in text(expression)
    return _NOT_KEPT if owner and on_literals and (method in _STRING_METHODS or replaces) else None


def _is_an_exception(name: str) -> bool:
    """Code in Google's style also has functions and methods such as `ReportError`."""
    return "." not in name and not re.match(
        r"(?:Log|Print|Report|Raise|Throw|Set|Add|On|Handle|Check|Show|Emit)[A-Z]", name
    )


def _may_provoke_an_error(statement: Node) -> bool:
    owner = statement.parent.parent if statement.parent else None
    if owner and owner.type == "with_statement":
        return bool(re.search("raises|warns|suppress", text(owner.named_children[0]), re.IGNORECASE))
    return bool(owner and owner.type == "try_statement" and statement.parent and statement.parent.named_child_count < 3)


RULE = FileRule(
    id="python-no-effect", category="logic", priority="P2", check=check, languages=("python",), roles=get_args(Role)
)
