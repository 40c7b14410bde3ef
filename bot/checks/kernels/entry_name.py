"""A kernel's entry function does not have the operator's name.

The build looks for the operator's type in snake case, or for the name that `opInterface.value` gives. An entry that
was copied from another operator and kept its name is never found. Underscores and letter case are ignored, and a file
with several entries needs only one that fits.
"""

import re
from collections.abc import Iterator

from bot.checks.rule import Defect, OperatorRule
from bot.findings import Evidence
from bot.operators.kernel_entries import entries, line_at
from bot.operators.operator import Operator
from bot.text import Text, code

_TYPE = re.compile(r"\bOP_ADD\s*\(\s*(\w+)")
_INTERFACE = re.compile(r'"opInterface\.value"\s*,\s*"(\w+)"')


def check(operator: Operator) -> Iterator[Defect]:
    sources = {path: operator.code.outline(path).code for path in operator.files("definition")}
    types = [(path, match) for path, source in sources.items() for match in _TYPE.finditer(source)]
    if len(types) != 1:
        return
    path, match = types[0]
    names = {_plain(name) for name in (match[1], *_INTERFACE.findall(sources[path]))}
    fitting = {entry.path for entry in entries(operator) if _plain(entry.name) in names}
    for entry in entries(operator):
        stem = entry.path.rpartition("/")[2].removesuffix(".cpp").removesuffix("_apt")
        if entry.path not in fitting and _plain(stem) in names:
            fitting.add(entry.path)
            found, wanted = code(entry.name), code(stem)
            yield Defect(
                path=entry.path,
                line=entry.line,
                subject=entry.name,
                title=Text(
                    f"The kernel entry is named {found}, not {wanted}", f"kernel 入口名为 {found}，而不是 {wanted}"
                ),
                body=Text(
                    f"The build of {code(match[1])} looks for an entry called {wanted} in this file and finds none.",
                    f"编译 {code(match[1])} 时会在此文件中查找名为 {wanted} 的入口函数，但找不到。",
                ),
                advice=Text(f"Rename the entry to {wanted}.", f"把入口函数改名为 {wanted}。"),
                suggestion=re.sub(rf"\b{entry.name}\b", stem, operator.code.snapshot.lines(entry.path)[entry.line - 1]),
                evidence=(
                    Evidence(path, line_at(sources[path], match.start()), Text("the operator's type", "算子类型")),
                ),
            )


def _plain(name: str) -> str:
    return name.replace("_", "").lower()


RULE = OperatorRule(
    id="kernel-entry-misnamed", category="copy-paste", priority="P0", roles=("kernel", "definition"), check=check
)
