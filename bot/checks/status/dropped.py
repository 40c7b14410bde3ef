"""A function reports a failure, and its caller carries on as if it had succeeded.

Reports a call whose status is thrown away, or stored and never read, where the callee's body can be seen to fail: it
returns an error code, or logs an error and returns `false`. So do the launcher macros and `ViewCopy`. It is P3
where the callee fails only on a null pointer, a zero parameter or chip figure, a failed step of its own, or in a last
`else` without a log.

Leaves alone callees that cannot fail, results that are discarded on purpose with `(void)`, and a call that the next
statement repeats and tests.
"""

from collections.abc import Iterator

from tree_sitter import Node

from bot.checks.places import HOST_ROLES
from bot.checks.rule import Defect, FileRule, SourceFile
from bot.checks.status.failures import Failure, failures
from bot.findings import Evidence
from bot.syntax.declarations import Function
from bot.syntax.flow import LOOPS, assignments
from bot.syntax.nodes import ancestor, callee, compact, contains, end_line, field, line, operator, text
from bot.syntax.scopes import local_variable
from bot.syntax.types import called_definition
from bot.text import Text, code

_BLOCKS = ("compound_statement", "case_statement")
_TOOLKIT_CALLS = frozenset({"ADD_TO_LAUNCHER_LIST_AICORE", "ADD_TO_LAUNCHER_LIST_AICPU", "INFER_SHAPE", "ViewCopy"})


def check(source: SourceFile) -> Iterator[Defect]:
    for function in source.code.cpp(source.path).functions:
        dropped = [
            (call, failure)
            for call in _unused_results(function)
            if (failure := _worst_failure(source, function, call)) or callee(call) in _TOOLKIT_CALLS
        ]
        if dropped:
            dropped.sort(key=lambda found: found[1] is None or found[1].is_defensive)
            yield _defect(function, *dropped[0], [call for call, _ in dropped[1:]])


def _unused_results(function: Function) -> Iterator[Node]:
    for node in function.nodes("expression_statement", "init_declarator"):
        if not node.named_child_count:
            continue
        inner = node if node.type == "init_declarator" else node.named_children[0]
        if inner.type == "call_expression":
            if not _is_tested_next(node, inner):
                yield inner
        elif inner is node or operator(inner) == "=":
            target, value = inner.named_children[0], inner.named_children[-1]
            if callee(value) and _is_named_like_a_status(target) and not _is_read(function, target, inner):
                yield value


def _is_tested_next(statement: Node, call: Node) -> bool:
    following = statement.next_named_sibling
    is_guard = following is not None and following.type == "if_statement"
    return is_guard and compact(call) in compact(field(following, "condition"))


def _is_named_like_a_status(target: Node) -> bool:
    return target.type == "identifier" and any(word in text(target).lower() for word in ("ret", "stat", "res", "err"))


def _is_read(function: Function, target: Node, write: Node) -> bool:
    name, file = text(target), function.file
    scope = ancestor(write, *LOOPS)
    later = (
        node
        for node in file.nodes("identifier", within=function.body)
        if (node.start_byte >= write.end_byte or contains(scope, node)) and text(node) == name
    )
    writes = {found.target.id: found for found in assignments(file, name, function.body) if found.operator == "="}
    for node in later:
        if node.id not in writes:
            return True
        again = writes[node.id]
        is_overwritten = (
            node != target and ancestor(node, *_BLOCKS) == ancestor(write, *_BLOCKS) and _is_plain(again.node)
        )
        if is_overwritten and scope is None and name not in text(again.value):
            break
    variable = local_variable(target)
    return variable is None or variable.is_reference or "unused" in text(variable.node)


def _is_plain(assignment: Node) -> bool:
    """Whether it is a statement of its block, rather than the body of an `if` without braces."""
    statement = assignment.parent
    return statement is not None and statement.parent is not None and statement.parent.type in _BLOCKS


def _worst_failure(source: SourceFile, caller: Function, call: Node) -> Failure | None:
    if callee(call).isupper():
        return None
    function = called_definition(source.code, caller.file, call)
    found = failures(source.code, function) if function else ()
    return min(found, key=lambda failure: failure.is_defensive, default=None)


def _defect(caller: Function, call: Node, failure: Failure | None, others: list[Node]) -> Defect:
    path, name, outer = caller.file.path, code(callee(call)), code(caller.name)
    evidence = [
        Evidence(
            path, line(other), Text(f"so is that of {code(callee(other))}", f"{code(callee(other))} 的返回值同样被忽略")
        )
        for other in others
    ]
    if failure:
        fails = Text(f"{code(failure.function.name)} fails here", f"{code(failure.function.name)} 在此处返回失败")
        evidence.insert(0, Evidence(failure.function.file.path, line(failure.statement), fails))
    return Defect(
        path=path,
        line=line(call),
        end_line=end_line(field(call, "arguments") or call),
        subject=callee(call),
        priority="P2" if failure and not failure.is_defensive else "P3",
        title=Text(f"The status of {name} is ignored", f"{name} 的返回状态被忽略"),
        body=Text(
            f"When {name} fails, {outer} carries on with whatever it left undone, and the failure reaches no caller.",
            f"{name} 失败时，{outer} 仍会带着未完成的结果继续执行，失败不会传递给任何调用方。",
        ),
        advice=Text("Test the result and return the failure.", "请检查返回值，并在失败时返回错误。"),
        evidence=tuple(evidence),
        root_cause=f"{path} {callee(call)}" if failure else None,
    )


RULE = FileRule(id="status-dropped", category="unchecked-status", priority="P2", check=check, roles=HOST_ROLES)
