"""Which files a review reads, and why it leaves the others."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace

from bot.change.comparison import TOO_DEEP
from bot.change.model import Change, DiffLine, FileChange, Hunk
from bot.change.snapshot import Snapshot, is_within
from bot.limits import MAX_FOLDER_DEPTH
from bot.operators.layout import operator_root, role_of
from bot.patterns import path_matches
from bot.report import FileResult
from bot.review.legibility import NOT_TEXT, is_source, misreading_notes, oversize_notes, why_unreadable
from bot.review.units import Unit, files_read
from bot.settings import Settings
from bot.syntax.languages import language_of
from bot.text import Text

_DATA_SUFFIXES = (
    *(".png", ".jpg", ".jpeg", ".gif", ".svg", ".ico", ".pdf", ".mp4", ".zip", ".gz", ".tar", ".whl", ".so", ".a"),
    *(".bin", ".npy", ".npz", ".onnx", ".pb", ".pt", ".csv", ".xlsx", ".pptx", ".ttf", ".woff", ".woff2"),
    *(".lock", "-lock.json", "-lock.yaml", ".min.js", ".min.css", ".pb.h", ".pb.cc", "_pb2.py"),
)
_REASON_OF_KIND = {
    "binary": Text("binary", "二进制文件"),
    "symlink": Text("a symbolic link", "符号链接"),
    "submodule": Text("a submodule", "子模块"),
}
DELETED = Text("deleted", "已删除")
NOT_REQUESTED = Text("outside the requested paths", "不在指定的路径内")


def reason_to_skip_path(path: str, settings: Settings, only: tuple[str, ...] = ()) -> Text | None:
    if only and not (any(is_within(path, place) for place in only) or path_matches(path, only)):
        return NOT_REQUESTED
    if path_matches(path, settings.ignore):
        return Text("ignored by the settings", "已被配置忽略")
    if path.lower().endswith(_DATA_SUFFIXES):
        return Text("data or generated", "数据文件或自动生成的文件")
    return None


def reason_to_skip(file: FileChange, settings: Settings, only: tuple[str, ...]) -> Text | None:
    deleted = DELETED if file.status == "deleted" else None
    return reason_to_skip_path(file.path, settings, only) or _REASON_OF_KIND.get(file.kind) or deleted


def as_reviewed(change: Change, settings: Settings) -> Change:
    """Source that cannot be read fails instead of passing as binary. What no review could read before is all new."""
    files = tuple(_as_reviewed(file, change, settings) for file in change.files)
    return change if files == change.files else replace(change, files=files)


def scanned_file(snapshot: Snapshot, path: str, settings: Settings) -> FileResult:
    if reason := reason_to_skip_path(path, settings):
        return FileResult(path, "skipped", reason)
    failure = TOO_DEEP if path.count("/") > MAX_FOLDER_DEPTH else why_unreadable(snapshot, path)
    return FileResult(path, "failed" if failure else "reviewed", failure)


def encoding_notes(
    snapshot: Snapshot, files: Sequence[FileResult], units: Iterable[Unit], headers: Collection[str], settings: Settings
) -> Iterator[Text]:
    """Names the files that the rules read, changed or not, but could only partly make out."""
    failed = {file.path for file in files if file.status == "failed"}
    binary = (file.path for file in files if file.reason == _REASON_OF_KIND["binary"])
    read = (path for unit in units for path in files_read(snapshot, unit))
    unfailed = (path for path in dict.fromkeys((*read, *binary, *sorted(headers))) if path not in failed)
    paths = [path for path in unfailed if not reason_to_skip_path(path, settings)]
    yield from misreading_notes(snapshot, paths)
    yield from oversize_notes(snapshot, (path for path in paths if path in headers))


def _as_reviewed(file: FileChange, change: Change, settings: Settings) -> FileChange:
    is_read = file.kind in ("text", "binary") and is_source(file.path)
    if not is_read or file.status == "deleted" or file.failure or reason_to_skip_path(file.path, settings):
        return file
    if failure := why_unreadable(change.head, file.path):
        return replace(file, kind="text", failure=failure)
    if _is_new(file, change, settings) and change.head.exists(file.path):
        lines = tuple(DiffLine(None, number, text) for number, text in enumerate(change.head.lines(file.path), 1))
        return FileChange(file.path, None, "added", (Hunk(1, lines),) if lines else ())
    # A patch holds no content for what git took to be binary.
    return replace(file, kind="text", failure=NOT_TEXT) if file.kind == "binary" else file


def _is_new(file: FileChange, change: Change, settings: Settings) -> bool:
    """Whether an existing file comes within the rules' reach only now."""
    old_path = file.old_path
    return old_path is not None and bool(
        language_of(old_path) != language_of(file.path)
        or reason_to_skip_path(old_path, settings)
        or (_is_test(change.base, old_path) and not _is_test(change.head, file.path))
        or why_unreadable(change.base, old_path)
    )


def _is_test(snapshot: Snapshot, path: str) -> bool:
    return role_of(path, operator_root(snapshot, path)) == "test"
