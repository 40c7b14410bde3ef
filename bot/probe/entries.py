"""The tiling functions that an operator registers, and running them."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from tree_sitter import Node

from bot.operators.definition import definition_of
from bot.operators.operator import Operator, operator_fact
from bot.operators.signature import Signature
from bot.probe.case import Case, Dims
from bot.probe.chips import CHIPS, Chip, adjusted, chip_named
from bot.probe.cpp.classes import scalars_in
from bot.probe.cpp.interpreter import contained, load
from bot.probe.cpp.library import Call, numbers
from bot.probe.cpp.machine import MAX_STEPS, Assumption, DivisionError, Place, StopError
from bot.probe.cpp.operations import call_value, decided, unwrapped
from bot.probe.cpp.types import temporary
from bot.probe.cpp.values import Int, Unset, Value
from bot.probe.outcome import Division, Launch, Outcome, UnsetField
from bot.probe.sdk.context import InferShapeContext, NodeContext, Setting, TilingContext
from bot.probe.sdk.library import SDK
from bot.probe.sdk.platform import Platform
from bot.probe.sdk.templates import TemplateKey
from bot.syntax.nodes import arguments, callee, line, template_arguments, text

MAX_OPERATOR_STEPS = 400_000
_GENERATION = re.compile(r"arch\d\d")


class Registration:
    """`IMPL_OP_OPTILING(Type).Tiling(F).TilingParse<Info>(G)` or the like, with the program behind it."""

    def __init__(self, operator: Operator, path: str, macro: Node) -> None:
        self.operator = operator
        self.path = path
        self.line = line(macro)
        self.op_type = text(arguments(macro)[0])
        self.chain = {callee(call): call for call in _chained(macro)}
        sources = [path for path in operator.files("tiling", "host") if path.endswith((".cpp", ".cc"))]
        self.program = load(operator.code, path, sources, SDK)
        self.steps = 0
        """Spent by all runs so far."""

    @property
    def is_spent(self) -> bool:
        """Whether further inputs should be left untried. Steps, unlike seconds, give the same answer everywhere."""
        return self.steps > MAX_OPERATOR_STEPS // len(tiling_entries(self.operator))

    def _invoke(self, link: str, context: NodeContext) -> Value:
        """Calls the function that a link of the chain registers."""
        node = arguments(self.chain[link])[0]
        scope = self.program.once(link, lambda: self.program.scope_at(self.path, node))
        machine = self.program.machine
        machine.statics[Platform] = Platform(context.case.chip)
        call = Call(text(node), scope.site(node), scope)
        try:
            status = unwrapped(call_value(scope.constant(node), call, [temporary(context)]))
            return decided(status, call.at)
        finally:
            self.steps += MAX_STEPS - machine.steps


def _chained(macro: Node) -> Iterator[Node]:
    node = macro
    while node.parent and node.parent.type == "field_expression" and node.parent.parent:
        node = node.parent.parent
        if arguments(node):
            yield node


class TilingEntry(Registration):
    @cached_property
    def signature(self) -> Signature | None:
        return definition_of(self.operator, self.op_type)

    @cached_property
    def chips(self) -> list[Chip]:
        """One chip of each architecture that this entry serves."""
        declared = [chip for name in (self.signature.chips if self.signature else ()) if (chip := chip_named(name))]
        others = [
            entry for entry in tiling_entries(self.operator) if entry.op_type == self.op_type and entry is not self
        ]
        if "arch35" in self.path:
            declared = [CHIPS["ascend950"]]
        elif _GENERATION.search(self.path) or any("arch35" in other.path for other in others):
            declared = [chip for chip in declared if not chip.is_register_based]
        preferred = [chip for chip in reversed(CHIPS.values()) if chip in declared] or [CHIPS["ascend910b"]]
        distinct = {chip.architecture: chip for chip in preferred}
        return [adjusted(chip, self.operator.settings.chips) for chip in reversed(distinct.values())]

    def input_names(self, case: Case) -> list[str]:
        """The name of each of the case's inputs; empty where the definition does not tell."""
        declared = self.signature.inputs if self.signature else ()
        counts = case.input_counts or [1] * len(case.inputs)
        names = [parameter.name for parameter, count in zip(declared, counts, strict=False) for _ in range(count)]
        return (names + [""] * len(case.inputs))[: len(case.inputs)]

    def run(
        self,
        case: Case,
        *,
        compile_info: Value = None,
        tracing: bool = False,
        exact: bool = False,
        still_wrapping: Place | None = None,
    ) -> Outcome:
        """Without `compile_info`, it comes from running `TilingParse`. `Machine.reset` explains the other options."""
        machine = self.program.machine
        context = TilingContext(self.op_type, case, compile_info)
        try:
            with contained():
                guessed: list[Assumption] = []
                machine.reset()
                if compile_info is None:
                    context.compile_info.content, guessed = self.parsed(case)
                machine.reset(tracing=tracing, exact=exact, still_wrapping=still_wrapping)
                machine.assumptions += guessed
                outcome = Outcome(status="rejected") if self._invoke("Tiling", context) else self._launched(context)
        except DivisionError as fault:
            outcome = Outcome(
                status="fault", division=Division(fault.place, fault.divisor, fault.history, fault.helper)
            )
        except StopError as stop:
            outcome = Outcome(status="stopped", reason=str(stop))
        return replace(
            outcome,
            wraps=tuple(machine.wraps.values()),
            assumptions=tuple(machine.assumptions),
            branches=tuple(machine.branches),
            delegate=context.delegate,
        )

    def parsed(self, case: Case) -> tuple[Value, list[Assumption]]:
        """The compile info for the case's chip, and what was guessed to make it."""
        return self.program.once(case.chip, lambda: self._parse(case))

    def _parse(self, case: Case) -> tuple[Value, list[Assumption]]:
        link = self.chain.get("TilingParse")
        if link is None or not template_arguments(link):
            return None, []
        scope = self.program.scope_at(self.path, link)
        info = scope.type(template_arguments(link)[0]).default(scope.site(link))
        if self._invoke("TilingParse", TilingContext(self.op_type, case, info)):
            raise scope.site(link).unsupported(f"`TilingParse` fails on {case.chip.name}")
        return info, self.program.machine.assumptions

    def _launched(self, context: TilingContext) -> Outcome:
        fields = dict(scalars_in(context.buffer.content)) if context.buffer.content else {}
        fields |= {f"workspace[{index}]": cell.value for index, cell in enumerate(context.workspaces)}
        key = _launch(context.key)
        encoded: TemplateKey | None = self.program.machine.statics.get((TemplateKey, key.number))
        return Outcome(
            status="ran",
            key=key,
            blocks=_launch(context.blocks),
            template_arguments=encoded.arguments if encoded else None,
            data={name: getattr(value, "number", None) for name, value in fields.items()},
            unset=tuple(
                UnsetField(name, value.name, value.copied.place, value.declared.place)
                for name, value in fields.items()
                if type(value) is Unset and value.copied and "[" not in name
            ),
        )


def _launch(setting: Setting | None) -> Launch:
    if setting is None:
        return Launch()
    value = setting.value
    return Launch(value.number, setting.place, value.history) if type(value) is Int else Launch(None, setting.place)


class ShapeInference(Registration):
    def infer(self, case: Case) -> list[Dims] | bool:
        """The shapes of the outputs; False if the inputs are refused, and True if it cannot be told."""
        machine, context = self.program.machine, InferShapeContext(self.op_type, case)
        machine.reset()
        try:
            with contained():
                if self._invoke("InferShape", context):
                    return bool(machine.assumptions)
                results = (context.results[index].rest()[0].value for index in range(len(case.outputs)))
                return bool(machine.assumptions or machine.wraps) or [tuple(numbers(shape.dims)) for shape in results]
        except StopError:
            return True


def _registrations(operator: Operator, paths: list[str], *macros: str) -> Iterator[tuple[str, Node]]:
    for path in paths:
        if path.endswith((".cpp", ".cc")) and any(macro in operator.code.outline(path).words for macro in macros):
            yield from ((path, call) for call in operator.code.cpp(path).calls(*macros) if arguments(call))


@operator_fact
def tiling_entries(operator: Operator) -> list[TilingEntry]:
    found = _registrations(operator, operator.files("tiling", "host", "definition"), "IMPL_OP_OPTILING", "IMPL_OP")
    entries = (TilingEntry(operator, path, macro) for path, macro in found)
    return [entry for entry in entries if "Tiling" in entry.chain]


@operator_fact
def shape_inferences(operator: Operator) -> dict[str, ShapeInference]:
    """By operator type."""
    found = _registrations(operator, operator.files("infershape", "host"), "IMPL_OP_INFERSHAPE", "IMPL_OP")
    inferences = (ShapeInference(operator, path, macro) for path, macro in found)
    return {inference.op_type: inference for inference in inferences if "InferShape" in inference.chain}
