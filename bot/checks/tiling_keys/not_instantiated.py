"""The arguments of a templated tiling key fit no row that is compiled.

The constants that reach `GET_TPL_TILING_KEY` or `ASCENDC_TPL_SEL_PARAM` are held against the `ASCENDC_TPL_ARGS_SEL`
rows by value. An argument that cannot be resolved fits every row. Templates that toolkit macros spell out, such as
those of broadcasts and reductions, are left alone. Where the argument at fault has other values too, a scan gives
only a lead; a change that adds the value or drops its row gives a finding.
"""

from collections.abc import Iterator

from bot.checks.rule import Defect
from bot.checks.tiling_keys.certainty import MAY_BE_UNUSED, key_rule
from bot.findings import Evidence
from bot.operators.host_keys import TemplatedKey, templated_keys
from bot.operators.key_templates import KeyTemplate, key_template
from bot.operators.key_values import Origin
from bot.operators.operator import Operator
from bot.text import Text, code


def check(operator: Operator) -> Iterator[Defect]:
    for key in templated_keys(operator):
        if template := key_template(operator.code, key.path):
            for origin, given in key.cases():
                if template.selects(given) is False:
                    needed = _essential(template, given)
                    if origin in key.origins_of(needed):
                        yield _defect(origin, key, template, needed)


def _essential(template: KeyTemplate, given: list[int | None]) -> list[int | None]:
    """The arguments without those that have no part in the mismatch."""
    for position in range(len(given)):
        fewer = [*given[:position], None, *given[position + 1 :]]
        if template.selects(fewer) is False:
            given = fewer
    return given


def _doubt(key: TemplatedKey, given: list[int | None]) -> str | None:
    essential = [choices for choices, value in zip(key.arguments, given, strict=True) if value is not None]
    varying = sum(len({choice.value for choice in choices}) > 1 for choices in essential)
    return (None, MAY_BE_UNUSED, "these values may never meet")[min(varying, 2)]


def _defect(origin: Origin, key: TemplatedKey, template: KeyTemplate, given: list[int | None]) -> Defect:
    case = template.spell(given)
    return Defect(
        path=key.path,
        line=key.line,
        subject=case,
        root_cause=f"{template.path} {case}",
        doubt=_doubt(key, given),
        title=Text(f"No kernel is compiled for {code(case)}", f"没有为 {code(case)} 编译 kernel"),
        body=Text(
            f"With {code(origin.spelling)} the host builds a key from {code(case)}, but no `ASCENDC_TPL_ARGS_SEL` row "
            "has that combination. An input that takes this path finds no kernel to launch.",
            f"host 侧经 {code(origin.spelling)} 用 {code(case)} 生成 key，但没有任何 `ASCENDC_TPL_ARGS_SEL` "
            "包含该组合。走到这条路径的输入找不到可启动的 kernel。",
        ),
        advice=Text(
            "Add the combination to `ASCENDC_TPL_SEL`, or keep the host from choosing it.",
            "在 `ASCENDC_TPL_SEL` 中加入该组合，或避免 host 侧选到它。",
        ),
        evidence=(
            Evidence(template.path, template.rows[0].line, Text("the rows that are compiled", "实际编译的组合")),
            Evidence(origin.file.path, origin.line, Text("the value comes from here", "取值来自此处")),
        ),
    )


RULE = key_rule("tiling-key-not-instantiated", check)
