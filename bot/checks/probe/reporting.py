"""The parts of a finding that every witness has."""

from typing import TYPE_CHECKING

from bot.checks.rule import Defect
from bot.findings import Evidence, Priority
from bot.text import Text, code

if TYPE_CHECKING:
    from bot.probe.cpp.machine import Place
    from bot.probe.findings.witness import Witness

_MAX_OTHER_SITES = 3

_INPUTS = {
    "empty": Text("an empty tensor", "空 tensor"),
    "scalar": Text("a scalar", "标量"),
    "zero attribute": Text("an attribute of 0", "属性为 0 的输入"),
    "huge": Text("a large tensor", "大 tensor"),
    "huge attribute": Text("a large attribute", "较大的属性值"),
}


def kind_of_input(witness: "Witness") -> Text:
    return _INPUTS.get(witness.probe.boundary, Text("an ordinary input", "常规输入"))


def joined(*sentences: Text | None) -> Text:
    present = [sentence for sentence in sentences if sentence]
    return Text(" ".join(sentence.en for sentence in present), "".join(sentence.zh for sentence in present))


def evidence_at(place: "Place", note: Text) -> Evidence:
    return Evidence(place.path, place.line, note)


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
    place = witness.trouble.place
    return Defect(
        path=place.path,
        line=place.line,
        subject=witness.trouble.subject,
        title=title,
        body=joined(body, *(sentence for sentence, _ in context)),
        advice=advice,
        priority=priority,
        witness=witness.description,
        evidence=(*evidence, *_chain(witness), *_other_sites(witness), *(found for _, found in context)),
        regression_test=regression_test(witness),
        root_cause=f"{place.path}:{place.line}",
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
    return [
        evidence_at(place, Text(f"the same happens here for {given}", f"输入 {given} 时此处同样出错"))
        for place, given in inputs
    ]


def _context(witness: "Witness") -> list[tuple[Text, Evidence]]:
    from bot.probe.case import dtype_label
    from bot.probe.findings.contract import api_empty_test, empty_unsupported
    from bot.probe.findings.parity import surviving_sibling

    context = []
    if sibling := surviving_sibling(witness):
        case = sibling.trial.probe.case
        name = dtype_label(case.dtype) if case.dtype != witness.probe.case.dtype else "sibling"
        chinese = f"{name} 分支" if name != "sibling" else "另一条分支"
        sentence = Text(f"The {name} path has a branch for this input.", f"{chinese}对该输入有专门处理。")
        context.append(
            (
                sentence,
                evidence_at(sibling.guard, Text(f"the {name} path tests for it here", f"{chinese}在此处做了判断")),
            )
        )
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
            "aclnn 层虽然判断了空 tensor，但图模式会直接调用 tiling。",
        )
        context.append((sentence, evidence_at(tested, Text("the aclnn layer's test", "aclnn 层的判断"))))
    return context


def is_ruled_out(witness: "Witness") -> bool:
    """Whether the input is one that the operator need only refuse."""
    from bot.probe.findings.contract import empty_unsupported

    boundary = witness.probe.boundary
    return boundary == "zero attribute" or (boundary == "empty" and bool(empty_unsupported(witness.entry.operator)))
