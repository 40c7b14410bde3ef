"""The definitions and protos that declare the same operator."""

from collections.abc import Iterator

from bot.operators.definition import definitions
from bot.operators.operator import Operator
from bot.operators.proto import proto_of
from bot.operators.signature import Signature


def definitions_with_protos(operator: Operator) -> Iterator[tuple[Signature, Signature]]:
    for definition in definitions(operator) if operator.files("proto") else ():
        if proto := proto_of(operator, definition.op_type):
            yield definition, proto.signature
