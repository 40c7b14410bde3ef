"""What the rules of this package share: launching kernels, and writing a witness up."""

from collections.abc import Collection, Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from bot.checks.probe.running import TILING_ROLES, has_tiling
from bot.checks.rule import Answer, Defect, Gap, OperatorRule
from bot.findings import Category, Evidence, Priority, counting_the_rest
from bot.operators.operator import Operator
from bot.text import Text, code

if TYPE_CHECKING:
    from bot.probe.kernel.judges.faults import Kind
    from bot.probe.kernel.witness import Witness

_MAX_OTHER_LINES = 3


class Wording(NamedTuple):
    title: Text
    advice: Text
    priority: Priority | None = None
    is_often_survived: bool = False
    """Whether code that has had the fault for long may well give right results. A scan then reports it as P2."""


def launch_rule(
    wordings: "Mapping[Kind, Wording]", *, id: str, category: Category, supersedes: Collection[str] = ()
) -> OperatorRule:
    """A rule that reports each witness of some kinds of fault. The interpreter is imported only if it has work."""

    def check(operator: Operator) -> Iterator[Answer]:
        if not can_launch(operator):
            return
        from bot.probe.findings.investigation import investigations
        from bot.probe.kernel.results import scan_result
        from bot.probe.kernel.selection import is_proved, proved
        from bot.probe.kernel.survey import survey_of
        from bot.probe.kernel.witness import witnesses

        own = (found for found in investigations(operator) if found.entry.operator is operator)
        for survey in map(survey_of, own):
            for witness in witnesses(survey, proved(survey), wordings, partial(is_proved, survey)):
                wording = wordings[witness.fault.kind]
                yield _defect(witness, wording._replace(priority="P2") if wording.is_often_survived else wording)
            yield scan_result(survey)

    def compare(base: Operator, head: Operator) -> Iterator[Answer]:
        if not can_launch(head):
            return
        from bot.probe.findings.comparison import comparisons
        from bot.probe.kernel.results import review_result
        from bot.probe.kernel.selection import review_of
        from bot.probe.kernel.witness import witnesses

        for review in (review_of(base, comparison) for comparison in comparisons(base, head)):
            for witness in witnesses(review.survey, review.introduced, wordings, review.is_new):
                yield _defect(witness, wordings[witness.fault.kind])
            yield review_result(review)
            if review.is_cut_short:
                name = code(head.root)
                yield Gap(
                    Text(
                        f"The kernel of {name} was not run: the change touches too many operators.",
                        f"未执行 {name} 的 kernel：本次变更涉及的算子过多。",
                    )
                )

    return OperatorRule(
        id=id,
        category=category,
        priority="P1",
        supersedes=supersedes,
        basis="run",
        roles=(*TILING_ROLES, "infershape", "kernel"),
        check=check,
        compare=compare,
    )


def can_launch(operator: Operator) -> bool:
    return has_tiling(operator) and any(path.endswith(".cpp") for path in operator.files("kernel"))


def _defect(witness: "Witness", wording: Wording) -> Defect:
    fault, body = witness.fault, witness.fault.account
    if not fault.is_conclusive:
        body = Text(
            f"{body.en} Before this change, the same input ran without that.",
            f"{body.zh}改动之前，同一输入没有这个问题。",
        )
    blocks = f"{witness.blocks} block{'' if witness.blocks == 1 else 's'}"
    return Defect(
        path=fault.place.path,
        line=fault.place.line,
        subject=fault.subject,
        title=wording.title,
        body=body,
        advice=wording.advice,
        priority=wording.priority if fault.is_conclusive and witness.is_usual else "P2",
        witness=f"{witness.input}: key {witness.key}, {blocks}",
        picture=witness.picture,
        evidence=tuple(_evidence(witness)),
        root_cause=f"{fault.place.path}:{fault.place.line}",
    )


def _evidence(witness: "Witness") -> Iterator[Evidence]:
    for step in witness.host_steps:
        name = code(step.name)
        note = Text(
            f"the tiling makes {name} {step.number:,} here", f"该输入下，tiling 在此处算出 {name} 为 {step.number}"
        )
        yield Evidence(step.place.path, step.place.line, note)
    for place, note in witness.fault.related:
        yield Evidence(place.path, place.line, note)
    # The outermost caller is the entry function itself.
    for caller in witness.fault.callers[1:][-1:]:
        yield Evidence(caller.path, caller.place.line, Text("called from here", "从此处调用"))
    same = Text("a fault of the same kind is here too", "此处也存在同类问题")
    shown = (Evidence(other.place.path, other.place.line, same) for other in witness.others[:_MAX_OTHER_LINES])
    yield from counting_the_rest(shown, len(witness.others))
