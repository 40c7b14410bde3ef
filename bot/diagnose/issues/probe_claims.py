"""Holds a claim that some input makes a tiling crash, or launch no blocks, against a run on that input."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial

from bot.diagnose.issues.facts import Facts
from bot.diagnose.issues.inputs import Input, input_in, shapes_in
from bot.diagnose.issues.places import Place
from bot.diagnose.issues.result import Claim
from bot.diagnose.issues.topics import names_no_outcome, tells_of_a_crash, tells_of_a_failed_run, topics_of
from bot.errors import InputError
from bot.findings import Evidence
from bot.operators.dtype_prose import dtypes_mentioned
from bot.operators.layout import operator_root
from bot.operators.operator import Operator
from bot.probe.single_run import Run, run_once
from bot.text import Text, code

_ELSEWHERE = re.compile(r"kernel|infer.?shape", re.IGNORECASE)
# PyTorch's word first, then the operators' own.
_AXIS_NAMES = ("dim", "axis", "dims", "axes")
_MOST_ATTRIBUTES = 12
_FEW_ATTRIBUTES = Text(
    f"The probe was given only the first {_MOST_ATTRIBUTES} attributes that the report sets.",
    f"探针只采用了报告中设置的前 {_MOST_ATTRIBUTES} 个属性。",
)
_THE_PROCESS = re.compile(r"进程|程序|\b(?:process|program|interpreter)\b", re.IGNORECASE | re.ASCII)
_PROBED = ("div-zero", "empty-tensor")
_STATUS_CODE = re.compile(r"(?<![\w.])(?:[135]61\d{3}|507\d{3}|EZ\d{4}|ACLNN_ERR\w+)", re.ASCII)

_Sign = Callable[[str, Run], Claim | None]


def judge_by_probe(text: str, places: Sequence[Place], facts: Facts) -> Claim | None:
    own = input_in(text)
    given = own.completed_by(facts.reported)
    roots = {operator_root(facts.code.snapshot, f"{place.path}/") for place in places}
    root = roots.pop() if len(roots) == 1 else None
    signs = _signs(text, facts.report)
    if not signs or not (given.shapes or given.is_empty) or root is None:
        return None
    operator = Operator(facts.code, root, facts.settings)
    if len(given.attributes) > _MOST_ATTRIBUTES:
        facts.limits_met.append(_FEW_ATTRIBUTES)
    # "int32 and int64 both crash" is true only if each does.
    each_dtype = [given._replace(dtypes=frozenset({dtype})) for dtype in sorted(given.dtypes)] or [given]
    shown = [_confirmed(text, operator, each, signs, facts) for each in each_dtype]
    if all(shown):
        return shown[0]
    if _divides not in signs or not given.shapes or len(given.dtypes) > 1:
        return None
    runs, attributes = _runs(operator, given)
    is_division = "div-zero" in topics_of(text)
    if not runs or not all(run.is_proof and run.outcome.is_concrete for run in runs):
        return None
    # The probe fills in what the claim leaves out, and the reporter may have used something else.
    is_complete = (
        given.dtypes
        and len(attributes) == len(given.attributes)
        and all(set(re.findall(r"(\w+)=", run.input)) <= set(attributes) for run in runs)
    )
    inputs = "; ".join(code(run.input) for run in runs)
    return Claim(
        text=text,
        verdict="refuted" if is_division and own.shapes and is_complete else "unverified",
        reason=Text(
            f"The probe interpreted the tiling on {inputs}, and it ran to the end.",
            f"探针以 {inputs} 解释执行 tiling，正常结束。",
        ),
        evidence=tuple(evidence for run in runs for evidence in _launch(run)),
    )


def _signs(text: str, report: str) -> list[_Sign]:
    """What a run must show to bear the claim out."""
    topics = set(topics_of(text)) - {"dtype-drift"}
    is_elsewhere = _ELSEWHERE.search(text) and "tiling" not in text.lower()
    if not is_elsewhere and ("div-zero" in topics or (tells_of_a_crash(text) and not topics)):
        return [_divides]
    if "empty-tensor" in topics:
        return [_launches_nothing]
    # A run that ends with a status code was refused, which is neither of these.
    is_unexplained = not (topics or is_elsewhere or _STATUS_CODE.search(report))
    if is_unexplained and tells_of_a_failed_run(text):
        return [_divides, _launches_nothing]
    # There is no end to the words for a crash. One that tells what became of the process is taken for one.
    return [_divides] if is_unexplained and _THE_PROCESS.search(text) and names_no_outcome(text) else []


def _confirmed(text: str, operator: Operator, given: Input, signs: Sequence[_Sign], facts: Facts) -> Claim | None:
    inputs = (shaped for filled in _filled_in(given, facts) for shaped in _shaped(operator, filled))
    runs = (run for each in inputs for run in _runs(operator, each)[0])
    return next(filter(None, (sign(text, run) for run in runs for sign in signs)), None)


def _filled_in(given: Input, facts: Facts) -> Iterator[Input]:
    """As it is given, and then with the dtype of a known failure, if the report speaks of none."""
    yield given
    if not given.dtypes:
        known = (input_in(each.witness or "") for each in facts.findings if each.category in _PROBED)
        dtypes = dict.fromkeys(each.dtypes for each in known if len(each.dtypes) == 1)
        yield from (given._replace(dtypes=each) for each in dtypes if each.isdisjoint(dtypes_mentioned(facts.report)))


def _shaped(operator: Operator, given: Input) -> Iterator[Input]:
    """For "an empty tensor", the operator's usual input with each of its dimensions at 0."""
    if given.shapes:
        yield given
        return
    usual = next((shape for run in _runs(operator, given)[0] for shape in shapes_in(run.input)), ())
    for axis in range(len(usual)):
        if given.empty_axis is None or axis == given.empty_axis % len(usual):
            yield given._replace(shapes=((*usual[:axis], 0, *usual[axis + 1 :]),))


def _divides(text: str, run: Run) -> Claim | None:
    if not (run.is_proof and (division := run.outcome.division)):
        return None
    divisor = code(division.divisor)
    evidence = Evidence(division.place.path, division.place.line, Text(f"{divisor} is 0", f"{divisor} 为 0"))
    reason = Text(
        f"The probe interpreted the tiling on {code(run.input)}, and it divides by zero.",
        f"探针以 {code(run.input)} 解释执行 tiling，发生除零。",
    )
    return Claim(text=text, verdict="confirmed", reason=reason, evidence=(evidence,))


def _launches_nothing(text: str, run: Run) -> Claim | None:
    if not (run.is_proof and run.outcome.is_concrete and run.outcome.blocks.number == 0):
        return None
    reason = Text(
        f"The probe interpreted the tiling on {code(run.input)}, and it launches no blocks.",
        f"探针以 {code(run.input)} 解释执行 tiling，核数为 0。",
    )
    return Claim(text=text, verdict="confirmed", reason=reason, evidence=tuple(_launch(run)))


def _runs(operator: Operator, given: Input) -> tuple[list[Run], list[str]]:
    """With the names of the attributes that the operator has. A pasted call also sets others, such as a seed."""
    run = partial(run_once, operator, [str(list(shape)) for shape in given.shapes], [*given.dtypes], chip=given.chip)
    settings: dict[str, str] = {}
    try:
        runs = run([])
    except InputError:
        return [], []
    for name, value in given.attributes[:_MOST_ATTRIBUTES]:
        for spelling in dict.fromkeys((name, *_AXIS_NAMES)) if name in _AXIS_NAMES else [name]:
            with suppress(InputError):
                runs = run([*map("=".join, {**settings, spelling: value}.items())])
                settings[spelling] = value
                break
    return runs, list(settings)


def _launch(run: Run) -> list[Evidence]:
    blocks, place = run.outcome.blocks.number, run.outcome.blocks.place
    return [Evidence(place.path, place.line, Text(f"the block count is {blocks}", f"核数为 {blocks}"))] if place else []
