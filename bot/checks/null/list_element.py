"""The tensors in a caller's `aclTensorList` are dereferenced, and only the list itself is checked for null.

Leaves a file alone if it tests any list element, or passes an element to a function whose name says that it checks.
"""

import re
from collections.abc import Iterator

from tree_sitter import Node

from bot.checks.null.reading import null_test
from bot.checks.rule import Defect, FileRule, SourceFile
from bot.syntax.cpp import CppFile
from bot.syntax.flow import implied
from bot.syntax.nodes import arguments, callee, compact, field, line, operator, strip_casts, text
from bot.syntax.scopes import local_variable
from bot.text import Text, code

_ELEMENT = re.compile(r"\(\*(\w+)\)\[.*\]")
_CHECKER = re.compile(r"null|CheckTensor", re.IGNORECASE)


def check(source: SourceFile) -> Iterator[Defect]:
    written = source.code.text(source.path)
    if "aclTensorList" not in written or "GetWorkspaceSize(" not in written or source.path.endswith(".h"):
        return
    file = source.code.cpp(source.path)
    lists = {
        parameter.name
        for function in file.functions
        for parameter in function.parameters
        if function.name.endswith("GetWorkspaceSize") and parameter.type == "aclTensorList"
    }
    dereferenced = (field(node, "argument") for node in file.nodes("field_expression") if operator(node) == "->")
    use = next((node for node in dereferenced if node and _list_of(node) in lists), None)
    if use and not any(map(_may_be_element, _tested(file))):
        name = code(_list_of(use))
        yield Defect(
            path=source.path,
            line=line(use),
            subject=_list_of(use) or "",
            title=Text(f"A null tensor in {name} crashes this API", f"{name} 中含有空指针时该接口会崩溃"),
            body=Text(
                f"Nothing checks the elements of {name}, so a null one gives a segmentation fault, not an error code.",
                f"没有任何地方检查 {name} 的各个元素，其中的空指针会导致段错误，而不是返回错误码。",
            ),
            advice=Text(
                "Check each element, and return `ACLNN_ERR_PARAM_NULLPTR`.",
                "请逐个检查元素，并返回 `ACLNN_ERR_PARAM_NULLPTR`。",
            ),
            witness=f"{_list_of(use)} = {{nullptr}}",
        )


def _list_of(node: Node) -> str | None:
    match = _ELEMENT.fullmatch(compact(strip_casts(node)))
    return match[1] if match else None


def _tested(file: CppFile) -> Iterator[Node]:
    for node in file.nodes("binary_expression", "call_expression"):
        if tested := null_test(node):
            yield tested[0]
    for condition in file.nodes("condition_clause"):
        yield from (known.node for known in implied(condition, False) if not operator(known.node))
    own = {function.name for function in file.functions}
    for call in file.calls(*(name for name in file.called_names if _CHECKER.search(name))):
        yield from (given for given in arguments(call) if text(call.named_children[0]) not in own or _list_of(given))


def _may_be_element(node: Node) -> bool:
    node = strip_casts(node)
    variable = local_variable(node) if node.type == "identifier" else None
    if variable is None:
        return node.type == "subscript_expression" or callee(node) == "at"
    return variable.node.type == "for_range_loop" or "[" in text(variable.value)


RULE = FileRule(id="list-element-unchecked", category="null-deref", priority="P2", check=check, roles={"api"})
