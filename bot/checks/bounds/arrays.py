"""Subscripts, and the lengths of the fixed arrays that they go into."""

from collections.abc import Iterator
from typing import NamedTuple

from bot.operators.dataflow.origins import Origins
from bot.operators.dataflow.sites import NAMES, Site
from bot.syntax.cpp import CppFile
from bot.syntax.nodes import arguments, field, strip_casts
from bot.syntax.parsed import per_file
from bot.syntax.types import declaration_of

_MAX_CALLS = 3


class Access(NamedTuple):
    site: Site
    array: Site
    subscript: Site
    """Without casts."""


@per_file
def accesses(file: CppFile) -> list[Access]:
    return list(_accesses(file))


def _accesses(file: CppFile) -> Iterator[Access]:
    for node in file.nodes("subscript_expression"):
        indices = field(node, "indices")
        if indices and indices.named_child_count == 1:
            array, index = strip_casts(node.named_children[0]), strip_casts(indices.named_children[0])
            yield Access(Site(file, node), Site(file, array), Site(file, index))


def fixed_length(origins: Origins, array: Site, calls: int = _MAX_CALLS) -> int | None:
    """The length of a C array. For a parameter it is that of the longest array that the callers pass."""
    variable = declaration_of(origins.code, array.file, array.node) if array.node.type in NAMES else None
    function = array.function
    if variable is None:
        return None
    if function is None or variable not in function.parameters:
        extent = variable.extents[0] if variable.extents else None
        return origins.constant(array.at(extent)) if extent else None
    position = function.parameters.index(variable)
    passed = (call.at(node) for call in origins.callers(function) for node in arguments(call.node)[position:][:1])
    lengths = [fixed_length(origins, site, calls - 1) for site in passed] if calls else []
    return max(filter(None, lengths)) if lengths and all(lengths) else None
