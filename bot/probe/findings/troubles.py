"""Judges one run: what, if anything, went wrong in it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

from bot.cpp.machine import Place, Wrap
from bot.cpp.program import is_model
from bot.operators.dispatch import key_taken
from bot.operators.key_templates import key_template
from bot.operators.operator import Operator
from bot.probe.chips import Chip
from bot.probe.entries import TilingEntry
from bot.probe.findings.field_uses import is_used
from bot.probe.inputs.baselines import Baseline
from bot.probe.inputs.editing import has_inference
from bot.probe.inputs.invented import ports_on
from bot.probe.inputs.probes import Probe
from bot.probe.outcome import Crash, Outcome
from bot.probe.sdk.templates import INVALID_KEY

Kind = Literal["division", "crash", "no blocks", "overflow", "key", "unset", "refused"]
_MAX_HARMLESS_RUNS = 4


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
    is_plain: bool = True
    """False for a crash that a gap in the model of the framework could explain as well."""


class Judge:
    def __init__(self, entry: TilingEntry, baselines: Sequence[Baseline]) -> None:
        self._entry = entry
        self._baselines = baselines
        self._harmless: Counter[object] = Counter()
        self._refusals: dict[object, Place | bool] = {}

    def troubles(self, probe: Probe, outcome: Outcome) -> list[Trouble]:
        """Nothing for a run that guessed. A later trouble that follows from an earlier one is left out."""
        if not outcome.is_certain or outcome.status == "rejected" or probe.boundary == "malformed":
            return []
        usual = {wrap.place for wrap in probe.baseline.outcome.wraps}
        fresh = [wrap for wrap in outcome.wraps if wrap.place not in usual]
        if fresh and probe.boundary in ("huge", "huge attribute"):
            return self._overflow(probe, outcome, fresh)
        if fresh and probe.boundary == "resized" and (found := self._overflow(probe, outcome, fresh)):
            return found
        if outcome.division:
            return [Trouble("division", outcome.division.place, outcome.division.divisor)]
        if outcome.crash:
            place = outcome.crash.place
            return [Trouble("crash", place, place.code, is_plain=is_plain(outcome.crash))]
        # An operator need not give sensible results for an attribute that makes no sense, only survive it.
        if probe.boundary == "zero attribute":
            return []
        found = list(self._no_blocks(probe, outcome)) or [*self._unhandled_key(probe, outcome), *_unset(probe, outcome)]
        # The defect is then the lost status, which has rules of its own.
        return [] if found and outcome.is_complained_of else found

    def _no_blocks(self, probe: Probe, outcome: Outcome) -> Iterator[Trouble]:
        if outcome.blocks.number != 0 or not probe.baseline.outcome.blocks.number:
            return
        # An empty input with outputs of several elements may be an illegal pair, unless shape inference made it.
        is_lopsided = probe.case.is_empty and all(tensor.size > 1 for tensor in probe.case.outputs)
        if is_lopsided and not has_inference(self._entry, probe.case):
            return
        if place := outcome.blocks.place:
            # A literal zero is the author's decision.
            if not place.code.rstrip("uU)").endswith("(0"):
                yield Trouble("no blocks", place, "block count")
        elif branches := self._entry.run(probe.case, tracing=True).branches:
            yield Trouble("no blocks", branches[-1], "block count")

    def _kernel_refusing(self, outcome: Outcome, chip: Chip) -> Place | bool:
        """Where the kernel fails to take the run's key; otherwise whether it is known to take it."""
        entry, key = self._entry, outcome.key
        path = key.place.path if key.place and key.place.path in entry.operator.roles else entry.path
        kernel_file = ports_on(entry.signature, chip).kernel_file if entry.signature else None
        asked = path, kernel_file, key.number, outcome.template_arguments
        if asked not in self._refusals:
            self._refusals[asked] = _kernel_refusing(entry.operator, *asked)
        return self._refusals[asked]

    @cached_property
    def _paired_chips(self) -> set[Chip]:
        """Those on which the kernel takes an ordinary input's key, which shows that the right kernel was found."""
        taken = (usual for usual in self._baselines if self._kernel_refusing(usual.outcome, usual.case.chip) is True)
        return {usual.case.chip for usual in taken}

    def _unhandled_key(self, probe: Probe, outcome: Outcome) -> Iterator[Trouble]:
        usual = probe.baseline.outcome
        if probe.boundary != "ordinary" and outcome.key.number == usual.key.number:
            return
        kernel, place = self._kernel_refusing(outcome, probe.case.chip), outcome.key.place or usual.key.place
        if isinstance(kernel, Place) and place and probe.case.chip in self._paired_chips:
            if "GetTilingKey" in place.code or "DoTilingImpl" in place.code:
                # A base class sets the key for every template; the line that matters is the one that computed it.
                computed = self._entry.run(probe.case, tracing=True).key.history
                place = computed.place if computed and not is_model(computed.place.path) else place
            arguments = outcome.template_arguments
            yield Trouble("key", place, str(list(arguments) if arguments else outcome.key.number), kernel=kernel)

    def _overflow(self, probe: Probe, outcome: Outcome, wraps: list[Wrap]) -> list[Trouble]:
        """A wrap counts if it alone makes the result differ from that of a run in which nothing wraps."""
        entry = self._entry
        if not probe.case.fits_memory:
            wraps = [wrap for wrap in wraps if wrap.kind == "signed" and wrap.type == "int64_t"]
        # The same wraps on the same way through the code are tried only a few times.
        way = outcome.key.number, *(wrap.place for wrap in wraps)
        if not wraps or self._harmless[way] >= _MAX_HARMLESS_RUNS:
            return []
        exact = entry.run(probe.case, exact=True)
        difference = _difference(entry, outcome, exact) if exact.is_certain else None
        for wrap in wraps if difference else ():
            alone = entry.run(probe.case, exact=True, still_wrapping=wrap.place)
            if alone.is_certain and _difference(entry, alone, exact):
                return [Trouble("overflow", wrap.place, wrap.place.code, wrap, difference)]
        self._harmless[way] += 1
        return []


def is_plain(crash: Crash) -> bool:
    """An index past the end, or an optional input that is absent. Other null pointers may be a gap in the model."""
    return crash.length is not None or (crash.null_from is not None and "GetOptionalInput" in crash.null_from.code)


def _kernel_refusing(
    operator: Operator, path: str, kernel_file: str | None, key: int | None, arguments: tuple[int, ...] | None
) -> Place | bool:
    if key is None:
        return False
    if arguments is None:
        taken, dispatch = key_taken(operator, path, key, kernel_file)
        return Place(dispatch.path, dispatch.line, "") if taken is False and dispatch else bool(taken)
    template = key_template(operator.code, path)
    selected = template and key != INVALID_KEY and template.selects(arguments)
    return Place(template.path, template.line, "") if template and selected is False else bool(selected)


def _unset(probe: Probe, outcome: Outcome) -> Iterator[Trouble]:
    """On other inputs, an unset field is nearly always one that the chosen kernel has no use for."""
    usual = {found.field for found in probe.baseline.outcome.unset}
    fresh = [found for found in outcome.unset if found.field not in usual]
    if fresh and probe.boundary in ("empty", "scalar") and probe.case.dtype == probe.baseline.case.dtype:
        yield Trouble("unset", fresh[0].written, fresh[0].variable)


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
        *(
            (name, number, exact.data.get(name))
            for name, number in actual.data.items()
            if is_used(entry.operator, name)
        ),
    ]
    return next((Difference(*pair) for pair in pairs if None not in pair and pair[1] != pair[2]), None)
