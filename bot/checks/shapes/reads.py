"""Where shape inference reads the rank or a dimension of an input."""

import re
from typing import NamedTuple

from bot.checks.rule import SourceFile
from bot.operators.dataflow.origins import Origins
from bot.operators.dataflow.sites import Site
from bot.operators.operator import Operator
from bot.syntax.logs import is_log_name
from bot.syntax.nodes import ancestors, arguments, callee, receiver, strip_casts

_INPUT = re.compile(r"Get(?:Required|Optional|Dynamic)?Input(?:Shape|Tensor)")
_VALUE_READS = ("GetInputTensor", "GetOptionalInputTensor", "GetRequiredInputTensor", "GetConstIntToShape")
_UNSUPPORTED = re.compile(r"不支持[^。，；\n]{0,10}(?:动态\s*shape|未知维|未知\s*(?:shape|rank))", re.IGNORECASE)
_SHAPE_OF = frozenset({"GetStorageShape", "GetOriginShape", "GetShape"})


class Read(NamedTuple):
    site: Site
    shape: str
    """The shape as that line spells it."""
    input: int | str
    """The input's position, or else the expression that gives it."""


def input_of(origins: Origins, shape: Site, getters: int = 2) -> int | str | None:
    """Which input a shape belongs to. None for anything that may also be an output or a shape built on the spot."""
    found: list[int | str | None] = []
    for source in origins.copies(shape):
        node = strip_casts(source.node)
        node = node.named_children[0] if node.type == "pointer_expression" else node
        name, holder = callee(node), receiver(node)
        if _INPUT.fullmatch(name) and arguments(node):
            position = source.at(arguments(node)[0])
            found.append(position.text if (number := origins.constant(position)) is None else number)
        elif node.type != "null":
            is_part = name in _SHAPE_OF and getters > 0
            found.append(input_of(origins, source.at(holder), getters - 1) if holder and is_part else None)
    return found[0] if found and None not in found else None


def read_by(origins: Origins, site: Site, getter: str) -> Read | None:
    """The call of `getter` on an input's shape whose result the expression holds unchanged."""
    if site.node.type in ("binary_expression", "number_literal"):
        return None
    sources = [source for source in origins.copies(site) if origins.constant(source) is None]
    if not sources or any(callee(source.node) != getter for source in sources):
        return None
    holder = receiver(sources[0].node)
    shape = sources[0].at(holder) if holder else None
    owner = input_of(origins, shape) if shape else None
    return Read(sources[0], shape.text, owner) if shape and owner is not None else None


def value_inputs(origins: Origins, path: str) -> set[int | None]:
    """The inputs whose values inference reads. They are constants, so their shapes are known."""
    file = origins.file(path)
    given = (arguments(call) for name in _VALUE_READS for call in file.calls(name))
    positions = {origins.constant(Site(file, node)) for nodes in given for node in nodes}
    return positions - {0, None}


def is_logged(site: Site) -> bool:
    return any(is_log_name(callee(outer)) for outer in ancestors(site.node))


def sees_unknown_shapes(source: SourceFile, flag: str) -> bool:
    """Whether the file reads shapes during inference, in an operator that can meet unknown ones."""
    words = source.code.outline(source.path).words
    if words.isdisjoint(("GetDim", "GetDimNum")) or "TilingContext" in words:
        return False
    if source.operator is None:
        return True
    definition = "".join(source.code.outline(path).code for path in source.operator.files("definition"))
    if re.search(rf"{flag}\s*\(\s*false", definition) or _rules_them_out(source.operator):
        return False
    return re.search(r"Dynamic\w+SupportFlag\s*\(\s*true", definition) is not None or not _is_api_only(source.operator)


def _rules_them_out(operator: Operator) -> bool:
    return any(_UNSUPPORTED.search(operator.code.text(path)) for path in operator.files("readme"))


def _is_api_only(operator: Operator) -> bool:
    """An aclnn call always has concrete shapes."""
    names = " ".join(path.rpartition("/")[2] for path in operator.roles)
    return "aclnn" in names and "geir" not in names and not operator.files("proto", "graph")
