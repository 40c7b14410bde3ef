"""The state of one run: its budgets, what it had to guess, and the ways in which it can stop."""

from functools import cached_property
from typing import Any, Literal, NamedTuple

from tree_sitter import Node

MAX_STEPS = 60_000
MAX_CALL_DEPTH = 40
MAX_CELLS = 200_000


class Place(NamedTuple):
    """A fragment of source that outlives its syntax tree."""

    path: str
    line: int
    code: str


class Step(NamedTuple):
    """One store in the history of a number, which is kept only while tracing."""

    place: Place
    name: str
    number: int
    before: "Step | None"


class Assumption(NamedTuple):
    place: Place
    reason: str


class Wrap(NamedTuple):
    """A number that did not fit its type."""

    kind: Literal["signed", "unsigned", "narrowed"]
    place: Place
    exact: int
    kept: int
    type: str
    history: Step | None


class StopError(Exception):
    """Ends a run."""


class BudgetError(StopError):
    """The run used up its steps, depth or memory."""


class UnsupportedError(StopError):
    """The run met something that cannot be followed faithfully."""


class DivisionError(StopError):
    def __init__(self, place: Place, divisor: str, history: Step | None, helper: Place | None) -> None:
        super().__init__(f"division by zero at {place.path}:{place.line}")
        self.place = place
        self.divisor = divisor
        self.history = history
        self.helper = helper


class Machine:
    """Compiled code is bound to one machine, which is reset between runs."""

    def __init__(self) -> None:
        self.reset()

    def reset(self, *, tracing: bool = False, exact: bool = False, still_wrapping: Place | None = None) -> None:
        """With `exact`, integers grow instead of wrapping, except at `still_wrapping`."""
        self.tracing = tracing
        self.exact = exact
        self.still_wrapping = still_wrapping
        self.steps = MAX_STEPS
        self.cells = MAX_CELLS
        self.assumptions: list[Assumption] = []
        self.wraps: dict[Place, Wrap] = {}
        self.branches: list[Place] = []
        """The conditions that held, in order, while tracing."""
        self.statics: dict[object, Any] = {}
        self.calls: list[Site | None] = []
        """For each active call, its site if the callee is a small arithmetic helper."""

    def spend(self, steps: int) -> None:
        self.steps -= steps
        if self.steps < 0:
            raise BudgetError(f"more than {MAX_STEPS} steps")

    def allocate(self, cells: int) -> None:
        self.cells -= max(cells, 0)
        if self.cells < 0:
            raise BudgetError(f"more than {MAX_CELLS} values in memory")


class Site:
    """Where compiled code came from. It is turned into text only when something has to be said about it."""

    def __init__(self, machine: Machine, path: str, node: Node) -> None:
        self.machine = machine
        self.path = path
        self.node = node

    @cached_property
    def place(self) -> Place:
        code = (self.node.text or b"")[:400].decode(errors="replace")
        return Place(self.path, self.node.start_point[0] + 1, " ".join(code.split()))

    def blamed(self) -> Place:
        """This place or, inside a helper such as `CeilDiv`, the line that called it."""
        site = self
        for caller in reversed(self.machine.calls):
            if caller is None:
                break
            site = caller
        return site.place

    def assume(self, reason: str) -> None:
        assumption = Assumption(self.place, reason)
        if assumption not in self.machine.assumptions:
            self.machine.assumptions.append(assumption)

    def unsupported(self, what: str) -> UnsupportedError:
        return UnsupportedError(f"{what} at {self.path}:{self.place.line}")
