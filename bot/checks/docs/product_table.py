"""A README's product table marks a chip as unsupported although the definition has a configuration for it.

The table was copied, or was not updated when the operator came to that chip.

Left alone: chips that are marked as supported without a configuration, since their kernels may live elsewhere.
"""

import re
from collections.abc import Iterator

from bot.checks.rule import Defect, OperatorRule
from bot.findings import Evidence
from bot.operators.definition import definition_of
from bot.operators.operator import Operator
from bot.operators.pages import readme
from bot.operators.passage import Passage
from bot.operators.signature import Signature
from bot.operators.tables import tables_in
from bot.text import Text, code

_PRODUCTS = {
    "ascend950": re.compile(r"Ascend ?950"),
    "ascend910_93": re.compile(r"Atlas A3"),
    "ascend910b": re.compile(r"Atlas A2"),
}
_CROSSES = ("×", "✗", "x", "X")


def check(operator: Operator) -> Iterator[Defect]:
    page = readme(operator)
    rows = (
        [row for table in tables_in(page) for row in table.rows if len(row) == 2 and row[1].plain in _CROSSES]
        if page
        else []
    )
    definition = definition_of(operator) if rows else None
    for product, mark in rows:
        for chip, pattern in _PRODUCTS.items():
            if definition and chip in definition.chips and pattern.match(product.plain):
                yield _defect(mark, product.plain, definition, chip)


def _defect(mark: Passage, product: str, definition: Signature, chip: str) -> Defect:
    return Defect(
        path=mark.path,
        line=mark.line,
        subject=chip,
        root_cause=mark.path,
        title=Text(f"The README says that {code(chip)} is not supported", f"README 称不支持 {code(chip)}"),
        body=Text(
            f"The row for {code(product)} has a cross, but the definition registers the operator for {code(chip)}.",
            f"{code(product)} 一行标为不支持，而算子定义已为 {code(chip)} 注册了该算子。",
        ),
        advice=Text("Correct the table, or remove the configuration.", "请更正表格，或删除该芯片的配置。"),
        evidence=(
            Evidence(definition.path, definition.line, Text(f"configures {code(chip)}", f"配置了 {code(chip)}")),
        ),
    )


RULE = OperatorRule(
    id="readme-denies-a-chip", category="doc-drift", priority="P3", check=check, roles=("readme", "definition")
)
