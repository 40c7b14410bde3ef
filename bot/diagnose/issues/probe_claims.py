"""Holds a claim that some input makes a tiling divide by zero against the probe's run on that very input."""

import re
from collections.abc import Sequence

from bot.diagnose.issues.matching import SHAPE
from bot.diagnose.issues.places import Place
from bot.diagnose.issues.result import Claim
from bot.diagnose.issues.topics import topics_of
from bot.errors import InputError
from bot.findings import Evidence
from bot.operators.dtype_prose import dtypes_mentioned
from bot.operators.layout import operator_root
from bot.operators.operator import Operator
from bot.probe.single_run import Run, run_once
from bot.settings import Settings
from bot.syntax.codebase import Codebase
from bot.text import Text, code

_ATTRIBUTE = re.compile(
    r"\b(?:(?!shape|dtype)([A-Za-z_]\w*) ?= ?|(axis|dim) ?[为是]? ?)(-?\d+|true|false)\b", re.A | re.I
)
_CHIP = re.compile(r"ascend ?(\d\w*)", re.ASCII | re.IGNORECASE)
_ON_THE_DEVICE = re.compile(r"kernel|infer.?shape", re.IGNORECASE)


def judge_by_probe(text: str, places: Sequence[Place], tree: Codebase, settings: Settings) -> Claim | None:
    shapes, dtypes = SHAPE.findall(text), dtypes_mentioned(text)
    roots = {operator_root(tree.snapshot, f"{place.path}/") for place in places}
    root = roots.pop() if len(roots) == 1 else None
    if (
        "div-zero" not in topics_of(text)
        or _ON_THE_DEVICE.search(text)
        or not shapes
        or len(dtypes) > 1
        or root is None
    ):
        return None
    attributes = {name or axis: value for name, axis, value in _ATTRIBUTE.findall(text)}
    chip = next((f"ascend{model}" for model in _CHIP.findall(text)), None)
    try:
        runs = run_once(Operator(tree, root, settings), shapes, [*dtypes], [*map("=".join, attributes.items())], chip)
    except InputError:
        return None
    for run in runs:
        if run.is_proof and (division := run.outcome.division):
            divisor = code(division.divisor)
            evidence = Evidence(division.place.path, division.place.line, Text(f"{divisor} is 0", f"{divisor} 为 0"))
            reason = Text(
                f"The probe interpreted the tiling on {code(run.input)}, and it divides by zero.",
                f"探针以 {code(run.input)} 解释执行 tiling，发生除零。",
            )
            return Claim(text=text, verdict="confirmed", reason=reason, evidence=(evidence,))
    if not all(run.is_proof and run.outcome.is_concrete for run in runs):
        return None
    # The probe fills in what the claim leaves out, and the reporter may have used something else.
    is_complete = dtypes and all(set(re.findall(r"(\w+)=", run.input)) <= attributes.keys() for run in runs)
    inputs = "; ".join(code(run.input) for run in runs)
    return Claim(
        text=text,
        verdict="refuted" if is_complete else "unverified",
        reason=Text(
            f"The probe interpreted the tiling on {inputs}, and it ran to the end.",
            f"探针以 {inputs} 解释执行 tiling，正常结束。",
        ),
        evidence=tuple(evidence for run in runs for evidence in _launch(run)),
    )


def _launch(run: Run) -> list[Evidence]:
    blocks, place = run.outcome.blocks.number, run.outcome.blocks.place
    return [Evidence(place.path, place.line, Text(f"the block count is {blocks}", f"核数为 {blocks}"))] if place else []
