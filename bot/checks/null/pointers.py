"""What is recorded of each pointer in a function, and what is known of them on one path through it."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from tree_sitter import Node

from bot.findings import Evidence
from bot.text import Text, code


class Site(NamedTuple):
    path: str
    line: int
    function: str


class Use(NamedTuple):
    """A dereference at which the pointer is not known to be non-null."""

    trail: tuple[Site, ...]
    """The calls that lead to it, then the dereference itself."""
    guards: frozenset[int]
    """The branches under which it runs, which may imply that the pointer is there."""
    earlier: tuple["Test", ...]
    is_null: bool

    def evidence(self, name: str) -> list[Evidence]:
        passed = Text(f"{code(name)} is passed on here", f"{code(name)} 在此处被传入")
        used = Text(f"{code(name)} is dereferenced here", f"{code(name)} 在此处被解引用")
        return [Evidence(site.path, site.line, used if site is self.trail[-1] else passed) for site in self.trail]


class Test(NamedTuple):
    """A comparison with null, or a call of a function that makes one."""

    site: Site
    node: Node
    guards: frozenset[int]
    rejects_null: bool
    after: Use | None
    """A dereference that has run on every path to here."""
    is_redundant: bool
    """An earlier test has settled it on every path to here."""


@dataclass(eq=False)
class Pointer:
    """One value. A variable stands for another one after each assignment."""

    name: str
    origin: Node | None = None
    guards: frozenset[int] = frozenset()
    uses: list[Use] = field(default_factory=list)
    tests: list[Test] = field(default_factory=list)
    is_vouched_for: bool = False
    """Code that cannot be followed has seen it, and may have tested it."""
    holds: list["Pointer"] = field(default_factory=list)
    """The pointers packed into it, if it is a struct or tuple."""


class Flag(NamedTuple):
    """The pointers that are non-null if a value is non-zero, and if it is zero. None where it cannot be."""

    if_set: frozenset[Pointer] | None
    if_clear: frozenset[Pointer] | None

    @classmethod
    def of(cls, if_set: "Path | None", if_clear: "Path | None") -> "Flag":
        return cls(*(frozenset(path.safe) if path else None for path in (if_set, if_clear)))


@dataclass(frozen=True)
class Path:
    values: dict[str, Pointer]
    safe: dict[Pointer, Use | None]
    """Non-null, by a test or else because this dereference has not crashed."""
    null: frozenset[Pointer] = frozenset()
    flags: dict[Pointer, Flag] = field(default_factory=dict)
    guards: frozenset[int] = frozenset()

    def knowing(self, pointers: frozenset[Pointer] | None) -> "Path | None":
        return None if pointers is None else replace(self, safe=dict.fromkeys(pointers) | self.safe)


def joined(*paths: Path | None) -> Path | None:
    """What holds on all of the paths that can be reached."""
    reached = [path for path in paths if path]
    if len(reached) < 2:
        return reached[0] if reached else None
    first, second = reached[0], joined(*reached[1:]) or reached[1]
    values = first.values
    if values is not second.values:
        values = {
            name: pointer if first.values.get(name) is second.values.get(name) else Pointer(name)
            for name, pointer in (first.values | second.values).items()
        }
    return Path(
        values,
        {
            pointer: use if use is second.safe[pointer] else None
            for pointer, use in first.safe.items()
            if pointer in second.safe
        },
        first.null & second.null,
        {
            pointer: _either(flag, second.flags[pointer])
            for pointer, flag in first.flags.items()
            if pointer in second.flags
        },
        first.guards & second.guards,
    )


def _either(first: Flag, second: Flag) -> Flag:
    return Flag(*(a if b is None else b if a is None else a & b for a, b in zip(first, second, strict=True)))


def under(path: Path | None, branch: Node) -> Path | None:
    return path and replace(path, guards=path.guards | {branch.id})
