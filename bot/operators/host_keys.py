"""Where the host sets a tiling key, and the values that the flow analysis finds for it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from bot.flow.analysis import Analysis, per_analysis
from bot.flow.constant_sets import Arm, Constants, ConstantSets, arms
from bot.flow.events import Call, Event, Return, Write
from bot.flow.facts import Facts, facts_on, no_facts
from bot.flow.intervals import FALSE, TRUE
from bot.flow.queries import atoms
from bot.flow.sites import Site
from bot.flow.terms import Term
from bot.operators.dataflow.tiling import tiling_of
from bot.operators.dispatch import Dispatch
from bot.operators.kernel_entries import entry_files_for, tiling_files
from bot.operators.operator import Operator, operator_fact
from bot.syntax.nodes import ancestor, contains

TEMPLATE_MAKERS = {"GET_TPL_TILING_KEY": 0, "ASCENDC_TPL_SEL_PARAM": 1}
"""Each with the position of its first key argument."""
_KEY_GETTER = "GetTilingKey"
_REGISTERED_TYPE = re.compile(r"\bIMPL_OP_OPTILING\s*\(\s*(\w+)")


@dataclass(frozen=True, eq=False)
class KeySetting:
    """One way for the tiling to reach `SetTilingKey`, or a call that makes a key from template arguments."""

    analysis: Analysis
    event: Event
    site: Site
    """In the operator's own code, where the event may be in a shared base class."""
    parts: tuple[Term, ...]
    """The key, or its template arguments."""
    too_varied: set[Term] = field(default_factory=set)
    """The terms of the key that have turned out to take too many values to list."""

    @property
    def path(self) -> str:
        return self.site.path

    @property
    def line(self) -> int:
        return self.site.line

    @cached_property
    def facts(self) -> Facts:
        return facts_on(self.event.path, *self.parts) or no_facts(self.event.path.terms)

    @cached_property
    def values(self) -> list[Constants]:
        return list(map(ConstantSets(self.facts, self.too_varied).of, self.parts))

    @cached_property
    def keys(self) -> frozenset[int]:
        """Those that are known. `may_set` tells whether there may be others."""
        if self.values[0] is not None:
            return self.values[0]
        branches = (self.values_on(arm) for arm in arms(self.analysis.terms, self.facts, self.parts))
        return frozenset(key for values in branches if values for key in values[0] or ())

    def values_on(self, arm: Arm) -> list[Constants] | None:
        """None if the arm cannot be taken."""
        facts = self.facts.given([(arm.condition, TRUE)])
        return None if facts is None else list(map(ConstantSets(facts).of, self.parts))

    def may_set(self, key: int) -> bool:
        return self.values[0] is None or key in self.keys

    def origin(self, arm: Arm, facts: Facts) -> Site | None:
        """Where a branch gives an arm its value. None for the value that is left when no branch is taken."""
        choice = arm.choice
        if choice.op != "choice" or (choice.site and choice.site.node.type == "conditional_expression"):
            return choice.site
        tests = set(atoms(choice.args[0]))
        for event in _stores(self.analysis).get(arm.value, ()):
            guard, is_same_run = event.path.condition, event.stack.root is self.event.stack.root
            if is_same_run and tests.intersection(atoms(guard)) and facts.of(guard) != FALSE:
                return event.site
        return None


@operator_fact
def key_settings(operator: Operator) -> list[KeySetting]:
    return list(_plain_settings(operator)) if _mentions(operator, "SetTilingKey", _KEY_GETTER) else []


def settings_for(operator: Operator, dispatch: Dispatch) -> list[KeySetting]:
    """Those that may launch a kernel."""
    settings = key_settings(operator)
    return [setting for setting in settings if dispatch.entry_path in entry_files_for(operator, setting.path)]


@operator_fact
def templated_keys(operator: Operator) -> list[KeySetting]:
    if not _mentions(operator, *TEMPLATE_MAKERS):
        return []
    analysis = tiling_of(operator).analysis
    return [
        KeySetting(analysis, call, call.site, call.arguments[TEMPLATE_MAKERS[call.name] :])
        for call in analysis.events(Call)
        if call.name in TEMPLATE_MAKERS and call.site.path in operator.roles
    ]


@operator_fact
def tiled_types(operator: Operator) -> set[str]:
    """The operator types whose tiling is in this folder. Those after the first have their kernels elsewhere."""
    sources = (operator.code.outline(path).code for path in tiling_files(operator))
    return {name for source in sources for name in _REGISTERED_TYPE.findall(source)}


def _mentions(operator: Operator, *words: str) -> bool:
    return any(not operator.code.outline(path).words.isdisjoint(words) for path in tiling_files(operator))


def _plain_settings(operator: Operator) -> Iterator[KeySetting]:
    analysis, getter = tiling_of(operator).analysis, None
    for event in analysis.in_order(Call, Return):
        if isinstance(event, Return) and event.site.function.name == _KEY_GETTER and event.value:
            getter = event
            # Nothing was seen to call it, but a base class outside the repository may.
            if event.stack.caller is None and event.site.function.owner and event.value.number != 0:
                yield KeySetting(analysis, event, event.site, (event.value,))
        elif isinstance(event, Call) and event.name == "SetTilingKey" and not event.callee and event.arguments:
            sites = [event.site, *([getter.site] if getter and getter.stack.caller is event.stack else [])]
            sites += [frame.call for frame in event.stack.frames() if frame.call]
            if site := next((site for site in sites if site.path in operator.roles), None):
                yield KeySetting(analysis, event, site, event.arguments[:1])


@per_analysis
def _stores(analysis: Analysis) -> dict[Term, list[Event]]:
    """The `return`s of each value, and its assignments in a branch."""
    found: dict[Term, list[Event]] = {}
    for event in analysis.in_order(Write, Return):
        test = event.path.site
        is_in_branch = test and contains(ancestor(test.node, "if_statement", "switch_statement"), event.site.node)
        if isinstance(event, Write | Return) and event.value and (is_in_branch or isinstance(event, Return)):
            found.setdefault(event.value, []).append(event)
    return found
