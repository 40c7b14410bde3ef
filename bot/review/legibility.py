"""Which files the rules cannot read as their authors meant them, and why."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from posixpath import basename

from bot.change.snapshot import Snapshot
from bot.errors import LimitError, UnreadableError
from bot.limits import MAX_FILE_BYTES
from bot.syntax.languages import language_of
from bot.text import Text, listed_files

NOT_TEXT = Text(
    "it holds NUL bytes, as UTF-16 does; save it as UTF-8", "文件含有 NUL 字节（例如 UTF-16 编码），请改存为 UTF-8"
)
_ONE_LINE = Text("its lines end in CR alone; save it with LF or CRLF", "文件仅以 CR 换行，请改用 LF 或 CRLF")
_IN_LFS = Text("git holds only a pointer to it, for Git LFS", "git 中只保存了它的 Git LFS 指针")
# Compilers and editors end a line there, and git does not, so no line number suits both.
_BARE_CR = re.compile(rb"\r[^\r\n]")
# Only a team's rules and the model read these.
_OTHER_TEXT_SUFFIXES = (".sh", ".ini", ".cfg", ".conf", ".toml", ".yaml", ".yml", ".txt", ".in", ".proto")
_MOST_FILES_NAMED = 10


def is_source(path: str) -> bool:
    return language_of(path) != "other" or basename(path) == "CMakeLists.txt" or path.endswith(".cmake")


def why_unreadable(snapshot: Snapshot, path: str) -> Text | None:
    """Why a source file cannot be reviewed at all."""
    content = _content(snapshot, path) if is_source(path) else b""
    if b"\0" in content:
        return NOT_TEXT
    if content.startswith(b"version https://git-lfs.") and language_of(path) in ("cpp", "python"):
        return _IN_LFS
    if b"\r" in content.strip() and b"\n" not in content.strip():
        return _ONE_LINE
    # In code, a comment would swallow the statement after it.
    if language_of(path) not in ("markdown", "json") and (bare := _BARE_CR.search(content)):
        line = content.count(b"\n", 0, bare.start()) + 1
        return Text(
            f"line {line} holds a CR alone, which git takes for no line end; save it with LF or CRLF",
            f"第 {line} 行含有单独的 CR，git 不将其视为换行，请改用 LF 或 CRLF",
        )
    return None


def misreading_notes(snapshot: Snapshot, paths: Iterable[str]) -> Iterator[Text]:
    """Names the text files among these that are read only in part."""
    undecoded, joined = [], []
    for path in paths:
        if is_source(path) or path.lower().endswith(_OTHER_TEXT_SUFFIXES):
            content = _content(snapshot, path)
            if not _is_utf8(content):
                undecoded.append(path)
            elif _BARE_CR.search(content) and language_of(path) != "json":
                joined.append(path)
    if undecoded:
        named = listed_files(undecoded, _MOST_FILES_NAMED)
        yield Text(
            f"Not UTF-8, so some or all of the text could not be read and findings may be missing: {named.en}. "
            "Save as UTF-8.",
            f"以下文件不是 UTF-8 编码，部分或全部内容无法读取，可能漏报问题：{named.zh}。请改存为 UTF-8。",
        )
    if joined:
        named = listed_files(joined, _MOST_FILES_NAMED)
        yield Text(
            f"Lines that end in CR alone were read as one with the next, so findings may be missing: {named.en}. "
            "Save with LF or CRLF.",
            f"以下文件中仅以 CR 结尾的行被并入了下一行，可能漏报问题：{named.zh}。请改用 LF 或 CRLF。",
        )


def oversize_notes(snapshot: Snapshot, headers: Iterable[str]) -> Iterator[Text]:
    """Names the included headers among these that are too large. The code that includes them is read without them."""
    if large := [path for path in headers if _is_too_large(snapshot, path)]:
        named, limit = listed_files(large, _MOST_FILES_NAMED), MAX_FILE_BYTES >> 20
        yield Text(
            f"Included, but larger than the limit of {limit} MB and not read, so findings may be missing: {named.en}.",
            f"以下头文件超出 {limit} MB 的上限而未读取，可能漏报问题：{named.zh}。",
        )


def _is_too_large(snapshot: Snapshot, path: str) -> bool:
    try:
        snapshot.read(path)
    except (LimitError, UnreadableError) as error:
        return isinstance(error, LimitError)
    return False


def _content(snapshot: Snapshot, path: str) -> bytes:
    """A file that is past a limit is reported by the rule that reads it."""
    with suppress(FileNotFoundError, LimitError, UnreadableError):
        return snapshot.read(path)
    return b""


def _is_utf8(content: bytes) -> bool:
    try:
        return "\0" not in content.decode()
    except UnicodeDecodeError:
        return False
