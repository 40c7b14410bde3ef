"""How a rule reaches the flow analysis, and tells what it found there."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import TypeVar

from bot.checks.rule import Gap, SourceFile
from bot.findings import Basis, Evidence, counting_the_rest
from bot.flow.analysis import Analysis
from bot.flow.events import Event
from bot.flow.sites import Site
from bot.flow.terms import Term
from bot.operators.dataflow.analyses import analysis_for
from bot.syntax.nodes import text, walk
from bot.text import Text, code

_MOST_OTHER_SITES = 8

Item = TypeVar("Item")


def analysis_of(source: SourceFile) -> Analysis:
    return analysis_for(*source)


def gaps(analysis: Analysis) -> Iterator[Gap]:
    if not analysis.cut:
        return
    first, *others = dict.fromkeys(analysis.cut)
    where, steps = f"{code(first.qualified)} ({first.file.path})", analysis.library.max_steps
    yield Gap(
        Text(
            f"The flow analysis stopped in {where}, at its limit of {steps:,} steps or on nesting."
            + f" Other functions left unfinished: {len(others)}." * bool(others),
            f"数据流分析在 {where} 中达到 {steps:,} 步或嵌套深度的上限后停止。"
            + f"另有 {len(others)} 个函数未分析完。" * bool(others),
        )
    )


def basis_of(analysis: Analysis, event: Event) -> Basis:
    """Only a path from a registered entry is whole: any other root may have callers that check its arguments."""
    return "flow" if event.stack.root in analysis.entries else "pattern"


def grouped(items: Iterable[Item], cause: Callable[[Item], Hashable]) -> list[list[Item]]:
    groups: dict[Hashable, list[Item]] = {}
    for item in items:
        groups.setdefault(cause(item), []).append(item)
    return list(groups.values())


def other_sites(first: Site, sites: Sequence[Site]) -> tuple[Evidence, ...]:
    """Further lines with the same fault."""
    by_line = {(site.path, site.line): site for site in reversed(sites)}
    by_line.pop((first.path, first.line), None)
    chosen = [by_line[place] for place in sorted(by_line)][:_MOST_OTHER_SITES]
    shown = (site.evidence(Text(f"Likewise {code(site.text)}", f"{code(site.text)} 同理")) for site in chosen)
    return counting_the_rest(shown, len(by_line))


def origin_of(term: Term, told: Site) -> tuple[Evidence, ...]:
    """Where a value is first read or computed, if that is another line."""
    site = term.site
    if site is None or (site.path, site.line) == (told.path, told.line):
        return ()
    return (site.evidence(Text(f"It comes from {code(site.text)}", f"该值来自 {code(site.text)}")),)


def spelling_of(site: Site) -> str:
    """The names in an expression, which identify a finding however it is laid out."""
    names = (part for part in walk(site.node) if part.type in ("identifier", "field_identifier"))
    return " ".join(sorted({text(name).removeprefix("get_") for name in names}))
