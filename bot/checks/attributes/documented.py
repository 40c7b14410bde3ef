"""The README or the proto's comment describes an attribute or input otherwise than it is declared.

Reports a stated default that neither the proto nor the definition has (P2), and, as P3, something that is called
optional though both require it, or an attribute that the proto's comment lists among the inputs.

Left alone: defaults that are described in words, other spellings of one value, and anything on which the proto and
the definition disagree, which another rule reports.
"""

import re
from collections.abc import Iterator

from bot.checks.attributes.wording import shown_default
from bot.checks.rule import Defect, OperatorRule
from bot.findings import Evidence, Priority
from bot.operators.definition import definition_of
from bot.operators.description import Description
from bot.operators.operator import Operator
from bot.operators.pages import readme_descriptions
from bot.operators.passage import Passage
from bot.operators.proto import protos
from bot.operators.signature import Signature, Value
from bot.operators.values import literal_value, same_value
from bot.text import Text, code

_STATED_DEFAULT = re.compile(
    r"(?:默认取?值?|\bdefaults?(?: value)?)[\s*]*(?:为|是|to\b|is\b|[:：=])?[\s*`]*"
    r"(\"[^\"\n]*\"|“[^”\n]*”|[{\[][^{}\[\]\n]*[}\]]|true|false|[-+]?\d+(?:\.\d+)?(?:e[-+]?\d+)?f?)"
    r"(?!\w|\.\d|\s*[-/*^×~(]\s*\d|时|维|轴| is not)",
    re.IGNORECASE | re.ASCII,
)
_CALLED_OPTIONAL = re.compile(r"可选|\A\w+\W*:\s*(?:an? )?optional\b", re.IGNORECASE)


def check(operator: Operator) -> Iterator[Defect]:
    for proto in protos(operator):
        signatures = [proto.signature, *filter(None, [definition_of(operator, proto.signature.op_type)])]
        for description in proto.descriptions():
            yield from _check(description, signatures, description.place.plain)
            yield from _wrong_heading(description, proto.signature)
        if len(protos(operator)) == 1:
            for description in readme_descriptions(operator):
                yield from _check(description, signatures, description.kind)


def _check(description: Description, signatures: list[Signature], label: str) -> Iterator[Defect]:
    attributes = [each for signature in signatures if (each := signature.attribute(description.name))]
    entries = attributes or [
        each for signature in signatures for each in signature.inputs if each.name == description.name
    ]
    if not entries or (not signatures[0].attribute(description.name) and attributes):
        return
    name = code(description.name)
    declared_at = Evidence(signatures[0].path, entries[0].line, Text(f"{name} is declared here", f"{name} 在此声明"))
    stated = [description.place.group(match, 1) for match in description.place.matches(_STATED_DEFAULT)]
    defaults = [each.default for each in attributes if each.default is not None]
    if len(stated) == 1 and attributes and attributes[0].default is not None and _contradicts(stated[0].text, defaults):
        said, real = code(stated[0].text), shown_default(attributes[0])
        body = Text(
            f"The text says that {name} defaults to {said}, but it is declared with {real}. Whoever leaves it out gets "
            "other behaviour than documented.",
            f"文档称 {name} 默认为 {said}，声明的默认值却是 {real}，省略它的用户会得到与文档不同的行为。",
        )
        yield _defect(description, stated[0], f"default {stated[0].text} {defaults[0]}", body, declared_at, "P2")
    elif _CALLED_OPTIONAL.search(label) and all(each.presence == "required" for each in entries):
        body = Text(
            f"The text calls {name} optional, but it is declared as required.",
            f"文档称 {name} 可选，声明中它却是必选的。",
        )
        yield _defect(description, description.place, "optional", body, declared_at, "P3")


def _contradicts(stated: str, defaults: list[Value]) -> bool:
    value = literal_value(stated)
    readings = [value, literal_value(value)] if isinstance(value, str) else [value]
    readings += [each[0] for each in readings if isinstance(each, tuple) and len(each) == 1]
    comparable = [
        (reading, default) for reading in readings for default in defaults if _is_comparable(reading, default)
    ]
    return bool(comparable) and not any(
        reading is not None and same_value(reading, default) for reading, default in comparable
    )


def _is_comparable(reading: Value | None, default: Value) -> bool:
    return any(isinstance(reading, kind) and isinstance(default, kind) for kind in (str, tuple, int | float))


def _wrong_heading(description: Description, proto: Signature) -> Iterator[Defect]:
    attribute = proto.attribute(description.name)
    if (
        attribute
        and description.kind == "input"
        and not proto.variants(description.name)
        and "ensor" in description.place.text
    ):
        name = code(description.name)
        body = Text(
            f"The comment describes {name} as an input tensor, but it is registered as an attribute.",
            f"注释把 {name} 描述为输入张量，注册时它却是属性。",
        )
        declared_at = Evidence(proto.path, attribute.line, Text("registered as an attribute", "此处注册为属性"))
        yield _defect(description, description.place, "input", body, declared_at, "P3")


def _defect(
    description: Description, place: Passage, subject: str, body: Text, declared_at: Evidence, priority: Priority
) -> Defect:
    name = code(description.name)
    return Defect(
        path=place.path,
        line=place.line,
        subject=f"{description.name} {subject}",
        priority=priority,
        title=Text(f"The description of {name} differs from its declaration", f"{name} 的说明与其声明不一致"),
        body=body,
        advice=Text(
            "Correct the text, or the declaration if the text is what was meant.",
            "请更正说明；若说明才是预期行为，则修改声明。",
        ),
        evidence=(declared_at,),
    )


RULE = OperatorRule(
    id="documented-attribute-differs",
    category="attr-drift",
    priority="P2",
    check=check,
    roles=("readme", "proto", "definition"),
)
