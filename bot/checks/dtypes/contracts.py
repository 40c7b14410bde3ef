"""What the code takes for a documented parameter, from the support lists or from the registration."""

from bot.checks.dtypes.comparison import Contract, named
from bot.findings import Evidence
from bot.operators.definition import definition_of
from bot.operators.dtypes import Dtypes
from bot.operators.operator import Operator, operator_fact
from bot.operators.prototypes import stem_of
from bot.operators.signature import Signature
from bot.operators.support_lists import accepted_dtypes, implementations
from bot.text import Text, code

DEFINITION = Text("the operator definition", "算子定义")
PROTO = Text("the proto", "算子原型")


def support_contract(operator: Operator, function: str, parameter: str) -> Contract | None:
    """What a hand-written first phase lets through for a tensor."""
    implementation = implementations(operator).get(function)
    tensors = [each.name for each in implementation.parameters if "aclTensor" in each.type] if implementation else []
    names = [name for name in tensors if stem_of(name) == stem_of(parameter)]
    accepted = accepted_dtypes(operator)[function].get(names[0]) if len(names) == 1 else None
    if not accepted:
        return None
    widest_first = sorted(accepted.lists, key=lambda each: -len(each.dtypes & (accepted.possible or accepted.certain)))
    evidence = tuple(Evidence(each.path, each.line, _takes(parameter, named(each.dtypes))) for each in widest_first[:3])
    # An API for the NZ format shares its general form's lists, and is narrowed by checks on the format.
    certain = frozenset() if "Nz" in function else _served(operator, accepted.certain)
    return Contract(accepted.possible, certain, Text("the support lists", "支持列表"), evidence)


def _served(operator: Operator, admitted: Dtypes) -> Dtypes:
    """An experimental operator borrows the released API with its lists, and documents only its own kernel."""
    definition = definition_of(operator) if "experimental" in operator.root.split("/") else None
    if not definition or not definition.inputs:
        return admitted
    return admitted & (definition.dtypes_of(definition.inputs[0].name) or frozenset())


@operator_fact
def generates_its_api(operator: Operator) -> bool:
    """Not where the build says that the API is written by hand, which may be in another operator's folder."""
    builds = (operator.code.text(path) for path in operator.roles if path.endswith("CMakeLists.txt"))
    return not any("aclnn_exclude" in build or "aclnn_inner" in build for build in builds)


def declared_at(signature: Signature, parameter: str) -> tuple[Evidence, ...]:
    """Where a definition or a proto lists a parameter's dtypes, the widest list first."""
    variants = sorted(signature.variants(parameter), key=lambda each: -len(set(each.dtypes or ())))
    return tuple(
        Evidence(signature.path, each.dtypes_line, _takes(each.name, named(set(each.dtypes or ()))))
        for each in variants[:1]
    )


def _takes(parameter: str, dtypes: Text) -> Text:
    return Text(f"{code(parameter)} takes {dtypes.en}", f"{code(parameter)} 支持 {dtypes.zh}")
