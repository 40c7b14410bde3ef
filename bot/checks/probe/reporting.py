"""The parts of a finding that every witness has."""

from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from bot.checks.rule import Defect
from bot.findings import Category, Evidence, Priority, counting_the_rest
from bot.text import Text, code

if TYPE_CHECKING:
    from bot.cpp.machine import Place
    from bot.probe.findings.parity import Sibling
    from bot.probe.findings.witness import RemovedGuard, Witness
    from bot.probe.inputs.probes import Probe
    from bot.probe.outcome import Crash

_MAX_OTHER_SITES = 3
_OF_THE_LAUNCH = ("no blocks", "key", "unset")
_RESTORE = Text("Restore that guard, or handle the input before this line.", "请恢复该判断，或在此行之前处理该输入。")

_INPUTS = {
    "empty": Text("an empty tensor", "空 tensor"),
    "scalar": Text("a scalar", "标量"),
    "zero attribute": Text("an attribute of 0", "属性为 0 的输入"),
    "huge": Text("a large tensor", "大 tensor"),
    "huge attribute": Text("a large attribute", "较大的属性值"),
}


def kind_of_input(witness: "Witness") -> Text:
    return _INPUTS.get(witness.probe.boundary, Text("an ordinary input", "常规输入"))


def invalid_input(probe: "Probe") -> Text | None:
    """Says so where the input is one that no caller should give, or may be."""
    if probe.is_legal:
        return None
    if probe.boundary in ("zero attribute", "huge attribute"):
        return Text("This input is invalid, so it is enough to reject it.", "该输入本身不合法，直接拒绝即可。")
    return Text(
        "The input may break a rule that no code checks; if so, it is enough to reject it.",
        "该输入可能违反了代码未校验的约束；若是如此，直接拒绝即可。",
    )


def joined(*sentences: Text | None) -> Text:
    present = [sentence for sentence in sentences if sentence]
    return Text(" ".join(sentence.en for sentence in present), "".join(sentence.zh for sentence in present))


def evidence_at(place: "Place", note: Text) -> Evidence:
    return Evidence(place.path, place.line, note)


class Account(NamedTuple):
    category: Category
    body: Text
    advice: Text
    evidence: tuple[Evidence, ...] = ()


def crash_account(crash: "Crash") -> Account:
    statement = code(crash.place.code)
    if crash.length is not None:
        # An unsigned index that went below zero reads better as negative.
        element = (crash.element + 2**63) % 2**64 - 2**63 if crash.element else 0
        body = Text(
            f"{statement} uses element {element} of {crash.length}.",
            f"{statement} 访问了下标 {element}，但只有 {crash.length} 个元素。",
        )
        advice = Text("Check the index against the length, or reject the input.", "请先校验下标范围，越界时返回错误。")
        return Account("buffer-bounds", body, advice)
    origin = (
        (evidence_at(crash.null_from, Text("the pointer is null from here", "指针在此处为空")),)
        if crash.null_from
        else ()
    )
    body = Text(f"{statement} uses a null pointer.", f"{statement} 使用了空指针。")
    advice = Text("Test the pointer first: an optional input may be absent.", "请先判空：可选输入可能不存在。")
    return Account("null-deref", body, advice, origin)


def defect(
    witness: "Witness",
    *,
    title: Text,
    body: Text,
    advice: Text,
    priority: Priority | None = None,
    evidence: tuple[Evidence, ...] = (),
) -> Defect:
    """Adds to a rule's own words the witness, the way to the fault, the sibling path and a regression test."""
    from bot.probe.findings.regression import regression_test

    context = _context(witness)
    place, removed = witness.trouble.place, witness.removed_guard
    is_shared_cause = witness.trouble.kind == "division" and witness.probe.boundary == "empty"
    return Defect(
        path=place.path,
        line=place.line,
        subject=witness.trouble.subject,
        title=title,
        body=joined(
            body, _lost(removed) if removed else invalid_input(witness.probe), *(sentence for sentence, _ in context)
        ),
        advice=_RESTORE if removed else advice,
        priority=priority,
        witness=witness.description,
        evidence=(*evidence, *_chain(witness), *_other_sites(witness), *(found for _, found in context)),
        regression_test=regression_test(witness),
        root_cause=f"{witness.entry.operator.root}: empty tensor" if is_shared_cause else f"{place.path}:{place.line}",
    )


def weighed_by_contract(witness: "Witness", found: Defect) -> Defect:
    """For code with no base to show that it once took the input: a shape that no caller gives matters little."""
    from bot.probe.findings.contract import is_spared_empty_tensors

    if witness.probe.boundary == "empty" and is_spared_empty_tensors(witness.entry.operator):
        return replace(found, doubt="no aclnn call launches the operator for an empty tensor")
    is_of_shape = witness.probe.boundary not in ("zero attribute", "huge attribute")
    # The framework launches no kernel when every output is empty, whatever the tiling says.
    outputs = witness.probe.case.outputs
    is_skipped = witness.trouble.kind in _OF_THE_LAUNCH and bool(outputs) and not any(each.size for each in outputs)
    # It takes billions of elements, which most operators never see, and this input's kernel may not read the field.
    is_remote = witness.probe.case.size >= 2**31 and changes_only_a_field(witness)
    is_minor = is_skipped or is_remote or (is_of_shape and is_ruled_out(witness))
    return replace(found, priority="P3") if is_minor else found


def changes_only_a_field(witness: "Witness") -> bool:
    """Whether an overflow leaves the status, the key, the block count and the workspace as they should be."""
    name = witness.trouble.difference.name if witness.trouble.difference else ""
    return name in witness.outcome.data and not name.startswith("workspace[")


def _lost(guard: "RemovedGuard") -> Text:
    condition = code(guard.place.code)
    if guard.refused:
        return Text(f"Before this change, {condition} refused the input.", f"修改前，{condition} 会拒绝该输入。")
    return Text(
        f"Before this change, {condition} gave the input a branch of its own.",
        f"修改前，{condition} 为该输入提供了单独的分支。",
    )


def _chain(witness: "Witness") -> list[Evidence]:
    return [
        evidence_at(
            step.place, Text(f"{code(step.name)} is {step.number} here", f"此处 {code(step.name)} 为 {step.number}")
        )
        for step in witness.chain
    ]


def _other_sites(witness: "Witness") -> list[Evidence]:
    from bot.probe.findings.witness import described_input

    inputs = (
        (other.trouble.place, code(described_input(witness.entry, other.probe.case)))
        for other in witness.others[:_MAX_OTHER_SITES]
    )
    shown = (
        evidence_at(place, Text(f"the same happens here for {given}", f"输入 {given} 时此处同样出错"))
        for place, given in inputs
    )
    return list(counting_the_rest(shown, len(witness.others)))


def _sibling_words(witness: "Witness", sibling: "Sibling") -> tuple[Text, Evidence]:
    from bot.probe.case import dtype_label
    from bot.probe.findings.witness import described

    case = sibling.trial.probe.case
    if sibling.is_of_dtype:
        name = dtype_label(case.dtype)
        sentence = Text(f"The {name} path has a branch for this input.", f"{name} 分支已单独处理这类输入，可作参考。")
        note = Text(f"the {name} path tests for it here", f"{name} 分支在此处做了判断")
    else:
        given = code(described(witness.entry, case))
        sentence = Text(
            f"The path that {given} takes has a branch for it.", f"{given} 所走的分支已单独处理这类输入，可作参考。"
        )
        note = Text("that path tests for it here", "该分支在此处做了判断")
    return sentence, evidence_at(sibling.guard, note)


def _context(witness: "Witness") -> list[tuple[Text, Evidence]]:
    from bot.probe.findings.contract import api_empty_test, empty_unsupported, exceeded_limit
    from bot.probe.findings.parity import surviving_sibling

    context = []
    if sibling := surviving_sibling(witness):
        context.append(_sibling_words(witness, sibling))
    if cap := exceeded_limit(witness.entry.operator, witness.probe.case):
        sentence = Text(
            "The documentation rules out this size, so it is enough to reject it.",
            "文档声明不支持该规模，因此直接拒绝即可。",
        )
        context.append((sentence, evidence_at(cap, Text("the limit is stated here", "此处声明了上限"))))
    if witness.probe.boundary != "empty":
        return context
    if documented := empty_unsupported(witness.entry.operator):
        sentence = Text(
            "The documentation rules out empty tensors, so it is enough to reject them.",
            "文档声明不支持空 tensor，因此直接拒绝即可。",
        )
        context.append(
            (sentence, evidence_at(documented, Text("empty tensors are ruled out here", "此处声明不支持空 tensor")))
        )
    elif tested := api_empty_test(witness.entry.operator):
        sentence = Text(
            "The aclnn layer tests for empty tensors, but graph mode calls the tiling directly.",
            "aclnn 层虽已处理空 tensor，但图模式不经过 aclnn 层，仍会触发该问题。",
        )
        context.append((sentence, evidence_at(tested, Text("the aclnn layer's test", "aclnn 层的判断"))))
    return context


def is_ruled_out(witness: "Witness") -> bool:
    """Whether the input is one that the operator need only refuse."""
    from bot.probe.findings import contract

    return contract.is_ruled_out(witness.entry.operator, witness.probe)
