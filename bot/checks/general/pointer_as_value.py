"""A pointer to a `bool` is used where its value was meant.

Reports such a pointer that is cast or assigned to a `bool`, or tested for truth, after it is known not to be null: the
result is always true. Attribute getters return pointers, so this is a common slip with them. It is P3 where the
result only goes into a field of the file's own struct that nothing reads.

Leaves alone a first test for null, and a repeated one that guards a dereference.
"""

from collections.abc import Iterator

from tree_sitter import Node

from bot.checks.null.reading import null_test
from bot.checks.places import HOST_ROLES
from bot.checks.rule import Defect, FileRule, SourceFile
from bot.syntax.cpp import CppFile
from bot.syntax.declarations import variables
from bot.syntax.flow import conditions_at, is_stale
from bot.syntax.nodes import ancestor, cast_parts, compact, field, last_name, line, operator, strip_parens, text
from bot.syntax.types import CType, type_of
from bot.text import Text, code


def check(source: SourceFile) -> Iterator[Defect]:
    file = source.code.cpp(source.path)
    for function in file.functions:
        if not any(mark in text(function.body) for mark in ("bool>", "GetBool", "bool*", "bool *")):
            continue
        declared = (variable for node in function.nodes("declaration") for variable in variables(node))
        names = {found.name for found in declared if found.value and (found.pointers or found.type == "auto")}
        for use in function.nodes("identifier"):
            if text(use) in names and _is_taken_as_truth(source, use) and _is_checked_flag(source, file, use):
                name = code(text(use))
                yield Defect(
                    path=source.path,
                    line=line(use),
                    subject=text(use),
                    priority="P3" if _fills_an_unread_field(file, use) else None,
                    title=Text(
                        f"The pointer {name} is used instead of its value", f"此处使用的是指针 {name} 而不是它指向的值"
                    ),
                    body=Text(
                        f"{name} is not null here, so this is true even when the value it points to is false.",
                        f"{name} 在此处必定非空，因此即使它指向的值为 false，这里的结果也是 true。",
                    ),
                    advice=Text(f"Write {code('*' + text(use))}.", f"请改为 {code('*' + text(use))}。"),
                )


def _is_taken_as_truth(source: SourceFile, use: Node) -> bool:
    outer = use.parent
    while outer and outer.type in ("parenthesized_expression", "argument_list"):
        outer = outer.parent
    if outer is None:
        return False
    if parts := cast_parts(outer):
        return text(parts[0]) == "bool"
    if outer.type in ("assignment_expression", "init_declarator"):
        target = outer.named_children[0]
        return target != use and type_of(source.code, source.code.cpp(source.path), target) == CType("bool")
    is_tested = outer.type == "condition_clause" or operator(outer) in ("!", "&&", "||")
    if is_tested or (outer.type == "conditional_expression" and strip_parens(outer.named_children[0]) == use):
        around = ancestor(use, "if_statement", "declaration", "expression_statement", "return_statement")
        return f"*{text(use)}" not in compact(around) and "null" not in text(around).lower()
    return False


def _is_checked_flag(source: SourceFile, file: CppFile, use: Node) -> bool:
    if type_of(source.code, file, use) != CType("bool", 1):
        return False
    return any(
        (tested := null_test(known.node))
        and text(tested[0]) == text(use)
        and tested[1] != known.holds
        and not is_stale(file, known, use)
        for known in conditions_at(use)
    )


def _fills_an_unread_field(file: CppFile, use: Node) -> bool:
    target = field(ancestor(use, "assignment_expression"), "left")
    if target is None or target.type != "field_expression" or not file.path.endswith(".cpp"):
        return False
    name = last_name(target)
    is_own = any(text(field(node, "declarator")) == name for node in file.nodes("field_declaration"))
    accesses = (node for node in file.nodes("field_expression") if last_name(node) == name)
    return is_own and all(field(node.parent, "left") == node and operator(node.parent) == "=" for node in accesses)


RULE = FileRule(id="pointer-used-as-value", category="logic", priority="P1", check=check, roles=HOST_ROLES)
