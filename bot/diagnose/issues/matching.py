"""Whether a finding is the very defect that a claim describes. Being of the same kind is not enough."""

import re
from collections.abc import Sequence

from bot.change.snapshot import is_within
from bot.diagnose.issues.places import Place, code_words, operator_key
from bot.diagnose.issues.topics import topics_of
from bot.findings import Finding
from bot.operators.dtype_prose import dtypes_mentioned
from bot.syntax.codebase import Codebase

_NEAR_LINES = 3
_EMPTY = re.compile(r"empty|zero.siz|空 ?(?:tensor|张量|输入)", re.IGNORECASE)
_SCALAR = re.compile(r"scalar|rank.0|标量", re.IGNORECASE)
_FAMILIES = {
    "INT": re.compile(r"\bintegers?\b|整[数型]", re.IGNORECASE),
    "F": re.compile(r"\bfloats?\b|浮点(?!异常)", re.IGNORECASE),
}
SHAPE = re.compile(r"[\[(]\s*\d+(?:\s*[,，]\s*\d+)*\s*,?[\])]")
_KEY = re.compile(r"key\W{0,4}(\d+)", re.IGNORECASE)
_NAMED_LINE = re.compile(r"\bline (\d{1,7})|第 ?(\d{1,7}) ?行", re.IGNORECASE)


def is_related(finding: Finding, text: str, places: Sequence[Place]) -> bool:
    """Of the claim's kind, and in the code that it names."""
    paths = {finding.path, *(evidence.path for evidence in finding.evidence)}
    return finding.category in topics_of(text) and any(
        is_within(path, place.path) for path in paths for place in places
    )


def is_described(finding: Finding, text: str, places: Sequence[Place], tree: Codebase) -> bool:
    """Every detail of the claim fits the finding, and at least one singles it out."""
    if finding.category == "dtype-drift":
        # Words cannot tell "offers" from "omits"; such claims are held against the lists themselves.
        return False
    told = " ".join((finding.title.en, finding.body.en, finding.symbol, *(each.note.en for each in finding.evidence)))
    named = {operator_key(part) for part in finding.path.split("/")}
    words = [word for word in code_words(text) if operator_key(word) not in named and not dtypes_mentioned(word)]
    words = [word for word in words if word.upper() != "SIGFPE"] + _KEY.findall(text)
    lines = [place.line for place in places if place.line] + [int(a or b) for a, b in _NAMED_LINE.findall(text)]
    sites = [*range(finding.line, finding.end_line + 1), *(evidence.line for evidence in finding.evidence)]
    if lines and not any(abs(line - site) <= _NEAR_LINES for line in lines for site in sites):
        return False
    context = f"{told} {_function_text(finding, tree)}"
    if not all(_has_word(context, word) for word in words) or not _input_fits(finding.witness or "", text):
        return False
    return bool(lines or finding.witness or any(_has_word(told, word) for word in words) or _is_pasted(finding))


def _is_pasted(finding: Finding) -> bool:
    return finding.path.startswith("pasted-")


def _has_word(text: str, word: str) -> bool:
    return bool(re.search(rf"(?<!\w){word}(?!\w)", text))


def _function_text(finding: Finding, tree: Codebase) -> str:
    symbol = tree.enclosing(finding.path, finding.line)
    first, last = (symbol.start, symbol.end) if symbol else (finding.line, finding.end_line)
    return "\n".join(tree.snapshot.lines(finding.path)[first - 1 : last])


def _input_fits(witness: str, text: str) -> bool:
    """Whether the input that the claim describes is the kind that is known to fail."""
    if not witness:
        return True
    shown = dtypes_mentioned(witness)
    exact = dtypes_mentioned(re.sub(r"(?i)\bfloats?\b", "", text))
    families = [mark for mark, words in _FAMILIES.items() if words.search(text)]
    is_empty = any("0" in re.findall(r"\d+", shape) for shape in SHAPE.findall(witness))
    return (
        (not exact or exact <= shown)
        and all(any(mark in dtype for dtype in shown) for mark in families)
        and (is_empty or not _EMPTY.search(text))
        and ("[]" in witness or not _SCALAR.search(text))
        and all(_digits(shape) in map(_digits, SHAPE.findall(witness)) for shape in SHAPE.findall(text))
    )


def _digits(shape: str) -> list[str]:
    return re.findall(r"\d+", shape)
