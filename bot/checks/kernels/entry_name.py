"""A kernel's entry function does not have the operator's name.

The build looks for the operator's type in snake case, or for the name that `opInterface.value` gives. An entry that
was copied from another operator and kept its name is never found. Underscores and letter case are ignored, and a file
with several entries needs only one that fits.
"""

import re
from collections.abc import Iterator

from bot.checks.rule import Defect, OperatorRule
from bot.findings import Evidence
from bot.operators.kernel_entries import Named, defined_types, entries
from bot.operators.operator import Operator
from bot.text import Text, code

_INTERFACE = re.compile(r'"opInterface\.value"\s*,\s*"(\w+)"')


def check(operator: Operator) -> Iterator[Defect]:
    if len(defined_types(operator)) != 1:
        return
    (defined,) = defined_types(operator)
    interfaces = _INTERFACE.findall(operator.code.outline(defined.path).code)
    names = {_plain(name) for name in (defined.name, *interfaces)}
    fitting = {entry.path for entry in entries(operator) if _plain(entry.name) in names}
    for entry in {entry.path: entry for entry in reversed(entries(operator))}.values():
        stem = entry.path.rpartition("/")[2].removesuffix(".cpp").removesuffix("_apt")
        if entry.path not in fitting and _plain(stem) in names:
            yield _defect(entry, stem, defined, operator.code.snapshot.lines(entry.path)[entry.line - 1])


def _defect(entry: Named, name: str, defined: Named, written: str) -> Defect:
    found, wanted = code(entry.name), code(name)
    return Defect(
        path=entry.path,
        line=entry.line,
        subject=entry.name,
        title=Text(f"The kernel entry is named {found}, not {wanted}", f"kernel 入口名为 {found}，而不是 {wanted}"),
        body=Text(
            f"The build of {code(defined.name)} looks for an entry called {wanted} in this file and finds none.",
            f"编译 {code(defined.name)} 时会在此文件中查找名为 {wanted} 的入口函数，但找不到。",
        ),
        advice=Text(f"Rename the entry to {wanted}.", f"把入口函数改名为 {wanted}。"),
        suggestion=re.sub(rf"\b{entry.name}\b", name, written, count=1),
        evidence=(Evidence(defined.path, defined.line, Text("the operator's type", "算子类型")),),
    )


def _plain(name: str) -> str:
    return name.replace("_", "").lower()


RULE = OperatorRule(
    id="kernel-entry-misnamed", category="copy-paste", priority="P0", roles=("kernel", "definition"), check=check
)
