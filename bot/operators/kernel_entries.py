"""An operator's kernel entry files, and which host code each of them runs with."""

import re
from typing import NamedTuple

from bot.operators.operator import Operator, operator_fact
from bot.syntax.codebase import Codebase, per_codebase

_REGISTER_BASED = "arch35"
_NUMBERED = re.compile(r"arch\d\d")
_REGISTER_BASED_FILE = re.compile(r"_apt\b|_apt_|reg_?base|950|910_95|simt|simd")
_REGISTER_BASED_CHIP = re.compile(r"(?i)reg_?base|ASCEND950|910_95|DAV_3510|arch35")
_SETS_KEY = frozenset({"SetTilingKey", "GetTilingKey", "ASCENDC_TPL_SEL_PARAM"})
_DEFINED_TYPE = re.compile(r"\bOP_ADD\s*\(\s*(\w+)")
_ENTRY = re.compile(r"\b__global__\b[^;{}]*?\bvoid\s+(?:__\w+\s+)*(\w+)\s*\(")


class Named(NamedTuple):
    path: str
    line: int
    name: str


@operator_fact
def entries(operator: Operator) -> list[Named]:
    """The `__global__` functions."""
    sources = (path for path in operator.files("kernel") if path.endswith(".cpp"))
    return [entry for path in sources for entry in _named(operator, path, _ENTRY)]


@operator_fact
def defined_types(operator: Operator) -> list[Named]:
    """What `OP_ADD` registers, which is cheaper to find than the whole definition."""
    return [found for path in operator.files("definition") for found in _named(operator, path, _DEFINED_TYPE)]


@operator_fact
def tiling_files(operator: Operator) -> list[str]:
    """The host's C++ files, but for the definition and shape inference."""
    return [path for path in operator.files("tiling", "host") if path.endswith((".cpp", ".cc", ".h", ".hpp"))]


def entry_files_for(operator: Operator, host_path: str) -> list[str]:
    """The entry files that a host file may launch: several where its chip generation cannot be told."""
    by_generation: dict[str | None, list[str]] = {}
    for path in dict.fromkeys(entry.path for entry in entries(operator)):
        by_generation.setdefault(_generation(operator, path), []).append(path)
    unmarked = by_generation.get(None, [])
    generation = _generation(operator, host_path)
    if generation is None:
        is_older = _REGISTER_BASED in _host_generations(operator) and not _names_newer_chip(operator.code, host_path)
        return [
            path for key, paths in by_generation.items() for path in paths if not is_older or key != _REGISTER_BASED
        ]
    if generation in by_generation:
        return by_generation[generation]
    if generation == _REGISTER_BASED and len(_host_generations(operator)) > 1:
        return [path for path in unmarked if any(generation in file for file in operator.code.include_closure(path))]
    return unmarked


def host_files_for(operator: Operator, entry_path: str) -> list[str]:
    return [path for path in tiling_files(operator) if entry_path in entry_files_for(operator, path)]


def line_at(source: str, offset: int) -> int:
    return source.count("\n", 0, offset) + 1


def _named(operator: Operator, path: str, pattern: re.Pattern[str]) -> list[Named]:
    source = operator.code.outline(path).code
    return [Named(path, line_at(source, match.start(1)), match[1]) for match in pattern.finditer(source)]


def _generation(operator: Operator, path: str) -> str | None:
    """Such as `arch35`; None for a file that is not marked, which is usually of the oldest generation."""
    below = path[len(operator.root) :].replace(operator.name or "\0", "").lower()
    numbered = _NUMBERED.search(below)
    return numbered[0] if numbered else _REGISTER_BASED if _REGISTER_BASED_FILE.search(below) else None


@operator_fact
def _host_generations(operator: Operator) -> set[str | None]:
    setting = (path for path in tiling_files(operator) if _SETS_KEY & operator.code.outline(path).words)
    return {_generation(operator, path) for path in setting}


@per_codebase
def _names_newer_chip(code: Codebase, path: str) -> bool:
    return _REGISTER_BASED_CHIP.search(code.outline(path).code) is not None
