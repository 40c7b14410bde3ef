"""Runs and their troubles in a few words."""

from bot.probe.cpp.machine import Place
from bot.probe.findings.troubles import Difference, Trouble
from bot.probe.outcome import Outcome
from bot.text import Text, code


def where(place: Place) -> str:
    return code(f"{place.path.rpartition('/')[2]}:{place.line}")


def what_happens(trouble: Trouble) -> Text:
    """A predicate: "the tiling …"."""
    subject = code(trouble.subject)
    if trouble.wrap:
        return Text(f"overflows {code(trouble.wrap.type)}", f"发生 {code(trouble.wrap.type)} 溢出")
    return {
        "division": Text(f"divides by zero ({subject})", f"发生除零（{subject}）"),
        "no blocks": Text("launches no blocks", "启动的核数为 0"),
        "key": Text(
            f"sets tiling key {trouble.subject}, which no kernel branch takes",
            f"设置的 tiling key {trouble.subject} 没有对应的 kernel 分支",
        ),
        "unset": Text(f"passes the uninitialised {subject} to the kernel", f"把未初始化的 {subject} 传给 kernel"),
    }[trouble.kind]


def consequence(difference: Difference) -> Text:
    name, actual, exact = difference
    if actual == "fault":
        return Text("The tiling then divides by zero.", "tiling 随后发生除零。")
    if not name:
        return Text("The input then passes a check that should refuse it.", "该输入因此绕过了本应拒绝它的校验。")
    english, chinese = {
        "block count": ("The block count", "核数"),
        "tiling key": ("The tiling key", "tiling key "),
    }.get(name, (code(name), f"{code(name)} "))
    return Text(f"{english} comes out as {actual} instead of {exact}.", f"{chinese}的结果是 {actual}，而非 {exact}。")


def why_uncertain(outcome: Outcome) -> Text:
    """For a run that guessed or stopped."""
    if outcome.delegate:
        name = code(outcome.delegate)
        return Text(f"its tiling is left to {name} in the SDK", f"其 tiling 交由 SDK 中的 {name} 完成")
    if outcome.assumptions:
        place, reason = outcome.assumptions[0]
        return Text(f"a guess was needed at {where(place)}: {reason}", f"{where(place)} 处只能猜测：{reason}")
    return Text(f"the interpreter stopped: {outcome.reason}", f"解释执行中止：{outcome.reason}")


def summary(outcome: Outcome, troubles: list[Trouble]) -> Text:
    parts = []
    if outcome.status == "ran":
        key, blocks = ("?" if part.number is None else part.number for part in (outcome.key, outcome.blocks))
        parts.append(Text(f"key {key}, {blocks} block{'' if blocks == 1 else 's'}", f"key {key}，{blocks} 个核"))
    elif outcome.status == "rejected":
        parts.append(Text("rejected by the tiling", "被 tiling 拒绝"))
    if outcome.division and not troubles:
        troubles = [Trouble("division", outcome.division.place, outcome.division.divisor)]
    for trouble in troubles:
        words, place = what_happens(trouble), where(trouble.place)
        parts.append(Text(f"{words.en} at {place}", f"{words.zh}，位于 {place}"))
    if not outcome.is_certain:
        parts.append(why_uncertain(outcome))
    return Text("; ".join(part.en for part in parts), "；".join(part.zh for part in parts))
