"""Errors of gcc, clang and the linkers."""

import re
from collections.abc import Iterator
from itertools import takewhile

from bot.diagnose.logs.failure import Failure, Site
from bot.diagnose.logs.lines import Spot
from bot.diagnose.logs.wording import function_name, quoted_names

# The path is whatever precedes the position: it may hold spaces, or the end of a line that another process wrote.
_DIAGNOSTIC = re.compile(
    r"(?P<path>.+?):(?P<line>\d+):(?:\d+:)? +"
    r"(?P<level>(?:fatal )?error|warning|note|(?:致命)?错误|警告|附注)[:：] ?(?P<text>.*)"
)
_INSTANTIATION = re.compile(r"(?P<path>.+?):(?P<line>\d+):(?:\d+:)? +(?:recursively )?(?:required|in .constexpr.) ")
_INCLUDED_FROM = re.compile(r"(?:In file included| +) from (?P<path>.+?):\d+(?::\d+)?[:,]$")
_SOURCE_LINE = re.compile(r" *(?P<line>\d+) \| ?(?P<text>.*)")
_MARGIN = re.compile(r" *(?:\d+|\+\+\+)? \|")
_USE_NOTE = re.compile(r"in expansion of macro|in instantiation of|requested here")
_MISSING_HEADER = re.compile(r"(.+?)[:：] ?(?:No such file or directory|没有那个文件或目录)|'(.+)' file not found")
_SOURCE_FILE = re.compile(r"\.(?:c|cc|cpp|cxx|cu|cce|asc)$", re.IGNORECASE)
_DRIVER_ERROR = re.compile(
    r"(?:\S*/)?(?:[\w.-]*(?:g\+\+|gcc|c\+\+|clang|cc1\w*|cc|bisheng)[\w+.-]*): (?:fatal )?error: (.+)"
)

_SYMBOL_ERROR = re.compile(
    r"(?:undefined reference to|multiple definition of) [`‘'](?P<gnu>.+?)['’]"
    r"|error: (?:undefined|duplicate) (?:hidden )?symbol: (?P<lld>.+)"
)
_LINKED_SOURCE = re.compile(r"([^\s:;()]+\.(?:c|cc|cpp|cxx|h|hpp)):(\d*)")
_MISSING_LIBRARY = re.compile(
    r"\bld(?:\.\w+)?: (?:error: )?((?:cannot find|unable to find library) (?:-l)?([^\s:]+).*)"
)


def compiler_error(spot: Spot) -> Failure | None:
    found = _DIAGNOSTIC.match(spot.line)
    if not found or not found["level"].endswith(("error", "错误")):
        return None
    following = list(takewhile(_is_not_a_new_diagnostic, spot.after(60)))
    preceding = list(takewhile(lambda line: not _DIAGNOSTIC.match(line), spot.before(40)))
    instantiations = [Site(hit["path"], int(hit["line"])) for hit in map(_INSTANTIATION.match, preceding) if hit]
    missing = _MISSING_HEADER.match(found["text"])
    return Failure(
        kind="compile",
        message=found["text"],
        excerpt=(spot.line, *(line for line in following if _MARGIN.match(line) or _DIAGNOSTIC.match(line))),
        sites=(_site(found, following), *instantiations, *_notes(following)),
        names=() if missing else quoted_names(found["text"]),
        missing=missing[1] or missing[2] if missing else None,
        unit=_translation_unit(found["path"], preceding),
    )


def driver_error(spot: Spot) -> Failure | None:
    """The compiler could not start on a file: a bad option, or no such source."""
    found = _DRIVER_ERROR.match(spot.line)
    if not found or "command failed" in found[1] or found[1] == "no input files":
        return None
    missing = _MISSING_HEADER.match(found[1])
    return Failure(
        kind="configure",
        message=found[1],
        excerpt=(spot.line,),
        names=quoted_names(found[1]),
        missing=missing[1] if missing else None,
    )


def linker_error(spot: Spot) -> Failure | None:
    line = spot.line
    if library := _MISSING_LIBRARY.search(line):
        return Failure(kind="link", message=library[1], excerpt=(line,), missing=library[2])
    found = _SYMBOL_ERROR.search(line)
    if not found:
        return None
    name = function_name(found["gnu"] or found["lld"])
    excerpt = (
        *(before for before in spot.before(1) if "in function" in before.lower()),
        line,
        *takewhile(lambda after: after.startswith(">>>"), spot.after(4)),
    )
    sites = [Site(path, int(number or 0)) for path, number in _LINKED_SOURCE.findall("\n".join(excerpt))]
    return Failure(kind="link", message=found[0], excerpt=excerpt, sites=tuple(sites), names=(name,), unit=name)


def _is_not_a_new_diagnostic(line: str) -> bool:
    found = _DIAGNOSTIC.match(line)
    return not found or found["level"] in ("note", "附注")


def _site(diagnostic: re.Match[str], following: list[str]) -> Site:
    quotes = [
        hit["text"] for hit in map(_SOURCE_LINE.match, following[:6]) if hit and hit["line"] == diagnostic["line"]
    ]
    # Of two quotes with this line number, one is from a compiler that ran in parallel.
    return Site(diagnostic["path"], int(diagnostic["line"]), quoted=quotes[0] if len(set(quotes)) == 1 else "")


def _notes(following: list[str]) -> Iterator[Site]:
    for at, line in enumerate(following):
        if note := _DIAGNOSTIC.match(line):
            site = _site(note, following[at + 1 :])
            yield site if _USE_NOTE.search(note["text"]) else site._replace(role="declaration")


def _translation_unit(path: str, preceding: list[str]) -> str | None:
    includers = (hit["path"] for hit in map(_INCLUDED_FROM.search, preceding) if hit)
    return next((source for source in (path, *includers) if _SOURCE_FILE.search(source)), None)
