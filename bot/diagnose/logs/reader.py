"""Finds the real errors in one job's log, and sets aside what merely follows from them."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from bot.diagnose.logs import build_tools, devices, machine, native, runners
from bot.diagnose.logs.failure import Failure, Kind
from bot.diagnose.logs.lines import Spot, spots
from bot.diagnose.logs.secrets import masked

MAX_ERRORS_READ = 2000
MAX_WEAK_ERRORS_KEPT = 50
MAX_INDEPENDENT_ERRORS = 8
EXCERPT_LINES = 10
EXCERPT_COLUMNS = 240

_Recogniser = Callable[[Spot], Failure | None]
# The first that recognises a line wins.
_RECOGNISERS: tuple[_Recogniser, ...] = (
    machine.machine_trouble,
    native.compiler_error,
    native.linker_error,
    native.driver_error,
    build_tools.cmake_error,
    build_tools.make_error,
    runners.gtest_failure,
    runners.gtest_summary,
    runners.pytest_failure,
    devices.device_failure,
    runners.pytest_summary,
    runners.python_traceback,
    build_tools.failed_step,
    build_tools.other_error,
)
# Every line that a recogniser accepts holds one of these. Searching a block for them is what makes reading quick.
_MARKERS = (
    *("error:", "cmake error", "_ error ", "错误", "fatal:", "***", "undefined reference", "multiple definition"),
    *("cannot find", ": failure", "[  failed  ]", "_ test", ".py::", ".py - ", "traceback (", "segmentation fault"),
    *("core dumped", "exit code", "exit status", "exited with", "non-zero code", "command not found", "build stopped"),
    *("failed: ", "tests failed", "maximum execution time"),
    *(phrase for trouble in machine.TROUBLES for phrase in trouble.phrases),
    *devices.MARKERS,
)
_LOG_LEVEL_MARKERS = ("[error]", " error", "fail")
# What takes a recogniser's place once the log has shown enough weak errors of its kind.
_SKIMMERS: dict[_Recogniser, _Recogniser] = {
    machine.machine_trouble: machine.grave_trouble,
    devices.device_failure: devices.kernel_failure,
}
_WEAK_KINDS_BY_WORTH: tuple[Kind, ...] = ("device", "test", "machine", "script", "exit")
_DEVICE_STATES = frozenset(trouble.what for trouble in machine.DEVICE_TROUBLES)


class Reading(NamedTuple):
    errors: tuple[Failure, ...]
    """The first real error, then others that do not follow from it. Empty if the log shows no failure."""
    set_aside: int
    is_cut: bool = False
    """The log has more errors than the limits let through."""
    is_skimmed: bool = False
    """Logged errors that may have explained the failure were passed over."""


def read_log(chunks: Iterable[bytes]) -> Reading:
    """Raises InputError for a log that is empty, binary or too large."""
    weak_seen = dict.fromkeys(_WEAK_KINDS_BY_WORTH, 0)
    failures = list(islice(_failures(chunks, weak_seen), MAX_ERRORS_READ))
    errors = [_explained(error, failures) for error in _independent(failures) or _best_of_the_weak(failures)]
    is_cut = len(failures) == MAX_ERRORS_READ or len(errors) > MAX_INDEPENDENT_ERRORS
    # A compiler's error stands whatever else was logged.
    rests_on_weak = any(error.weak or error.kind in ("test", "device") for error in errors)
    is_skimmed = rests_on_weak and max(weak_seen.values()) > MAX_WEAK_ERRORS_KEPT
    shown = tuple(map(_presentable, errors[:MAX_INDEPENDENT_ERRORS]))
    return Reading(shown, len(failures) - len(errors), is_cut, is_skimmed)


def _failures(chunks: Iterable[bytes], weak_seen: dict[Kind, int]) -> Iterator[Failure]:
    markers, recognisers = {*_MARKERS, *_LOG_LEVEL_MARKERS}, list(_RECOGNISERS)
    for spot in spots(chunks, markers):
        found = ((at, failure) for at, recognise in enumerate(recognisers) if (failure := recognise(spot)))
        for at, failure in islice(found, 1):
            if failure.weak:
                weak_seen[failure.kind] += 1
            if not failure.weak or weak_seen[failure.kind] <= MAX_WEAK_ERRORS_KEPT:
                yield failure
            else:
                # Passing tests of error paths log by the million, which must neither hide a real error nor delay it.
                markers.difference_update(_LOG_LEVEL_MARKERS)
                recognisers[at] = _SKIMMERS.get(recognisers[at], recognisers[at])


def _independent(failures: list[Failure]) -> list[Failure]:
    strong = [failure for failure in failures if not failure.weak]
    if not strong:
        return []
    first = strong[0]
    if outage := _outage_behind(first, failures):
        return [outage]
    errors, units = [first], {first.unit}
    for failure in strong[1:]:
        if failure.kind == first.kind and failure.unit and failure.unit not in units:
            units.add(failure.unit)
            if all((failure.message, failure.sites[:1]) != (seen.message, seen.sites[:1]) for seen in errors):
                errors.append(failure)
    return errors


def _explained(error: Failure, failures: list[Failure]) -> Failure:
    """A failed run, joined with what the rest of the log says about the device."""
    if error.kind not in ("test", "device"):
        return error
    states = [failure for failure in failures if failure.kind == "machine" and failure.symptom in _DEVICE_STATES]
    if sick := next((state for state in states if state.symptom == machine.SICK_DEVICE.what), None):
        return sick
    reports = [failure for failure in failures if failure.kind == "device" and failure.unit == error.unit]
    report = error if error.kind == "device" else min(reports, key=lambda failure: failure.weak, default=None)
    # A kernel that ran shows that the device could be had.
    has_run = report is not None and report.symptom not in (devices.REFUSED.what, devices.CRASHED.what)
    if not has_run and (state := next((state for state in states if state.unit in (error.unit, None)), None)):
        return state
    if report is None or report is error:
        return error
    excerpt = tuple(dict.fromkeys((*error.excerpt[:1], *report.excerpt[:5], *error.excerpt)))
    return replace(error, excerpt=excerpt, symptom=report.symptom, kernels=report.kernels, cases=report.cases)


def _outage_behind(error: Failure, failures: list[Failure]) -> Failure | None:
    """CMake reports a failed download as an error of its own."""
    if error.kind != "configure":
        return None
    if trouble := machine.trouble_in(error.message):
        return replace(error, kind="machine", symptom=trouble.what)
    if re.search(r"download|clone|fetch|Build step for", error.message, re.IGNORECASE):
        return next((failure for failure in failures if failure.kind == "machine"), None)
    return None


def _best_of_the_weak(failures: list[Failure]) -> list[Failure]:
    for kind in _WEAK_KINDS_BY_WORTH:
        if found := [failure for failure in failures if failure.kind == kind]:
            return found[:1] if kind != "script" else [max(found, key=lambda failure: bool(failure.sites))]
    return []


def _presentable(failure: Failure) -> Failure:
    lines = masked("\n".join(failure.excerpt)).strip("\n").split("\n")[:EXCERPT_LINES]
    return replace(failure, message=_shortened(masked(failure.message)), excerpt=tuple(map(_shortened, lines)))


def _shortened(line: str) -> str:
    printable = "".join(character if character.isprintable() else " " for character in line)
    return printable if len(printable) <= EXCERPT_COLUMNS else f"{printable[: EXCERPT_COLUMNS - 1]}…"
