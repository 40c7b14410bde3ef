"""Trouble with the build machine or its network, which no commit causes."""

import re
from typing import NamedTuple

from bot.diagnose.logs.failure import Failure
from bot.diagnose.logs.lines import Spot
from bot.text import Text


class Trouble(NamedTuple):
    what: Text
    phrases: tuple[str, ...]
    """In lower case."""
    fatal: bool
    """Whether a build cannot get over it. Downloads are retried, so a network error may be harmless."""


TROUBLES = (
    Trouble(
        Text("The build machine ran out of disk space.", "构建机磁盘空间不足。"),
        ("no space left on device", "disk quota exceeded", "设备上没有空间"),
        fatal=True,
    ),
    Trouble(
        Text("The build machine ran out of memory.", "构建机内存不足。"),
        (
            *("killed signal terminated program", "internal compiler error: killed", "virtual memory exhausted"),
            *("unable to execute command: killed", "terminated with signal 9", "out of memory allocating", "oomkilled"),
        ),
        fatal=True,
    ),
    Trouble(
        Text("The job was killed from outside, usually for lack of memory.", "任务被外部终止，通常是因为内存不足。"),
        ("exit code 137", "] error 137", "] killed", "cannot allocate memory"),
        fatal=False,
    ),
    Trouble(
        Text("The CI runner went away.", "CI 执行机失联或被关闭。"),
        (
            *("lost communication with the server", "runner has received a shutdown signal", "agent went offline"),
            *("job failed (system failure)", "cannot connect to the docker daemon", "channelclosedexception"),
        ),
        fatal=False,
    ),
    Trouble(
        Text("A download or network request failed.", "下载或网络请求失败。"),
        (
            *("could not resolve host", "couldn't resolve host", "temporary failure in name resolution"),
            *("temporary failure resolving", "unable to resolve host", "network is unreachable"),
            *("connection timed out", "connection reset by peer", "failed to connect to", "read timed out"),
            *("couldn't connect to server", "tls handshake timeout", "remote end hung up unexpectedly"),
            *("502 bad gateway", "503 service unavailable", "504 gateway time", "returned error: 50"),
            *("429 too many requests", "toomanyrequests"),
        ),
        fatal=False,
    ),
)
_HARMLESS = re.compile(r"warning|retrying|\bpassed\b|^ *\d* \|")


def trouble_in(text: str) -> Trouble | None:
    lowered = text.lower()
    return next((trouble for trouble in TROUBLES if any(phrase in lowered for phrase in trouble.phrases)), None)


def machine_trouble(spot: Spot) -> Failure | None:
    line = spot.line
    trouble = trouble_in(line)
    if not trouble or _HARMLESS.search(line.lower()):
        return None
    return Failure(kind="machine", message=line.strip(), excerpt=(line,), weak=not trouble.fatal)
