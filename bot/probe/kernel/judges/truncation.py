"""A number does not fit its type, and the kernel would touch other bytes if it did."""

from collections.abc import Iterator

from bot.cpp.machine import Wrap
from bot.cpp.program import is_model
from bot.probe.kernel.judges.faults import Fault
from bot.probe.kernel.launch import CoreRun, Launch, Launcher
from bot.text import Text, code

_SMALL = 1 << 16
_FAR = 1 << 31


def truncations(launcher: Launcher, launch: Launch) -> Iterator[Fault]:
    """Hashes and random numbers wrap on purpose, so a wrap counts only if a run with unbounded integers differs."""
    for core in reversed(launch.cores):
        suspects = list(filter(_loses_bits, core.wraps))
        if not suspects:
            continue
        exact = launcher.run(core.index, with_bodies=core.is_detailed, exact=True)
        if _strays(exact) and not _strays(core):
            # The wrap is what keeps it in bounds, as when a negative step is added to an unsigned offset.
            return
        for wrap in suspects if _differ(exact, core) else ():
            if _differ(
                exact, launcher.run(core.index, with_bodies=core.is_detailed, exact=True, still_wrapping=wrap.place)
            ):
                yield Fault(
                    kind="truncated",
                    place=wrap.place,
                    subject=wrap.type,
                    account=Text(
                        f"On core {core.index}, {wrap.exact:,} does not fit {code(wrap.type)} and becomes "
                        f"{wrap.kept:,}, which changes the bytes that the kernel touches.",
                        f"{core.index} 号核上，{wrap.exact} 超出 {code(wrap.type)} 的范围，变成 {wrap.kept}，"
                        "导致 kernel 访问错误的地址范围。",
                    ),
                    core=core.index,
                    histories=(wrap.history,),
                )
                break
        return


def _loses_bits(wrap: Wrap) -> bool:
    """An unsigned difference that stands for a small negative number is meant to become one again."""
    is_negative = wrap.kind == "narrowed" and -_SMALL < wrap.kept < 0 and wrap.exact - wrap.kept == 1 << 32
    return wrap.is_certain and not is_model(wrap.place.path) and 0 < wrap.exact < 1 << 62 and not is_negative


def _strays(run: CoreRun) -> bool:
    """Whether an access lies gigabytes past its memory."""
    accesses = (access for operation in run.operations for access in (*operation.reads, *operation.writes))
    return any(
        access.footprint.start - access.memory.size >= _FAR
        for access in accesses
        if access.footprint and access.memory and access.memory.size is not None
    )


def _differ(first: CoreRun, second: CoreRun) -> bool:
    if first.has_leapt or second.has_leapt:
        return _differ_at_ends(first, second)
    one, other = (
        [[access.footprint for access in (*operation.reads, *operation.writes)] for operation in run.operations]
        for run in (first, second)
    )
    if first.stop or second.stop:
        shared = max(min(len(one), len(other)) - 1, 0)
        return one[:shared] != other[:shared]
    return one != other


def _differ_at_ends(first: CoreRun, second: CoreRun) -> bool:
    """Two runs need not skip the same turns, so only the first and last access of each call can be compared."""
    one, other = _ends(first), _ends(second)
    if first.stop or second.stop:
        return any(one[call][0] != other[call][0] for call in one.keys() & other.keys())
    return one != other


def _ends(run: CoreRun) -> dict[object, tuple[object, object]]:
    ends: dict[object, tuple[object, object]] = {}
    for operation in run.operations:
        if operation.flow != "skipped":
            footprints = [access.footprint for access in (*operation.reads, *operation.writes)]
            # Small accesses are merged, into runs whose start depends on where a loop leapt.
            bounds = [footprint and footprint.end for footprint in footprints]
            starts = [footprint and footprint.start for footprint in footprints]
            call = operation.site, operation.callers
            ends[call] = ends.get(call, (starts,))[0], bounds
    return ends
