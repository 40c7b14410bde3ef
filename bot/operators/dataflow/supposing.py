"""What expressions and conditions come to if one value is supposed, such as a dimension of -1."""

from collections.abc import Callable

from tree_sitter import Node

from bot.limits import MAX_MACRO_DEPTH
from bot.operators.dataflow.origins import Origins
from bot.operators.dataflow.sites import Site
from bot.syntax.constants import Evaluator
from bot.syntax.flow import conditions_at
from bot.syntax.nodes import operator, strip_casts


class Supposition(Evaluator):
    """Evaluates one file's expressions with `supposed` for each of those that `is_subject` picks."""

    def __init__(self, origins: Origins, site: Site, is_subject: Callable[[Site], bool], supposed: int) -> None:
        super().__init__(origins.code, site.path)
        self._site = site
        self._is_subject = is_subject
        self._supposed = supposed

    def value(self, node: Node | None, depth: int = 0) -> int | None:
        if node is None or depth > MAX_MACRO_DEPTH:
            return None
        bare = strip_casts(node)
        if operator(bare) in ("&&", "||"):
            decisive = operator(bare) == "||"
            sides = [self.value(side, depth + 1) for side in bare.named_children]
            if any(side is not None and bool(side) == decisive for side in sides):
                return int(decisive)
            return None if None in sides else int(not decisive)
        return self._supposed if self._is_subject(self._site.at(bare)) else super().value(node, depth)

    def rules_out(self, node: Node) -> bool:
        """Whether a branch or an earlier guard keeps execution from the node."""
        known = ((self.value(condition.node), condition.holds) for condition in conditions_at(node))
        return any(value is not None and bool(value) != holds for value, holds in known)
