"""Progress on standard error: a bar on a terminal, and now and then a line in a log."""

import sys
import time
from collections.abc import Iterable
from datetime import timedelta

_SECONDS_BETWEEN_LINES = 10


def show_progress(steps: Iterable[object], total: int) -> None:
    """Runs the steps."""
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import Progress

        # No refresh thread: workers are forked while this runs.
        with Progress(console=Console(stderr=True), auto_refresh=False) as progress:
            bar = progress.add_task("Reviewing", total=total)
            for _ in steps:
                progress.update(bar, advance=1, refresh=True)
        return
    started = logged = time.monotonic()
    for done, _ in enumerate(steps, 1):
        now = time.monotonic()
        if now - logged > _SECONDS_BETWEEN_LINES or done == total:
            left = timedelta(seconds=round((now - started) / done * (total - done)))
            print(f"{done}/{total} reviewed, {left} left", file=sys.stderr)
            logged = now
