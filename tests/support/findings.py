"""A finding as the pipeline hands it over, for tests of what comes after the pipeline."""

from bot.findings import Anchor, Finding
from bot.text import Text


def finding(path="op/a.cpp", line=3, **fields):
    defaults = {
        "rule": "demo-rule",
        "category": "div-zero",
        "priority": "P1",
        "end_line": line,
        "title": Text("The divisor can be zero", "除数可能为零"),
        "body": Text("An empty tensor has no rows.", "空张量没有任何行。"),
        "advice": Text("Return early.", "请提前返回。"),
        "subject": "rows",
        "fingerprint": "a" * 16,
        "anchor": Anchor(path, line),
    }
    return Finding(path=path, line=line, **{**defaults, **fields})
