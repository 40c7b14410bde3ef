"""What one run of a tiling function came to."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from bot.probe.cpp.machine import Assumption, Place, Step, Wrap


class Launch(NamedTuple):
    """The key or the block count: None where it is unknown, and 0 without a place where it was never set."""

    number: int | None = 0
    place: Place | None = None
    history: Step | None = None


class Division(NamedTuple):
    place: Place
    divisor: str
    history: Step | None
    helper: Place | None
    """The division itself, where that is inside a helper that `place` calls."""


class UnsetField(NamedTuple):
    """A field of the tiling data that was written from an uninitialised variable."""

    field: str
    variable: str
    written: Place
    declared: Place


@dataclass(frozen=True, kw_only=True)
class Outcome:
    status: Literal["ran", "rejected", "fault", "stopped"]
    """`stopped` says nothing about the code: the interpreter could not go on, for `reason`."""
    reason: str = ""
    key: Launch = field(default_factory=Launch)
    blocks: Launch = field(default_factory=Launch)
    template_arguments: tuple[int, ...] | None = None
    """What the key encodes, if it came from `GET_TPL_TILING_KEY`."""
    data: Mapping[str, float | None] = field(default_factory=dict)
    """The fields of the tiling data that were written, and the workspace sizes."""
    division: Division | None = None
    unset: tuple[UnsetField, ...] = ()
    wraps: tuple[Wrap, ...] = ()
    assumptions: tuple[Assumption, ...] = ()
    delegate: str | None = None
    """The SDK code, not modelled, that the operator leaves its tiling to."""
    branches: tuple[Place, ...] = ()
    """The conditions that held, if the run was traced."""

    @property
    def is_certain(self) -> bool:
        """Only such a run proves anything."""
        return self.status != "stopped" and not self.assumptions

    @property
    def is_concrete(self) -> bool:
        return self.status == "ran" and self.is_certain and None not in (self.key.number, self.blocks.number)
