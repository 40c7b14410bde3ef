"""A templated kernel is compiled for a key that the host sets, but none of its branches takes it.

The entry's `if constexpr` conditions are evaluated with the constants that the host passes. Reported where they are all
false and nothing else in the entry touches a tensor, so that the kernel returns without writing its output. Values
chosen for empty tensors are left alone, as is a value whose own branch is empty on purpose. A value that another
function chooses is only a lead in a scan, and a finding when a change brings it in.
"""

import re
from collections.abc import Iterator

from tree_sitter import Node

from bot.checks.rule import Defect
from bot.checks.tiling_keys.certainty import MAY_BE_UNUSED, key_rule
from bot.findings import Evidence
from bot.operators.dispatch import FOR_NO_WORK
from bot.operators.host_keys import TemplatedKey, templated_keys
from bot.operators.kernel_entries import entry_files_for
from bot.operators.key_templates import KeyTemplate, key_template
from bot.operators.key_values import Origin
from bot.operators.operator import Operator
from bot.syntax.codebase import Codebase
from bot.syntax.declarations import Function
from bot.syntax.flow import branches_of
from bot.syntax.nodes import ancestor, field, strip_casts, text
from bot.syntax.nodes import operator as sign_of
from bot.text import Text, code

_NO_ELEMENTS = re.compile(r"(?i)empty|[<=]=\s*0\w?\s*[)|]")
_BLOCKS = ("compound_statement", "preproc_if", "preproc_el")


def check(operator: Operator) -> Iterator[Defect]:
    for key in templated_keys(operator):
        template = key_template(operator.code, key.path)
        entry = template and _entry(operator, key, template)
        if not template or not entry:
            continue
        names = [text(parameter).partition("=")[0].split()[-1] for parameter in entry.template_parameters]
        for origin, given in key.cases():
            if template.selects(given) is False or _is_for_no_work(origin):
                continue
            run = _Run(operator.code, entry, dict(zip(names, given, strict=True)))
            if entry.body and not run.works(entry.body) and run.decisive:
                needed = [value if name in run.decisive else None for name, value in zip(names, given, strict=True)]
                if origin in key.origins_of(needed):
                    yield _defect(origin, key, entry, template.spell(needed))


def _is_for_no_work(origin: Origin) -> bool:
    guard = text(field(ancestor(origin.node, "if_statement"), "condition"))
    return bool(FOR_NO_WORK.search(origin.file.lines[origin.line - 1]) or _NO_ELEMENTS.search(guard))


def _entry(operator: Operator, key: TemplatedKey, template: KeyTemplate) -> Function | None:
    code = operator.code
    paths = [path for path in entry_files_for(operator, key.path) if template.path in code.include_closure(path)]
    found = [function for path in paths for function in code.cpp(path).functions if function.is_kernel_entry]
    fits = len(found) == 1 and len(found[0].template_parameters) == len(template.parameters) == len(key.arguments)
    return found[0] if fits else None


class _Run:
    """The entry for one set of template arguments, some of them unknown."""

    def __init__(self, code: Codebase, entry: Function, values: dict[str, int | None]) -> None:
        self._code = code
        self._path = entry.file.path
        self._values = values
        # The last two parameters are the workspace and the tiling.
        tensors = [parameter.name for parameter in entry.parameters[:-2]]
        self._work = re.compile(rf"\b(?:{'|'.join([*tensors, 'Process', 'Run'])})\b")
        self.decisive: set[str] = set()

    def works(self, statement: Node) -> bool:
        if statement.type.startswith(_BLOCKS):
            return any(map(self.works, statement.named_children))
        rest: Node | None = statement
        while rest and rest.type == "if_statement":
            condition, consequence, rest = branches_of(rest)
            holds = self._value(condition)
            if holds:
                return "if" not in re.findall(r"\w+", text(consequence)) or self.works(consequence)
            if holds is None and self.works(consequence):
                return True
        if rest != statement:
            return rest is not None and self.works(rest)
        return self._work.search(text(statement)) is not None

    def _value(self, node: Node) -> int | None:
        node = strip_casts(node)
        sign = sign_of(node)
        if text(node) in self._values:
            if self._values[text(node)] is not None:
                self.decisive.add(text(node))
            return self._values[text(node)]
        if sign not in ("&&", "||", "==", "!=", "!"):
            return self._code.constant(self._path, node)
        operands = [self._value(operand) for operand in node.named_children]
        if sign in ("&&", "||"):
            truths = {operand if operand is None else bool(operand) for operand in operands}
            deciding = sign == "||"
            return deciding if deciding in truths else None if None in truths else not deciding
        if None in operands:
            return None
        return not operands[0] if sign == "!" else (operands[0] == operands[1]) == (sign == "==")


def _defect(origin: Origin, key: TemplatedKey, entry: Function, case: str) -> Defect:
    return Defect(
        path=origin.file.path,
        line=origin.line,
        subject=case,
        root_cause=f"{entry.file.path} {case}",
        doubt=None if key.is_beside(origin) else MAY_BE_UNUSED,
        title=Text(f"The kernel has no branch for {code(case)}", f"kernel 没有 {code(case)} 的分支"),
        body=Text(
            f"With {code(origin.spelling)} the host selects {code(case)}, for which every condition in "
            f"{code(entry.name)} is false. The launch succeeds and the output is never written.",
            f"host 侧经 {code(origin.spelling)} 选中 {code(case)}，而 {code(entry.name)} 中的条件对它全部不成立。"
            "kernel 能正常启动，输出却不会被写入。",
        ),
        advice=Text("Add an `if constexpr` branch for it.", "为它增加一个 `if constexpr` 分支。"),
        evidence=(Evidence(entry.file.path, entry.line, Text("the kernel's entry", "kernel 入口")),),
    )


RULE = key_rule("tiling-key-template-unhandled", check)
