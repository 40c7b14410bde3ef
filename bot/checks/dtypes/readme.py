"""The dtypes in a README's parameter table differ from the operator's registration.

A dtype that the README offers and neither the proto nor the definition has is P2. One that both have and the README
leaves out is P3.

Left alone: dtypes that the operator's aclnn API takes for a parameter of that name, since it may cast them; dtypes
that a note below the table adds; extra dtypes where the operator has no proto, because other kernels may serve them.
"""

from collections.abc import Iterator

from bot.checks.dtypes.comparison import Comparison, Contract, comparison_rule
from bot.checks.dtypes.contracts import DEFINITION, PROTO, declared_at
from bot.operators.definition import definition_of
from bot.operators.operator import Operator
from bot.operators.pages import readme_descriptions
from bot.operators.proto import protos
from bot.text import Text


def comparisons(operator: Operator) -> Iterator[Comparison]:
    for description in readme_descriptions(operator):
        if description.dtype_lists:
            yield Comparison(operator.name, description, _contract(operator, description.name))


def _contract(operator: Operator, name: str) -> Contract | None:
    definition = definition_of(operator)
    graph = [
        each.signature for each in protos(operator) if not definition or each.signature.op_type == definition.op_type
    ]
    proto = graph[0] if len(graph) == 1 else None
    built = definition.dtypes_of(name) if definition else None
    declared = proto.dtypes_of(name) if proto else None
    if definition and built and proto and declared:
        both = Text("the definition and the proto", "算子定义和原型")
        return Contract(
            built | declared, built & declared, both, declared_at(definition, name) + declared_at(proto, name)
        )
    if definition and built:
        return Contract(None, built, DEFINITION, declared_at(definition, name))
    if proto and declared and not operator.files("definition"):
        return Contract(declared, frozenset(), PROTO, declared_at(proto, name))
    return None


RULE = comparison_rule(
    "readme-dtypes-differ", comparisons, Text("the README", "README "), ("readme", "definition", "proto")
)
