"""What an operator says about empty tensors outside its tiling."""

import re

from bot.operators.operator import Operator, operator_fact
from bot.probe.cpp.machine import Place

_EMPTY = r"空\s*(?:tensor|张量)"
_UNSUPPORTED = re.compile(
    rf"不支持[^。|，,]{{0,8}}{_EMPTY}|不(?:能|可|允许)[为是]{_EMPTY}|{_EMPTY}[^。|，,]{{0,4}}不支持"
    r"|empty tensors? (?:is |are )?(?:not |un)supported|not support empty tensors?",
    re.IGNORECASE,
)
_API_EXIT = re.compile(r"->\s*IsEmpty\(\)")


def _first_line(operator: Operator, paths: list[str], pattern: re.Pattern[str]) -> Place | None:
    for path in paths:
        text = operator.code.text(path)
        if found := pattern.search(text):
            return Place(path, text.count("\n", 0, found.start()) + 1, found[0])
    return None


@operator_fact
def empty_unsupported(operator: Operator) -> Place | None:
    """Where the documentation rules empty tensors out."""
    return _first_line(operator, operator.files("readme", "docs"), _UNSUPPORTED)


@operator_fact
def api_empty_test(operator: Operator) -> Place | None:
    """Where the aclnn layer looks for an empty tensor. Graph mode does not pass through there."""
    return _first_line(operator, [path for path in operator.files("api") if path.endswith(".cpp")], _API_EXIT)
