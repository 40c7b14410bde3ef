"""Expands macros without moving anything to another line."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from bot.errors import LimitError
from bot.limits import MAX_FILE_BYTES, MAX_MACRO_DEPTH
from bot.syntax.directives import Macro
from bot.syntax.lexing import LITERAL, line_ends, split_arguments

MAX_EXPANDED_BYTES = 2 * MAX_FILE_BYTES
MAX_EXPANSIONS = 20_000

_OPENING = re.compile(r"\s*\(")
_SEMICOLON = re.compile(r"[ \t]*;")
_BODY_TOKEN = re.compile(rf"{LITERAL}|\s*##\s*|#\s*\w+|\w+")
_DO_ONCE = re.compile(r"do\s*(\{\s*(.*?)\s*\})\s*while\s*\(\s*(?:0|false)\s*\)\s*;?", re.DOTALL)
_EXIT = re.compile(r"\s*(?:return|break|continue|goto|throw)\b")
_NEXT_STATEMENT = re.compile(r"[ \t]*\n\s*(?:[\w}#]|\Z)")
_ENDS_A_CHAIN = "OP_END_FACTORY_REG"


class MacroUse(NamedTuple):
    """A macro as the author wrote it, before it was expanded."""

    name: str
    arguments: tuple[str, ...]
    line: int
    end_line: int


class _Slot(NamedTuple):
    """Where a macro's body takes an argument."""

    position: int
    is_variadic: bool
    is_quoted: bool


class Expander:
    """Expands one file. Unknown macros stay calls, reshaped only as far as the grammar needs."""

    def __init__(self, macros: Mapping[str, Macro]) -> None:
        self.uses: list[MacroUse] = []
        self._macros = macros
        self._bytes = self._expansions = 0
        names = "".join(f"|{name}" for name in macros if not re.fullmatch(r"[A-Z][A-Z0-9_]{2,}", name))
        self._candidate = _candidate_pattern(names)

    def expand(self, code: str, active: tuple[str, ...] = (), depth: int = 0) -> str:
        if depth > MAX_MACRO_DEPTH:
            raise LimitError(f"macros are nested more than {MAX_MACRO_DEPTH} deep")
        pieces = []
        done = position = counted = 0
        line = 1
        while match := self._candidate.search(code, position):
            position = match.end()
            if not match["name"] or match["name"] in active:
                continue
            replaced = self._replace(code, match, active, depth)
            if replaced is None:
                continue
            replacement, arguments, position = replaced
            written = code[match.start() : position]
            pieces += [code[done : match.start()], replacement, line_ends(written)[replacement.count("\n") :]]
            done = position
            if depth == 0 and arguments is not None:
                line += code.count("\n", counted, match.start())
                counted = match.start()
                trimmed = tuple(argument.strip() for argument in arguments)
                self.uses.append(MacroUse(match["name"], trimmed, line, line + written.count("\n")))
        return "".join([*pieces, code[done:]])

    def _replace(
        self, code: str, match: re.Match[str], active: tuple[str, ...], depth: int
    ) -> tuple[str, list[str] | None, int] | None:
        """The new text, the arguments if a macro was expanded, and where the replaced text ends."""
        name, end = match["name"], match.end()
        macro = self._macros.get(name)
        arguments: list[str] = []
        if macro is None or macro.parameters is not None:
            opening = _OPENING.match(code, end)
            if not opening:
                return None
            call = split_arguments(code, opening.end() - 1)
            self._spend((call[1] if call else len(code)) - end)
            if not call:
                return None
            arguments, end = call
        if macro is None:
            reshaped = _reshape(name, arguments, _lacks_semicolon(code, match, end))
            if reshaped is None:
                return None
            replacement = self.expand(reshaped, (*active, name), depth + 1)
        else:
            expanded = [self.expand(argument, active, depth + 1) for argument in arguments]
            replacement = self.expand(self._substitute(macro, expanded), (*active, name), depth + 1)
        if _is_complete_statement(replacement) and (semicolon := _SEMICOLON.match(code, end)):
            end = semicolon.end()
        return replacement, arguments if macro or replacement.startswith("if (") else None, end

    def _substitute(self, macro: Macro, arguments: Sequence[str]) -> str:
        """An argument keeps its own lines if the body has not yet passed them; otherwise it is put on one line."""
        self._expansions += 1
        if self._expansions > MAX_EXPANSIONS:
            raise LimitError(f"more than {MAX_EXPANSIONS} macro expansions")
        pieces: list[str] = []
        row = 0
        for part in _template(macro):
            if isinstance(part, str):
                piece = _follow(pieces, part)
            else:
                written = ",".join(arguments[part.position : None if part.is_variadic else part.position + 1])
                piece = written.strip()
                skipped = "".join(arguments[: part.position]) + written[: len(written) - len(written.lstrip())]
                ahead = skipped.count("\n") - row
                if part.is_quoted:
                    piece = '"' + " ".join(piece.replace("\\", "\\\\").replace('"', '\\"').split()) + '"'
                elif not piece and part.is_variadic and pieces:
                    pieces[-1] = pieces[-1].rstrip(" ").removesuffix(",")
                elif ahead < 0 or (pieces and pieces[-1][-1:].isidentifier()):
                    piece = piece.replace("\\\n", "").replace("\n", " ")
                else:
                    piece = "\n" * ahead + piece
                    row += piece.count("\n")
            self._spend(len(piece))
            pieces.append(piece)
        return "".join(pieces)

    def _spend(self, size: int) -> None:
        self._bytes += size
        if self._bytes > MAX_EXPANDED_BYTES:
            raise LimitError(f"macros expand to more than {MAX_EXPANDED_BYTES // 2**20} MiB")


@lru_cache(maxsize=64)
def _candidate_pattern(other_names: str) -> re.Pattern[str]:
    return re.compile(rf"{LITERAL}|#.*|\b(?P<name>[A-Z][A-Z0-9_]{{2,}}+{other_names})\b")


@lru_cache(maxsize=1024)
def _template(macro: Macro) -> list[str | _Slot]:
    slots = {}
    for position, parameter in enumerate(macro.parameters or ()):
        slots[parameter.removesuffix("...") or "__VA_ARGS__"] = (position, parameter.endswith("..."))
    body = macro.body
    if once := _DO_ONCE.fullmatch(body):
        is_one_guard = re.match(r"if\b", once[2]) and once[2].endswith("}")
        body = body if "break" in macro.words else once[2] if is_one_guard else once[1]
    parts: list[str | _Slot] = []
    done = 0
    for token in _BODY_TOKEN.finditer(body):
        word = token.group().lstrip("# \t")
        if word in slots or not word:
            parts.append(body[done : token.start()])
            done = token.end()
        if word in slots:
            parts.append(_Slot(*slots[word], is_quoted=token.group().startswith("#")))
    return [part for part in (*parts, body[done:]) if part != ""]


def _follow(pieces: list[str], part: str) -> str:
    """Leaves out a semicolon that the argument before it has brought already."""
    return part[1:] if part.startswith(";") and pieces and pieces[-1].endswith(";") else part


def _is_complete_statement(code: str) -> bool:
    code = code.strip()
    return code.endswith(";") or (code.endswith("}") and re.match(r"if\b|\{", code) is not None)


def _lacks_semicolon(code: str, name: re.Match[str], end: int) -> bool:
    if not _NEXT_STATEMENT.match(code, end):
        return False
    before = code[max(0, name.start() - 200) : name.start()]
    begins_line = not before.rpartition("\n")[2].strip()
    return name["name"] == _ENDS_A_CHAIN or (begins_line and before.rstrip()[-1:] not in tuple("=,(<>|&?+-*"))


def _reshape(name: str, arguments: list[str], lacks_semicolon: bool) -> str | None:
    """An unknown macro that is handed a `return` is a guard whose condition cannot be seen."""
    exits = [argument for argument in arguments if _EXIT.match(argument)]
    if exits:
        tested = [argument.rstrip("; ") for argument in arguments if argument not in exits]
        return f"if ({name}({','.join(tested)})) {{ {exits[0].rstrip('; ')}; }}"
    has_trailing_comma = len(arguments) > 1 and not arguments[-1].strip()
    if has_trailing_comma or lacks_semicolon:
        kept = ",".join(arguments[:-1]) + arguments[-1] if has_trailing_comma else ",".join(arguments)
        return f"{name}({kept}){';' * lacks_semicolon}"
    return None
