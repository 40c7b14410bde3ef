"""What the rules that follow values through an operator have in common."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TypeVar

from bot.checks.rule import SourceFile
from bot.findings import Evidence
from bot.operators.dataflow.origins import Origins, origins_of
from bot.operators.dataflow.sites import Site
from bot.operators.dataflow.sizes import Sizes, sizes_of
from bot.operators.layout import Role
from bot.text import Text, code

TRACED_ROLES: tuple[Role, ...] = ("tiling", "host", "infershape", "api", "aicpu")
_MOST_OTHER_SITES = 8

Item = TypeVar("Item")


def origins_for(source: SourceFile) -> Origins:
    """Outside an operator, values are followed within the file."""
    return origins_of(source.operator) if source.operator else Origins(source.code, {})


def sizes_for(source: SourceFile) -> Sizes:
    return sizes_of(source.operator) if source.operator else Sizes(origins_for(source))


def grouped(items: Iterable[Item], cause: Callable[[Item], Hashable]) -> list[list[Item]]:
    groups: dict[Hashable, list[Item]] = {}
    for item in items:
        groups.setdefault(cause(item), []).append(item)
    return list(groups.values())


def related(items: Iterable[Item], site_of: Callable[[Item], Site]) -> list[list[Item]]:
    """Faults in one function, and the same expression repeated in others, have one cause."""
    groups: list[list[Item]] = []
    group_of: dict[object, list[Item]] = {}
    for item in items:
        site = site_of(item)
        keys = (site.text, site.function)
        group = next((group_of[key] for key in keys if key in group_of), [])
        groups += [] if group else [group]
        group.append(item)
        for key in keys:
            group_of.setdefault(key, group)
    return groups


def other_sites(first: Site, sites: Sequence[Site]) -> tuple[Evidence, ...]:
    """Further lines with the same fault."""
    by_line = {(site.path, site.line): site for site in reversed(sites)}
    by_line.pop((first.path, first.line), None)
    chosen = [by_line[place] for place in sorted(by_line)][:_MOST_OTHER_SITES]
    return tuple(site.evidence(Text(f"Likewise {code(site.text)}", f"{code(site.text)} 同理")) for site in chosen)
