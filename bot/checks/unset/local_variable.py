"""A local variable is read on a path that never sets it.

Reports a number, flag, status or pointer that is declared without a value and then read before any assignment (P1),
or read after branches that set it for some values of a selector only, with no `else` or `default` (P3, on the host).

Leaves alone a variable that is first handed to a function or has its address taken, `if constexpr` chains, branches
whose conditions may cover every case, and reads that are themselves conditional.
"""

from collections.abc import Iterator

from tree_sitter import Node

from bot.checks.rule import Defect, FileRule, SourceFile
from bot.checks.unset.scalars import is_read, is_unset_scalar
from bot.findings import Evidence
from bot.syntax.cpp import CppFile
from bot.syntax.declarations import Variable, variables
from bot.syntax.flow import LOOPS, always_returns, branches_of, implied
from bot.syntax.nodes import ancestors, contains, field, line, operator, text
from bot.text import Text, code

_BRANCHING = ("if_statement", "switch_statement")


def check(source: SourceFile) -> Iterator[Defect]:
    file = source.code.cpp(source.path)
    for declaration in file.nodes("declaration"):
        block = declaration.parent
        if block and block.type == "compound_statement" and b"=" not in (declaration.text or b""):
            for variable in filter(is_unset_scalar, variables(declaration)):
                yield from _check_variable(source, file, variable, block)


def _check_variable(source: SourceFile, file: CppFile, variable: Variable, block: Node) -> Iterator[Defect]:
    spelling, after = variable.name.encode(), variable.node.end_byte
    mentions = [
        node for node in file.nodes("identifier", within=block) if node.text == spelling and node.start_byte > after
    ]
    read = next(filter(is_read, mentions), None)
    if read is None or file.root.has_error or file.branches_at(line(read)):
        return
    writes = [node for node in mentions if node.start_byte < read.start_byte]
    around = [outer for outer in ancestors(read) if contains(block, outer) and outer != block]
    if not writes:
        loops = [outer for outer in around if outer.type in LOOPS]
        if not any(contains(loop, node) and not is_read(node) for loop in loops for node in mentions):
            yield _defect(source, variable, read, None)
    elif source.role != "kernel" and not any(_is_skipped_by(outer, read) for outer in around):
        statements = [child for child in block.named_children if any(contains(child, node) for node in writes)]
        if all(_leaves_a_gap(statement, writes) and not contains(statement, read) for statement in statements):
            yield _defect(source, variable, read, statements[0])


def _is_skipped_by(outer: Node, read: Node) -> bool:
    is_choice = outer.type in (*_BRANCHING, *LOOPS, "conditional_expression", "lambda_expression")
    return is_choice and not contains(field(outer, "condition"), read)


def _leaves_a_gap(statement: Node, writes: list[Node]) -> bool:
    """Whether a `switch`, or a chain of `if (x == A)`, lets some other value through without an assignment."""
    if statement.type == "switch_statement":
        cases = (field(statement, "body") or statement).named_children
        rest = next((case for case in cases if case.type == "case_statement" and not field(case, "value")), None)
        return rest is None or (rest == cases[-1] and _falls_out(rest, writes))
    rest = statement
    while rest and rest.type == "if_statement":
        condition, _, alternative = branches_of(rest)
        is_filled = any(contains(condition, node) for node in writes)
        if is_filled or not _selects(condition) or any(child.type == "constexpr" for child in rest.children):
            return False
        rest = alternative
    return rest != statement and (rest is None or _falls_out(rest, writes))


def _falls_out(branch: Node, writes: list[Node]) -> bool:
    return not always_returns(branch) and not any(contains(branch, node) for node in writes)


def _selects(condition: Node) -> bool:
    tests = [found.node for either in implied(condition, False) for found in implied(either.node, True)]
    return all(operator(test) == "==" and text(test.named_children[-1]) not in ("true", "false") for test in tests)


def _defect(source: SourceFile, variable: Variable, read: Node, choice: Node | None) -> Defect:
    name = code(variable.name)
    evidence = [Evidence(source.path, line(variable.node), Text("Declared without a value", "声明时没有初值"))]
    if choice is None:
        body = Text(
            f"Nothing assigns {name} between its declaration and this read.", f"{name} 从声明到这里都没有被赋值。"
        )
    else:
        evidence.append(Evidence(source.path, line(choice), Text("Set for some values only", "只有部分取值会赋值")))
        body = Text(
            f"{name} is set only in the branches for particular values. For any other, it holds whatever was on the "
            "stack when it is read here.",
            f"{name} 只在特定取值的分支中赋值。遇到其他取值时，这里读到的是栈上的残留数据。",
        )
    return Defect(
        path=source.path,
        line=line(read),
        subject=variable.name,
        root_cause=f"{source.path}:{line(choice)}" if choice else None,
        priority="P3" if choice else None,
        title=Text(f"{name} may be read before it is set", f"{name} 可能未赋值就被读取"),
        body=body,
        advice=Text(
            "Give it a value where it is declared, or fail on the cases that are not handled.",
            "请在声明时赋初值，或对未处理的情况返回错误。",
        ),
        evidence=tuple(evidence),
    )


RULE = FileRule(id="variable-may-be-unset", category="uninit", priority="P1", check=check)
