"""Which files a review reads, and why it leaves the others."""

from bot.change.model import FileChange
from bot.change.snapshot import is_within
from bot.patterns import path_matches
from bot.settings import Settings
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


def reason_to_skip_path(path: str, settings: Settings, only: tuple[str, ...] = ()) -> Text | None:
    if only and not (any(is_within(path, place) for place in only) or path_matches(path, only)):
        return Text("outside the requested paths", "不在指定的路径内")
    if path_matches(path, settings.ignore):
        return Text("ignored by the settings", "已被配置忽略")
    if path.lower().endswith(_DATA_SUFFIXES):
        return Text("data or generated", "数据或生成文件")
    return None


def reason_to_skip(file: FileChange, settings: Settings, only: tuple[str, ...]) -> Text | None:
    deleted = DELETED if file.status == "deleted" else None
    return reason_to_skip_path(file.path, settings, only) or _REASON_OF_KIND.get(file.kind) or deleted
