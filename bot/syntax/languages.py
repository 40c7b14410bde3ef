"""Which language a file is written in, by its name."""

from typing import Literal

SourceLanguage = Literal["cpp", "python", "markdown", "json", "other"]

_SUFFIXES: dict[SourceLanguage, str] = {
    "cpp": "c cc cpp cxx c++ h hh hpp hxx inc inl ipp tpp asc cce cu cuh",
    "python": "py pyi",
    "markdown": "md markdown",
    "json": "json",
}
_BY_SUFFIX = {suffix: language for language, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}


def language_of(path: str) -> SourceLanguage:
    _, dot, suffix = path.rpartition(".")
    return _BY_SUFFIX.get(suffix.lower(), "other") if dot else "other"
