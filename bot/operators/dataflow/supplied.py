"""Values that the operator's caller chooses freely, and whether any code looks at them before trusting them."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from bot.operators.dataflow.comparisons import all_comparisons, is_loop_condition
from bot.operators.dataflow.origins import Origins, operands
from bot.operators.dataflow.sites import Site, arguments_by_name, name_of, storage
from bot.syntax.nodes import arguments, callee, receiver
from bot.syntax.scopes import local_variable
from bot.syntax.status import outcome_of

_ATTRIBUTE_READS = frozenset({"GetAttrPointer", "GetInt", "GetListInt"})
_TENSOR_READS = frozenset({"GetInputTensor", "GetOptionalInputTensor", "GetRequiredInputTensor"})
_CHECKING = re.compile("check|valid|wrap", re.IGNORECASE)


class Supplied(NamedTuple):
    kind: Literal["attribute", "tensor", "parameter"]
    """An attribute, the content of a constant input, or a parameter of an aclnn function."""
    identity: int | str | None
    """The position or the name, where it is known."""
    read: Site


def supplied(origins: Origins, site: Site, unwrap: bool = True) -> Supplied | None:
    """Where the caller's value is read, if the expression holds it unchanged and can hold nothing else."""
    sources = [found for found in origins.copies(site) if origins.constant(found) is None]
    roots = [_root(origins, source, unwrap) for source in sources]
    return roots[0] if roots and all(roots) else None


def _root(origins: Origins, site: Site, unwrap: bool) -> Supplied | None:
    node = storage(site.node)
    name, holder = callee(node), receiver(node)
    if name in _ATTRIBUTE_READS | _TENSOR_READS and len(arguments(node)) == 1:
        position = origins.constant(site.at(arguments(node)[0]))
        return Supplied("attribute" if name in _ATTRIBUTE_READS else "tensor", position, site)
    if name == "GetData" and holder and unwrap:
        return supplied(origins, site.at(holder), unwrap=False)
    function = site.function
    if node.type == "identifier" and function and function.name.endswith("GetWorkspaceSize"):
        parameter = local_variable(node)
        if parameter and parameter in function.parameters and parameter.type in ("int64_t", "aclIntArray"):
            return Supplied("parameter", parameter.name, site.at(parameter.node))
    return None


def is_examined(origins: Origins, site: Site, source: Supplied) -> bool:
    """Whether the value is compared with anything, or handed to code that cannot be read, anywhere on its side."""
    trail = [step for step in origins.trail(site) if name_of(step.node)]
    names = {name_of(step.node) for step in trail}
    # A helper that reads several inputs says nothing about which of them a later test is for.
    own = {name_of(step.node) for step in trail if not _is_in_shared_helper(origins, step)}
    for tested in _tested(origins, site.path):
        if name_of(tested.node) in names or any(name_of(step.node) in own for step in origins.trail(tested)):
            return True
        other = supplied(origins, tested) if source.identity is not None else None
        if other and other[:2] == source[:2]:
            return True
    return any(_escapes(origins, step) for step in trail)


def _tested(origins: Origins, path: str) -> Iterator[Site]:
    for file in map(origins.file, origins.paths(path)):
        for found in all_comparisons(file):
            is_status_test = any(outcome_of(side) or side.type == "null" for side in (found.left, found.right))
            if not is_status_test and not is_loop_condition(found.left):
                yield from operands(Site(file, found.left))


def _is_in_shared_helper(origins: Origins, site: Site) -> bool:
    function = site.function
    return function is not None and len(origins.callers(function)) > 1


def _escapes(origins: Origins, variable: Site) -> bool:
    calls = (variable.at(use.call) for use in arguments_by_name(variable.file).get(name_of(variable.node), []))
    checks = (call for call in calls if call.function is variable.function and _CHECKING.search(callee(call.node)))
    return any(not origins.definitions(call) for call in checks)
