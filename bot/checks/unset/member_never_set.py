"""A class reads a member that nothing ever sets.

Reports a number, flag or pointer without an initialiser that the class's methods compute with, when no code on that
side of the operator assigns it, takes its address or hands it to a function.

Leaves alone structs, classes outside an operator, and members whose name appears in a macro.
"""

import re
from collections.abc import Iterator

from bot.checks.rule import Defect, FileRule, SourceFile
from bot.checks.tracing import origins_for, other_sites
from bot.checks.unset.scalars import is_read, is_unset_scalar
from bot.findings import Evidence
from bot.operators.dataflow.origins import Origins
from bot.operators.dataflow.sites import Site
from bot.syntax.cpp import CppFile
from bot.syntax.declarations import Class, Variable
from bot.syntax.nodes import last_name, line
from bot.syntax.parsed import per_file
from bot.syntax.scopes import local_variable
from bot.text import Text, code

_ASSIGNED = re.compile(r"(\w+)\s*=(?!=)")


def check(source: SourceFile) -> Iterator[Defect]:
    origins = origins_for(source)
    file = origins.file(source.path)
    for found in (found for found in file.classes if source.operator and found.node.type == "class_specifier"):
        unset = (member for member in found.fields if is_unset_scalar(member) and member.name not in _assigned(file))
        for member in unset:
            if reads := _only_reads(origins, found, member):
                yield _defect(found, member, reads)


@per_file
def _assigned(file: CppFile) -> frozenset[str]:
    """From the text, which also shows macros and code that did not parse."""
    return frozenset(_ASSIGNED.findall(file.outline.code)).union(*(macro.words for macro in file.macros.values()))


def _only_reads(origins: Origins, owner: Class, member: Variable) -> list[Site]:
    """The reads in the class's own methods. Nothing if any mention of the name may be a write."""
    files = origins.files(owner.file.path, member.name)
    if any(member.name in _assigned(file) for file in files):
        return []
    uses = [site for file in files for site in _mentions(file, member.name)]
    if not all(is_read(site.node) for site in uses):
        return []
    own = (site for site in uses if site.function and site.function.owner == owner.name)
    return [site for site in own if site.text.removeprefix("this->") == member.name]


def _mentions(file: CppFile, name: str) -> Iterator[Site]:
    for node in file.nodes("identifier", "field_expression", "field_initializer"):
        is_named = last_name(node.named_children[0] if node.type == "field_initializer" else node) == name
        if is_named and file.function_at(node) and not (node.type == "identifier" and local_variable(node)):
            yield Site(file, node)


def _defect(owner: Class, member: Variable, reads: list[Site]) -> Defect:
    name, first = code(member.name), reads[0]
    declared = Evidence(owner.file.path, line(member.node), Text("Declared without a value", "声明时没有初值"))
    return Defect(
        path=first.path,
        line=first.line,
        subject=f"{owner.name}::{member.name}",
        root_cause=f"{owner.file.path}, {owner.name}",
        title=Text(f"{name} is read but never set", f"{name} 被读取但从未赋值"),
        body=Text(
            f"{code(owner.name)} declares {name} without a value, and no code of the operator assigns it, "
            "so this reads whatever was in that memory before.",
            f"{code(owner.name)} 声明 {name} 时没有初值，算子代码中也没有任何赋值，这里读到的是内存中的残留数据。",
        ),
        advice=Text("Set it during initialisation, or remove it.", "请在初始化时赋值，或将其删除。"),
        evidence=(declared, *other_sites(first, reads)),
    )


RULE = FileRule(
    id="member-never-set", category="uninit", priority="P2", check=check, roles=("tiling", "host", "kernel")
)
