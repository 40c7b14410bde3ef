"""Masks credentials in text that is taken from a log."""

import re

_MASK = "***"
_SECRET_NAME = (
    r"(?:token|secret|passw(?:or)?d|pwd|credentials?|(?:api|access|private|secret)[_-]?key|signature|\bsig|\b[as]k)"
)
# In each pattern the first group is kept.
_PATTERNS = tuple(
    re.compile(pattern)
    for pattern in (
        r"(://)[^/\s@]+(?=@)",
        r"(?i)(\b(?:authorization|cookie)[\"']?\s*[:=]\s*).+",
        r"(?i)(\bbearer\s+)[\w.~+/=-]{8,}",
        rf"(?i)({_SECRET_NAME}(?:_\w{{1,20}})?[\"']?\s*(?:=(?!=)|:(?![:\d]))\s*)(?:\"[^\"]*\"|'[^']*'|[^\s&]+)",
        rf"(?i)(--[\w-]{{0,20}}{_SECRET_NAME}\s+)\S+",
        r"(\s(?:-u|--user)\s+[^\s:]+:)\S+",
        r"()\b(?:gh[pousr]_|github_pat_|glpat-|sk-|xox[a-z]-|hf_|pypi-|npm_)[\w.-]{16,}",
        r"()\b(?:AKIA|ASIA)[A-Z0-9]{16}\b",
        r"(?m)()^[A-Za-z0-9+/]{60,}=*$",
        r"()\beyJ[\w-]{8,}\.[\w-]+\.[\w-]*",
        r"(-----BEGIN [A-Z ]*PRIVATE KEY-----)(?s:.*?)(?=-----END|\Z)",
    )
)


def masked(text: str) -> str:
    for pattern in _PATTERNS:
        text = pattern.sub(rf"\1{_MASK}", text)
    return text
