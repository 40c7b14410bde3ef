"""The dtypes in the comment above a `REG_OP` differ from those that it registers.

Both what the comment offers in excess and what it leaves out are named. Either side may be the wrong one.

Left alone: omissions where the registration names a family such as `NumberType()`, dtypes that the parameter's
text mentions in passing, and dtypes that the operator definition has no kernel for.
"""

from collections.abc import Iterator

from bot.checks.dtypes.comparison import Comparison, Contract, comparison_rule
from bot.checks.dtypes.contracts import declared_at
from bot.operators.definition import definition_of
from bot.operators.operator import Operator
from bot.operators.proto import Proto, protos
from bot.text import Text


def comparisons(operator: Operator) -> Iterator[Comparison]:
    for proto in protos(operator):
        for description in proto.descriptions():
            if description.kind != "attribute" and description.dtype_lists:
                yield Comparison(proto.signature.op_type, description, _contract(operator, proto, description.name))


def _contract(operator: Operator, proto: Proto, name: str) -> Contract | None:
    declared = proto.signature.dtypes_of(name)
    if not declared:
        return None
    definition = definition_of(operator, proto.signature.op_type)
    built = definition.dtypes_of(name) if definition else None
    source, evidence = Text("the registration", "注册的类型"), declared_at(proto.signature, name)
    if name in proto.families:
        return Contract(None, declared & (built or frozenset()), source, evidence, is_enforced=False)
    return Contract(declared, declared & (built or declared), source, evidence, is_enforced=False)


RULE = comparison_rule("proto-comment-dtypes-differ", comparisons, Text("the proto's comment", "原型注释"), ["proto"])
