"""A value from the caller indexes an array without any check.

Reports host code that subscripts with an attribute, an element of a constant input or an aclnn parameter which nothing
on that side of the operator ever compares with anything. A negative axis is enough to leave the array.

Leaves alone maps, and values that are tested, normalised or handed to a checking function anywhere.
"""

import re
from collections.abc import Iterator

from bot.checks.bounds.arrays import Access, accesses
from bot.checks.rule import Defect, FileRule, SourceFile
from bot.checks.tracing import TRACED_ROLES, grouped, origins_for, other_sites
from bot.operators.dataflow.origins import Origins
from bot.operators.dataflow.supplied import Supplied, is_examined, supplied
from bot.syntax.types import type_of
from bot.text import Text, code

_SEQUENCE = re.compile(r"vector|array|[FS]Vector|Shape|bitset")


def check(source: SourceFile) -> Iterator[Defect]:
    origins = origins_for(source)
    found = [
        (access, origin)
        for access in accesses(origins.file(source.path))
        if (origin := supplied(origins, access.subscript))
        and _is_sequence(origins, access)
        and not is_examined(origins, access.subscript, origin)
    ]
    for group in grouped(found, lambda each: each[1].read):
        yield _defect(*group[0], [access for access, _ in group])


def _is_sequence(origins: Origins, access: Access) -> bool:
    kind = type_of(origins.code, access.array.file, access.array.node)
    return kind is not None and bool(kind.pointers or _SEQUENCE.fullmatch(kind.base_name))


def _defect(access: Access, origin: Supplied, alike: list[Access]) -> Defect:
    site, index, array = access.site, code(access.subscript.text), code(access.array.text)
    return Defect(
        path=site.path,
        line=site.line,
        subject=access.subscript.text,
        title=Text(f"{index} indexes {array} unchecked", f"{index} 未经校验就用作 {array} 的下标"),
        body=Text(
            f"The caller chooses {index}, and it is neither normalised nor held against the length of {array}. "
            f"With a negative or too large value, {code(site.text)} is outside the array.",
            f"{index} 由调用方给定，既没有归一化，也没有与 {array} 的长度比较。"
            f"取负数或过大的值时，{code(site.text)} 会越界。",
        ),
        advice=Text(
            "Turn a negative axis into its positive form, and reject whatever is still out of range.",
            "请先将负数轴转换为正数，再拒绝仍然越界的值。",
        ),
        witness=f"{access.subscript.text} = -1",
        evidence=(
            *other_sites(site, [other.site for other in alike]),
            origin.read.evidence(Text("The caller's value is read here", "在此读取调用方的值")),
        ),
    )


RULE = FileRule(id="unchecked-index", category="buffer-bounds", priority="P1", check=check, roles=TRACED_ROLES)
