"""State that every build declares and uses is set only in a debug or simulation build.

A member or local that is assigned only under `#if ASCENDC_CPU_DEBUG`, `__CCE_KT_TEST__`, `#ifndef NDEBUG` or the like
passes every test on the CPU and is garbage or zero on the device. Left alone: members that exist only in that build,
state that the `#else` branch or other code also sets, and state with an initialiser of its own.
"""

import re
from collections.abc import Iterator

from tree_sitter import Node

from bot.checks.rule import Defect, FileRule, SourceFile
from bot.findings import Evidence
from bot.syntax.conditionals import Branch
from bot.syntax.cpp import CppFile
from bot.syntax.declarations import Variable
from bot.syntax.flow import assignments
from bot.syntax.nodes import compact, contains, field, last_name, line, operator, text
from bot.syntax.scopes import local_variable
from bot.syntax.types import declaration_of
from bot.text import Text, code

_DEBUG_MACRO = r"(?!NDEBUG)\w*(?:DEBUG|_KT_TEST|_UT_TEST|OP_TEST|UNIT_?TEST|_DUMP)\w*"
_MENTIONS_DEBUG = re.compile(r"#\s*(?:el)?if.*(?:DEBUG|TEST|DUMP)")
_DEBUG_ON = re.compile(rf"(?:defined)?{_DEBUG_MACRO}(?:==1|!=0|>0)?|!(?:defined)?NDEBUG")
_DEBUG_OFF = re.compile(rf"!(?:defined)?{_DEBUG_MACRO}(?:==1)?|{_DEBUG_MACRO}==0|(?:defined)?NDEBUG")


def check(source: SourceFile) -> Iterator[Defect]:
    if not _MENTIONS_DEBUG.search(source.code.outline(source.path).code):
        return
    file, seen = source.code.cpp(source.path), set()
    for write in file.nodes("assignment_expression"):
        target, branch = write.named_children[0], _debug_branch(file, write)
        if branch and operator(write) == "=" and target.type in ("identifier", "field_expression"):
            declared = declaration_of(source.code, file, target)
            is_open = declared is not None and _is_unset_elsewhere(source, target, declared)
            use = _release_use(source, target, write) if is_open else None
            if use and (key := (file.function_at(write), compact(target))) not in seen:
                seen.add(key)
                yield _defect(source.path, target, branch, use)


def _debug_branch(file: CppFile, node: Node) -> Branch | None:
    return next((branch for branch in file.branches_at(line(node)) if _is_debug_only(branch)), None)


def _is_debug_only(branch: Branch) -> bool:
    def alternatives(condition: str) -> list[list[str]]:
        return [part.split("&&") for part in re.sub(r"[\s()]", "", condition).split("||")]

    needs_debug = all(any(map(_DEBUG_ON.fullmatch, terms)) for terms in alternatives(branch.condition or ""))
    earlier = (terms for condition in branch.earlier for terms in alternatives(condition))
    return needs_debug or any(len(terms) == 1 and _DEBUG_OFF.fullmatch(terms[0]) for terms in earlier)


def _is_unset_elsewhere(source: SourceFile, target: Node, declared: Variable) -> bool:
    """Whether the other builds have the variable too, and nothing there gives it a value."""
    file = source.code.cpp(source.path)
    homes = (source.code.cpp(path) for path in source.code.mentioning(source.path, declared.name))
    home = next((other for other in homes if declared.node in other.nodes(declared.node.type)), None)
    if home is None or _debug_branch(home, declared.node) or declared.node.type.endswith("parameter_declaration"):
        return False
    if declared.value and source.code.constant(home.path, declared.value) and declared.node.type != "field_declaration":
        return False
    root = _root(target)
    if local := local_variable(root):
        is_filled = local.value is not None and compact(local.value) not in ("{}", "{0}", "0", "nullptr")
        if is_filled or _debug_branch(file, local.node) or local.node.type != "declaration":
            return False
        writes = [
            write for name in {compact(target), text(root)} for write in assignments(file, name, local.node.parent)
        ]
        return all(
            _debug_branch(file, write.node) or contains(local.node, write.node)
            for write in writes
            if write.operator != "&" or write.target == target or root == target
        )
    written = re.compile(rf"\b{declared.name}\s*(?:[-+|]?=(?!=)|[({{])|&\s*(?:this->)?{declared.name}\b")
    paths = {source.path, home.path, *(source.operator.files("kernel") if source.operator else ())}
    return all(
        any(_is_debug_only(branch) for branch in source.code.cpp(path).branches_at(number))
        or (path, number) == (home.path, line(declared.node))
        for path in paths
        for number, written_line in enumerate(source.code.outline(path).code.split("\n"), 1)
        if written.search(written_line)
    )


def _root(target: Node) -> Node:
    while target.type == "field_expression":
        target = target.named_children[0]
    return target


def _release_use(source: SourceFile, target: Node, write: Node) -> Node | None:
    """Where every build reads the variable, or hands on the struct that holds it."""
    file, root = source.code.cpp(source.path), _root(target)
    local = local_variable(root)
    for node in file.nodes("identifier", "field_identifier", within=local.node.parent if local else None):
        if _debug_branch(file, node) or not file.function_at(node) or (local and node.start_byte < write.end_byte):
            continue
        is_whole = local is not None and text(node) == text(root) and field(node.parent, "argument") != node
        is_passed = local is not None and text(node) == text(root) and operator(node.parent) == "&"
        if text(node) == last_name(target) or is_whole or is_passed:
            return node
    return None


def _defect(path: str, target: Node, branch: Branch, use: Node) -> Defect:
    name = code(text(target))
    condition = code(f"#if {branch.condition}" if branch.condition else f"#else of {branch.earlier[0]}")
    return Defect(
        path=path,
        line=line(target),
        subject=compact(target),
        title=Text(f"{name} is set only in the debug build", f"{name} 只在调试构建中赋值"),
        body=Text(
            f"Its only assignment is under {condition}, yet every build declares it and line {line(use)} uses it. "
            "Debug runs pass, while the release build goes on without the value.",
            f"它唯一的赋值位于 {condition} 之下，但所有构建都声明了它，第 {line(use)} 行也会用到。"
            "调试运行一切正常，正式构建却拿不到这个值。",
        ),
        advice=Text("Move the assignment out of the conditional branch.", "把赋值移到条件编译分支之外。"),
        evidence=(
            Evidence(path, branch.start, Text("the debug-only branch starts here", "仅调试构建的分支从此开始")),
            Evidence(path, line(use), Text("every build uses it here", "所有构建都在此使用它")),
        ),
    )


RULE = FileRule(id="set-only-in-debug-build", category="build-variant", priority="P1", check=check)
