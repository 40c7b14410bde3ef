"""A kernel uses a tiling field that the host never sets.

Reports a field of a tiling struct that the kernel reads and that no host code of the operator sets, although it sets
most of the struct's other fields. The kernel gets zero or stale bytes.

Leaves alone structs that shared code outside the operator fills, fields that the kernel only copies and never uses,
and fields that the kernel sets itself.
"""

import re
from collections.abc import Iterator

from bot.checks.rule import Defect, OperatorRule
from bot.findings import Evidence
from bot.operators.dataflow.origins import Origins, origins_of
from bot.operators.dataflow.sites import Site, name_of, writes_by_name
from bot.operators.operator import Operator
from bot.syntax.declarations import Class, Variable
from bot.syntax.integers import integer_type
from bot.syntax.languages import language_of
from bot.syntax.nodes import ancestor, contains, field, last_name, line
from bot.syntax.types import declaration_of
from bot.text import Text, code

_MAX_COPIES = 3
_STRUCT = re.compile(r"BEGIN_TILING_DATA_DEF|(?:struct|class)\s+\w*Tiling\w*Data")
_STORE = re.compile(r"(?:\.|->|\bset_)\s*(?:set_)?(\w+)")


def check(operator: Operator) -> Iterator[Defect]:
    origins, outline = origins_of(operator), operator.code.outline
    hosts = [path for path in operator.files("tiling", "host") if language_of(path) == "cpp"]
    kernels = [path for path in operator.files("kernel") if language_of(path) == "cpp"]
    reached = {header for path in hosts for header in operator.code.include_closure(path)}
    mentioned = {name for path in reached for name in _STORE.findall(outline(path).code)}
    for path in (path for path in [*hosts, *kernels] if path in reached and _STRUCT.search(outline(path).code)):
        for struct in (found for found in origins.file(path).classes if _is_tiling_struct(found)):
            unset = [member for member in struct.fields if member.name not in mentioned and _is_number(member)]
            if 2 * len(unset) < len(struct.fields):
                used = [(member, use) for member in unset for use in _uses(origins, kernels, member)[:1]]
                yield from [_defect(struct, used)] if used else []


def _is_tiling_struct(found: Class) -> bool:
    return "TilingDef" in found.bases or re.search(r"Tiling\w*Data", found.name) is not None


def _is_number(member: Variable) -> bool:
    return member.value is None and (integer_type(member.type) is not None or member.type in ("float", "bool"))


def _uses(origins: Origins, kernels: list[str], member: Variable) -> list[Site]:
    files = [origins.file(path) for path in kernels if member.name in origins.code.outline(path).words]
    reads = [
        Site(file, node)
        for file in files
        for node in file.nodes("field_expression")
        if last_name(node) == member.name and declaration_of(origins.code, file, node) == member
    ]
    if any(write.target == read.node for read in reads for write in writes_by_name(read.file).get(member.name, [])):
        return []
    return [read for read in reads if not _is_idle_copy(origins, kernels, read)]


def _is_idle_copy(origins: Origins, kernels: list[str], read: Site, copies: int = _MAX_COPIES) -> bool:
    """`rows_ = tiling->rows;` where `rows_` is not used, or only for more such copies."""
    store = ancestor(read.node, "assignment_expression", "init_declarator")
    if store is None or not copies or not contains(field(store, "right") or field(store, "value"), read.node):
        return False
    name = name_of(store.named_children[0])
    files = (origins.file(path) for path in kernels if name in origins.code.outline(path).words)
    for file in files:
        stores = [store, *(write.target.parent for write in writes_by_name(file).get(name, []))]
        mentions = (node for node in file.nodes("identifier", "field_identifier") if node.text == name.encode())
        uses = (node for node in mentions if file.function_at(node) and not any(contains(at, node) for at in stores))
        if not all(_is_idle_copy(origins, kernels, Site(file, use), copies - 1) for use in uses):
            return False
    return True


def _defect(struct: Class, used: list[tuple[Variable, Site]]) -> Defect:
    member, use = used[0]
    name = code(member.name)
    others = (
        site.evidence(Text(f"Likewise {code(other.name)}", f"{code(other.name)} 同理")) for other, site in used[1:]
    )
    return Defect(
        path=use.path,
        line=use.line,
        subject=f"{struct.name}.{member.name}",
        title=Text(f"The host never sets the tiling field {name}", f"host 侧从未设置 tiling 字段 {name}"),
        body=Text(
            f"The kernel uses {code(use.text)}, but no tiling code assigns {name}, "
            "so it is zero or left over from earlier, whatever the input.",
            f"kernel 使用了 {code(use.text)}，但 tiling 代码没有给 {name} 赋值，无论输入如何，它都是 0 或残留数据。",
        ),
        advice=Text("Set the field in tiling, or remove it.", "请在 tiling 中设置该字段，或将其删除。"),
        evidence=(Evidence(struct.file.path, line(member.node), Text("Declared here", "在此声明")), *others),
    )


RULE = OperatorRule(
    id="tiling-field-never-set", category="uninit", priority="P2", check=check, roles=("tiling", "host", "kernel")
)
