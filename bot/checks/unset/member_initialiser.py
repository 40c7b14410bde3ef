"""A host class gives some of its members an initial value and leaves others indeterminate.

Reports numbers, flags and pointers with no initialiser that no constructor sets, in a class whose other members have
initialisers. Its users take a fresh object for initialised, and any path that skips one of these members reads garbage.

Leaves alone plain structs with no initialisers at all, tiling-data structs, kernel classes, and structs that are only
ever built from a full list of values.
"""

import re
from collections.abc import Iterator

from bot.checks.rule import Defect, FileRule, SourceFile
from bot.checks.tracing import origins_for
from bot.checks.unset.scalars import is_scalar
from bot.findings import Evidence
from bot.operators.dataflow.origins import Origins
from bot.operators.dataflow.sites import names_in
from bot.syntax.declarations import Class, Variable
from bot.syntax.nodes import line
from bot.text import Text, code

_FEWEST_INITIALISED = 3
_MOST_NAMED = 5


def check(source: SourceFile) -> Iterator[Defect]:
    origins = origins_for(source)
    for found in origins.file(source.path).classes:
        scalars = [member for member in found.fields if is_scalar(member)]
        unset = [member for member in scalars if member.value is None]
        if not unset or len(scalars) - len(unset) < _FEWEST_INITIALISED or "CompileInfo" in found.name:
            continue
        constructed = _set_by_constructors(origins, found)
        unset = [member for member in unset if member.name not in constructed]
        if unset and not _is_only_listed(origins, found):
            yield _defect(found, unset)


def _set_by_constructors(origins: Origins, found: Class) -> set[str]:
    """Whatever a constructor mentions, itself or in a method that it calls."""
    files = origins.files(found.file.path, found.name)
    methods = [function for file in files for function in file.functions if function.owner == found.name]
    direct = {name for method in methods if method.name == found.name for name in names_in(method.node)}
    return direct.union(*(names_in(method.node) for method in methods if method.name in direct))


def _is_only_listed(origins: Origins, found: Class) -> bool:
    """Braces after the name set every member of a struct that has no constructor."""
    if any(method.name == found.name for method in found.methods):
        return False
    sources = (origins.code.outline(path).code for path in origins.paths(found.file.path))
    starts = [start for text in sources for start in re.findall(rf"\b{re.escape(found.name)}\s+\w+\s*([;{{=])", text)]
    return bool(starts) and ";" not in starts


def _defect(found: Class, unset: list[Variable]) -> Defect:
    names = [code(member.name) for member in unset[:_MOST_NAMED]]
    more = len(unset) - len(names)
    listed = Text(
        ", ".join(names) + f" and {more} more" * bool(more), "、".join(names) + f" 等 {len(unset)} 个成员" * bool(more)
    )
    note = Text("No initial value", "没有初值")
    return Defect(
        path=found.file.path,
        line=line(unset[0].node),
        subject=found.name,
        title=Text(f"{code(found.name)} is only partly initialised", f"{code(found.name)} 只初始化了部分成员"),
        body=Text(
            f"Its other members have initial values, but not {listed.en}. Any path that does not assign "
            f"{'them' if len(unset) > 1 else 'it'} reads an indeterminate value.",
            f"其他成员都有初值，而 {listed.zh} 没有。任何未对其赋值的路径都会读到不确定的值。",
        ),
        advice=Text("Add an initialiser to each declaration.", "请在声明处补上初值。"),
        evidence=tuple(Evidence(found.file.path, line(member.node), note) for member in unset[1:_MOST_NAMED]),
    )


RULE = FileRule(
    id="member-without-initialiser",
    category="uninit",
    priority="P3",
    check=check,
    roles=("tiling", "host", "infershape"),
)
