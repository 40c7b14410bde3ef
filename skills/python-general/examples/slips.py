import logging

import numpy as np

log = logging.getLogger(__name__)


def load(path, mode, seen=[]):  # expect: python-shared-default
    if mode == "text" or "utf8":  # expect: python-constant-alternative
        path.strip()  # expect: python-no-effect
    if not path:
        ValueError("no path")  # expect: python-no-effect
    log.error("cannot read:", path)  # expect: python-log-arguments
    seen.append(path)
    raise OSError("cannot open {path}")  # expect: python-missing-f-prefix


def verify(result, golden):
    np.allclose(result, golden)  # expect: python-no-effect
    result.shape == golden.shape  # expect: python-no-effect


def window(start, stop):
    if start is not None and not isinstance(start, int):
        start = int(start)
    if stop is not None and not isinstance(start, int):  # expect: python-incomplete-rename
        stop = int(stop)
    return start, stop
