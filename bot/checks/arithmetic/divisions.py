"""The integer divisions of a file."""

from collections.abc import Iterator
from typing import NamedTuple

from bot.operators.dataflow.origins import Origins
from bot.operators.dataflow.sites import Site, names_in
from bot.syntax.cpp import CppFile
from bot.syntax.flow import conditions_at
from bot.syntax.nodes import operator, strip_casts
from bot.syntax.parsed import per_file

_SIGNS = ("/", "%", "/=", "%=")
_FIXED = ("number_literal", "sizeof_expression")


class Division(NamedTuple):
    site: Site
    divisor: Site
    """Without casts."""

    def is_of_integers(self, origins: Origins) -> bool:
        """Floating-point division does not trap."""
        sides = self.site.node.named_children
        return operator(self.site.node)[0] == "%" or all(origins.integer(self.site.at(side)) for side in sides)


@per_file
def divisions(file: CppFile) -> list[Division]:
    return list(_divisions(file))


def _divisions(file: CppFile) -> Iterator[Division]:
    for node in file.nodes("binary_expression", "assignment_expression"):
        if operator(node) in _SIGNS and (divisor := strip_casts(node.named_children[-1])).type not in _FIXED:
            yield Division(Site(file, node), Site(file, divisor))


def tested_before(site: Site) -> set[str]:
    """The names in the conditions that lead to an expression."""
    return {name for condition in conditions_at(site.node) for name in names_in(condition.node)}
