"""The host sets a tiling key that no branch of the kernel takes.

Constants are followed through locals, members, helpers and sums to `SetTilingKey`, and compared by value with the
`TILING_KEY_IS` and `TILING_KEY_VAR` tests of the kernel of the same chip generation. A summand is reported only if no
sum that it is part of has a branch. Left alone: a key variable's initial 0, constants named as invalid, and kernels
that never branch or that have a working `else`. Tiling code that also serves another operator gives only leads.
"""

import re
from collections.abc import Iterator

from bot.checks.rule import Defect
from bot.checks.tiling_keys.certainty import MAY_BE_UNUSED, key_rule
from bot.findings import Evidence
from bot.operators.dispatch import Dispatch, dispatches, kernels_for, key_taken
from bot.operators.host_keys import KeySetting, always_rejected, key_settings, tiled_types
from bot.operators.key_values import Origin
from bot.operators.operator import Operator
from bot.syntax.flow import assignments, conditions_at
from bot.syntax.nodes import ancestor, compact, field, last_name
from bot.syntax.nodes import operator as sign_of
from bot.text import Text, code

_SHARED = "this tiling code also serves another operator's kernel"


def check(operator: Operator) -> Iterator[Defect]:
    if not any(kernel.tests for kernel in dispatches(operator)):
        return
    for setting in key_settings(operator):
        for origin, keys in _unhandled(operator, setting).items():
            kernel = kernels_for(operator, setting.path)[0]
            yield _defect(origin, keys, setting, kernel, len(tiled_types(operator)) > 1)


def _unhandled(operator: Operator, setting: KeySetting) -> dict[Origin, list[int]]:
    found = always_rejected(setting.choices, lambda key: key_taken(operator, setting.path, key).taken is False)
    keys = {key for other in key_settings(operator) if other.path == setting.path for key in other.keys}
    # A file that is not marked with its generation gives itself away by setting only another kernel's keys.
    takers = [kernel for kernel in dispatches(operator) if keys & kernel.keys.keys()]
    return {} if takers and not any(key_taken(operator, setting.path, key).taken for key in keys) else found


def _may_be_unused(origin: Origin) -> bool:
    """A `default` case is often ruled out, a key that the host tests for replaced, and key 0 never launched."""
    if origin.value == 0 or _waits_for_unset_member(origin):
        return True
    label = ancestor(origin.node, "case_statement")
    tested = re.search(rf"(?:case|==)[^;{{]*\b{re.escape(origin.spelling)}\b", origin.file.outline.code)
    return bool((label and field(label, "value") is None) or (tested and origin.node.type != "number_literal"))


def _waits_for_unset_member(origin: Origin) -> bool:
    """Whether a key is chosen under `this->mode == X` for a mode that its file never assigns."""
    tests = (known.node for known in conditions_at(origin.node) if known.holds and sign_of(known.node) == "==")
    members = (compact(test.named_children[0]) for test in tests)
    return any(member.startswith("this->") and not assignments(origin.file, member) for member in members)


def _defect(origin: Origin, keys: list[int], setting: KeySetting, kernel: Dispatch, is_shared: bool) -> Defect:
    key, name = keys[0], code(kernel.entry_path.rpartition("/")[2])
    namesake = next((test for test in kernel.tests if test.spelling == last_name(origin.node)), None)
    nearest = namesake or kernel.keys[min(kernel.keys, key=lambda known: abs(known - key))]
    note = Text(f"the kernel takes {nearest.value} here", f"kernel 在此处理的是 {nearest.value}")
    made = ", ".join(map(str, keys[:4])) + (", …" if len(keys) > 4 else "")
    return Defect(
        path=origin.file.path,
        line=origin.line,
        subject=str(key),
        root_cause=f"{kernel.entry_path} {key}",
        doubt=_SHARED if is_shared else MAY_BE_UNUSED if not namesake and _may_be_unused(origin) else None,
        title=Text(f"The kernel has no branch for tiling key {key}", f"kernel 没有 tiling key {key} 的分支"),
        body=Text(
            f"With {code(origin.spelling)} the host sets key {made}, which {name} never tests. No kernel is compiled "
            "for it, so an input that takes this path fails to launch or leaves its output unwritten.",
            f"host 侧经 {code(origin.spelling)} 设置 key {made}，但 {name} 从未判断该 key。"
            "没有为它编译的 kernel，走到这条路径的输入会启动失败，或者输出不被写入。",
        ),
        advice=Text(
            f"Add a {code(f'TILING_KEY_IS({key})')} branch, or set a key that the kernel takes.",
            f"增加 {code(f'TILING_KEY_IS({key})')} 分支，或改用 kernel 已支持的 key。",
        ),
        evidence=(
            Evidence(nearest.path, nearest.line, note),
            Evidence(setting.path, setting.line, Text("the key is set here", "在此设置 key")),
        ),
    )


RULE = key_rule("tiling-key-unhandled", check)
