"""Two pipes of one core touch the same bytes with nothing to order them.

Each pipe has a vector clock: how much of every pipe's work is known to be done when it starts its next call. The
compiler orders the scalar pipe against the others, and the vector pipe against itself.
"""

from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from bot.probe.kernel.events import PIPES, Barrier, Buffer, Flag, Handover, Memory, Operation, Pipe, Skip
from bot.probe.kernel.footprints import Footprint, Ranges, contiguous
from bot.probe.kernel.judges.faults import Fault, doer, named, on_core
from bot.probe.kernel.launch import CoreRun, Launch
from bot.text import Text, code

Clock = dict[Pipe, int]
_REGISTER_BYTES = 256


class _Touch(NamedTuple):
    time: int
    operation: Operation
    memory: Memory
    footprint: Footprint
    is_write: bool


_History = dict[Memory, list[_Touch]]


class _Clocks:
    def __init__(self) -> None:
        self.of: dict[Pipe, Clock] = {pipe: dict.fromkeys(PIPES, 0) for pipe in PIPES}
        self._tokens: dict[object, Clock] = {}

    def release(self, pipe: Pipe, token: object) -> None:
        self.merge(self._tokens.setdefault(token, dict.fromkeys(PIPES, 0)), self.issued(pipe))

    def acquire(self, pipe: Pipe, token: object) -> None:
        self.merge(self.of[pipe], self._tokens.get(token, {}))

    def issued(self, pipe: Pipe) -> Clock:
        """The scalar pipe issues every call, so whatever it has waited for comes before."""
        self.merge(self.of[pipe], self.of["S"])
        return self.of[pipe]

    def drain(self) -> None:
        self.merge(self.of["S"], {pipe: self.of[pipe][pipe] for pipe in PIPES})

    @staticmethod
    def merge(clock: Clock, other: Clock) -> None:
        for pipe, time in other.items():
            if time > clock[pipe]:
                clock[pipe] = time


def pipe_races(launch: Launch) -> Iterator[Fault]:
    seen = set()
    for core in launch.detailed:
        for earlier, later in _races(core):
            if (key := frozenset((earlier.operation.site, later.operation.site))) not in seen:
                seen.add(key)
                yield _fault(core, earlier, later)


def _races(core: CoreRun) -> Iterator[tuple[_Touch, _Touch]]:
    clocks = _Clocks()
    history: dict[Pipe, _History] = {pipe: {} for pipe in ("V", "MTE2", "MTE3")}
    for event in core.events:
        if type(event) is Handover:
            (clocks.release if event.is_release else clocks.acquire)(event.pipe, event.token)
        elif type(event) is Flag and event.number is not None:
            token = (event.source, event.target, event.number)
            clocks.release(event.source, token) if event.is_set else clocks.acquire(event.target, token)
        elif type(event) in (Barrier, Flag) or (type(event) is Skip and event.part not in ("body", "threads")):
            clocks.drain()
        elif type(event) is Operation and event.flow != "skipped":
            clock = clocks.issued(event.pipe)
            clock[event.pipe] += 1
            touches = list(_touches(event, clock[event.pipe]))
            for pipe, touched in history.items():
                pending = _pending(touched, event, clock[pipe]) if pipe != event.pipe else []
                if pending and event.pipe == "S":
                    clocks.merge(clock, clocks.of[pipe])
                    continue
                for earlier in pending:
                    if later := next((touch for touch in touches if _conflict(earlier, touch)), None):
                        yield earlier, later
            for touch in touches if event.pipe in history else ():
                history[event.pipe].setdefault(touch.memory, []).append(touch)


def _pending(history: _History, operation: Operation, done: int) -> list[_Touch]:
    """A pipe's touches of the operation's memories since the time `done`, the latest first."""
    memories = dict.fromkeys(access.memory for access in (*operation.writes, *operation.reads))
    own = (reversed(history[memory]) for memory in memories if memory in history)
    pending = (touch for touches in own for touch in takewhile(lambda touch: touch.time > done, touches))
    return sorted(pending, key=lambda touch: -touch.time)


def _touches(operation: Operation, time: int) -> Iterator[_Touch]:
    for is_write, accesses in enumerate((operation.reads, operation.writes)):
        for memory, footprint, *_ in accesses:
            if memory is None or footprint is None or not footprint.length:
                continue
            if operation.flow == "register" and not is_write and not footprint.repeats:
                # The last load takes a whole register, however little of it is used.
                footprint = contiguous(footprint.start, max(footprint.length - _REGISTER_BYTES, 0) + 1)
            yield _Touch(time, operation, memory, footprint, bool(is_write))


def _conflict(first: _Touch, second: _Touch) -> bool:
    one, other = first.footprint, second.footprint
    if first.memory is not second.memory or not (first.is_write or second.is_write):
        return False
    if one.end <= other.start or other.end <= one.start:
        return False
    if not (first.operation.is_certain and second.operation.is_certain):
        return False
    touched = Ranges()
    for run in one.runs():
        touched.add(*run)
    return any(touched.within(*run) for run in other.runs())


def _fault(core: CoreRun, earlier: _Touch, later: _Touch) -> Fault:
    first, second = earlier.operation, later.operation
    when, what, one, other = on_core(core, second), named(later.memory), doer(first), doer(second)
    verb = Text("writes", "写入") if later.is_write else Text("reads", "读取")
    state = Text("writing", "写入") if earlier.is_write else Text("reading", "读取")
    event = code(f"{first.pipe}_{second.pipe}")
    return Fault(
        kind="pipe race",
        place=second.site.place,
        subject=later.memory.name,
        account=Text(
            f"{when.en}, {other.en} {verb.en} {what.en} while {one.en} may still be {state.en} it: "
            f"no queue, barrier or {event} flag lies between them.",
            f"{when.zh}，{other.zh.lstrip()}{verb.zh}{what.zh.rstrip()}，而此前的{one.zh}可能仍在{state.zh}这块内存："
            f"两者之间没有队列、barrier 或 {event} 同步。",
        ),
        core=core.index,
        is_conclusive=isinstance(later.memory, Buffer),
        callers=second.callers,
        related=(
            (first.site.place, Text(f"the earlier call, on the {first.pipe} pipe", f"先发出的 {first.pipe} 流水指令")),
        ),
    )
