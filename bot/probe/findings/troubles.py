"""Judges one run: what, if anything, went wrong in it."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from bot.operators.dispatch import key_taken
from bot.operators.key_templates import key_template
from bot.operators.operator import Operator, operator_fact
from bot.probe.cpp.machine import Place, Wrap
from bot.probe.entries import TilingEntry
from bot.probe.inputs.boundaries import Probe
from bot.probe.inputs.reshaping import has_inference
from bot.probe.outcome import Outcome
from bot.probe.sdk.templates import INVALID_KEY

Kind = Literal["division", "no blocks", "overflow", "key", "unset"]
_MAX_WRAPS_TRIED = 3


class Difference(NamedTuple):
    """A result that an overflow changed. Without a name, it is how the run ended."""

    name: str
    actual: float | str | None
    exact: float | str | None


class Trouble(NamedTuple):
    kind: Kind
    place: Place
    subject: str
    wrap: Wrap | None = None
    difference: Difference | None = None
    kernel: Place | None = None
    """Where the kernel chooses by key."""


def troubles(entry: TilingEntry, probe: Probe, outcome: Outcome) -> list[Trouble]:
    """Nothing for a run that guessed. A later trouble that follows from an earlier one is left out."""
    if not outcome.is_certain or outcome.status == "rejected":
        return []
    if probe.boundary in ("huge", "huge attribute") and outcome.wraps:
        return list(_overflow(entry, probe, outcome))
    if outcome.division:
        return [Trouble("division", outcome.division.place, outcome.division.divisor)]
    # An operator need not give sensible results for an attribute that makes no sense, only survive it.
    if probe.boundary == "zero attribute":
        return []
    return list(_no_blocks(entry, probe, outcome)) or [
        *_unhandled_key(entry, probe, outcome),
        *_unset(entry, probe, outcome),
    ]


def _no_blocks(entry: TilingEntry, probe: Probe, outcome: Outcome) -> Iterator[Trouble]:
    if outcome.blocks.number != 0 or not probe.baseline.outcome.blocks.number:
        return
    # An empty input with outputs of several elements may be an illegal pair, unless shape inference made it.
    is_lopsided = probe.case.is_empty and all(tensor.size > 1 for tensor in probe.case.outputs)
    if is_lopsided and not has_inference(entry, probe.case):
        return
    if place := outcome.blocks.place:
        # A literal zero is the author's decision.
        if not place.code.rstrip("uU)").endswith("(0"):
            yield Trouble("no blocks", place, "block count")
    elif branches := entry.run(probe.case, tracing=True).branches:
        yield Trouble("no blocks", branches[-1], "block count")


def _kernel_refusing(entry: TilingEntry, outcome: Outcome) -> Place | bool:
    """Where the kernel fails to take the run's key; otherwise whether it is known to take it."""
    key = outcome.key
    if key.number is None:
        return False
    path = key.place.path if key.place and key.place.path in entry.operator.roles else entry.path
    if outcome.template_arguments is None:
        taken, dispatch = key_taken(entry.operator, path, key.number)
        return Place(dispatch.path, dispatch.line, "") if taken is False and dispatch else bool(taken)
    template = key_template(entry.operator.code, path)
    selected = template and key.number != INVALID_KEY and template.selects(outcome.template_arguments)
    return Place(template.path, template.line, "") if template and selected is False else bool(selected)


def _unhandled_key(entry: TilingEntry, probe: Probe, outcome: Outcome) -> Iterator[Trouble]:
    usual = probe.baseline.outcome
    is_baseline = probe.boundary == "ordinary"
    if not is_baseline and outcome.key.number == usual.key.number:
        return
    kernel, place = _kernel_refusing(entry, outcome), outcome.key.place or usual.key.place
    if isinstance(kernel, Place) and place and (probe.baseline.is_tested or not is_baseline):
        if "GetTilingKey" in place.code or "DoTilingImpl" in place.code:
            # A base class sets the key for every template; the line that matters is the one that computed it.
            computed = entry.run(probe.case, tracing=True).key.history
            place = computed.place if computed else place
        arguments = outcome.template_arguments
        yield Trouble("key", place, str(list(arguments) if arguments else outcome.key.number), kernel=kernel)


def is_paired(entry: TilingEntry, outcome: Outcome) -> bool:
    """Whether the kernel takes this run's key, which shows that the right kernel was found."""
    return _kernel_refusing(entry, outcome) is True


def _unset(entry: TilingEntry, probe: Probe, outcome: Outcome) -> Iterator[Trouble]:
    """On other inputs, an unset field is nearly always one that the chosen kernel has no use for."""
    usual = {found.field for found in probe.baseline.outcome.unset}
    fresh = [found for found in outcome.unset if found.field not in usual]
    if fresh and probe.boundary in ("empty", "scalar"):
        yield Trouble("unset", fresh[0].written, fresh[0].variable)


def _overflow(entry: TilingEntry, probe: Probe, outcome: Outcome) -> Iterator[Trouble]:
    """A wrap counts if it alone makes the result differ from that of a run in which nothing wraps."""
    usual = {wrap.place for wrap in probe.baseline.outcome.wraps}
    fresh = [wrap for wrap in outcome.wraps if wrap.place not in usual]
    if probe.boundary == "huge attribute" and any(
        type(value) is int and value >= 2**62 for _, value in probe.case.attributes
    ):
        fresh = [wrap for wrap in fresh if wrap.kind == "signed" and wrap.type == "int64_t"]
    exact = entry.run(probe.case, exact=True) if fresh else outcome
    if not exact.is_certain or _difference(entry, outcome, exact) is None:
        return
    for wrap in fresh[:_MAX_WRAPS_TRIED]:
        alone = entry.run(probe.case, exact=True, still_wrapping=wrap.place)
        if alone.is_certain and _difference(entry, alone, exact):
            yield Trouble("overflow", wrap.place, wrap.place.code, wrap, _difference(entry, outcome, exact))
            return


def _difference(entry: TilingEntry, actual: Outcome, exact: Outcome) -> Difference | None:
    if actual.status != exact.status:
        return (
            None
            if exact.status == "fault" or actual.status == "rejected"
            else Difference("", actual.status, exact.status)
        )
    pairs = [
        ("block count", actual.blocks.number, exact.blocks.number),
        ("tiling key", actual.key.number, exact.key.number),
        *((name, number, exact.data.get(name)) for name, number in actual.data.items() if _is_used(entry, name)),
    ]
    return next((Difference(*pair) for pair in pairs if None not in pair and pair[1] != pair[2]), None)


def _is_used(entry: TilingEntry, field: str) -> bool:
    name = field.rpartition(".")[2].partition("[")[0]
    return name == "workspace" or any(f"{access}{name}" in _kernel_code(entry.operator) for access in (".", "->"))


@operator_fact
def _kernel_code(operator: Operator) -> str:
    sources = [path for path in operator.files("kernel") if path.endswith(".cpp")]
    paths = dict.fromkeys(found for path in sources for found in operator.code.include_closure(path))
    return "\n".join(operator.code.outline(path).code for path in paths)
