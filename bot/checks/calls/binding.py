"""Calls and signatures, in terms that fit both C++ and Python."""

from typing import NamedTuple, Protocol

from bot.syntax.codebase import Codebase


class Arguments(NamedTuple):
    positional: int
    keywords: tuple[str, ...] = ()

    @property
    def total(self) -> int:
        return self.positional + len(self.keywords)


class Parameters(NamedTuple):
    positional: tuple[str, ...]
    required: int
    """How many of the positional ones have no default."""
    takes_more: bool = False
    keyword_only: tuple[str, ...] = ()
    required_keywords: tuple[str, ...] = ()
    takes_any_keyword: bool = False

    def missing(self, arguments: Arguments) -> list[str]:
        needed = (*self.positional[arguments.positional : self.required], *self.required_keywords)
        return [name for name in needed if name not in arguments.keywords]

    def unknown(self, arguments: Arguments) -> list[str]:
        known = (*self.positional[arguments.positional :], *self.keyword_only)
        return [name for name in arguments.keywords if name not in known and not self.takes_any_keyword]

    def accept(self, arguments: Arguments) -> bool:
        has_room = self.takes_more or arguments.positional <= len(self.positional)
        return has_room and not self.missing(arguments) and not self.unknown(arguments)


class Signature(NamedTuple):
    path: str
    line: int
    end_line: int
    owner: str | None
    parameters: Parameters


class Call(NamedTuple):
    path: str
    line: int
    name: str
    written: str
    """Without white space, to recognise it in another revision."""
    arguments: Arguments
    signatures: tuple[Signature, ...]
    """Every declaration that it could mean; none if the function is not the repository's."""

    @property
    def fits(self) -> bool:
        return any(signature.parameters.accept(self.arguments) for signature in self.signatures)

    @property
    def misfits(self) -> bool:
        return bool(self.signatures) and not self.fits


class CallReader(Protocol):
    """What each language's module provides."""

    def calls(self, code: Codebase, path: str, name: str) -> list[Call]:
        """The calls of `name` in one file, but for those whose meaning or arguments cannot be told."""

    def signatures(self, code: Codebase, path: str, name: str) -> list[Signature]:
        """What one file declares under this name."""

    def narrowed(self, before: Codebase, old_path: str, after: Codebase, path: str) -> set[str]:
        """The functions of a file that may no longer take every call that they took."""

    def is_shared(self, code: Codebase, path: str, name: str) -> bool:
        """Whether calls in other files can be traced to what this file declares under the name."""

    def suspects(self, code: Codebase, path: str, names: set[str]) -> set[str]:
        """Those of `names` whose calls in a file are worth resolving even if no signature has changed."""

    def sources(self, code: Codebase, path: str) -> list[str]:
        """The files whose declarations this one can see, itself included."""

    def sees_everything(self, code: Codebase, call: Call) -> bool:
        """Whether no library outside the repository can declare the called function too."""
