"""A message holds `{name}` but is no f-string, so the reader sees the braces in place of the value.

It reports a plain string that is raised, printed or logged, when every name in its braces is a variable of the
function around it. It leaves alone strings that are formatted later, and calls with keywords that could fill them.
"""

import re
from collections.abc import Iterator

from tree_sitter import Node

from bot.checks.python.expressions import called, is_f_string, positional
from bot.checks.rule import Defect, FileRule, SourceFile
from bot.syntax.nodes import ancestor, arguments, line, text
from bot.syntax.python import PythonFile
from bot.text import Text, code

_SHOWS_A_MESSAGE = re.compile(
    r"print|\w*(?:Error|Exception)|[\w.]*log\w*\.(?:debug|info|warning|error|exception)", re.I
)
_FIELD = re.compile(r"(?<![{$\\/])\{([A-Za-z_]\w*)[\w.\[\]()]*(?:![rs])?(?::[\w.<>^,]+)?\}(?![}/])")


def check(file: SourceFile) -> Iterator[Defect]:
    parsed = file.code.python(file.path)
    for string in parsed.nodes("string"):
        fields = [] if is_f_string(string) else list(_FIELD.finditer(text(string)))
        if fields and _is_shown(string) and {found[1] for found in fields} <= _variables(parsed, string):
            shown = code(fields[0][0])
            yield Defect(
                path=file.path,
                line=line(string),
                subject=text(string),
                title=Text(f"{shown} is shown as it is written", f"{shown} 会被原样输出"),
                body=Text(
                    f"The string has no `f` prefix, so the message holds {shown} in place of the value.",
                    f"字符串缺少 `f` 前缀，消息中出现的是 {shown} 而不是它的值。",
                ),
                advice=Text("Put `f` before the opening quote.", "请在引号前加上 `f`。"),
            )


def _is_shown(string: Node) -> bool:
    message = string.parent if string.parent and string.parent.type == "concatenated_string" else string
    call = message.parent.parent if message.parent and message.parent.type == "argument_list" else None
    return bool(call and _SHOWS_A_MESSAGE.fullmatch(called(call)) and positional(call) == arguments(call))


def _variables(parsed: PythonFile, string: Node) -> set[str]:
    function = ancestor(string, "function_definition")
    before = parsed.nodes("identifier", within=function) if function else []
    return {text(word) for word in before if word.start_byte < string.start_byte}


RULE = FileRule(id="python-missing-f-prefix", category="log-format", priority="P3", check=check, languages=("python",))
