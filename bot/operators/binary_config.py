"""The kernels that are prebuilt for each chip, as `op_host/config/CHIP/*_binary.json` lists them."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any, Literal, NamedTuple

from bot.operators.operator import Operator, operator_fact
from bot.operators.passage import Passage

Section = Literal["inputs", "outputs", "attrs"]
SECTIONS: tuple[Section, ...] = ("inputs", "outputs", "attrs")


class Slot(NamedTuple):
    """One input, output or attribute of one prebuilt kernel."""

    section: Section
    position: int
    fields: dict[str, Any]
    earlier_sections: int
    """How many kernels before this one have the section: JSON readers keep no line numbers."""

    @property
    def name(self) -> str:
        return self.field("name")

    def field(self, key: str) -> str:
        return str(self.fields.get(key, ""))


@dataclass(frozen=True)
class BinaryConfig:
    file: Passage
    chip: str
    op_type: str
    kernels: list[list[Slot]]

    def place_of(self, slot: Slot, key: str) -> Passage:
        """The value of one of the slot's fields."""
        sections = self.file.sections(re.compile(rf'"{slot.section}"\s*:'))
        _, section = next(islice(sections, slot.earlier_sections, None), (None, self.file))
        named = section.search(re.compile(rf'\{{[^{{}}]*?"name"\s*:\s*"{re.escape(slot.name)}"[^{{}}]*'))
        value = named and section.group(named).search(re.compile(rf'"{key}"\s*:\s*"?([^",\s]*)'))
        return section.group(value, 1) if value else section.between(section.start, section.start)


@operator_fact
def binary_configs(operator: Operator) -> list[BinaryConfig]:
    paths = (path for path in operator.files("config") if path.endswith("_binary.json"))
    configs = (_read(Passage.of_file(operator.code.snapshot, path)) for path in paths)
    return [config for config in configs if config]


def _read(file: Passage) -> BinaryConfig | None:
    """None for a file of another shape, which the repository's own build rejects."""
    try:
        content = json.loads(file.text)
        return BinaryConfig(file, file.path.split("/")[-2], content["op_type"], list(_kernels(content["op_list"])))
    except (ValueError, LookupError, TypeError, RecursionError):
        return None


def _kernels(entries: list[dict[str, Any]]) -> Iterator[list[Slot]]:
    seen = dict.fromkeys(SECTIONS, 0)
    for entry in entries:
        slots = []
        for section in (section for section in SECTIONS if section in entry):
            for position, item in enumerate(entry[section] or ()):
                # A dynamic parameter is a list of one; an absent optional one is null.
                fields = item[0] if isinstance(item, list) and item else item
                if isinstance(fields, dict):
                    slots.append(Slot(section, position, fields, seen[section]))
            seen[section] += 1
        yield slots
