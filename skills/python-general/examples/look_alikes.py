import logging
import os

import pytest
from loguru import logger

log = logging.getLogger(__name__)


def load(path, mode, extra=[], cache={}, names=[]):
    label = mode == "text" or "binary"
    names = list(names)
    names.append(path)
    cache[path] = label
    os.replace("draft", "final")
    log.info("%d%% of %-*s", 50, 8, path)
    log.info("%(path)s", {"path": path})
    logger.info("read {}", path)
    logger.info("read {path}", path=path)
    print("read {path}".format(path=path), "{placeholder}", "GET /files/{path}")
    return names + extra


def refuses_to_order(left, right):
    with pytest.raises(TypeError):
        left < right
    ReportError("not comparable")


def unique(rows, styled):
    def is_new(row, known={}):
        known[row] = known.get(row, 0) + 1
        return known[row] == 1

    styled.rstrip()
    return filter(is_new, rows)


def clamp(low, high, floor):
    if low is None or low < floor:
        low = max(low, floor)
    if high is None or high < floor:
        high = max(high, floor)
    return low, high
