"""Puts the language together, and is the way in for the rest of the probe."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from bot.errors import LimitError
from bot.probe.cpp import calls, expressions, literals, names, statements, variables
from bot.probe.cpp.library import MISFITS, Library
from bot.probe.cpp.machine import BudgetError, UnsupportedError
from bot.probe.cpp.program import Program
from bot.probe.cpp.scope import Grammar
from bot.syntax.codebase import Codebase

_GRAMMAR = Grammar(
    values={**literals.VALUES, **variables.VALUES, **expressions.VALUES, **calls.VALUES},
    places={**variables.PLACES, **expressions.PLACES, **calls.PLACES},
    statements=statements.STATEMENTS,
    type=names.written_type,
    meaning=names.meaning,
    entity=names.entity,
)


def load(code: Codebase, main: str, sources: Sequence[str], library: Library) -> Program:
    return Program(code, main, sources, library, _GRAMMAR)


@contextmanager
def contained() -> Iterator[None]:
    """Turns every way in which interpreted code can fail into a `StopError`.

    Nothing checks the code's types before it runs, so code that a compiler would refuse fails as a misfit.
    """
    try:
        yield
    except RecursionError as error:
        raise BudgetError("code nested too deeply") from error
    except LimitError as error:
        raise BudgetError(str(error)) from error
    except MISFITS as error:
        raise UnsupportedError(f"code that the interpreter cannot follow ({type(error).__name__})") from error
