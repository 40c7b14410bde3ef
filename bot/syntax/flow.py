"""Control flow inside one C++ function: what is known at a node, what exits, and what is assigned."""

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from bot.syntax.cpp import CppFile
from bot.syntax.logs import is_assertion_name
from bot.syntax.nodes import ancestors, callee, compact, contains, field, operator, strip_parens, text, walk
from bot.syntax.parsed import per_file

LOOPS = ("for_statement", "for_range_loop", "while_statement", "do_statement")
_JUMPS = frozenset({"break_statement", "continue_statement", "goto_statement"})
_RETURNS = frozenset({"return_statement", "throw_statement", "co_return_statement"})
_NEVER_RETURN = frozenset({"abort", "exit", "_exit", "terminate", "Trap", "trap", "__builtin_unreachable"})
_SEQUENCES = ("compound_statement", "case_statement", "preproc_if", "preproc_el")


class Condition(NamedTuple):
    """An expression whose truth is known. `!`, and `&&` or `||` where they decide both sides, are taken apart."""

    node: Node
    holds: bool


class Assignment(NamedTuple):
    target: Node
    operator: str
    """`=` (also for an initialiser), `+=` and the like, `++`, `--`, or `&` where the address is taken."""
    value: Node | None
    node: Node


def implied(condition: Node, holds: bool) -> list[Condition]:
    """What follows from a condition being true or false."""
    known, pending = [], [(condition, holds)]
    while pending:
        node, holds = pending.pop()
        node = strip_parens(node)
        sign = operator(node)
        if sign in ("!", "not"):
            pending.append((node.named_children[0], not holds))
        elif sign in (("&&", "and") if holds else ("||", "or")):
            pending += [(operand, holds) for operand in reversed(node.named_children)]
        else:
            known.append(Condition(node, holds))
    return known


def conditions_at(node: Node) -> list[Condition]:
    """From enclosing branches, loops, `?:`, `&&` and `||`, and earlier guards that exit. Nearest first.

    A condition is listed even if its variables were assigned since it was tested: see `is_stale`.
    """
    known: list[Condition] = []
    inner = node
    for outer in ancestors(node):
        if outer.type == "function_definition":
            break
        if outer.type.startswith(_SEQUENCES):
            # The statements of an `#if` branch do not run before its `#else`.
            if not inner.type.startswith("preproc_el"):
                earlier = [child for child in outer.named_children if child.end_byte <= inner.start_byte]
                known += [condition for statement in reversed(earlier) for condition in conditions_after(statement)]
        else:
            known += _entering(outer, inner)
        inner = outer
    return known


def _entering(outer: Node, inner: Node) -> list[Condition]:
    if outer.type == "binary_expression":
        sign, left = operator(outer), outer.named_children[0]
        return implied(left, sign in ("&&", "and")) if sign in ("&&", "and", "||", "or") and inner != left else []
    condition = field(outer, "condition")
    if condition is None or outer.type in ("do_statement", "switch_statement"):
        return []
    if inner in (field(outer, "consequence"), field(outer, "body"), field(outer, "update")):
        return implied(condition, True)
    return implied(condition, False) if inner == field(outer, "alternative") else []


def conditions_after(statement: Node) -> list[Condition]:
    """What is known once execution has got past a statement."""
    if statement.type == "compound_statement":
        return [known for child in reversed(statement.named_children) for known in conditions_after(child)]
    if statement.type == "do_statement" and not _breaks(body := statement.named_children[0]):
        return conditions_after(body)
    if statement.type == "expression_statement" and statement.named_child_count:
        call = statement.named_children[0]
        # An assertion may be followed by a streamed message: `CHECK(p) << "no p"`.
        while operator(call) == "<<":
            call = call.named_children[0]
        listed = field(call, "arguments") if is_assertion_name(callee(call)) else None
        return implied(listed.named_children[0], True) if listed and listed.named_child_count else []
    known: list[Condition] = []
    while statement.type == "if_statement":
        condition, consequence, alternative = branches_of(statement)
        if not always_exits(consequence):
            is_required = alternative and always_exits(alternative)
            return [*conditions_after(consequence), *implied(condition, True), *known] if is_required else known
        known = [*implied(condition, False), *known]
        if alternative is None:
            break
        statement = alternative
    return known


def branches_of(statement: Node) -> tuple[Node, Node, Node | None]:
    """The condition of an `if` without its parentheses, what runs if it holds, and what runs otherwise."""
    alternative = field(statement, "alternative")
    return (
        strip_parens(field(statement, "condition") or statement),
        field(statement, "consequence") or statement.named_children[-1],
        alternative.named_children[-1] if alternative and alternative.named_child_count else None,
    )


def always_exits(statement: Node) -> bool:
    """Whether the next statement is never reached: by `return`, `throw`, `break`, `continue` or `goto`."""
    return _leaves(statement, by_jumping=True)


def always_returns(statement: Node) -> bool:
    """Whether every path leaves the function, or never ends."""
    return _leaves(statement, by_jumping=False)


def _leaves(statement: Node, by_jumping: bool) -> bool:
    while statement.type == "if_statement":
        _, consequence, alternative = branches_of(statement)
        if alternative is None or not _leaves(consequence, by_jumping):
            return False
        statement = alternative
    kind, children = statement.type, statement.named_children
    if kind in _RETURNS or kind in _JUMPS:
        return kind in _RETURNS or by_jumping
    if kind == "expression_statement":
        return bool(children) and callee(children[0]) in _NEVER_RETURN
    if kind.startswith(("preproc_if", "preproc_elif")):
        alternative = field(statement, "alternative")
        own = [child for child in children if child != alternative]
        return bool(alternative and _leaves(alternative, by_jumping)) and any(_leaves(c, by_jumping) for c in own)
    if kind in ("compound_statement", "preproc_else", "labeled_statement", "attributed_statement", "case_statement"):
        return any(_leaves(child, by_jumping) for child in reversed(children))
    if kind == "try_statement":
        return all(_leaves(field(child, "body") or child, by_jumping) for child in children)
    return (kind in LOOPS or kind == "switch_statement") and _never_completes(statement)


def _never_completes(statement: Node) -> bool:
    body = field(statement, "body")
    if body is None or _breaks(body):
        return False
    if statement.type == "switch_statement":
        cases = [child for child in body.named_children if child.type == "case_statement"]
        return any(field(case, "value") is None for case in cases) and always_returns(cases[-1])
    condition = field(statement, "condition")
    is_endless = text(strip_parens(condition)) in ("true", "1") if condition else statement.type == "for_statement"
    return is_endless or (statement.type == "do_statement" and always_returns(body))


def _breaks(body: Node) -> bool:
    pending = [body]
    while pending:
        node = pending.pop()
        if node.type == "break_statement":
            return True
        if node.type not in (*LOOPS, "switch_statement") and not node.type.endswith("expression"):
            pending += node.named_children
    return False


def assignments(file: CppFile, name: str, within: Node | None = None) -> list[Assignment]:
    """Writes to a variable or a path such as `data.rows`, in source order. `this->` is ignored.

    A variable that is passed to a function by reference may also change, which is not listed.
    """
    found = _assignments(file).get(name.removeprefix("this->"), [])
    return [assignment for assignment in found if within is None or contains(within, assignment.node)]


@per_file
def _assignments(file: CppFile) -> dict[str, list[Assignment]]:
    by_name: dict[str, list[Assignment]] = {}
    for assignment in _writes(file):
        by_name.setdefault(compact(assignment.target).removeprefix("this->"), []).append(assignment)
    return by_name


def _writes(file: CppFile) -> Iterator[Assignment]:
    kinds = ("assignment_expression", "update_expression", "pointer_expression", "init_declarator", "field_initializer")
    for node in file.nodes(*kinds):
        target, value = node.named_children[0], node.named_children[-1]
        if node.type in ("init_declarator", "field_initializer"):
            while target.type.endswith("_declarator") and target.named_child_count:
                target = field(target, "declarator") or target.named_children[0]
            is_wrapped = value.type in ("argument_list", "initializer_list") and value.named_child_count == 1
            yield Assignment(target, "=", value.named_children[0] if is_wrapped else value, node)
        elif operator(node) != "*":
            yield Assignment(strip_parens(target), operator(node), None if value == target else value, node)


def is_stale(file: CppFile, condition: Condition, node: Node) -> bool:
    """Whether something that a condition reads may have been assigned between its test and the node."""
    loops = [outer for outer in ancestors(node) if outer.type in LOOPS and not contains(outer, condition.node)]
    until = loops[-1].end_byte if loops else node.start_byte
    names = {compact(part) for part in walk(condition.node) if part.type in ("identifier", "field_expression")}
    return any(
        condition.node.end_byte <= write.node.start_byte and write.node.end_byte <= until
        for name in names
        for write in assignments(file, name)
    )
