"""A tiling key has no struct registered, although it needs another than the operator's default.

`REGISTER_TILING_DATA_CLASS(Op_KEY, S)` on the host, or `REGISTER_TILING_FOR_TILINGKEY` in the kernel, sizes the tiling
buffer for a key; without it the default struct does. Reported where the key's branch reads a struct that other keys
register, or where every other key of the same tiling code registers one struct. Keys that use the default struct,
and keys that the host cannot set, are left alone.
"""

from collections.abc import Iterator

from bot.checks.grouping import Caused, grouped_rule
from bot.checks.rule import Defect
from bot.findings import Evidence
from bot.operators.dispatch import Dispatch, dispatches
from bot.operators.host_keys import KeySetting, settings_for
from bot.operators.operator import Operator
from bot.operators.tiling_structs import Registry, StructUse, layout_of, registry_for, struct_read_for
from bot.text import Text, code


def find(operator: Operator) -> Iterator[Caused]:
    for dispatch in dispatches(operator):
        registry = registry_for(operator, dispatch) if dispatch.keys else None
        if not registry or not registry.by_key:
            continue
        for key in sorted(dispatch.keys.keys() - registry.by_key.keys()):
            setting = next((found for found in settings_for(operator, dispatch) if found.may_set(key)), None)
            sibling = setting and _sibling(dispatch, registry, setting, key)
            if setting and sibling and not _default_serves(operator, registry.default, sibling):
                yield (dispatch.entry_path, sibling.name), _defect(dispatch, key, setting, sibling, registry)


def _sibling(dispatch: Dispatch, registry: Registry, setting: KeySetting, key: int) -> StructUse | None:
    """Another key's registration of the struct that this key needs."""
    if read := struct_read_for(dispatch, key):
        return next((use for use in reversed(registry.by_key.values()) if use.name == read.name), None)
    others = [registry.by_key.get(other) for other in sorted(setting.keys & dispatch.keys.keys() - {key})]
    names = {use and use.name for use in others}
    return others[-1] if len(names) == 1 and key in setting.keys else None


def _default_serves(operator: Operator, default: StructUse | None, needed: StructUse) -> bool:
    if default is None or default.name == needed.name:
        return default is not None
    given, wanted = layout_of(operator, default), layout_of(operator, needed)
    return not given or not wanted or not given.first_difference(wanted)


def _defect(dispatch: Dispatch, key: int, setting: KeySetting, sibling: StructUse, registry: Registry) -> Defect:
    struct, test = code(sibling.name), dispatch.keys[key]
    default = code(registry.default.name) if registry.default else None
    outcome = (
        Text(f"the buffer is sized and laid out for the default {default}", f"缓冲区按默认的 {default} 确定大小和布局")
        if default
        else Text("there is no struct to size the buffer by", "没有可用来确定缓冲区大小的结构体")
    )
    return Defect(
        path=test.path,
        line=test.line,
        subject=str(key),
        title=Text(f"Tiling key {key} has no tiling struct registered", f"tiling key {key} 没有注册 tiling 结构体"),
        body=Text(
            f"Key {key} works with {struct}, which is registered for its siblings but not for it. So {outcome.en}, "
            "and the kernel can read other data than the host wrote.",
            f"key {key} 使用 {struct}，同类的 key 都注册了该结构体，唯独它没有。因此{outcome.zh}，"
            "kernel 读到的可能不是 host 写入的数据。",
        ),
        advice=Text(f"Register {struct} for key {key} too.", f"为 key {key} 同样注册 {struct}。"),
        evidence=(
            Evidence(sibling.path, sibling.line, Text("a sibling's registration", "同类 key 的注册")),
            Evidence(*setting.place_of(key), Text("the host chooses the key here", "host 在此选择该 key")),
        ),
    )


RULE = grouped_rule(
    id="tiling-key-unregistered", category="tiling-key", priority="P1", roles=("tiling", "host", "kernel"), find=find
)
