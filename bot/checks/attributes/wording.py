"""Terms that these rules share."""

from bot.operators.signature import Attribute, Value
from bot.text import Text, code

KINDS = {"input": Text("input", "输入"), "output": Text("output", "输出"), "attribute": Text("attribute", "属性")}
PRESENCES = {
    "required": Text("required", "必选"),
    "optional": Text("optional", "可选"),
    "dynamic": Text("dynamic", "动态"),
}


def shown_default(attribute: Attribute) -> str:
    return shown_value(attribute.default_text, attribute.default)


def shown_value(written: str, value: Value | None) -> str:
    """A value as it is written, and what that comes to if it is a name."""
    is_name = written[:1].isalpha() and not isinstance(value, bool)
    return code(f"{written} = {value}" if is_name and value is not None else written)
